"""Opens the SQLite file, runs transactions, and turns SQLite's errors into messages with a remedy."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from findings.model.errors import FindingsError
from findings.store import schema

LOCK_WAIT_SECONDS = 120
_CHUNK = 900


class DamagedStoreError(FindingsError):
    def __init__(self, path: Path, detail: str) -> None:
        super().__init__(
            f"The store {path} is damaged ({detail}), and was left untouched.",
            "`findings doctor` says how to restore it.",
        )


class Database:
    """It uses SQLite's rollback journal, because WAL fails on network drives and cannot be read-only."""

    def __init__(self, path: Path, *, adopt_empty: bool = False) -> None:
        """Creates the file if it is missing. An empty file is a damaged store, unless `adopt_empty`."""
        self.path = path
        # Keyed by process id, because a forked worker must not use its parent's connection.
        self._connections: dict[int, sqlite3.Connection] = {}
        try:
            if not path.exists():
                self._create()
            version = self._version()
            if version == 0 and not adopt_empty:
                raise DamagedStoreError(path, "the file is empty")
            if version < schema.VERSION:
                with self.writing() as connection:
                    if (version := self._version()) < schema.VERSION:
                        schema.upgrade(connection, version)
        except BaseException:
            self.close()
            raise

    def _create(self) -> None:
        """Builds the store under another name first, so that no process ever finds an empty file."""
        target = self.path.resolve()
        draft = target.with_name(f"{target.name}.{os.urandom(4).hex()}.new")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.touch(0o644)
                Database(draft, adopt_empty=True).close()
                _publish(draft, target)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise FindingsError(
                f"The store {self.path} cannot be created: {error.strerror}.",
                "Name another file with --db or FINDINGS_DB.",
            ) from None

    def _version(self) -> int:
        [(application, version, tables)] = self.query(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if application != schema.APPLICATION_ID and (application or version or tables):
            raise FindingsError(
                f"{self.path} is the database of another program.", "Name another file with --db."
            )
        if version > schema.VERSION:
            raise FindingsError(
                f"The store {self.path} was written by a newer release "
                f"(format {version}; this one reads up to {schema.VERSION}).",
                "Upgrade findings. The store was left untouched.",
            )
        return int(version)

    @property
    def connection(self) -> sqlite3.Connection:
        if os.getpid() not in self._connections:
            # The driver's implicit transactions are off, because they lose updates between processes.
            connection = sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
            self._connections[os.getpid()] = connection
            # This affects a new file only. Events are nearly a kilobyte each, and fit small pages badly.
            connection.execute("PRAGMA page_size = 16384")
            # This must follow the page size, because SQLite converts it to a number of pages.
            connection.execute("PRAGMA cache_size = -32000")
        return self._connections[os.getpid()]

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self.explaining():
            return self.connection.execute(sql, parameters).fetchall()

    def query_among(self, sql: str, keys: Iterable[str | int]) -> Iterator[Any]:
        """Runs a query whose `{}` stands for any number of keys."""
        remaining = iter(keys)
        while chunk := list(islice(remaining, _CHUNK)):
            yield from self.query(sql.format(",".join("?" * len(chunk))), chunk)

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[sqlite3.Connection]:
        """A write transaction. A nested block joins the transaction that is already open."""
        with self.explaining():
            connection = self.connection
            if connection.in_transaction:
                yield connection
                return
            connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000 if wait else 0}")
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")
                connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")

    @contextmanager
    def indexing_afterwards(self, table: str) -> Iterator[None]:
        """If the table is empty, builds its indexes after the block. That is quicker than row by row."""
        sql = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql NOT NULL"
        with self.writing() as connection:
            is_empty = not self.query(f"SELECT 1 FROM {table} LIMIT 1")
            indexes = self.query(sql, (table,)) if is_empty else []
            for name, _ in indexes:
                connection.execute(f'DROP INDEX "{name}"')
            yield
            for _, statement in indexes:
                connection.execute(statement)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def _explain(self, error: sqlite3.DatabaseError) -> FindingsError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such" in str(error):
            return DamagedStoreError(self.path, str(error))
        hints = {
            sqlite3.SQLITE_FULL: "Free some disk space, and run the command again.",
            sqlite3.SQLITE_IOERR: "Check the disk and its free space, and run the command again.",
            sqlite3.SQLITE_BUSY: "Another process is writing to it; run the command again.",
            sqlite3.SQLITE_READONLY: "Reading still works. To write, fix the permissions or use --db.",
        }
        hint = hints.get(code, "Check the path and its permissions, or name another file with --db.")
        return FindingsError(f"The store {self.path} cannot be used: {error}. Nothing was changed.", hint)

    def close(self) -> None:
        if connection := self._connections.pop(os.getpid(), None):
            connection.close()


def _publish(draft: Path, target: Path) -> None:
    """Gives the draft its final name, unless another process has created that file meanwhile."""
    try:
        os.link(draft, target)
    except OSError:
        if not target.exists():
            draft.rename(target)  # This file system has no hard links.
