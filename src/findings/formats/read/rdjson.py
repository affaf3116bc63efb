"""Reads reviewdog's diagnostic formats: rdjson, and rdjsonl with one diagnostic a line."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from findings.formats.read.json_input import explaining
from findings.formats.read.results import SYNTAX_ERROR_RULES, Columns, Region, ToolResult, ToolRun
from findings.model.draft import Draft
from findings.model.proof import ScannerProof
from findings.model.vocabulary import Severity

_UNNAMED_TOOL = "reviewdog"
_NUMBERED_LEVELS = {1: "error", 2: "warning", 3: "info"}
_SEVERITIES = {"error": Severity.HIGH, "warning": Severity.MEDIUM, "info": Severity.LOW}


class _Position(Struct, frozen=True, gc=False):
    """Zero stands for "not given"."""

    line: int = 0
    column: int = 0


class _Range(Struct, frozen=True, gc=False):
    start: _Position | None = None
    end: _Position | None = None


class _Location(Struct, frozen=True, gc=False):
    path: str = ""
    range: _Range | None = None


class _Source(Struct, frozen=True, gc=False):
    name: str = ""


class _Code(Struct, frozen=True, gc=False):
    value: str | int | None = None
    url: str | None = None


class _Diagnostic(Struct, gc=False):
    message: str
    location: _Location | None = None
    severity: str | int | None = None
    source: _Source | None = None
    code: _Code | None = None


class _Document(Struct):
    diagnostics: list[_Diagnostic] | None = None
    source: _Source | None = None
    severity: str | int | None = None


class _Line(_Diagnostic, kw_only=True):
    location: _Location
    """Required here: it is what tells a diagnostic from any other object with a message."""


def read(data: bytes, name: str, tool: str | None) -> list[ToolRun]:
    with explaining(name):
        document = msgspec.json.decode(data, type=_Document, strict=False)
    tool = (document.source and document.source.name) or tool
    return _runs(document.diagnostics or (), tool, document.severity)


def read_lines(lines: Iterable[tuple[str, bytes]], tool: str | None) -> list[ToolRun]:
    diagnostics = []
    for place, line in lines:
        with explaining(place):
            diagnostics.append(msgspec.json.decode(line, type=_Line, strict=False))
    return _runs(diagnostics, tool, None)


def _runs(diagnostics: Iterable[_Diagnostic], tool: str | None, severity: str | int | None) -> list[ToolRun]:
    results: defaultdict[str, list[ToolResult]] = defaultdict(list, {tool: []} if tool else {})
    unread = defaultdict(list)
    for each in diagnostics:
        source = (each.source and each.source.name) or tool or _UNNAMED_TOOL
        results[source].append(_result(each, source, _level(each.severity) or _level(severity)))
        if each.code and each.code.value in SYNTAX_ERROR_RULES and each.location:
            unread[source].append(each.location.path)
    # The format asks for bytes, but ruff counts characters in it too.
    return [
        ToolRun(
            tool=name,
            results=own,
            unread=unread[name],
            columns=Columns.CHARACTERS if name.lower() == "ruff" else Columns.BYTES,
        )
        for name, own in results.items()
    ]


def _level(severity: str | int | None) -> str:
    level = (
        _NUMBERED_LEVELS.get(severity, "") if isinstance(severity, int) else (severity or "").strip().lower()
    )
    return "" if level == "unknown_severity" else level


def _result(diagnostic: _Diagnostic, tool: str, level: str) -> ToolResult:
    code, location = diagnostic.code or _Code(), diagnostic.location or _Location()
    rule = str(code.value or "")
    draft = Draft(
        condition=diagnostic.message.strip() or rule or f"{tool} reports a problem",
        proof=ScannerProof(tool, rule),
        evidence=code.url or "",
        severity=_SEVERITIES.get(level),
    )
    return ToolResult(draft, location.path or None, _region(location.range or _Range()), level)


def _region(given: _Range) -> Region:
    start, end = given.start or _Position(), given.end or _Position()
    if start.line < 1:
        return Region()
    return Region(
        start_line=start.line,
        end_line=max(end.line, start.line),
        start_column=start.column - 1 if start.column else None,
        end_column=end.column - 1 if end.column else None,
    )
