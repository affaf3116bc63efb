"""Reads findings in our own keys: what a reviewer writes, and what our commands print."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from findings.formats.read.json_input import NOTHING_IMPORTED, explaining
from findings.formats.read.results import Region, ToolResult, ToolRun
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.finding import Detailed, Reported
from findings.model.proof import Proof
from findings.model.vocabulary import Severity
from findings.text.decoding import well_formed
from findings.text.printable import counted, one_line

_PLACE = re.compile(r"(.+?)(?:::(.+)|:L?(\d{1,9})(?:-L?(\d{1,9})|:\d+)?)?", re.DOTALL)
_KEYS_NAMED = 8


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
    severity: str | None = None
    category: str | None = None
    agent: str | None = None
    tags: tuple[str, ...] | str | None = None
    watch: tuple[str, ...] | str | None = None
    review_every: str | None = None
    baseline: bool | None = None
    location: _Location | str | None = None
    proof: Proof | None = None
    id: str | int | None = None
    dismissal: Any = None


_KNOWN_KEYS = {*_Entry.__struct_fields__, *Reported.__struct_fields__, *Detailed.__struct_fields__}


def read(values: Iterable[tuple[str, Any]]) -> ToolRun:
    """Each value comes with its place in the file, and is a finding, a list, or has the key `findings`."""
    results, dismissed = [], 0
    unknown: set[str] = set()
    for place, raw in _entries(values):
        plain = _with_plain_keys(_well_formed(raw))
        with explaining(place):
            entry = msgspec.convert(plain, _Entry, strict=False)
        try:
            results.append(_result(entry))
        except FindingsError as error:
            raise FindingsError(f"{place}: {error}", NOTHING_IMPORTED) from None
        unknown |= plain.keys() - _KNOWN_KEYS
        dismissed += bool(entry.dismissal)
    return ToolRun(tool=None, results=results, remarks=list(_remarks(unknown, dismissed)))


def _entries(values: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for place, value in values:
        if isinstance(value, dict) and "findings" in value and "condition" not in value:
            value = value["findings"] or []
        if isinstance(value, list):
            yield from ((f"{place}, finding {number}", each) for number, each in enumerate(value, 1))
        else:
            yield place, value


def _well_formed(value: Any) -> Any:
    """A model that is cut off in the middle of an emoji leaves half of it."""
    if isinstance(value, dict):
        return {_well_formed(key): _well_formed(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_well_formed, value))
    return well_formed(value) if isinstance(value, str) else value


def _with_plain_keys(raw: Any) -> Any:
    """`Start-Line` and `startLine` are `start_line`."""
    if not isinstance(raw, dict):
        return raw
    plain = {_plain_key(key): value for key, value in raw.items()}
    for nested in plain.keys() & {"location", "proof"}:
        if isinstance(inner := plain[nested], dict):
            plain[nested] = {_plain_key(key): value for key, value in inner.items() if value is not None}
    if isinstance(proof := plain.get("proof"), dict) and isinstance(proof.get("kind"), str):
        proof["kind"] = proof["kind"].strip().lower()
    return plain


def _plain_key(key: object) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", str(key).strip()).lower()


def _result(entry: _Entry) -> ToolResult:
    if not entry.condition.strip():
        raise FindingsError("the condition is empty.")
    severity = (entry.severity or "").strip()
    draft = Draft(
        condition=entry.condition,
        proof=entry.proof,
        title=entry.title,
        evidence=entry.evidence or "",
        quote=entry.quote if entry.quote and entry.quote.strip() else None,
        severity=Severity.parse(one_line(severity, 40)) if severity else None,
        category=entry.category,
        agent=entry.agent,
        tags=_several(entry.tags),
        watch=_several(entry.watch),
        review_every=entry.review_every,
        baseline=bool(entry.baseline),
    )
    at = _typed_place(entry.location) if isinstance(entry.location, str) else entry.location
    known_as = str(entry.id or "") or None
    return ToolResult(draft, at.path, _region(at), id=known_as) if at else ToolResult(draft, id=known_as)


def _several(value: tuple[str, ...] | str | None) -> tuple[str, ...]:
    return tuple(filter(str.strip, [value] if isinstance(value, str) else value or ()))


def _typed_place(text: str) -> _Location | None:
    match = _PLACE.fullmatch(text.strip())
    if match is None:
        return None
    first, last = (int(each) if each else None for each in match.group(3, 4))
    return _Location(match[1], first, last, match[2])


def _region(at: _Location) -> Region:
    first = at.end_line if at.start_line is None else at.start_line
    if first is None:
        return Region(symbol=at.symbol or None)
    return Region(start_line=first, end_line=first if at.end_line is None else at.end_line)


def _remarks(unknown: set[str], dismissed: int) -> Iterator[str]:
    if unknown:
        names = ", ".join(one_line(key, 40) for key in sorted(unknown)[:_KEYS_NAMED])
        yield f"Left out keys that no finding has: {names}. A place goes under `location`."
    if dismissed:
        yield f"Left out {counted(dismissed, 'dismissal')}: only `export` and `sync` carry decisions."
