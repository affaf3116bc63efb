"""Creates the schema, and brings that of an earlier release up to date."""

import importlib
import pkgutil
import secrets
import sqlite3
from collections.abc import Callable
from functools import cache

APPLICATION_ID = 0x464E4447  # "FNDG"

MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = ()
"""The first takes a store from version 1 to 2, and so on. They never rewrite an event."""

VERSION = 1 + len(MIGRATIONS)


@cache
def statements() -> list[str]:
    """The schema as SQL. A module in `tables` lists in `EXTRA_SQL` what SQLModel cannot declare."""
    from sqlalchemy.dialects import sqlite
    from sqlalchemy.schema import CreateIndex, CreateTable, ExecutableDDLElement
    from sqlmodel import SQLModel

    from findings.store import tables

    found = []
    for entry in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        module = importlib.import_module(entry.name)
        # By module, since a program that uses our API may have SQLModel tables of its own.
        for model in vars(module).values():
            if isinstance(model, type) and issubclass(model, SQLModel) and model.__module__ == entry.name:
                table = SQLModel.metadata.tables[str(model.__tablename__)]
                indexes = sorted(table.indexes, key=lambda index: str(index.name))
                parts: list[ExecutableDDLElement] = [CreateTable(table), *map(CreateIndex, indexes)]
                found += [str(part.compile(dialect=sqlite.dialect())) for part in parts]
        found += getattr(module, "EXTRA_SQL", ())
    return found


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """From `version`, where 0 is an empty file. The caller holds the write lock."""
    if version == 0:
        for statement in statements():
            connection.execute(statement)
        connection.execute("INSERT INTO settings VALUES ('clone', ?)", (secrets.token_hex(8),))
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    else:
        for migration in MIGRATIONS[version - 1 :]:
            migration(connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")
