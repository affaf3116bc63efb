"""The saved projection: what an earlier command worked out about each finding, and what that depends on.

It is one value of the store's cache, so it is written whole or not at all, and anybody may delete it.
`catch_up.py` decides which parts of it are still true.
"""

import zlib
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Protocol

import msgspec
from msgspec import Struct

from findings.model.cache import Cache
from findings.model.events import FORMAT
from findings.model.ids import digest
from findings.model.status import FindingStatus
from findings.model.visibility import Origin, Relation
from findings.model.vocabulary import State
from findings.store.log import KINDS

_VERSION = 1
"""Raise it when this layout changes, or the rules of what a checkout sees, or those of `run/skip.py`."""

Input = tuple[str, ...]
"""Something outside the log that a run reads, such as `("file", "cart.py")`."""


class Rest(Struct, frozen=True, array_like=True, gc=False):
    """All that a run needs to know of a finding that needs no work."""

    state: State
    stale: bool
    match: int | None
    """Findings that may be one match of one rule have the same number."""


class RestRule(Protocol):
    """Says which findings need no work."""

    def rest(self, status: FindingStatus) -> tuple[Rest, Collection[Input]] | None:
        """The answer holds for as long as the status and the values of those inputs stay the same."""
        ...

    def value(self, of: Input) -> str: ...

    def prepare(self) -> None:
        """Reads what worker processes should not each have to read."""
        ...


class SavedFinding(Struct, frozen=True, array_like=True, gc=False):
    id: str
    depends_on: tuple[int, ...]
    """The `number_of` each of its origins, and of each input on which `rest` depends."""
    events: tuple[int, ...]
    """The log positions of the few events that make up its state, in the order of the logical clock."""
    counted: tuple[int, ...]
    """The positions of the observations among them that count."""
    reviews: tuple[int, ...]
    settled: bool
    assessed: bool
    """A `RestRule` was asked about it."""
    rest: Rest | None


class SavedProjection(Struct, array_like=True):
    end: int = 0
    """The position of the last event that it takes into account."""
    last_event: str = ""
    """The id of that event."""
    merges: str = ""
    """A digest of which findings were merged into which."""
    relations: dict[Origin, Relation | None] = {}
    inputs: dict[Input, str | None] = {}
    """In these two, None stands for a value that differed between two findings."""
    by_path: dict[str, list[SavedFinding]] = {}
    """Findings without a place are under the empty path."""
    unsaved: list[str] = []
    """The findings that are read in full every time, such as those of other branches."""

    def findings(self) -> Iterator[SavedFinding]:
        for findings in self.by_path.values():
            yield from findings

    def drop(self, ids: set[str]) -> None:
        if ids:
            kept = {path: [each for each in old if each.id not in ids] for path, old in self.by_path.items()}
            self.by_path = {path: findings for path, findings in kept.items() if findings}

    def add(self, part: "SavedProjection") -> None:
        """Takes in the findings of another projection, which this one must lack."""
        for path, findings in part.by_path.items():
            self.by_path.setdefault(path, []).extend(findings)
        for origin, relation in part.relations.items():
            if self.relations.setdefault(origin, relation) != relation:
                self.relations[origin] = None
        for name, value in part.inputs.items():
            if self.inputs.setdefault(name, value) != value:
                self.inputs[name] = None


@lru_cache(maxsize=65_536)
def number_of(dependency: tuple[object, ...]) -> int:
    """A short stand-in for a tuple. If two share a number, a finding is merely read without need."""
    return zlib.crc32(ascii(dependency).encode())


class ProjectionSlot:
    """The place in the cache for the projection of one work tree."""

    def __init__(self, cache: Cache, work_tree: str, *, writable: bool) -> None:
        self._cache = cache
        self._writable = writable
        # A release that reads other kinds of events sees other states.
        self._key = f"projection {digest(_VERSION, FORMAT, *sorted(KINDS))} {work_tree}"

    def load(self) -> SavedProjection:
        """An empty projection if none is saved, or if the saved one is damaged."""
        value = self._cache.get_many([self._key]).get(self._key)
        if not isinstance(value, bytes) or value[:4] != _checksum(value[4:]):
            return SavedProjection()
        try:
            return msgspec.msgpack.decode(value[4:], type=SavedProjection)
        except msgspec.DecodeError:
            return SavedProjection()

    def save(self, projection: SavedProjection) -> None:
        if self._writable:
            encoded = msgspec.msgpack.encode(projection)
            self._cache.put_many({self._key: _checksum(encoded) + encoded})


def _checksum(encoded: bytes) -> bytes:
    return zlib.crc32(encoded).to_bytes(4)
