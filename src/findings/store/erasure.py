"""Erases redacted text and code from a store."""

import sqlite3
from collections.abc import Iterable

from findings.model.bodies import Ref, refs_in
from findings.model.events import FORMAT, Observed, decode
from findings.model.proof import decode_proof
from findings.store.redactions import Redactions
from findings.store.scrubbing import Scrubber
from findings.store.search_index import forget_index
from findings.store.store import Store

_LEFTOVERS = "redaction_leftovers"


def subjects_starting(store: Store, prefix: str) -> list[str]:
    """The ids of findings, notes and facts that start with the prefix, including retracted ones."""
    sql = (
        "SELECT DISTINCT subject FROM events INDEXED BY ix_events_subject"
        f" WHERE subject >= ? AND subject < ? AND kind IN ('recorded', 'noted') AND format <= {FORMAT}"
    )
    return [subject for (subject,) in store.database.query(sql, (prefix, prefix + "~"))]


def provisional_anywhere(store: Store, findings: Iterable[str]) -> list[Observed]:
    """The provisional observations of these findings in every work tree."""
    rows = store.database.query_among("SELECT raw FROM provisional WHERE finding IN ({})", findings)
    return [event for (raw,) in rows if isinstance(event := decode("", raw), Observed)]


def subjects_naming(store: Store, refs: Iterable[Ref]) -> set[str]:
    """The subjects whose events refer to any of these bodies. Bodies that are not stored are ignored."""
    stored = list(store.database.query_among("SELECT ref FROM bodies WHERE ref IN ({})", refs))
    sql = "SELECT DISTINCT subject FROM events WHERE instr(raw, ?)"
    return {subject for ref in stored for (subject,) in store.database.query(sql, ref)}


def dropped_refs(store: Store, redactions: Redactions) -> set[Ref]:
    """The bodies that events of redacted subjects refer to but do not keep alive."""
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

    This includes the bodies of replaced provisional observations, because nothing records their finding.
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
    """Empties the cache and the search index. Both are computed again when they are next needed."""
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
    """The test commands in the dead bodies, except those that a surviving proof also uses."""
    sql = """SELECT ref, raw FROM bodies WHERE raw LIKE '{"kind":%'"""
    erased, surviving = set(), set()
    for ref, raw in store.database.query(sql):
        command = decode_proof(raw).runs
        if command is None:
            continue
        if ref in dead:
            erased.add(command)
        else:
            surviving.add(command)
    return erased - surviving


def note_leftovers(store: Store) -> None:
    """Records that erased text may remain in free space or in the mirror. The record survives a kill."""
    store.set_setting(_LEFTOVERS, "yes")


def has_leftovers(store: Store) -> bool:
    return store.setting(_LEFTOVERS) == "yes"


def compact(store: Store) -> None:
    """Rewrites the file without its free space. Do not call it inside a transaction."""
    store.database.query("VACUUM")
    store.set_setting(_LEFTOVERS, "no")
