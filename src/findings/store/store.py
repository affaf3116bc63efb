"""One store: the shared log, and this clone's private cache, settings and trusted commands."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from findings.model.errors import FindingsError
from findings.model.events import FORMAT, Observed
from findings.model.ids import digest
from findings.store.bodies import StoredBodies
from findings.store.database import DamagedStoreError, Database
from findings.store.log import Log

_CACHE_ENTRIES = 500_000


class StoredCache:
    def __init__(self, database: Database, *, writable: bool = True) -> None:
        self._database = database
        self._writable = writable

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        return dict(self._database.query_among("SELECT key, value FROM cache WHERE key IN ({})", keys))

    def put_many(self, items: Mapping[str, bytes]) -> None:
        """If the store is busy, full or read-only, nothing is cached and the next run is merely slower."""
        if not items or not self._writable:
            return
        with suppress(FindingsError), self._database.writing(wait=False) as connection:
            connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?)", items.items())
            connection.execute(
                "DELETE FROM cache WHERE rowid <= (SELECT max(rowid) FROM cache) - ?", (_CACHE_ENTRIES,)
            )


class Store:
    def __init__(self, path: Path, *, adopt_empty: bool = False, keep_cache: bool = True) -> None:
        """Without `keep_cache`, nothing new is cached, so reading findings writes nothing."""
        self.database = Database(path, adopt_empty=adopt_empty)
        self.bodies = StoredBodies(self.database)
        self.log = Log(self.database, self.bodies)
        self.cache = StoredCache(self.database, writable=keep_cache)
        try:
            self._refuse_emptied_log()
        except FindingsError:
            self.close()
            raise

    @classmethod
    def open(cls, path: Path, home: Path, *, keep_cache: bool = True) -> Self:
        """Opens the store of the repository that keeps its own files in the folder `home`.

        A store elsewhere may start as an empty file, such as one from `mktemp`. A marker in `home`
        records that it has been used, so that an empty file at that path later counts as damage.
        """
        if path.resolve().parent == home.resolve():
            return cls(path, keep_cache=keep_cache)
        marker = home / "other-stores" / digest(os.fsencode(path.resolve()).hex())
        is_first_use = not marker.exists()
        store = cls(path, adopt_empty=is_first_use, keep_cache=keep_cache)
        if is_first_use:
            with suppress(OSError):
                marker.parent.mkdir(parents=True, exist_ok=True)
                marker.touch()
        return store

    def _refuse_emptied_log(self) -> None:
        """A store without events must be a new one: it has its name, and no trace of earlier events."""
        query = self.database.query
        if query("SELECT 1 FROM events LIMIT 1"):
            return
        # One statement, because another process may be appending the first events.
        [(emptied,)] = query(
            "SELECT NOT EXISTS (SELECT 1 FROM events) AND NOT EXISTS (SELECT 1 FROM set_aside)"
            " AND (EXISTS (SELECT 1 FROM bodies) OR EXISTS (SELECT 1 FROM remote_files WHERE ids != '')"
            " OR NOT EXISTS (SELECT 1 FROM settings))"
        )
        if emptied:
            raise DamagedStoreError(self.database.path, "its events were deleted")

    def setting(self, key: str) -> str | None:
        rows = self.database.query("SELECT value FROM settings WHERE key = ?", (key,))
        return str(rows[0][0]) if rows else None

    def set_setting(self, key: str, value: str) -> None:
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, value))

    @cached_property
    def clone(self) -> str:
        """A random name for this store. Observations carry it, to show which clone made them."""
        return self.setting("clone") or ""

    def recorded_ids(self) -> set[str]:
        """The id of every finding that was ever recorded, including merged and retracted ones."""
        rows = self.database.query("SELECT subject FROM events WHERE kind = 'recorded'")
        return {subject for (subject,) in rows}

    def observed_paths(self) -> set[str]:
        """The files in which findings have been observed. A finding without a place gives an empty path."""
        sql = "SELECT DISTINCT json_extract(raw, '$.anchor.path') FROM events WHERE kind = 'observed'"
        return {str(path or "") for (path,) in self.database.query(f"{sql} AND format <= {FORMAT}")}

    def provisional_everywhere(self) -> dict[str, list[Observed]]:
        """The provisional observations of all work trees, by finding and oldest first."""
        found: dict[str, list[Observed]] = {}
        for (work_tree,) in self.database.query("SELECT DISTINCT work_tree FROM provisional"):
            for finding, observed in self.log.provisional(work_tree).items():
                found.setdefault(finding, []).append(observed)
        return {finding: sorted(seen, key=lambda each: each.clock) for finding, seen in found.items()}

    def trusted_commands(self) -> set[str]:
        return {command for (command,) in self.database.query("SELECT command FROM trusted_commands")}

    def trust(self, commands: Iterable[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO trusted_commands VALUES (?)", zip(commands))

    def close(self) -> None:
        self.bodies.close()
        self.database.close()
