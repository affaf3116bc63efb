"""Our export: the log in one JSON document, so that a cut-off copy cannot pass for a whole one."""

import msgspec
from msgspec import Struct

from findings.formats.read.json_input import explaining
from findings.model.errors import FindingsError

VERSION = 1
"""That of the JSON output, which an export is."""


class Export(Struct, frozen=True, kw_only=True):
    """Events and bodies are strings of JSON: their ids hash those bytes, which reformatting must spare."""

    clone: str
    """The store's name for itself."""
    events: dict[str, str]
    """By id."""
    bodies: dict[str, str]
    provisional: list[str] = []
    """The observations of the work tree's uncommitted code."""


class _Version(Struct):
    version: int


class _Document(Struct):
    log: Export


def read(data: bytes, name: str) -> Export:
    with explaining(name):
        if (version := msgspec.json.decode(data, type=_Version).version) > VERSION:
            raise FindingsError(
                f"{name} is an export of a newer release (version {version}).", "Upgrade findings."
            )
        return msgspec.json.decode(data, type=_Document).log
