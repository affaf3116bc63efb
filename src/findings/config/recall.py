"""How the agents' memory is searched."""

from findings.config.section import Section


class RecallConfig(Section, frozen=True, kw_only=True):
    pass
