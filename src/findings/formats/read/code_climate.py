"""Reads Code Climate issues, and GitLab's Code Quality report, which is a subset of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from findings.formats.read.documents import (
    NOTHING_IMPORTED,
    Document,
    items,
    object_keys,
    wrong_shape,
)
from findings.formats.read.results import Region, ToolResult, ToolRun, scanner_draft
from findings.formats.read.severities import severity_of
from findings.model.draft import Place
from findings.model.errors import FindingsError
from findings.model.vocabulary import Severity

TITLE = "Code Climate or GitLab Code Quality JSON"

_UNNAMED_TOOL = "codeclimate"


class _Position(Struct, frozen=True, gc=False):
    line: int | None = None
    column: int | None = None
    offset: int | None = None


class _Positions(Struct, frozen=True, gc=False):
    begin: _Position = _Position()
    end: _Position | None = None


class _Lines(Struct, frozen=True, gc=False):
    begin: int | None = None
    end: int | None = None


class _Location(Struct, frozen=True, gc=False):
    path: str = ""
    lines: _Lines | None = None
    positions: _Positions | None = None


class _Content(Struct, frozen=True, gc=False):
    body: str | None = None


class _Issue(Struct, frozen=True, gc=False):
    type: str | None = None
    description: str | None = None
    check_name: str | int | None = None
    engine_name: str | None = None
    severity: str | None = None
    categories: list[str] | None = None
    content: _Content | str | None = None
    location: _Location | None = None
    other_locations: list[_Location] | None = None


_decode_issue = msgspec.json.Decoder(_Issue, strict=False).decode


def detect(data: bytes) -> bool:
    entries = items(data)
    keys = set(object_keys(bytes(entries[0]))) if entries else set()
    is_issue = "description" in keys and bool(keys & {"check_name", "fingerprint"})
    is_measurement = {"type", "name", "value"} <= keys
    return "condition" not in keys and (is_issue or is_measurement)


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    results: defaultdict[str | None, list[ToolResult]] = defaultdict(list)
    skipped = 0
    for place, issue in (each for document in documents for each in _issues(document)):
        if (issue.type or "").lower() in ("measurement", "warning"):
            skipped += 1
        elif issue.description is None:
            raise FindingsError(f"{place}: it lacks the key `description`.", NOTHING_IMPORTED)
        else:
            engine = issue.engine_name or tool
            results[engine].append(_result(issue, engine or _UNNAMED_TOOL))
    runs = [
        ToolRun(tool=engine or _UNNAMED_TOOL, is_named=engine is not None, results=own)
        for engine, own in (results or {tool: []}).items()
    ]
    return [replace(runs[0], skipped=skipped), *runs[1:]]


def _issues(document: Document) -> Iterator[tuple[str, _Issue]]:
    entries = items(document.data)
    if entries is None:
        raise FindingsError(f"{document.name} is not a JSON list of issues.", NOTHING_IMPORTED)
    for number, raw in enumerate(entries, 1):
        place = f"{document.name}, issue {number}"
        try:
            yield place, _decode_issue(raw)
        except msgspec.DecodeError as error:
            raise wrong_shape(place, error) from None


def _result(issue: _Issue, tool: str) -> ToolResult:
    rule, level = str(issue.check_name or ""), (issue.severity or "").strip().lower()
    # On this scale `blocker` is above `critical`.
    severity = Severity.HIGH if level == "critical" else severity_of(level, info=Severity.INFO)
    evidence = issue.content.body if isinstance(issue.content, _Content) else issue.content
    draft = scanner_draft(
        tool,
        rule,
        (issue.description or "").removeprefix(f"{rule}: "),
        severity,
        evidence=evidence or "",
        category=issue.categories[0].lower() if issue.categories else None,
    )
    if issue.other_locations:
        regions = ((each.path, _region(each)) for each in issue.other_locations if each.path)
        draft = replace(draft, related=tuple(Place(path, at.start_line, at.end_line) for path, at in regions))
    location = issue.location or _Location()
    return ToolResult(draft, location.path or None, _region(location), level)


def _region(location: _Location) -> Region:
    positions = location.positions or _Positions()
    begin, end = positions.begin, positions.end or _Position()
    if begin.line:
        return Region.counted_from_one(begin.line, begin.column, end.line, end.column)
    if location.lines:
        return Region.counted_from_one(location.lines.begin, None, location.lines.end)
    if begin.offset is not None and begin.offset >= 0:
        return Region(characters=(begin.offset, max(end.offset or 0, begin.offset)))
    return Region()
