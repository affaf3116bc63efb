"""What every reader makes of its format: runs with results, before any path is looked up."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Self

from msgspec import Struct
from msgspec.structs import force_setattr

from findings.model.draft import Draft
from findings.model.proof import ScannerProof
from findings.model.vocabulary import Severity

_SYNTAX_ERROR_RULES = frozenset({"invalid-syntax", "syntax-error", "syntax", "E999", "E902", "E0001"})
"""Linters report a file that they cannot read as a result. Most of their rules then skip that file."""


class Columns(Enum):
    """What a tool's columns count."""

    CHARACTERS = auto()
    BYTES = auto()
    UTF16 = auto()
    DISPLAY = auto()
    """Characters, with a tab stop at every eighth column."""


class Region(Struct, frozen=True, kw_only=True, gc=False):
    """A part of a file, as a report gives it. Lines count from 1, columns and offsets from 0."""

    start_line: int | None = None
    end_line: int | None = None
    start_column: int | None = None
    end_column: int | None = None
    """The first column after the region."""
    characters: tuple[int, int] | None = None
    """The start and the end, for a region without lines."""
    bytes: tuple[int, int] | None = None
    cell: int | None = None
    """The notebook's cell in which the lines count."""
    symbol: str | None = None
    snippet: str | None = None
    """The code that the tool saw there."""

    @classmethod
    def counted_from_one(
        cls,
        line: int | None,
        column: int | None = None,
        end_line: int | None = None,
        end_column: int | None = None,
        snippet: str | None = None,
    ) -> Self:
        """From lines and columns that count from 1. Zero means that the report does not give the number."""
        if line is None or line < 1:
            return cls()
        return cls(
            start_line=line,
            end_line=max(end_line or 0, line),
            start_column=column - 1 if column else None,
            end_column=end_column - 1 if end_column else None,
            snippet=snippet,
        )


class ToolResult(Struct, frozen=True, gc=False):
    draft: Draft
    """It has no place yet, and the paths of its other places are spelt as in the report."""
    path: str | None = None
    """A path or a URI, as the report spells it."""
    region: Region = Region()
    level: str = ""
    """The tool's own word for the severity, in lower case."""
    id: str | None = None
    """The id of the finding that this result claims to be."""

    @property
    def rule(self) -> str:
        return (self.draft.proof and self.draft.proof.rule_id) or ""


class ToolRun(Struct, frozen=True, kw_only=True):
    """What one tool, or one reviewer, had to say."""

    tool: str | None
    """None for a reviewer's findings, where leaving a finding out means nothing."""
    is_named: bool = True
    """False if `tool` is only the format's name, which several tools may share."""
    results: Sequence[ToolResult] = ()
    undecided: Sequence[ToolResult] = ()
    """Results for which the tool could not tell whether there is a problem."""
    skipped: int = 0
    """How many other entries are not problems, such as checks that passed."""
    columns: Columns = Columns.CHARACTERS
    is_about_image: bool = False
    """Its paths are those inside a container image."""
    category: str = ""
    """Tells apart the runs of one tool with different rules or targets."""
    failure: str | None = None
    """Why the run cannot be taken as complete."""
    listed: Sequence[str] = ()
    """The files that the tool says it has read."""
    unread: Sequence[str] = ()
    """The files that the tool had trouble with."""
    notices: Sequence[str] = ()
    """The tool's messages about its own run. They may name files or rules that it had trouble with."""
    rules: frozenset[str] | None = None
    """All the rules that ran, if the report lists them."""
    disabled: frozenset[str] = frozenset()
    remarks: Sequence[str] = ()
    """Warnings about what the reader left out."""

    def __post_init__(self) -> None:
        unparsed = {each.path for each in self.results if each.path and each.rule in _SYNTAX_ERROR_RULES}
        force_setattr(self, "unread", sorted({*self.unread, *unparsed}))


def scanner_draft(
    tool: str,
    rule: str,
    message: str,
    severity: Severity | None,
    *,
    evidence: str = "",
    category: str | None = None,
) -> Draft:
    return Draft(
        condition=message.strip() or rule or f"{tool} reports a problem",
        proof=ScannerProof(tool, rule),
        severity=severity,
        evidence=evidence,
        category=category,
    )
