"""Our export: the log in one JSON document, so that a cut-off copy cannot pass for a whole one."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from findings.formats.read.documents import Document, explaining, object_keys
from findings.model.errors import FindingsError

TITLE = "an export"
VERSION = 1
"""The version of the JSON output, since an export is one such output."""


class Export(Struct, frozen=True, kw_only=True):
    """Events and bodies are JSON inside strings. Their ids hash those bytes, so reformatting is harmless."""

    clone: str
    """The store's name for itself."""
    events: dict[str, str]
    """By id."""
    bodies: dict[str, str]
    provisional: list[str] = []
    """The observations of the work tree's uncommitted code."""


class _Version(Struct):
    version: int


class _File(Struct):
    log: Export


def detect(data: bytes) -> bool:
    keys = object_keys(data)
    return "log" in keys and "condition" not in keys


def read(documents: Sequence[Document], tool: str | None) -> Export:
    name, data = documents[0].name, documents[0].data
    with explaining(name):
        if (version := msgspec.json.decode(data, type=_Version).version) > VERSION:
            raise FindingsError(
                f"{name} is an export of a newer release (version {version}).", "Upgrade findings."
            )
        return msgspec.json.decode(data, type=_File).log
