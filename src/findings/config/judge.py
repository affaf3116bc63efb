"""The model that re-checks prose findings."""

from typing import Annotated, Literal

from msgspec import Meta

from findings.config.section import Section


class JudgeConfig(Section, frozen=True, kw_only=True):
    command: str | None = None
    tool: Literal["claude", "codex", "llm"] | None = None
    url: str | None = None
    """The address of an OpenAI-compatible server."""
    model: str | None = None
    key_variable: str | None = None
    """The environment variable that holds the server's key."""
    close: Literal["never", "earned", "always"] = "earned"
    exclude: tuple[str, ...] = ()
    """Files that are never sent, besides those of `scan.exclude` and those that git ignores."""
    max_calls: Annotated[int, Meta(ge=0)] = 50
    max_prompt: Annotated[int, Meta(ge=6000)] = 32_000
    """In characters."""
    jobs: Annotated[int, Meta(ge=1, le=64)] = 2
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 120

    def __post_init__(self) -> None:
        named = [key for key in ("command", "tool", "url") if getattr(self, key)]
        if len(named) > 1:
            raise ValueError(
                f"a judge is one of `command`, `tool` and `url`, but {' and '.join(named)} are set"
            )
        if self.url and not self.model:
            raise ValueError("`url` needs a `model`")
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError("`url` must start with http:// or https://")

    @property
    def is_set(self) -> bool:
        return bool(self.command or self.tool or self.url)
