"""One version of a repository's files."""

from collections.abc import Mapping
from typing import Protocol


class Tree(Protocol):
    @property
    def blobs(self) -> Mapping[str, str]:
        """git's blob id of each regular file, by its path from the root. Ignored files are left out."""
        ...

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if the tree has no such file. Safe in a forked process."""
        ...


class History(Protocol):
    """Earlier versions of the files. They may be missing, as in a shallow clone or after a squash."""

    def tree_at(self, commit: str) -> Tree | None: ...

    def read_blob(self, blob: str) -> bytes | None: ...

    def last_with(self, path: str, blob: str) -> Tree | None:
        """The newest of HEAD and its first-parent ancestors that has exactly this file."""
        ...
