"""What this clone remembers of its remotes. A sync can find all of it out again."""

from sqlmodel import Field, SQLModel


class RemoteFileRow(SQLModel, table=True):
    """A file of the shared log that has been read, or written, without a flaw."""

    __tablename__ = "remote_files"

    remote: str = Field(primary_key=True)
    blob: str = Field(primary_key=True)
    ids: str
    """Of its events and bodies, with spaces between them."""


class SetAsideRow(SQLModel, table=True):
    """What the last sync did not take. Its bytes stay on the remote."""

    __tablename__ = "set_aside"

    id: str = Field(primary_key=True)
    reason: str
