"""The contents of an export: everything that `sync` shares, plus the findings on uncommitted code."""

from collections.abc import Container, Iterable

from findings.model.events import Observed, decode
from findings.model.ids import content_id
from findings.store.redactions import Redactions
from findings.store.store import Store
from findings.store.sync.exchange import Bundle, reached, shareable
from findings.store.sync.validate import FlawError, admit, is_readable


def whole(store: Store, work_tree: str) -> tuple[Bundle, list[bytes]]:
    """Every event with its bodies, and the provisional observations of that work tree."""
    database, shared = store.database, shareable(store)
    waiting = [key for (key,) in database.query("SELECT id FROM events") if key not in shared.events]
    events = list(
        database.query_among("SELECT subject, CAST(raw AS BLOB), id FROM events WHERE id IN ({})", waiting)
    )
    provisional = database.query(
        "SELECT finding, CAST(raw AS BLOB) FROM provisional WHERE work_tree = ? ORDER BY finding",
        (work_tree,),
    )
    kept_refs = Redactions.read(database).kept_refs
    refs = {ref for row in (*events, *provisional) for ref in kept_refs(row[0], row[1], store.bodies.raw)}
    bundle = Bundle(
        shared.events | {key: raw for _, raw, key in events},
        shared.bodies | reached(store, refs, shared.bodies),
    )
    return bundle, [raw for _, raw in provisional]


def restore_provisional(store: Store, work_tree: str, lines: Iterable[bytes], known: Container[str]) -> None:
    """Stores exported provisional observations unchanged, skipping `known` findings. Raises `FlawError`."""
    rows = []
    for raw in lines:
        key = content_id(raw)
        if not (is_readable(admit(key, raw)) and isinstance(event := decode(key, raw), Observed)):
            raise FlawError("is no observation")
        if event.subject not in known:
            rows.append((work_tree, event.subject, raw))
    with store.database.writing() as connection:
        connection.executemany("INSERT OR IGNORE INTO provisional VALUES (?, ?, CAST(? AS TEXT))", rows)
