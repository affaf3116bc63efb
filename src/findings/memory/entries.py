"""Derives the search index from the log and the local notes."""

from collections.abc import Collection, Iterator, Mapping

from findings.memory.words import index_words
from findings.model.events import Noted, Redacted, Wording
from findings.model.memory import IndexEntry, Kind, Note, Tier
from findings.model.proof import decode_proof
from findings.model.record import FindingRecord, by_clock, retracted_batches
from findings.store.search_index import Backlog, Index
from findings.store.store import Store

_CONTEXT_TAGS = ("project:", "branch:")
"""Nearly every record has these tags, so they are not indexed as words. The filters still see them."""

_Timed = tuple[int, IndexEntry]
"""An entry with its logical time."""


def fresh_index(store: Store) -> Index:
    index = Index(store.database)
    index.catch_up(lambda backlog: _entries(store, backlog, index.uncommitted_places()))
    return index


def live_notes(store: Store, subjects: Collection[str]) -> list[tuple[Noted, Note]]:
    """The notes that were neither retracted nor redacted, oldest first."""
    retracted = retracted_batches(store.log.of_kinds("retracted"))
    about = sorted(store.log.about(subjects), key=by_clock)
    redacted = {event.subject: event.clock for event in about if isinstance(event, Redacted)}
    events = [
        event
        for event in about
        if isinstance(event, Noted)
        and event.batch not in retracted
        and event.clock > redacted.get(event.subject, -1)
    ]
    store.bodies.prefetch(event.record for event in events)
    return [(event, note) for event in events if (note := store.bodies.get(event.record, Note))]


def note_entry(note_id: str, at: str, note: Note) -> IndexEntry:
    text = note.text if note.key is None else f"{note.key} = {note.text}"
    searched = [text, *(path for path, _ in note.files), *_own_tags(note.tags)]
    return IndexEntry(
        id=note_id,
        kind=note.kind,
        tier=note.tier,
        agent=note.agent,
        at=at,
        tags=note.tags,
        text=text,
        files=note.files,
        words=index_words(" ".join([note_id[2:], *searched]), cold=note.tier is Tier.COLD),
    )


def _entries(store: Store, backlog: Backlog, places: Mapping[str, str]) -> list[IndexEntry]:
    findings = {subject for subject in backlog.subjects if subject.startswith("F-")}
    latest = {event.subject: (event, note) for event, note in live_notes(store, backlog.subjects - findings)}
    timed = [
        *_finding_entries(store, store.log.records(findings).values(), places),
        *((event.clock, note_entry(event.subject, event.at, note)) for event, note in latest.values()),
        *((local.clock, note_entry(local.id, local.at, local.note)) for local in backlog.local_notes),
    ]
    return [entry for _, entry in sorted(timed, key=lambda each: (each[1].at, each[0]))]


def _finding_entries(
    store: Store, records: Collection[FindingRecord], places: Mapping[str, str]
) -> Iterator[_Timed]:
    bodies = store.bodies
    bodies.prefetch(ref for record in records for ref in (record.wording, record.proof))
    for record in records:
        wording = bodies.get(record.wording, Wording)
        if wording is None:
            continue
        dismissal = record.dismissal
        said = [wording.title, wording.condition, wording.evidence]
        for other in dict.fromkeys(report.wording for report in record.reports):
            if other != record.birth.wording and (reworded := bodies.get(other, Wording)):
                said += [reworded.title, reworded.condition, reworded.evidence]
        said += [bodies.get(dismissal.note, str) or ""] if dismissal else []
        names = [record.id[2:], record.category, decode_proof(bodies.raw(record.proof)).rule_id]
        names += [dismissal.reason] if dismissal else []
        names += [places.get(record.id), *_own_tags(record.tags)]
        anchors = [anchor for each in record.observations if (anchor := each.seen or each.held)]
        for anchor in anchors:
            names += [anchor.path, anchor.symbol]
        text, last = "\n".join(filter(None, dict.fromkeys(said))), dismissal or record.birth
        entry = IndexEntry(
            id=record.id,
            kind=Kind.FINDING,
            tier=Tier.DURABLE,
            agent=record.agent,
            at=last.at,
            tags=record.tags,
            text=text,
            files=tuple(dict.fromkeys((anchor.path, "") for anchor in anchors)),
            dismissible=dismissal is not None or any(each.silenced for each in record.observations),
            words=index_words(" ".join([text, *filter(None, dict.fromkeys(names))]), cold=False),
        )
        yield last.clock, entry


def _own_tags(tags: tuple[str, ...]) -> list[str]:
    return [tag.removeprefix("track:") for tag in tags if not tag.startswith(_CONTEXT_TAGS)]
