"""The old name of `registry`, until the actions have switched."""

from findings.formats.read.registry import bounded, read

__all__ = ["bounded", "read"]
