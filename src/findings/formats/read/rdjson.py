"""Reads reviewdog's diagnostic formats: rdjson, and rdjsonl with one diagnostic a line."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from findings.formats.read.documents import Document, explaining, items, object_keys
from findings.formats.read.results import Columns, Region, ToolResult, ToolRun, scanner_draft
from findings.formats.read.severities import severity_of

TITLE = "reviewdog's rdjson and rdjsonl"

_UNNAMED_TOOL = "reviewdog"
_NUMBERED_LEVELS = {1: "error", 2: "warning", 3: "info"}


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


class _Report(Struct):
    diagnostics: list[_Diagnostic] | None = None
    source: _Source | None = None
    severity: str | int | None = None


class _Line(_Diagnostic, kw_only=True):
    location: _Location
    """Required here: it is what tells a diagnostic from any other object with a message."""


_decode_report = msgspec.json.Decoder(_Report, strict=False).decode
_decode_line = msgspec.json.Decoder(_Line, strict=False).decode


def detect(data: bytes) -> bool:
    keys = set(object_keys(data))
    if not keys and (listed := items(data)):
        # `jq --slurp` makes a list of rdjsonl.
        keys = set(object_keys(bytes(listed[0])))
        keys = keys if "location" in keys else set()
    # Protobuf leaves an empty list out, so a clean report may only name its source.
    is_clean = "source" in keys and keys <= {"source", "severity"}
    # Other tools' own JSON has a `message` too, beside the name of a file.
    is_diagnostic = "message" in keys and not keys & {"file", "path", "filename"}
    return "condition" not in keys and (is_clean or "diagnostics" in keys or is_diagnostic)


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    results: defaultdict[str | None, list[ToolResult]] = defaultdict(list)
    for document in documents:
        report = _decoded(document)
        default = (report.source and report.source.name) or tool
        if default:
            results.setdefault(default, [])
        for each in report.diagnostics or ():
            source = (each.source and each.source.name) or default
            level = _level(each.severity) or _level(report.severity)
            results[source].append(_result(each, source or _UNNAMED_TOOL, level))
    return [
        ToolRun(
            tool=source or _UNNAMED_TOOL,
            is_named=source is not None,
            results=own,
            # The format asks for bytes, but ruff counts characters in it too.
            columns=Columns.CHARACTERS if (source or "").lower() == "ruff" else Columns.BYTES,
        )
        for source, own in results.items()
    ]


def _decoded(document: Document) -> _Report:
    keys = object_keys(document.data)
    with explaining(document.name):
        if "diagnostics" in keys or (keys and set(keys) <= {"source", "severity"}):
            return _decode_report(document.data)
        return _Report([_decode_line(each) for each in items(document.data) or [msgspec.Raw(document.data)]])


def _level(severity: str | int | None) -> str:
    if isinstance(severity, int):
        return _NUMBERED_LEVELS.get(severity, str(severity or ""))
    level = (severity or "").strip().lower()
    return "" if level == "unknown_severity" else level


def _result(diagnostic: _Diagnostic, tool: str, level: str) -> ToolResult:
    code, location = diagnostic.code or _Code(), diagnostic.location or _Location()
    rule = str(code.value or "")
    draft = scanner_draft(tool, rule, diagnostic.message, severity_of(level), evidence=code.url or "")
    given = location.range or _Range()
    start, end = given.start or _Position(), given.end or _Position()
    region = Region.counted_from_one(start.line, start.column, end.line, end.column)
    return ToolResult(draft, location.path or None, region, level)
