"""What this clone remembers about its remotes. A sync can rebuild these tables."""

from sqlmodel import Field, SQLModel


class RemoteFileRow(SQLModel, table=True):
    """A file of the shared log that has been read, or written, without a flaw."""

    __tablename__ = "remote_files"

    remote: str = Field(primary_key=True)
    blob: str = Field(primary_key=True)
    ids: str
    """The ids of the file's events and bodies, separated by spaces."""


class SetAsideRow(SQLModel, table=True):
    """A flawed event or body that the last sync did not take. Its bytes stay on the remote."""

    __tablename__ = "set_aside"

    id: str = Field(primary_key=True)
    reason: str
