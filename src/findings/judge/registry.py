"""The backend that the config names."""

from pathlib import Path

from findings.config.judge import JudgeConfig
from findings.judge.backend import Backend
from findings.judge.programs import CommandBackend, ToolBackend
from findings.model.errors import FindingsError
from findings.model.tree import Tree


def backend_for(config: JudgeConfig, root: Path, base: Tree | None = None) -> Backend:
    """`base` is the version that the config was read from, if that is not the work tree."""
    if config.command:
        return CommandBackend(config, root, base)
    if config.tool:
        return ToolBackend(config)
    if config.url:
        from findings.judge.chat import ChatBackend

        return ChatBackend(config)
    where = "The config" if base is None else "The base's config"
    raise FindingsError(
        f"{where} names no judge.",
        "Set `judge.command`, `judge.tool` or `judge.url` in .findings/config.yaml, or use --questions.",
    )
