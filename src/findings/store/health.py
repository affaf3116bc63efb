"""Examines a store, and rebuilds what can be derived."""

import re

from msgspec import Struct

from findings.model.bodies import refs_in
from findings.store.database import DamagedStoreError
from findings.store.erasure import forget_derived
from findings.store.redactions import Redactions
from findings.store.store import Store
from findings.store.sync.exchange import is_altered
from findings.store.sync.validate import FlawError, admit, is_readable

_CREATES = re.compile(r"CREATE (?:VIRTUAL |UNIQUE )?\w+ (\w+)")
_RECORD = ("events", "bodies")


class Health(Struct, kw_only=True):
    events: int = 0
    bodies: int = 0
    newer: int = 0
    """Events that only a later release can read."""
    missing_bodies: int = 0
    """Bodies that an event refers to, that were not redacted, and that the store lacks."""
    repairable: list[str] = []
    """The faults that `rebuild` repairs."""


def examine(store: Store) -> Health:
    """Reads the whole store without writing. Raises `DamagedStoreError` if events or bodies are damaged."""
    database = store.database
    health = Health(repairable=[f"{name} is missing" for name in _absent(store)])
    [(verdict,)] = database.query("PRAGMA integrity_check(1)")
    if verdict != "ok":
        raise DamagedStoreError(database.path, " ".join(verdict.split()))
    with database.explaining(), database.connection as connection:
        connection.execute("BEGIN")  # A consistent view, even if other processes append meanwhile.
        stored, named = set(), set()
        for ref, raw in connection.execute("SELECT ref, CAST(raw AS BLOB) FROM bodies"):
            if is_altered(ref, raw):
                raise DamagedStoreError(database.path, f"the body {ref} was altered")
            stored.add(ref)
            named.update(refs_in(raw))
        named |= _examine_events(store, health)
    health.bodies, health.missing_bodies = len(stored), len(named - stored)
    return health


def _examine_events(store: Store, health: Health) -> set[str]:
    """Checks every event, adds the counts to `health`, and returns the bodies that the events keep alive."""
    redactions, named, misfiled = Redactions.read(store.database), set(), 0
    sql = "SELECT id, format, kind, subject, clock, batch, CAST(raw AS BLOB) FROM events"
    for stored in store.database.connection.execute(sql):
        try:
            row = admit(stored[0], stored[-1])
        except FlawError as flaw:
            raise DamagedStoreError(store.database.path, f"the event {stored[0]} {flaw}") from None
        health.events += 1
        health.newer += not is_readable(row)
        misfiled += is_readable(row) and row != stored
        named.update(redactions.kept_refs(row[3], row[-1], store.bodies.raw))
    if misfiled:
        health.repairable.append(f"the columns of {misfiled:,} events differ from their bytes")
    return named


def _absent(store: Store) -> dict[str, str]:
    """The CREATE statement of each missing table, index or trigger, by name."""
    from findings.store import declared

    present = {name for (name,) in store.database.query("SELECT name FROM sqlite_master")}
    if not present.issuperset(_RECORD):
        raise DamagedStoreError(store.database.path, "the table of events or of bodies is missing")
    wanted = {match[1]: sql for sql in declared.statements() if (match := _CREATES.search(sql))}
    return {name: sql for name, sql in wanted.items() if name not in present}


def rebuild(store: Store) -> None:
    """Rebuilds the derived tables of a store that `examine` accepts. No event or body changes."""
    with store.database.writing() as connection:
        for statement in _absent(store).values():
            connection.execute(statement)
        connection.execute("INSERT OR IGNORE INTO settings VALUES ('clone', lower(hex(randomblob(8))))")
        rows = connection.execute("SELECT id, CAST(raw AS BLOB) FROM events").fetchall()
        connection.executemany(
            "UPDATE events SET format = ?2, kind = ?3, subject = ?4, clock = ?5, batch = ?6"
            " WHERE id = ?1 AND (format, kind, subject, clock, batch) != (?2, ?3, ?4, ?5, ?6)",
            (row[:-1] for row in (admit(*each) for each in rows) if is_readable(row)),
        )
        forget_derived(connection)
        # The next sync reads every file again. Until then, `redact` still knows what the remote holds.
        connection.execute("UPDATE remote_files SET blob = 'unread ' || rowid")
        connection.execute("REINDEX")
