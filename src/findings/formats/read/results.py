"""What every reader makes of its format: runs with results, before any path is looked up."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from findings.model.draft import Draft


class Columns(Enum):
    """What a tool's columns count."""

    CHARACTERS = auto()
    BYTES = auto()
    UTF16 = auto()


class Region(Struct, frozen=True, kw_only=True, gc=False):
    """A part of a file, as a report gives it. Lines count from 1, columns and offsets from 0."""

    start_line: int | None = None
    end_line: int | None = None
    start_column: int | None = None
    end_column: int | None = None
    """Excluded."""
    characters: tuple[int, int] | None = None
    """The start and the end, for a region without lines."""
    bytes: tuple[int, int] | None = None
    symbol: str | None = None
    snippet: str | None = None
    """The code that the tool saw there."""


class ToolResult(Struct, frozen=True, gc=False):
    draft: Draft
    """All but its place."""
    path: str | None = None
    """A path or a URI, as the report spells it."""
    region: Region = Region()
    level: str = ""
    """The tool's own word for the severity, in lower case."""
    id: str | None = None
    """That of the finding which it claims to be."""


class ToolRun(Struct, frozen=True, kw_only=True):
    """What one tool, or one reviewer, had to say."""

    tool: str | None
    """None for findings in the native format, which say nothing by leaving something out."""
    results: Sequence[ToolResult] = ()
    columns: Columns = Columns.CHARACTERS
    failure: str | None = None
    """Why the run cannot be taken as complete."""
    listed: Sequence[str] = ()
    """Files that it says it has read."""
    unread: Sequence[str] = ()
    """Files that it had trouble with."""
    rules: frozenset[str] | None = None
    """All the rules that ran, if the report tells."""
    disabled: frozenset[str] = frozenset()
    remarks: Sequence[str] = ()
    """What the reader left out, as warnings."""


SYNTAX_ERROR_RULES = frozenset({"invalid-syntax", "syntax-error", "E999", "E902", "E0001"})
"""Linters report a file that they cannot read as a result. Most of their rules then skip that file."""
