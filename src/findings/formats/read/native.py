"""Reads findings in our own keys: what a reviewer writes, and what our commands print."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from findings.formats.read.documents import NOTHING_IMPORTED, Document, explaining, items, object_keys
from findings.formats.read.results import Region, ToolResult, ToolRun
from findings.formats.read.severities import severity_of
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.finding import Detailed, Reported
from findings.model.proof import Proof
from findings.model.vocabulary import Severity
from findings.text.printable import counted, one_line

TITLE = "findings with a `condition`, in JSON, JSON Lines or YAML"

_PLACE = re.compile(r"(.+?)(?:::(.+)|:L?(\d{1,9})(?:-L?(\d{1,9})|:\d+)?)?", re.DOTALL)
_KEYS_NAMED = 8
_ENTRIES_SAMPLED = 20


class _Location(Struct, forbid_unknown_fields=True):
    path: str
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None


class _Entry(Struct):
    condition: str
    title: str | None = None
    evidence: str | None = None
    quote: str | None = None
    severity: str | int | float | None = None
    category: str | None = None
    agent: str | None = None
    tags: tuple[str, ...] | str | None = None
    watch: tuple[str, ...] | str | None = None
    review_every: str | None = None
    baseline: bool | None = None
    location: _Location | str | None = None
    also: tuple[_Location | str, ...] | _Location | str | None = None
    proof: Proof | None = None
    id: str | int | None = None
    dismissal: Any = None


_KNOWN_KEYS = {*_Entry.__struct_fields__, *Reported.__struct_fields__, *Detailed.__struct_fields__}


def detect(data: bytes) -> bool:
    entries = items(data)
    if not entries:
        return entries is not None
    keys = (_plain_key(key) for entry in entries[:_ENTRIES_SAMPLED] for key in object_keys(bytes(entry)))
    return any(key in ("condition", "findings") for key in keys) or _has_only_our_keys(entries[0])


def _has_only_our_keys(entry: Raw) -> bool:
    """Such an entry lacks its condition, and `read` says so."""
    keys = set(map(_plain_key, object_keys(bytes(entry))))
    return bool(keys) and keys <= _KNOWN_KEYS


def read(documents: Sequence[Document], tool: str | None) -> list[ToolRun]:
    """Each document is one finding, a list of findings, or a mapping with such a list under `findings`."""
    return [run_of(entry for document in documents for entry in _entries(document))]


def run_of(entries: Iterable[tuple[str, Any]]) -> ToolRun:
    """Each entry is a mapping in our keys, and comes with its place in the file."""
    results, dismissed = [], 0
    unknown: set[str] = set()
    for place, raw in entries:
        plain = _with_plain_keys(raw)
        with explaining(place):
            entry = msgspec.convert(plain, _Entry, strict=False)
        if not entry.condition.strip():
            raise FindingsError(f"{place}: the condition is empty.", NOTHING_IMPORTED)
        results.append(_result(entry))
        unknown |= plain.keys() - _KNOWN_KEYS
        dismissed += bool(entry.dismissal)
    return ToolRun(tool=None, results=results, remarks=list(_remarks(unknown, dismissed)))


def _entries(document: Document) -> Iterator[tuple[str, Any]]:
    with explaining(document.name):
        value = msgspec.json.decode(document.data)
    if isinstance(value, dict) and "findings" in value and "condition" not in value:
        value = value["findings"] or []
    if isinstance(value, list):
        yield from ((f"{document.name}, finding {number}", each) for number, each in enumerate(value, 1))
    else:
        yield document.name, value


def _with_plain_keys(raw: Any) -> Any:
    """`Start-Line` and `startLine` are `start_line`."""
    if not isinstance(raw, dict):
        return raw
    plain = {_plain_key(key): value for key, value in raw.items()}
    for nested in plain.keys() & {"location", "also", "proof"}:
        plain[nested] = _plain_inner(plain[nested])
    if isinstance(proof := plain.get("proof"), dict) and isinstance(proof.get("kind"), str):
        proof["kind"] = proof["kind"].strip().lower()
    return plain


def _plain_inner(inner: Any) -> Any:
    if isinstance(inner, list):
        return list(map(_plain_inner, inner))
    if isinstance(inner, dict):
        return {_plain_key(key): value for key, value in inner.items() if value is not None}
    return inner


@lru_cache(256)
def _plain_key(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", key.strip()).lower()


def _result(entry: _Entry) -> ToolResult:
    level = str(entry.severity or "").strip().lower()
    others = entry.also if isinstance(entry.also, tuple) else (entry.also,)
    draft = Draft(
        condition=entry.condition,
        proof=entry.proof,
        title=entry.title,
        evidence=entry.evidence or "",
        quote=entry.quote if entry.quote and entry.quote.strip() else None,
        severity=severity_of(level, info=Severity.INFO),
        category=entry.category,
        agent=entry.agent,
        tags=_several(entry.tags),
        watch=_several(entry.watch),
        review_every=entry.review_every,
        baseline=bool(entry.baseline),
        also=tuple(_place(at) for at in map(_location, others) if at),
    )
    known_as = str(entry.id or "") or None
    if at := _location(entry.location):
        return ToolResult(draft, at.path, _region(at), level, known_as)
    return ToolResult(draft, level=level, id=known_as)


def _several(value: tuple[str, ...] | str | None) -> tuple[str, ...]:
    return tuple(filter(str.strip, [value] if isinstance(value, str) else value or ()))


def _location(given: _Location | str | None) -> _Location | None:
    if not isinstance(given, str):
        return given
    match = _PLACE.fullmatch(given.strip())
    if match is None:
        return None
    first, last = (int(each) if each else None for each in match.group(3, 4))
    return _Location(match[1], first, last, match[2])


def _region(at: _Location) -> Region:
    first = at.end_line if at.start_line is None else at.start_line
    if first is None:
        return Region(symbol=at.symbol or None)
    return Region(start_line=first, end_line=first if at.end_line is None else at.end_line)


def _place(at: _Location) -> Place:
    region = _region(at)
    return Place(at.path, region.start_line, region.end_line, region.symbol)


def _remarks(unknown: set[str], dismissed: int) -> Iterator[str]:
    if unknown:
        names = ", ".join(one_line(key, 40) for key in sorted(unknown)[:_KEYS_NAMED])
        yield f"Left out unknown keys: {names}. A place goes under `location`."
    if dismissed:
        yield f"Left out {counted(dismissed, 'dismissal')}: only `export` and `sync` carry decisions."
