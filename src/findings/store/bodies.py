"""Reads and writes bodies. A new body stays in memory until an appended event refers to it."""

import os
import sqlite3
from collections.abc import Iterable
from typing import IO

from findings.model.bodies import MemoryBodies, Ref, refs_in
from findings.store.database import Database
from findings.store.scrubbing import Scrubber, unwrapped


class StoredBodies(MemoryBodies):
    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._read: dict[Ref, bytes | None] = {}
        self._file: IO[bytes] | None = None
        self._aside: dict[Ref, tuple[int, int]] = {}
        """The length and the offset of each new body that is in the file."""

    def raw(self, ref: Ref) -> bytes | None:
        if ref in self.pending:
            return self.pending[ref]
        if self._file and ref in self._aside:
            return os.pread(self._file.fileno(), *self._aside[ref])
        if ref not in self._read:
            self.prefetch([ref])
        return self._read[ref]

    def prefetch(self, refs: Iterable[Ref]) -> None:
        """Loads many bodies with few queries."""
        missing = dict.fromkeys(ref for ref in refs if ref not in self._read and not self._is_new(ref))
        rows = self._database.query_among(
            "SELECT ref, CAST(raw AS BLOB) FROM bodies WHERE ref IN ({})", missing
        )
        self._read |= missing | {ref: unwrapped(raw) for ref, raw in rows}

    def set_aside(self) -> None:
        """Moves the new bodies to a temporary file, to save memory."""
        import tempfile

        file = self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        for ref, raw in self.pending.items():
            self._aside[ref] = len(raw), file.tell()
            file.write(raw)
        file.flush()
        self.pending.clear()
        self._refs.clear()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def forget(self) -> None:
        """Drops the loaded bodies. Call it after a sync or a redaction has changed the stored ones."""
        self._read.clear()

    def write_reachable(self, connection: sqlite3.Connection, refs: set[Ref], scrubber: Scrubber) -> None:
        """Stores the pending bodies that `refs` lead to. Redacted code is not stored again."""
        reached: set[Ref] = set()
        while refs := set(filter(self._is_new, refs - reached)):
            reached |= refs
            refs = {named for ref in refs for named in refs_in(self.raw(ref) or b"")}
        rows = ((ref, scrubber.scrub(self.raw(ref) or b"")) for ref in sorted(reached))
        connection.executemany("INSERT OR IGNORE INTO bodies VALUES (?, CAST(? AS TEXT))", rows)
        if self._aside:
            self._aside = {ref: place for ref, place in self._aside.items() if ref not in reached}

    def _is_new(self, ref: Ref) -> bool:
        return ref in self.pending or ref in self._aside
