"""One store: the shared log, and this clone's private cache, settings and trusted commands."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from findings.model.errors import FindingsError
from findings.store.bodies import StoredBodies
from findings.store.database import Database
from findings.store.log import Log

_CACHE_ENTRIES = 500_000


class StoredCache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        return dict(self._database.query_among("SELECT key, value FROM cache WHERE key IN ({})", keys))

    def put_many(self, items: Mapping[str, bytes]) -> None:
        """If the store is busy, full or read-only, nothing is cached and the next run is merely slower."""
        if not items:
            return
        with suppress(FindingsError), self._database.writing(wait=False) as connection:
            connection.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?)", items.items())
            connection.execute(
                "DELETE FROM cache WHERE rowid <= (SELECT max(rowid) FROM cache) - ?", (_CACHE_ENTRIES,)
            )


class Store:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.bodies = StoredBodies(self.database)
        self.log = Log(self.database, self.bodies)
        self.cache = StoredCache(self.database)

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

    def trusted_commands(self) -> set[str]:
        return {command for (command,) in self.database.query("SELECT command FROM trusted_commands")}

    def trust(self, commands: Iterable[str]) -> None:
        with self.database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO trusted_commands VALUES (?)", zip(commands))

    def close(self) -> None:
        self.database.close()
