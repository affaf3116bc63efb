"""Reads findings in our own keys: what a reviewer writes, and what our commands print."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.proof import Proof
from findings.model.vocabulary import Severity


class _Location(Struct):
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
    tags: tuple[str, ...] = ()
    location: _Location | None = None
    proof: Proof | None = None


def read(documents: Iterable[object], name: str) -> list[Draft]:
    entries: list[object] = []
    for document in documents:
        if isinstance(document, dict) and "findings" in document:
            document = document["findings"]
        entries += document if isinstance(document, list) else [document]
    try:
        return [_draft(each) for each in msgspec.convert(entries, list[_Entry], strict=False)]
    except msgspec.ValidationError as error:
        raise FindingsError(f"{name}: {error}.") from None


def _draft(entry: _Entry) -> Draft:
    at = entry.location
    return Draft(
        condition=entry.condition,
        place=at
        and Place(at.path, at.start_line, at.end_line or at.start_line, None if at.start_line else at.symbol),
        proof=entry.proof,
        title=entry.title,
        evidence=entry.evidence or "",
        quote=entry.quote,
        severity=Severity.parse(entry.severity) if entry.severity else None,
        category=entry.category,
        agent=entry.agent,
        tags=entry.tags,
    )
