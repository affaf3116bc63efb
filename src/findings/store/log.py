"""The append-only log of events."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy

import msgspec
from msgspec import Struct

from findings.model import events as codec
from findings.model.bodies import Ref
from findings.model.events import FORMAT, Event, Observed
from findings.model.ids import content_id
from findings.model.record import (
    FindingRecord,
    Merges,
    fold,
    resolve_merges,
    retracted_batches,
    surviving_merges,
)
from findings.store.bodies import StoredBodies
from findings.store.database import DamagedStoreError, Database
from findings.store.redactions import Redactions

KINDS = frozenset(kind.__struct_config__.tag for kind in codec.AnyEvent.__args__)

INSERT_EVENT = (
    "INSERT OR IGNORE INTO events (id, format, kind, subject, clock, batch, raw)"
    " VALUES (?, ?, ?, ?, ?, ?, CAST(? AS TEXT))"
)


class Stamp(Struct, frozen=True):
    """Who appends, when, and by which command."""

    actor: str
    at: str
    batch: str


def seal(draft: codec.E, stamp: Stamp, clock: int) -> codec.E:
    """Fills in the envelope, except for the id. A draft that names its own actor keeps it."""
    actor = draft.actor or stamp.actor
    return msgspec.structs.replace(
        draft, id="", v=FORMAT, clock=clock, at=stamp.at, actor=actor, batch=stamp.batch
    )


def identified(sealed: codec.E) -> codec.E:
    """The event with the id that it has in the log."""
    return msgspec.structs.replace(sealed, id=content_id(codec.encode(sealed)))


class Log:
    def __init__(self, database: Database, bodies: StoredBodies) -> None:
        self._database = database
        self._bodies = bodies
        self._readable = f"SELECT id, kind, raw FROM events WHERE format <= {FORMAT}"

    def append(self, events: Iterable[Event]) -> None:
        """Stores sealed events with their bodies, all or none. Commands call it through `Changes`."""
        with self._database.writing() as connection:
            redactions = Redactions.read(self._database)
            refs: set[Ref] = set()

            def row(event: Event) -> tuple[object, ...]:
                raw = codec.encode(event)
                refs.update(redactions.kept_refs(event.subject, raw, self._bodies.raw))
                return content_id(raw), event.v, event.kind, event.subject, event.clock, event.batch, raw

            with self._database.indexing_afterwards("events"):
                connection.executemany(INSERT_EVENT, map(row, events))
            self._bodies.write_reachable(connection, refs, redactions.scrubber)

    def clock(self) -> int:
        """The highest logical time that this clone has seen."""
        return int(self._database.query("SELECT coalesce(max(clock), 0) FROM events")[0][0])

    def end(self) -> int:
        """The position of the last event. Positions are the order of arrival in this clone."""
        return int(self._database.query("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def count(self, kind: str) -> int:
        return int(self._database.query("SELECT count(*) FROM events WHERE kind = ?", (kind,))[0][0])

    def until(self, position: int) -> "Log":
        """The log as it was when it ended there, for reading."""
        earlier = copy(self)
        # The plus keeps SQLite from choosing this condition over an index.
        earlier._readable = f"{self._readable} AND +seq <= {position}"
        return earlier

    def id_at(self, position: int) -> str:
        """Empty if no event is there."""
        rows = self._database.query("SELECT id FROM events WHERE seq = ?", (position,))
        return str(rows[0][0]) if rows else ""

    def has_after(self, position: int, kind: str) -> bool:
        sql = "SELECT 1 FROM events INDEXED BY ix_events_kind WHERE kind = ? AND seq > ? LIMIT 1"
        return bool(self._database.query(sql, (kind, position)))

    def subjects_after(self, position: int) -> set[str]:
        if position:
            rows = self._database.query(
                "SELECT DISTINCT subject FROM events NOT INDEXED WHERE seq > ?", (position,)
            )
        else:
            rows = self._database.query("SELECT DISTINCT subject FROM events")  # It reads only the index.
        return {subject for (subject,) in rows}

    def in_order_of_birth(self, subjects: Iterable[str]) -> list[str]:
        """Subjects that arrived together have their events on the same pages of the file."""
        sql = "SELECT min(seq), subject FROM events WHERE subject IN ({}) GROUP BY subject"
        return [subject for _, subject in sorted(self._database.query_among(sql, sorted(subjects)))]

    def positions(self, ids: Iterable[str]) -> dict[str, int]:
        return dict(self._database.query_among("SELECT id, seq FROM events WHERE id IN ({})", sorted(ids)))

    def at(self, positions: Iterable[int]) -> dict[int, Event]:
        """The events at these positions. This release must be able to read each of them."""
        wanted = sorted(positions)
        rows = self._database.query_among(
            "SELECT id, kind, raw FROM events WHERE seq IN ({}) ORDER BY seq", wanted
        )
        return dict(zip(wanted, self._decode(rows), strict=True))

    def all(self) -> list[Event]:
        """Every event that this release can read, retracted ones too, in no particular order."""
        with self._database.explaining():
            return self._decode(self._database.connection.execute(self._readable))

    def of_kinds(self, *kinds: str) -> list[Event]:
        return self._decode(self._database.query_among(self._readable + " AND kind IN ({})", kinds))

    def subjects_of_kind(self, kind: str) -> set[str]:
        return {
            subject
            for (subject,) in self._database.query("SELECT subject FROM events WHERE kind = ?", (kind,))
        }

    def about(self, subjects: Iterable[str]) -> list[Event]:
        return self._decode(self._database.query_among(self._readable + " AND subject IN ({})", subjects))

    def mentioning(self, subjects: Iterable[str], *words: str) -> set[str]:
        """The subjects that have an event with one of these values. The words must not come from users."""
        tests = " OR ".join(f"raw GLOB '*\"{word}\"*'" for word in words)
        sql = f"SELECT DISTINCT subject FROM events WHERE subject IN ({{}}) AND ({tests})"
        return {subject for (subject,) in self._database.query_among(sql, subjects)}

    def _decode(self, rows: Iterable[tuple[str, str, bytes]]) -> list[Event]:
        """Skips events of a kind that a later release added. They stay in the log, and are synced."""
        try:
            return [codec.decode(event_id, raw) for event_id, kind, raw in rows if kind in KINDS]
        except (msgspec.DecodeError, TypeError) as error:
            raise DamagedStoreError(self._database.path, f"an event cannot be read: {error}") from None

    def merges(self, assumed: Sequence[Event] = ()) -> Merges:
        structural = [*self.of_kinds("merged", "retracted"), *assumed]
        retracted = retracted_batches(structural)
        if retracted:
            targets = {event.into for event in structural if isinstance(event, codec.Merged)}
            structural = surviving_merges(structural + self.about(targets), retracted)
        return resolve_merges(structural, retracted)

    def records(
        self, ids: Collection[str] | None = None, assumed: Sequence[Event] = ()
    ) -> dict[str, FindingRecord]:
        """The records of all findings, or of those with these surviving ids.

        The `assumed` events count as if they were stored.
        """
        if ids is None:
            return fold(_distinct(self.all(), assumed) if assumed else self.all())
        if not ids:
            return {}
        into = self.merges(assumed).into
        wanted = set(ids).difference(into)
        structural = _distinct(self.of_kinds("merged", "retracted"), assumed)
        merged = {source for source, target in into.items() if target in wanted}
        targets = {
            event.into for event in structural if isinstance(event, codec.Merged) and event.subject in merged
        }
        records = fold(_distinct(structural, self.about(wanted | merged | targets)))
        return {key: record for key, record in records.items() if key in wanted}

    def ids_starting(self, prefix: str) -> list[str]:
        """The ids with this prefix among all findings ever recorded, including merged and retracted ones."""
        rows = self._database.query(
            "SELECT DISTINCT subject FROM events INDEXED BY ix_events_subject"
            " WHERE subject >= ? AND subject < ? AND kind = 'recorded'",
            (prefix, prefix + "~"),
        )
        return [subject for (subject,) in rows]

    def provisional(self, work_tree: str) -> dict[str, Observed]:
        sql = "SELECT '', 'observed', raw FROM provisional WHERE work_tree = ?"
        found = self._decode(self._database.query(sql, (work_tree,)))
        return {event.subject: event for event in found if isinstance(event, Observed)}

    def replace_provisional(self, work_tree: str, sealed: Mapping[str, Observed | None]) -> None:
        """Sets each finding's provisional observation. None removes it."""
        with self._database.writing() as connection:
            rows = [(work_tree, finding, codec.encode(each)) for finding, each in sealed.items() if each]
            connection.executemany(
                "DELETE FROM provisional WHERE work_tree = ? AND finding = ?",
                ((work_tree, finding) for finding in sealed),
            )
            connection.executemany("INSERT INTO provisional VALUES (?, ?, CAST(? AS TEXT))", rows)
            redactions, read = Redactions.read(self._database), self._bodies.raw
            refs = {ref for _, finding, raw in rows for ref in redactions.kept_refs(finding, raw, read)}
            self._bodies.write_reachable(connection, refs, redactions.scrubber)


def _distinct(*groups: Iterable[Event]) -> list[Event]:
    return list({event.id: event for group in groups for event in group}.values())
