"""Gives events and bodies to another store, and takes the union with those of another."""

from collections.abc import Collection, Container, Mapping

from msgspec import Struct

from findings.model.bodies import Ref, ref_of, refs_in
from findings.model.events import FORMAT, Merged
from findings.store.admission import FlawError, Row, admit, check_line, clock_limit, is_readable
from findings.store.log import INSERT_EVENT
from findings.store.store import Store


class Bundle(Struct, frozen=True):
    """Each value is one line of JSON in UTF-8, and must travel byte for byte: its key is its hash."""

    events: dict[str, bytes]
    """By id, oldest first."""
    bodies: dict[Ref, bytes]


class Flaw(Struct, frozen=True):
    id: str
    """Of an event or, with its `@`, of a body."""
    reason: str

    def __str__(self) -> str:
        return f"{'The body' if self.id.startswith('@') else 'The event'} {self.id[:33]} {self.reason}."


class Ingested(Struct, frozen=True, kw_only=True):
    events: int
    """How many were new to this store."""
    newer: int
    """How many of those only a later release can read."""
    set_aside: list[Flaw]


def shareable(
    store: Store,
    *,
    known: Container[str] = (),
    batches: Collection[str] | None = None,
    thorough: bool = False,
) -> Bundle:
    """The events that may leave this clone, with the bodies that they reach.

    `known` are the ids of events and the refs of bodies that the receiver has. With `thorough`, bodies
    that it lacks are also looked for behind those. `batches` narrows it to the events of these commands.
    """
    database = store.database
    if batches is not None:
        ids = database.query_among("SELECT id FROM events WHERE batch IN ({})", batches)
    else:
        ids = iter(database.query("SELECT id FROM events"))
    wanted = [each for (each,) in ids if thorough or each not in known]
    sql = "SELECT clock, subject, id, kind, CAST(raw AS BLOB) FROM events WHERE id IN ({})"
    rows = sorted(database.query_among(sql, wanted))
    home = _staying_home(store, {row[1] for row in rows})
    events = {row[2]: row[4] for row in rows if row[3] == "redacted" or home.isdisjoint(row[1:3])}
    refs = {ref for raw in events.values() for ref in refs_in(raw)}
    bodies = reached(store, refs, () if thorough else known)
    return Bundle(
        {key: raw for key, raw in events.items() if key not in known},
        {ref: raw for ref, raw in bodies.items() if ref not in known},
    )


def reached(store: Store, refs: set[Ref], known: Container[str] = ()) -> dict[Ref, bytes]:
    """The stored bodies that the refs lead to, without going through the known ones."""
    bodies: dict[Ref, bytes] = {}
    sql = "SELECT ref, CAST(raw AS BLOB) FROM bodies WHERE ref IN ({})"
    while wanted := sorted(ref for ref in refs if ref not in bodies and ref not in known):
        found = dict(store.database.query_among(sql, wanted))
        bodies |= found
        refs = {ref for raw in found.values() for ref in refs_in(raw)}
    return bodies


def unsettled(store: Store) -> set[str]:
    """The findings that were born on uncommitted code, and have no observation in the log yet."""
    provisional = store.database.query("SELECT DISTINCT finding FROM provisional")
    return _unobserved(store, {finding for (finding,) in provisional})


def _unobserved(store: Store, subjects: set[str]) -> set[str]:
    sql = (
        "SELECT subject FROM events AS born INDEXED BY ix_events_subject"
        f" WHERE kind = 'recorded' AND format <= {FORMAT}"
        " AND subject IN ({}) AND NOT EXISTS (SELECT 1 FROM events INDEXED BY ix_events_subject"
        " WHERE subject = born.subject AND kind = 'observed')"
    )
    return {subject for (subject,) in store.database.query_among(sql, subjects)}


def _staying_home(store: Store, subjects: set[str]) -> set[str]:
    """Findings on uncommitted code, and merges into them, which would hide a finding from other clones."""
    merges = [each for each in store.log.of_kinds("merged") if isinstance(each, Merged)]
    findings = _unobserved(store, subjects | {each.into for each in merges})
    return findings | {each.id for each in merges if each.into in findings}


def ingest(store: Store, events: Mapping[str, bytes], bodies: Mapping[Ref, bytes]) -> Ingested:
    """Takes the union, in one transaction. What is flawed is left out, and the rest is taken.

    A caller that wants all or nothing calls this inside `database.writing()`, and raises on `set_aside`.
    """
    flaws: list[Flaw] = []
    rows = _admitted(events, flaws)
    with store.database.writing() as connection:
        rows = _within_the_clock(rows, store.log.clock(), flaws)
        newer = connection.executemany(INSERT_EVENT, [row for row in rows if not is_readable(row)]).rowcount
        added = connection.executemany(INSERT_EVENT, filter(is_readable, rows)).rowcount
        connection.executemany(
            "INSERT OR IGNORE INTO bodies VALUES (?, CAST(? AS TEXT))", sorted(_intact(bodies, flaws).items())
        )
    return Ingested(events=added + newer, newer=newer, set_aside=flaws)


def _admitted(events: Mapping[str, bytes], flaws: list[Flaw]) -> list[Row]:
    rows = []
    for event_id, raw in events.items():
        try:
            rows.append(admit(event_id, raw))
        except FlawError as flaw:
            flaws.append(Flaw(event_id, str(flaw)))
    return rows


def _within_the_clock(rows: list[Row], clock: int, flaws: list[Flaw]) -> list[Row]:
    """An event that we cannot read is kept whatever its clock, but a leap doesn't move ours."""
    limit = clock_limit(clock, (row[4] for row in rows))
    kept = []
    for row in rows:
        if row[4] <= limit:
            kept.append(row)
        elif is_readable(row):
            flaws.append(Flaw(row[0], "has a clock that is far ahead of the rest of the log"))
        else:
            kept.append((*row[:4], 0, *row[5:]))
    return kept


def _intact(bodies: Mapping[Ref, bytes], flaws: list[Flaw]) -> dict[Ref, bytes]:
    intact = {}
    for ref, raw in bodies.items():
        try:
            if ref_of(raw) != ref:
                raise FlawError("was altered: its id is not the hash of its bytes")
            check_line(raw)
            intact[ref] = raw
        except FlawError as flaw:
            flaws.append(Flaw(ref, str(flaw)))
    return intact
