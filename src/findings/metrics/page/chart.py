"""The trend as stacked bands, in a box of 100 by 100 that the page stretches."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import count

from msgspec import Struct

from findings.metrics.trend import Trend
from findings.model.vocabulary import State

_GRID_LINES = 4
_DATES = 5


class Chart(Struct, frozen=True, kw_only=True):
    bands: dict[State, str]
    """An SVG path for each state. States that need action are at the bottom, where they read best."""
    levels: list[int]
    """The grid lines, from the top."""
    dates: list[str]
    """The labels that are spaced evenly along the bottom."""
    moments: list[str]
    """A label for each of the trend's moments."""


def chart_of(trend: Trend) -> Chart:
    most = max(map(sum, zip(*trend.counts.values(), strict=True)))
    step = _round_step(most)
    levels = list(range(0, max(most, 1) + step, step))
    bands, floor = {}, [0] * len(trend.moments)
    for state, counts in trend.counts.items():
        ceiling = [below + own for below, own in zip(floor, counts, strict=True)]
        outline = _stairs(ceiling, levels[-1]) + _stairs(floor, levels[-1])[::-1]
        bands[state] = f"M{'L'.join(outline)}Z"
        floor = ceiling
    moments = _labels(trend.moments)
    dates = [moments[(len(moments) - 1) * at // (_DATES - 1)] for at in range(_DATES)]
    return Chart(bands=bands, levels=levels[::-1], dates=dates, moments=moments)


def _round_step(most: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * (_GRID_LINES + 1) >= most))


def _stairs(values: Sequence[int], top: int) -> list[str]:
    width = 100 / len(values)
    return [
        f"{(at + side) * width:.2f} {100 - 100 * value / top:.2f}"
        for at, value in enumerate(values)
        for side in (0, 1)
    ]


def _labels(moments: Sequence[datetime]) -> list[str]:
    span = moments[-1] - moments[0]
    if span < timedelta(hours=2):
        layout = "%H:%M:%S"
    elif span < timedelta(days=7):
        layout = "%b %d, %H:%M"
    elif span < timedelta(days=300):
        layout = "%b %d"
    else:
        layout = "%Y-%m-%d"
    return [moment.strftime(layout) for moment in moments]
