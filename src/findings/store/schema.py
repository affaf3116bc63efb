"""Creates the schema, and brings that of an earlier release up to date."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path

APPLICATION_ID = 0x464E4447  # "FNDG"

MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = ()
"""The first migration takes a store from version 1 to 2, and so on. No migration rewrites an event."""

VERSION = 1 + len(MIGRATIONS)

SQL = Path(__file__).with_name("schema.sql")
STATEMENT_END = ";\n\n"


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """Upgrades from `version`, where 0 means an empty file. The caller must hold the write lock."""
    if version == 0:
        for statement in SQL.read_text(encoding="utf-8").split(STATEMENT_END):
            connection.execute(statement)
        connection.execute("INSERT INTO settings VALUES ('clone', ?)", (os.urandom(8).hex(),))
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    else:
        for migration in MIGRATIONS[version - 1 :]:
            migration(connection)
    connection.execute(f"PRAGMA user_version = {VERSION}")
