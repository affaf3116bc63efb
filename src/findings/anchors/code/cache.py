"""Keeps what was computed from a file or a passage for as long as that object lives."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

Owner = TypeVar("Owner")
Derived = TypeVar("Derived")


def once_per_object(compute: Callable[[Owner], Derived]) -> Callable[[Owner], Derived]:
    """Caches a function of one object. The result must not refer to the object, or neither is freed."""
    results: WeakKeyDictionary[Owner, Derived] = WeakKeyDictionary()

    @wraps(compute)
    def cached(owner: Owner) -> Derived:
        if owner not in results:
            results[owner] = compute(owner)
        return results[owner]

    return cached
