"""Where the log is shared."""

from findings.config.section import Section


class SyncConfig(Section, frozen=True, kw_only=True):
    remote: str | None = None
    """A remote's name or a URL. Without it `origin`, or the only remote."""
    ref: str = "refs/findings/log"
