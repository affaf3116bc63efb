"""The tables of the search index, and of the notes that stay in this clone."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.memory import Filters, IndexEntry, Kind, Note, Tier
from findings.store.database import Database

INDEX_VERSION = 2
"""Raise it when the same log gives other entries or words. Each version keeps its own count of what it has
indexed, so that it takes over whatever another release has written to the same store."""

_SOURCES = ("events", "local_notes")
_DERIVED = ("memory_entries", "memory_progress")
_COLUMNS = "id, kind, tier, agent, at, tags, text, files, dismissible, e.words"
_COMMIT_WAIT_MS = 2000
_PAGE = 200
_LISTED = "(SELECT value FROM json_each(?))"
_BULK = 5000
"""So many new entries leave the index in pieces, which slows every search until they are merged."""

_decode_tags = msgspec.json.Decoder(tuple[str, ...]).decode
_decode_files = msgspec.json.Decoder(tuple[tuple[str, str], ...]).decode


def forget_index(connection: sqlite3.Connection) -> None:
    """Drops all that is derived, text and vectors. The next search builds it again."""
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("DELETE FROM memory_vectors")
    _empty(connection)


def _empty(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT INTO memory_words (memory_words) VALUES ('delete-all')")
    for table in _DERIVED:
        connection.execute(f"DELETE FROM {table}")


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class LocalNote(Struct, frozen=True):
    id: str
    at: str
    clock: int
    note: Note


class LocalNotes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, local: LocalNote) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "INSERT INTO local_notes (id, at, clock, raw) VALUES (?, ?, ?, ?)",
                (local.id, local.at, local.clock, as_json(local.note)),
            )

    def after(self, seq: int) -> list[LocalNote]:
        sql = "SELECT id, at, clock, raw FROM local_notes WHERE seq > ? ORDER BY seq"
        return [
            LocalNote(note_id, at, clock, msgspec.json.decode(raw, type=Note))
            for note_id, at, clock, raw in self._database.query(sql, (seq,))
        ]

    def ids_starting(self, prefix: str) -> list[str]:
        sql = "SELECT id FROM local_notes WHERE id >= ? AND id < ?"
        return [note_id for (note_id,) in self._database.query(sql, (prefix, prefix + "~"))]

    def erase(self, ids: Iterable[str]) -> None:
        with self._database.writing() as connection:
            forget_index(connection)
            connection.executemany("DELETE FROM local_notes WHERE id = ?", zip(ids))


class Backlog(Struct, frozen=True):
    """What the index has yet to take in."""

    subjects: frozenset[str]
    local_notes: Sequence[LocalNote]


class Index:
    def __init__(self, database: Database) -> None:
        self._database = database

    def catch_up(self, derive: Callable[[Backlog], Sequence[IndexEntry]]) -> None:
        """Indexes what is new. `derive` gives its entries, oldest first; a subject without one is removed."""
        if self._progress() == self._ends():
            return
        if not self._is_private():
            with suppress(FindingsError):
                with self._database.writing(wait=False) as connection:
                    # The lock is ours; only readers can delay the commit, and they are soon done.
                    connection.execute(f"PRAGMA busy_timeout = {_COMMIT_WAIT_MS}")
                    self._take_in(connection, derive)
                return
        with self._database.explaining(), self._database.connection as connection:
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute("BEGIN")
            if not self._is_private():
                self._copy_privately(connection)
            self._take_in(connection, derive)

    def _is_private(self) -> bool:
        return bool(self._database.query("SELECT 1 FROM sqlite_temp_master WHERE name = 'memory_words'"))

    @staticmethod
    def _copy_privately(connection: sqlite3.Connection) -> None:
        """Copies the index of a busy or read-only store to temporary tables, which hide the stored ones."""
        for table in (*_DERIVED, "memory_words"):
            [(sql,)] = connection.execute("SELECT sql FROM main.sqlite_master WHERE name = ?", (table,))
            connection.execute(sql.replace(table, f"temp.{table}", 1))
        for table in _DERIVED:
            connection.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
        connection.execute("INSERT INTO temp.memory_words (memory_words) VALUES ('rebuild')")

    def _progress(self) -> dict[str, int]:
        """For each source, the last row that this version has indexed."""
        stored = dict(self._database.query("SELECT source, seq FROM memory_progress"))
        return {name: stored.get(f"{name}:{INDEX_VERSION}", 0) for name in _SOURCES}

    def _ends(self) -> dict[str, int]:
        sql = "SELECT coalesce(max(seq), 0) FROM {}"
        return {name: self._database.query(sql.format(name))[0][0] for name in _SOURCES}

    def _take_in(
        self, connection: sqlite3.Connection, derive: Callable[[Backlog], Sequence[IndexEntry]]
    ) -> None:
        redacted = "SELECT 1 FROM events WHERE kind = 'redacted' AND seq > ?"
        done = self._progress()
        # A redacted body may belong to any number of subjects, so a redaction rebuilds the whole index.
        if not any(done.values()) or self._database.query(redacted, (done["events"],)):
            _empty(connection)
            done = self._progress()
        subjects = self._subjects_after(done["events"])
        entries = derive(Backlog(subjects, LocalNotes(self._database).after(done["local_notes"])))
        fresh = {entry.id: _row(entry) for entry in entries}
        stored = f"SELECT number, {_COLUMNS} FROM memory_entries e WHERE id IN ({{}})"
        changed = subjects.union(fresh) if any(done.values()) else ()
        for number, *row in list(self._database.query_among(stored, changed)):
            if fresh.get(row[0]) == row:
                del fresh[row[0]]
                continue
            connection.execute("DELETE FROM memory_entries WHERE number = ?", (number,))
            connection.execute(
                "INSERT INTO memory_words (memory_words, rowid, words) VALUES ('delete', ?, ?)",
                (number, row[-1]),
            )
        last = self.last_number()
        connection.executemany(
            "INSERT INTO memory_entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", fresh.values()
        )
        connection.execute(
            "INSERT INTO memory_words (rowid, words)"
            " SELECT number, words FROM memory_entries WHERE number > ?",
            (last,),
        )
        if len(fresh) >= _BULK:
            connection.execute("INSERT INTO memory_words (memory_words) VALUES ('optimize')")
        for source, end in self._ends().items():
            # Version 1 reads the plain name, and must not index the same rows a second time.
            for name in (source, f"{source}:{INDEX_VERSION}"):
                connection.execute("INSERT OR REPLACE INTO memory_progress VALUES (?, ?)", (name, end))

    def _subjects_after(self, seq: int) -> frozenset[str]:
        """The subjects of the new events, and those that a new merge or retraction may have changed."""
        rows = self._database.query("SELECT subject, kind FROM events WHERE seq > ?", (seq,))
        subjects = {subject for subject, _ in rows}
        if batches := {subject for subject, kind in rows if kind == "retracted"}:
            retracted = self._database.query_among("SELECT subject FROM events WHERE batch IN ({})", batches)
            subjects.update(subject for (subject,) in retracted)
        merges = self._database.query(
            "SELECT subject, json_extract(raw, '$.into') FROM events WHERE kind = 'merged'"
        )
        touched = [pair for pair in merges if not subjects.isdisjoint(pair)]
        return frozenset(subjects.union(*touched))

    def uncommitted_places(self) -> dict[str, str]:
        """The path and the symbol of the findings that some work tree has observed provisionally."""
        rows = self._database.query(
            "SELECT finding, json_extract(raw, '$.anchor.path'), json_extract(raw, '$.anchor.symbol')"
            " FROM provisional"
        )
        return {finding: f"{path or ''} {symbol or ''}" for finding, path, symbol in rows}

    def last_number(self) -> int:
        return int(self._database.query("SELECT coalesce(max(number), 0) FROM memory_entries")[0][0])

    def count(self, expression: str, most: int) -> int:
        """How many entries fit an FTS5 expression, up to `most`."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM memory_words WHERE memory_words MATCH ? LIMIT ?)"
        return int(self._database.query(sql, (expression, most))[0][0])

    def numbers(self, expression: str, most: int) -> list[int]:
        """The numbers of up to `most` entries that fit an FTS5 expression."""
        sql = "SELECT rowid FROM memory_words WHERE memory_words MATCH ? LIMIT ?"
        return [number for (number,) in self._database.query(sql, (expression, most))]

    def words_of(self, numbers: Sequence[int], filters: Filters) -> list[tuple[int, str]]:
        """The number and the words of each of these entries that fits the filters."""
        where, values = _where(filters)
        sql = f"SELECT number, words FROM memory_entries WHERE number IN {_LISTED} AND {where}"
        return self._database.query(sql, (as_json(numbers), *values))

    def matching(self, expression: str, filters: Filters, before: int, most: int) -> list[tuple[int, str]]:
        """The number and the words of the latest entries that fit, among those numbered below `before`."""
        where, values = _where(filters)
        return self._database.query(
            "SELECT number, e.words FROM memory_words w CROSS JOIN memory_entries e ON number = w.rowid"
            f" WHERE memory_words MATCH ? AND w.rowid < ? AND {where} ORDER BY w.rowid DESC LIMIT ?",
            (expression, before, *values, most),
        )

    def entry(self, number: int) -> IndexEntry | None:
        """The entry, or None if another process has replaced it meanwhile."""
        rows = self._database.query(f"SELECT {_COLUMNS} FROM memory_entries e WHERE number = ?", (number,))
        return _entry(rows[0]) if rows else None

    def recent(self, filters: Filters) -> Iterator[IndexEntry]:
        """The entries that fit, latest first. They are read in pages, so no lock is held in between."""
        where, values = _where(filters)
        sql = (
            f"SELECT number, {_COLUMNS} FROM memory_entries e WHERE (at, number) < (?, ?) AND {where}"
            f" ORDER BY at DESC, number DESC LIMIT {_PAGE}"
        )
        at, number = "~", 0
        while rows := self._database.query(sql, (at, number, *values)):
            entries = [_entry(row[1:]) for row in rows]
            yield from entries
            at, number = entries[-1].at, rows[-1][0]

    def count_fitting(self, filters: Filters) -> int:
        where, values = _where(filters)
        return int(self._database.query(f"SELECT count(*) FROM memory_entries WHERE {where}", values)[0][0])

    def vectors(self, keys: Iterable[str]) -> dict[str, bytes]:
        sql = "SELECT key, vector FROM memory_vectors WHERE key IN ({})"
        return dict(self._database.query_among(sql, keys))

    def keep_vectors(self, vectors: Mapping[str, bytes]) -> None:
        """Does nothing if the store is busy or read-only, which only makes the next search slower."""
        with suppress(FindingsError), self._database.writing(wait=False) as connection:
            connection.executemany("INSERT OR REPLACE INTO memory_vectors VALUES (?, ?)", vectors.items())


def _row(entry: IndexEntry) -> list[object]:
    return [
        *(entry.id, entry.kind.value, entry.tier.value, entry.agent, entry.at, as_json(entry.tags)),
        *(entry.text, as_json(entry.files), entry.dismissible, entry.words),
    ]


def _entry(row: Sequence[Any]) -> IndexEntry:
    entry_id, kind, tier, agent, at, tags, text, files, dismissible, words = row
    return IndexEntry(
        id=entry_id,
        kind=Kind(kind),
        tier=Tier(tier),
        agent=agent,
        at=at,
        tags=_decode_tags(tags),
        text=text,
        files=_decode_files(files),
        dismissible=bool(dismissible),
        words=words,
    )


def _where(filters: Filters) -> tuple[str, list[object]]:
    """The SQL condition for the filters, and its values.

    A finding's path and whether it is dismissed depend on the checkout, so the caller checks those again.
    """
    dismissed = " OR dismissible" if Kind.DISMISSAL in filters.kinds else ""
    tests = {
        f"(kind IN {_LISTED}{dismissed})": filters.kinds,
        f"tier IN {_LISTED}": filters.tiers,
        f"agent IN {_LISTED}": filters.agents,
        f"EXISTS (SELECT 1 FROM json_each(tags) tag WHERE tag.value IN {_LISTED})": filters.tags,
    }
    given = {test: as_json(wanted) for test, wanted in tests.items() if wanted}
    clauses = [*given, "at >= ?"]
    if not filters.admits_cold:
        clauses.append("tier != 'cold'")
    # Each path up to its first wildcard, as it is written in the JSON of `files`.
    starts = [as_json([re.split(r"[*?[\\]", path)[0]])[:-2] for path in filters.paths]
    if starts:
        placed = " OR ".join(["instr(files, ?)"] * len(starts))
        clauses.append(f"({placed} OR kind = 'finding' AND id IN (SELECT finding FROM provisional))")
    return " AND ".join(clauses), [*given.values(), filters.since or "", *starts]
