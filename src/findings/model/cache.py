"""Results that can be computed again."""

from collections.abc import Iterable, Mapping
from typing import Protocol


class Cache(Protocol):
    """A key must name everything that its value depends on. Any entry may vanish."""

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]: ...

    def put_many(self, items: Mapping[str, bytes]) -> None: ...
