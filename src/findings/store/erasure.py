"""Takes out of a store what its redactions forbid."""

import sqlite3
from collections.abc import Iterable

import msgspec

from findings.model.bodies import Ref, refs_in
from findings.model.events import FORMAT, Observed, decode
from findings.model.proof import TestProof
from findings.store.redactions import Redactions
from findings.store.scrubbing import Scrubber
from findings.store.search_index import forget_index
from findings.store.store import Store

_LEFTOVERS = "redaction_leftovers"


def subjects_starting(store: Store, prefix: str) -> list[str]:
    """The findings, notes and facts whose ids start so, retracted ones too."""
    sql = (
        "SELECT DISTINCT subject FROM events INDEXED BY ix_events_subject"
        f" WHERE subject >= ? AND subject < ? AND kind IN ('recorded', 'noted') AND format <= {FORMAT}"
    )
    return [subject for (subject,) in store.database.query(sql, (prefix, prefix + "~"))]


def provisional_anywhere(store: Store, findings: Iterable[str]) -> list[Observed]:
    """In every work tree."""
    rows = store.database.query_among("SELECT raw FROM provisional WHERE finding IN ({})", findings)
    return [event for (raw,) in rows if isinstance(event := decode("", raw), Observed)]


def subjects_naming(store: Store, refs: Iterable[Ref]) -> set[str]:
    """For those of the bodies that are stored."""
    stored = list(store.database.query_among("SELECT ref FROM bodies WHERE ref IN ({})", refs))
    sql = "SELECT DISTINCT subject FROM events WHERE instr(raw, ?)"
    return {subject for ref in stored for (subject,) in store.database.query(sql, ref)}


def dropped_refs(store: Store, redactions: Redactions) -> set[Ref]:
    """The bodies that events of redacted subjects name, and don't keep alive."""
    sql = "SELECT subject, CAST(raw AS BLOB) FROM events WHERE subject IN ({})"
    dropped: set[Ref] = set()
    for subject, raw in store.database.query_among(sql, redactions.subjects):
        dropped |= set(refs_in(raw)).difference(redactions.kept_refs(subject, raw, store.bodies.raw))
    return dropped


def scrub_stored(connection: sqlite3.Connection, scrubber: Scrubber) -> None:
    if scrubber:
        connection.execute("PRAGMA secure_delete = ON")
        rows = connection.execute("SELECT ref, CAST(raw AS BLOB) FROM bodies")
        changed = [(scrubbed, ref) for ref, raw in rows if (scrubbed := scrubber.scrub(raw)) is not raw]
        connection.executemany("UPDATE bodies SET raw = CAST(? AS TEXT) WHERE ref = ?", changed)


def sweep(store: Store, redactions: Redactions) -> None:
    """Deletes every body that nothing keeps alive, and what was derived from bodies.

    That takes in what replaced provisional observations left behind, since nothing says whose it was.
    """
    with store.database.writing() as connection:
        connection.execute("PRAGMA secure_delete = ON")
        store.bodies.forget()
        dead = _dead_bodies(store, connection, redactions)
        connection.executemany("DELETE FROM trusted_commands WHERE command = ?", zip(_commands(store, dead)))
        connection.executemany("DELETE FROM bodies WHERE ref = ?", zip(dead))
        forget_derived(connection)
        note_leftovers(store)
    store.bodies.forget()


def forget_derived(connection: sqlite3.Connection) -> None:
    """Empties what is computed again when it is next needed."""
    connection.execute("DELETE FROM cache")
    forget_index(connection)


def _dead_bodies(store: Store, connection: sqlite3.Connection, redactions: Redactions) -> set[Ref]:
    named = {
        ref: refs_in(raw) for ref, raw in connection.execute("SELECT ref, CAST(raw AS BLOB) FROM bodies")
    }
    roots = connection.execute(
        "SELECT subject, CAST(raw AS BLOB) FROM events"
        " UNION ALL SELECT finding, CAST(raw AS BLOB) FROM provisional"
    )
    alive = {ref for subject, raw in roots for ref in redactions.kept_refs(subject, raw, store.bodies.raw)}
    while alive:
        alive = {inner for ref in alive for inner in named.pop(ref, ())}
    return set(named)


def _commands(store: Store, dead: set[Ref]) -> set[str]:
    """The test commands that go with these bodies, unless another proof has them too."""
    sql = """SELECT ref, raw FROM bodies WHERE raw LIKE '{"kind":"test",%'"""
    commands: dict[bool, set[str]] = {True: set(), False: set()}
    for ref, raw in store.database.query(sql):
        try:
            commands[ref in dead].add(msgspec.json.decode(raw, type=TestProof).command)
        except msgspec.DecodeError:
            continue
    return commands[True] - commands[False]


def note_leftovers(store: Store) -> None:
    """Erased text may still be in the file's free space, or in the mirror. It outlasts a kill."""
    store.set_setting(_LEFTOVERS, "yes")


def has_leftovers(store: Store) -> bool:
    return store.setting(_LEFTOVERS) == "yes"


def compact(store: Store) -> None:
    """Writes the file anew, without its free space. Not inside a transaction."""
    store.database.query("VACUUM")
    store.set_setting(_LEFTOVERS, "no")
