"""The schema as SQLModel declares it. `schema.sql` is generated from it, as SQLModel is slow to import."""

import importlib
import pkgutil

from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable, ExecutableDDLElement
from sqlmodel import SQLModel

from findings.store import tables


def statements() -> list[str]:
    """The SQL for all of `tables`. A module's `EXTRA_SQL` adds what SQLModel cannot declare."""
    found = []
    for entry in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        module = importlib.import_module(entry.name)
        # Only our modules are searched, because a program that uses our API may have SQLModel tables too.
        for model in vars(module).values():
            if isinstance(model, type) and issubclass(model, SQLModel) and model.__module__ == entry.name:
                table = SQLModel.metadata.tables[str(model.__tablename__)]
                indexes = sorted(table.indexes, key=lambda index: str(index.name))
                parts: list[ExecutableDDLElement] = [CreateTable(table), *map(CreateIndex, indexes)]
                found += [_sql(part) for part in parts]
        found += getattr(module, "EXTRA_SQL", ())
    return found


def _sql(part: ExecutableDDLElement) -> str:
    return str(part.compile(dialect=sqlite.dialect())).strip().replace(" \n", "\n").expandtabs(4)
