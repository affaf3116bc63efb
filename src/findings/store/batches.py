"""Reads the log by batch. A batch is all the events that one command appended."""

from msgspec import Struct

from findings.model import events as codec
from findings.store.database import Database
from findings.store.log import KINDS


class Batch(Struct, frozen=True, kw_only=True):
    id: str
    at: str
    actor: str
    events: dict[str, int]
    """The number of events of each kind."""


def ids_starting(database: Database, prefix: str) -> list[str]:
    sql = "SELECT DISTINCT batch FROM events WHERE batch >= ? AND batch < ?"
    return [batch for (batch,) in database.query(sql, (prefix, prefix + "~"))]


def latest_ids(database: Database, count: int) -> list[str]:
    """The ids of the batches that can still be retracted, newest first."""
    sql = (
        "SELECT batch FROM events WHERE kind NOT IN ('retracted', 'redacted')"
        " AND batch NOT IN (SELECT subject FROM events WHERE kind = 'retracted')"
        " GROUP BY batch ORDER BY max(clock) DESC LIMIT ?"
    )
    return [batch for (batch,) in database.query(sql, (count,))]


def describe(database: Database, batch: str) -> Batch:
    sql = "SELECT kind, count(*), max(format), min(raw) FROM events WHERE batch = ? GROUP BY kind"
    rows = database.query(sql, (batch,))
    readable = (
        codec.decode("", raw) for kind, _, version, raw in rows if kind in KINDS and version <= codec.FORMAT
    )
    at, actor = next(((each.at, each.actor) for each in readable), ("", ""))
    return Batch(id=batch, at=at, actor=actor, events={kind: count for kind, count, *_ in rows})


def subjects(database: Database, batch: str) -> set[str]:
    return {subject for (subject,) in database.query("SELECT subject FROM events WHERE batch = ?", (batch,))}
