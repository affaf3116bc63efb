"""Where the log is shared."""

from findings.config.section import Section


class SyncConfig(Section, frozen=True, kw_only=True):
    pass
