"""The events and their bodies. Every other table can be rebuilt from these two, or belongs to one clone."""

from sqlmodel import Field, SQLModel


class EventRow(SQLModel, table=True):
    __tablename__ = "events"

    seq: int | None = Field(default=None, primary_key=True)
    """The order of arrival in this clone. No state depends on it."""
    id: str = Field(unique=True)
    format: int
    kind: str = Field(index=True)
    subject: str = Field(index=True)
    clock: int = Field(index=True)
    batch: str
    raw: str
    """The event, as the exact JSON whose hash is its id. The other columns repeat parts of it."""


class BodyRow(SQLModel, table=True):
    __tablename__ = "bodies"

    ref: str = Field(primary_key=True)
    raw: str
