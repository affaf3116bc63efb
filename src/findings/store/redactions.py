"""Decides which bodies a store may keep, given the redactions in its log.

A body stays as long as some event keeps it alive. The events of a redacted subject keep no text or
code alive. A sentence therefore survives if another finding has it too, or if it is recorded again.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Self

import msgspec

from findings.model import events as codec
from findings.model.bodies import Ref, refs_in
from findings.model.events import FORMAT, Dismissed, Edited, Noted, Observed, Recorded, Redacted
from findings.model.proof import decode_proof
from findings.store.database import Database
from findings.store.scrubbing import Scrubber

ReadBody = Callable[[Ref], bytes | None]


class Redactions:
    """The redactions in a log. `undo` cannot retract one, because erased text cannot be restored."""

    def __init__(self, events: Iterable[Redacted]) -> None:
        self.events = {event.id: event for event in events}
        self.subjects = frozenset(event.subject for event in self.events.values())
        self.scrubber = Scrubber(mark for event in self.events.values() for mark in event.marks)

    @classmethod
    def read(cls, database: Database) -> Self:
        rows = database.query(f"SELECT id, raw FROM events WHERE kind = 'redacted' AND format <= {FORMAT}")
        events = (_decoded(event_id, raw) for event_id, raw in rows)
        return cls(event for event in events if isinstance(event, Redacted))

    def without(self, ids: Iterable[str]) -> Self:
        return type(self)(self.events[key] for key in self.events.keys() - ids)

    def kept_refs(self, subject: str, raw: bytes, read: ReadBody) -> list[Ref]:
        """The bodies that an event keeps alive."""
        if subject not in self.subjects:
            return refs_in(raw)
        event = _decoded("", raw)
        if isinstance(event, Noted):
            # A fact's subject is its key, and a redacted key must still be able to take a new value.
            latest = max(each.clock for each in self.events.values() if each.subject == subject)
            return [event.record] if event.clock > latest else []
        return [ref for ref in _harmless(event, read) if ref]


def _decoded(event_id: str, raw: bytes) -> codec.Event | None:
    try:
        return codec.decode(event_id, raw)
    except msgspec.DecodeError:
        return None


def _harmless(event: codec.Event | None, read: ReadBody) -> Iterator[Ref | None]:
    """The bodies that a redacted finding keeps so that it is still tracked: hashes, and a rule's name."""
    if isinstance(event, Observed):
        yield event.move
        yield event.provenance
        anchors = (event.anchor, event.remains, event.held, *(place.anchor for place in event.also))
        yield from (anchor.context for anchor in anchors if anchor)
    elif isinstance(event, Dismissed | Edited) and event.anchor:
        yield event.anchor.context
    if isinstance(event, Recorded | Edited | Observed) and _names_a_rule(event.proof and read(event.proof)):
        yield event.proof
        if isinstance(event, Observed):
            yield event.memo
            yield event.why if event.by == "proof" else None


def _names_a_rule(raw: bytes | str | None) -> bool:
    return not decode_proof(raw).has_free_text
