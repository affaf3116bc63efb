"""The record of searches, and the figures that are read from it."""

import time
from collections.abc import Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.memory import Filters
from findings.model.vocabulary import UNKNOWN_AGENT
from findings.store.database import Database
from findings.store.search_index import as_json

T = TypeVar("T")

LISTED = 20
_PAUSES = (0.002, 0.005, 0.01, 0.02, 0.04, 0.04, 0)
"""Seconds between attempts to write: long enough for another search to commit, but not for a long writer."""


class LoggedSearch(Struct, frozen=True, kw_only=True):
    """One row of `search_events`."""

    at: str
    query: str
    """Empty when the most recent records were asked for."""
    filters: Filters
    mode: str
    elapsed_ms: float
    result_limit: int
    threshold: float
    results: int
    above_threshold: int
    overflowed: bool
    """More results passed the threshold than the page could hold."""
    top_score: float | None
    agents: list[str]
    projects: list[str]
    kinds: list[str]
    hit_agents: list[str]
    """The agents of the results that passed the threshold."""
    stale: list[str]
    """The ids of the results that were marked as history."""
    caller: str | None


class Totals(Struct, frozen=True):
    searches: int
    queries: int
    hits: int
    cross_agent_reads: int


class Asked(Struct, frozen=True):
    query: str
    times: int
    last: str


class Stale(Struct, frozen=True):
    id: str
    times: int
    last: str


class RaisedAgain(Struct, frozen=True):
    id: str
    agent: str
    state: str
    at: str


_CAPTURES = """
    SELECT json_extract(raw, '$.at') AS at FROM events
    WHERE kind = 'noted' AND batch NOT IN (SELECT subject FROM events WHERE kind = 'retracted')
    UNION ALL SELECT min(json_extract(raw, '$.at')) FROM events
    WHERE kind = 'recorded' AND batch NOT IN (SELECT subject FROM events WHERE kind = 'retracted')
    GROUP BY subject
    UNION ALL SELECT at FROM local_notes
"""


class Searches:
    """In each method, `since` is a time in the stored format, or the empty string for all time."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, search: LoggedSearch) -> None:
        row = msgspec.structs.asdict(search)
        self._write_if_possible(
            f"INSERT INTO search_events ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
            [as_json(value) if isinstance(value, list | Filters) else value for value in row.values()],
        )

    def append_repeat(self, repeat: RaisedAgain) -> None:
        self._write_if_possible(
            "INSERT INTO repeated_reports (finding, agent, state, at, last_search)"
            " SELECT ?, ?, ?, ?, coalesce(max(id), 0) FROM search_events",
            msgspec.structs.astuple(repeat),
        )

    def _write_if_possible(self, sql: str, values: Sequence[object]) -> None:
        for pause in _PAUSES:
            try:
                with self._database.writing(wait=False) as connection:
                    connection.execute(sql, values)
            except FindingsError as error:
                if not getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    return
                time.sleep(pause)
            else:
                return

    def first_search(self) -> str | None:
        first: str | None = self._database.query("SELECT min(at) FROM search_events")[0][0]
        return first

    def totals(self, since: str) -> Totals:
        [row] = self._database.query(
            "SELECT count(*), total(query != ''), total(above_threshold > 0),"
            " total(EXISTS (SELECT 1 FROM json_each(hit_agents) WHERE value NOT IN (caller, ?)))"
            " FROM search_events WHERE at >= ?",
            (UNKNOWN_AGENT, since),
        )
        return Totals(*map(int, row))

    def captures(self, since: str) -> tuple[int, str | None]:
        """How many findings, notes and fact values were recorded since then, and the earliest time of any."""
        [(count, first)] = self._database.query(
            f"SELECT total(at >= ?), min(at) FROM ({_CAPTURES})", (since,)
        )
        return int(count), first

    def misses(self, since: str) -> list[Asked]:
        return self._asked("above_threshold = 0", since)

    def floods(self, since: str) -> list[Asked]:
        return self._asked("overflowed", since)

    def _asked(self, condition: str, since: str) -> list[Asked]:
        return self._rows(
            Asked,
            f"SELECT query, count(*), max(at) FROM search_events WHERE query != '' AND {condition}"
            " AND at >= ? GROUP BY query ORDER BY 2 DESC, 3 DESC, 1",
            since,
        )

    def stale(self, since: str) -> list[Stale]:
        return self._rows(
            Stale,
            "SELECT value, count(*), max(at) FROM search_events, json_each(stale)"
            " WHERE at >= ? GROUP BY value ORDER BY 2 DESC, 3 DESC, 1",
            since,
        )

    def raised_again(self, since: str) -> list[RaisedAgain]:
        """The repeats that followed no search by that agent, or by an unnamed caller, within an hour."""
        return self._rows(
            RaisedAgain,
            "SELECT finding, agent, state, at FROM repeated_reports r WHERE at >= ? AND NOT EXISTS ("
            " SELECT 1 FROM search_events s WHERE s.id <= r.last_search"
            " AND coalesce(s.caller, r.agent) = r.agent"
            " AND s.at >= strftime('%Y-%m-%dT%H:%M:%SZ', r.at, '-1 hour')) ORDER BY id DESC",
            since,
        )

    def _rows(self, shape: type[T], sql: str, *values: Any) -> list[T]:
        return [shape(*row) for row in self._database.query(f"{sql} LIMIT {LISTED}", values)]
