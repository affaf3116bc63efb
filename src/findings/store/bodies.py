"""Reads and writes bodies. A new body stays in memory until an appended event refers to it."""

import sqlite3
from collections.abc import Iterable

from findings.model.bodies import MemoryBodies, Ref, refs_in
from findings.store.database import Database
from findings.store.scrubbing import Scrubber, unwrapped


class StoredBodies(MemoryBodies):
    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._read: dict[Ref, bytes | None] = {}

    def raw(self, ref: Ref) -> bytes | None:
        if ref in self.pending:
            return self.pending[ref]
        if ref not in self._read:
            self.prefetch([ref])
        return self._read[ref]

    def prefetch(self, refs: Iterable[Ref]) -> None:
        """Loads many bodies with few queries."""
        missing = dict.fromkeys(ref for ref in refs if ref not in self._read and ref not in self.pending)
        rows = self._database.query_among(
            "SELECT ref, CAST(raw AS BLOB) FROM bodies WHERE ref IN ({})", missing
        )
        self._read |= missing | {ref: unwrapped(raw) for ref, raw in rows}

    def forget(self) -> None:
        """Drops the loaded bodies. Call it after a sync or a redaction has changed the stored ones."""
        self._read.clear()

    def write_reachable(self, connection: sqlite3.Connection, refs: set[Ref], scrubber: Scrubber) -> None:
        """Stores the pending bodies that `refs` lead to. Redacted code is not stored again."""
        reached: set[Ref] = set()
        while refs := (refs & self.pending.keys()) - reached:
            reached |= refs
            refs = {named for ref in refs for named in refs_in(self.pending[ref])}
        rows = ((ref, scrubber.scrub(self.pending[ref])) for ref in sorted(reached))
        connection.executemany("INSERT OR IGNORE INTO bodies VALUES (?, CAST(? AS TEXT))", rows)
