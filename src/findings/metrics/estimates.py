"""Shares with their intervals, and percentiles."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

from msgspec import Struct

_Z = 1.959963984540054
"""95% of a normal distribution lies within this many standard deviations."""


class Share(Struct, frozen=True, kw_only=True):
    value: float | None
    """`count` of `n`, from 0 to 1. None when `n` is 0."""
    n: int
    count: int
    interval: tuple[float, float] | None
    """Wilson's 95% interval, which is reliable even for a small `n` and for a share of 0 or 1."""

    @classmethod
    def of(cls, outcomes: Iterable[bool], **others: Any) -> Self:
        """The share of the outcomes that are true. `others` are the fields of a subclass."""
        listed = list(outcomes)
        count, n = sum(listed), len(listed)
        if not n:
            return cls(value=None, n=0, count=0, interval=None, **others)
        return cls(value=count / n, n=n, count=count, interval=_wilson(count, n), **others)


def _wilson(count: int, n: int) -> tuple[float, float]:
    centre = (count + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4) / (n + _Z**2)
    low = 0.0 if count == 0 else centre - margin
    high = 1.0 if count == n else centre + margin
    return low, high


class Durations(Struct, frozen=True, kw_only=True):
    """The median and the 90th percentile, in seconds. Both are None when `n` is 0."""

    value: float | None
    """The median."""
    n: int
    p90: float | None
    unit: str = "seconds"

    @classmethod
    def of(cls, seconds: Iterable[float], **others: Any) -> Self:
        ordered = sorted(seconds)
        return cls(value=_percentile(ordered, 50), n=len(ordered), p90=_percentile(ordered, 90), **others)


def _percentile(ordered: Sequence[float], percent: int) -> float | None:
    """The percentile, interpolated between the two nearest values."""
    if not ordered:
        return None
    below, part = divmod((len(ordered) - 1) * percent, 100)
    step = ordered[below + 1] - ordered[below] if part else 0
    return ordered[below] + step * part / 100
