"""The tables that never leave this clone."""

from sqlmodel import Field, SQLModel


class ProvisionalRow(SQLModel, table=True):
    __tablename__ = "provisional"

    work_tree: str = Field(primary_key=True)
    finding: str = Field(primary_key=True)
    raw: str


class TrustedRow(SQLModel, table=True):
    __tablename__ = "trusted_commands"

    command: str = Field(primary_key=True)


class SettingRow(SQLModel, table=True):
    __tablename__ = "settings"

    key: str = Field(primary_key=True)
    value: str


class CacheRow(SQLModel, table=True):
    __tablename__ = "cache"

    key: str = Field(primary_key=True)
    value: bytes
