"""The state of a finding, as a pure function of its observations and decisions."""

from collections.abc import Sequence
from datetime import date

from findings.model.events import Dismissed, Observed
from findings.model.vocabulary import State, Verdict


def state_of(
    history: Sequence[Observed], *, dismissed: bool = False, addressed: bool = False, doubtful: bool = False
) -> State:
    """The state of a finding.

    `history` is the latest observation and those before it, oldest first. `doubtful` means that a
    shallow clone cannot tell whether a closure of the finding is in this checkout's history.
    """
    if dismissed or (history[-1].silenced and not history[-1].silence_refused):
        return State.DISMISSED
    return undismissed_state(history, addressed=addressed, doubtful=doubtful)


def undismissed_state(
    history: Sequence[Observed], *, addressed: bool = False, doubtful: bool = False
) -> State:
    latest = history[-1]
    if latest.verdict is Verdict.GONE:
        return State.RESOLVED
    if latest.verdict is Verdict.UNKNOWN:
        decided = last_decided(history)
        unguarded = decided is not None and decided.verdict is Verdict.GONE and not latest.back
        return State.RESOLVED if unguarded and not doubtful else State.PENDING
    if addressed or doubtful:
        return State.PENDING
    return State.REAPPEARED if was_resolved(history) else State.OPEN


def last_decided(history: Sequence[Observed]) -> Observed | None:
    """The last observation whose verdict is `holds` or `gone`."""
    for observation in reversed(history):
        if observation.verdict is not Verdict.UNKNOWN:
            return observation
    return None


def was_resolved(history: Sequence[Observed]) -> bool:
    """Whether the history has a closure. A closure that a person overturned does not count."""
    for observation in reversed(history):
        if observation.verdict is Verdict.GONE:
            return True
        if observation.overturns:
            return False
    return False


def chain_to(last: Observed, observations: Sequence[Observed]) -> list[Observed]:
    """The observation and those that it continues, oldest first."""
    by_id = {each.id: each for each in observations}
    chain = [last]
    while earlier := by_id.pop(chain[-1].after or "-", None):
        chain.append(earlier)
    return chain[::-1]


def turning_points(history: Sequence[Observed]) -> list[Observed]:
    """The few observations that give the same state as the whole history.

    For a silenced finding they include the first silenced observation, which dates the dismissal.
    """
    closures = [each for each in history if each.verdict is Verdict.GONE or each.overturns]
    needed = [history[-1], last_decided(history), *closures[-1:]]
    if history[-1].silenced:
        needed.append(next(each for each in history if each.silenced))
    kept = {each.id for each in needed if each}
    return [each for each in history if each.id in kept]


def in_force(dismissal: Dismissed | None, today: date) -> bool:
    """Whether the dismissal applies today. It lasts through its `until` date."""
    return dismissal is not None and (dismissal.until is None or today.isoformat() <= dismissal.until)
