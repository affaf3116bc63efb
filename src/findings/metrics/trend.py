"""How many findings of one checkout were in each state, over time."""

import math
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import accumulate, groupby

from msgspec import Struct
from msgspec.structs import replace

from findings.model.events import Dismissed, Reopened
from findings.model.state import in_force, state_of
from findings.model.status import FindingStatus
from findings.model.time import parse_stamp, stamp
from findings.model.vocabulary import State, Verdict

_STEPS = 120


class Trend(Struct, frozen=True):
    moments: list[datetime]
    """Evenly spaced, from the first finding to now."""
    counts: dict[State, list[int]]
    """For each state, the number of findings at each moment. Like the figures, it goes by the log alone."""
    provisional: dict[State, int]
    """For each state, how many findings it gains or loses today through provisional results."""


def trend_of(statuses: Collection[FindingStatus], now: datetime) -> Trend:
    start = min([now, *(parse_stamp(each.record.birth.at) for each in statuses)])
    step = (now - start) / _STEPS
    deltas = {state: [0] * (_STEPS + 1) for state in State}
    provisional = dict.fromkeys(State, 0)
    for status in statuses:
        logged = _without_provisional(status)
        provisional[status.state(now.date())] += 1
        provisional[logged.state(now.date())] -= 1
        before = None
        for moment, state in _states(logged, now):
            at = min(_STEPS, max(0, math.ceil((moment - start) / step))) if step else 0
            deltas[state][at] += 1
            if before:
                deltas[before][at] -= 1
            before = state
    moments = [start + step * at for at in range(_STEPS + 1)]
    return Trend(moments, {state: list(accumulate(each)) for state, each in deltas.items()}, provisional)


def _without_provisional(status: FindingStatus) -> FindingStatus:
    if status.provisional is None:
        return status
    if status.counted:
        return replace(status, provisional=None)
    # The log knows only that the finding was recorded, which makes it open.
    return replace(status, provisional=replace(status.provisional, verdict=Verdict.HOLDS, silenced=False))


def _states(status: FindingStatus, now: datetime) -> Iterator[tuple[datetime, State]]:
    """The finding's state at each moment when the state may have changed."""
    record = status.record
    runs = groupby(status.history, key=lambda each: (each.verdict, each.state, each.silenced))
    turns = [next(run) for _, run in runs]
    own = {record.id, *(each.subject for each in record.observations)}
    decisions = [
        each for each in record.events if isinstance(each, Dismissed | Reopened) and each.subject in own
    ]
    stamps = {record.birth.at, *(each.at for each in (*turns, *decisions))}
    moments = {*map(parse_stamp, stamps), *_expiries(decisions, now)}
    for moment in sorted(each for each in moments if each < now):
        at = stamp(moment)
        history = [each for each in turns if each.at <= at] or turns[:1]
        decision = next((each for each in reversed(decisions) if each.at <= at), None)
        dismissed = isinstance(decision, Dismissed) and in_force(decision, moment.date())
        yield moment, state_of(history, dismissed=dismissed)
    yield now, status.state(now.date())


def _expiries(decisions: Iterable[Dismissed | Reopened], now: datetime) -> Iterator[datetime]:
    for each in decisions:
        if isinstance(each, Dismissed) and not in_force(each, now.date()):
            yield parse_stamp(f"{each.until}T00:00:00Z") + timedelta(days=1)
