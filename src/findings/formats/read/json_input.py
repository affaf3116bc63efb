"""The old name of `documents`, until the actions have switched."""

from findings.formats.read.documents import NOTHING_IMPORTED

__all__ = ["NOTHING_IMPORTED"]
