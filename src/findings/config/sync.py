"""Where the log is shared."""

from findings.config.section import Section


class SyncConfig(Section, frozen=True, kw_only=True):
    remote: str | None = None
    """A remote's name or a URL. The default is `origin`, or else the only remote."""
    ref: str = "refs/findings/log"
    history: bool = True
    """In a shallow clone, also fetch the hidden commits, so that a regression is recognised."""
