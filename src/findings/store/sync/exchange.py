"""Gives events and bodies to another store, and takes the union with those of another."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping

from msgspec import Struct

from findings.model.bodies import Ref, ref_of, refs_in
from findings.model.events import FORMAT, Merged
from findings.model.ids import content_id
from findings.store import erasure
from findings.store.database import DamagedStoreError
from findings.store.log import INSERT_EVENT
from findings.store.redactions import Redactions
from findings.store.scrubbing import Scrubber, is_stand_in, text_body
from findings.store.store import Store
from findings.store.sync.validate import FlawError, Row, admit, check_line, clock_limit, is_readable
from findings.workers import spread

_PORTION = 2_000
_Columns = tuple[str, int, str, str, int, str]
"""A `Row` without its bytes."""


class Bundle(Struct, frozen=True):
    """Events and bodies in transit. Each is one line of UTF-8 JSON, keyed by the hash of its exact bytes."""

    events: dict[str, bytes]
    """By id, oldest first."""
    bodies: dict[Ref, bytes]


class Flaw(Struct, frozen=True):
    id: str
    """The id of an event, or the ref of a body (which starts with `@`)."""
    reason: str

    def __str__(self) -> str:
        return f"{'The body' if self.id.startswith('@') else 'The event'} {self.id[:33]} {self.reason}."


class Ingested(Struct, frozen=True, kw_only=True):
    events: int
    """The number of events that were new to this store."""
    newer: int
    """The number of new events that only a later release can read."""
    redactions: int
    """The number of new redactions. `actions.share.redact.finish` completes the erasure."""
    set_aside: list[Flaw]


def shareable(
    store: Store,
    *,
    known: Container[str] = (),
    batches: Collection[str] | None = None,
    thorough: bool = False,
) -> Bundle:
    """The events that may leave this clone, with the bodies that they reach.

    `known` holds the event ids and body refs that the receiver already has. With `thorough`, missing
    bodies that known events and bodies refer to are included too. `batches` selects events by batch.
    """
    database = store.database
    if batches is not None:
        ids = database.query_among("SELECT id FROM events WHERE batch IN ({})", batches)
    else:
        ids = iter(database.query("SELECT id FROM events"))
    wanted = [each for (each,) in ids if thorough or each not in known]
    sql = "SELECT clock, subject, id, kind, CAST(raw AS BLOB) FROM events WHERE id IN ({})"
    rows = sorted(database.query_among(sql, wanted))
    withheld = _withheld(store, {row[1] for row in rows})
    redactions = Redactions.read(database)
    events: dict[str, bytes] = {}
    refs: set[Ref] = set()
    for _, subject, key, kind, raw in rows:
        if kind == "redacted" or (subject not in withheld and key not in withheld):
            events[key] = raw
            refs.update(redactions.kept_refs(subject, raw, store.bodies.raw))
    bodies = reached(store, refs, () if thorough else known)
    bundle = Bundle(
        {key: raw for key, raw in events.items() if key not in known},
        {ref: raw for ref, raw in bodies.items() if ref not in known},
    )
    for key, raw in (*bundle.events.items(), *bundle.bodies.items()):
        if is_altered(key, raw):
            raise DamagedStoreError(database.path, f"{key} is not the hash of its bytes")
    return bundle


def is_altered(key: str, raw: bytes) -> bool:
    """Whether the bytes of a stored event or body differ from those that its key was made from."""
    return content_id(raw) != key.removeprefix("@") and not is_stand_in(raw)


def reached(store: Store, refs: set[Ref], known: Container[str] = ()) -> dict[Ref, bytes]:
    """The stored bodies that the refs lead to, without going through the known ones."""
    bodies: dict[Ref, bytes] = {}
    sql = "SELECT ref, CAST(raw AS BLOB) FROM bodies WHERE ref IN ({})"
    while wanted := sorted(ref for ref in refs if ref not in bodies and ref not in known):
        found = dict(store.database.query_among(sql, wanted))
        bodies |= found
        refs = {ref for raw in found.values() for ref in refs_in(raw)}
    return bodies


def provisional_findings(store: Store) -> set[str]:
    return {finding for (finding,) in store.database.query("SELECT DISTINCT finding FROM provisional")}


def unsettled(store: Store) -> set[str]:
    """The findings that were born on uncommitted code, and have no observation in the log yet."""
    return _unobserved(store, provisional_findings(store))


def _unobserved(store: Store, subjects: set[str]) -> set[str]:
    sql = (
        "SELECT subject FROM events AS born INDEXED BY ix_events_subject"
        f" WHERE kind = 'recorded' AND format <= {FORMAT}"
        " AND subject IN ({}) AND NOT EXISTS (SELECT 1 FROM events INDEXED BY ix_events_subject"
        " WHERE subject = born.subject AND kind = 'observed')"
    )
    return {subject for (subject,) in store.database.query_among(sql, subjects)}


def _withheld(store: Store, subjects: set[str]) -> set[str]:
    """The ids that are not shared yet: findings on uncommitted code, and the events that merge into them.

    Sharing such a merge would make the merged finding disappear from other clones.
    """
    merges = [each for each in store.log.of_kinds("merged") if isinstance(each, Merged)]
    findings = _unobserved(store, subjects | {each.into for each in merges})
    return findings | {each.id for each in merges if each.into in findings}


def ingest(store: Store, events: Mapping[str, bytes], bodies: Mapping[Ref, bytes]) -> Ingested:
    """Adds events and bodies to the store in one transaction. Flawed ones are set aside.

    A caller that wants all or nothing calls this inside `database.writing()`, and raises on `set_aside`.
    """
    return ingest_parts(store, [events], bodies)


def ingest_parts(store: Store, parts: Iterable[Mapping[str, bytes]], bodies: Mapping[Ref, bytes]) -> Ingested:
    """As `ingest`, for events that come a part at a time. `bodies` is read only after the last part."""
    flaws: list[Flaw] = []
    added = newer = 0
    resent: set[str] = set()

    def portions() -> Iterator[list[Row]]:
        for events in parts:
            resent.update(each for each in earlier.events if each in events)
            yield from _admitted(events, flaws)

    with store.database.writing() as connection:
        earlier = Redactions.read(store.database)
        clock = store.log.clock()
        with store.database.indexing_afterwards("events"):
            for rows in _within_the_clock(portions(), clock, flaws):
                unreadable = [row for row in rows if not is_readable(row)]
                readable = list(filter(is_readable, rows)) if unreadable else rows
                newer += connection.executemany(INSERT_EVENT, unreadable).rowcount
                added += connection.executemany(INSERT_EVENT, readable).rowcount
        redactions = Redactions.read(store.database)
        learned = redactions.without(earlier.events)
        intact = _intact(bodies, flaws, stand_ins=bool(redactions.scrubber))
        # The sender has applied the redactions that it sent, but may not know our other redactions.
        _take_bodies(store, intact, redactions, learned, earlier.without(resent).scrubber)
    return Ingested(events=added + newer, newer=newer, redactions=len(learned.events), set_aside=flaws)


def _take_bodies(
    store: Store, bodies: Mapping[Ref, bytes], redactions: Redactions, learned: Redactions, scrubber: Scrubber
) -> None:
    with store.database.writing() as connection:
        must_sweep = bool(learned.events and store.database.query("SELECT 1 FROM bodies LIMIT 1"))
        erasure.scrub_stored(connection, learned.scrubber)
        connection.executemany(
            "INSERT OR IGNORE INTO bodies VALUES (?, CAST(? AS TEXT))",
            ((ref, scrubber.scrub(bodies[ref])) for ref in sorted(bodies)),
        )
        store.bodies.forget()
        if must_sweep or (bodies and not erasure.dropped_refs(store, redactions).isdisjoint(bodies)):
            erasure.sweep(store, redactions)


def _admitted(events: Mapping[str, bytes], flaws: list[Flaw]) -> Iterator[list[Row]]:
    """Validates the events in portions, so that one portion is written while other cores check the next."""
    ids = list(events)

    def check(start: int) -> list[_Columns | Flaw]:
        return [_columns(key, events[key]) for key in ids[start : start + _PORTION]]

    for results in spread(check, range(0, len(ids), _PORTION), worthwhile=len(ids) > 4 * _PORTION):
        flaws += (each for each in results if isinstance(each, Flaw))
        yield [(*each, events[each[0]]) for each in results if isinstance(each, tuple)]


def _columns(event_id: str, raw: bytes) -> _Columns | Flaw:
    try:
        return admit(event_id, raw)[:-1]
    except FlawError as flaw:
        return Flaw(event_id, str(flaw))


def _within_the_clock(portions: Iterable[list[Row]], clock: int, flaws: list[Flaw]) -> Iterator[list[Row]]:
    """Sets aside events whose logical clock leaps far ahead of the log.

    An event of a newer format is kept even then, but with the clock 0, so that it does not advance ours.
    """
    ahead: list[Row] = []
    for rows in portions:
        limit = clock_limit(clock, (row[4] for row in rows))
        ahead += (row for row in rows if row[4] > limit)
        yield [row for row in rows if row[4] <= limit]
        clock = limit
    limit = clock_limit(clock, (row[4] for row in ahead))
    kept = []
    for row in ahead:
        if row[4] <= limit:
            kept.append(row)
        elif is_readable(row):
            flaws.append(Flaw(row[0], "has a clock that is far ahead of the rest of the log"))
        else:
            kept.append((*row[:4], 0, *row[5:]))
    yield kept


def _intact(bodies: Mapping[Ref, bytes], flaws: list[Flaw], *, stand_ins: bool) -> dict[Ref, bytes]:
    intact = {}
    for ref, raw in bodies.items():
        try:
            if ref_of(raw) != ref and not (stand_ins and _is_scrubbed_text(ref, raw)):
                raise FlawError("was altered: its id is not the hash of its bytes")
            check_line(raw)
            intact[ref] = raw
        except FlawError as flaw:
            flaws.append(Flaw(ref, str(flaw)))
    return intact


def _is_scrubbed_text(ref: Ref, raw: bytes) -> bool:
    return refs_in(f'"{ref}"'.encode(errors="replace")) == [ref] and is_stand_in(raw) and bool(text_body(raw))
