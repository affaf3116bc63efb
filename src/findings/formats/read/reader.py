"""The interface of a report format."""

from collections.abc import Sequence
from typing import Protocol

from findings.formats.read.documents import Document
from findings.formats.read.export import Export
from findings.formats.read.results import ToolRun


class Reader(Protocol):
    """A module that reads one format. Each has a row in `registry.READERS`."""

    TITLE: str
    """The format's name in the list that an unreadable file is refused with."""

    def detect(self, data: bytes) -> bool:
        """Whether the document is in this format. A broken one should count, so that `read` explains it."""

    def read(self, documents: Sequence[Document], tool: str | None) -> list[ToolRun] | Export:
        """Reads all of a file's documents in this format. `tool` is for a report that names none."""
