"""Each judge's record, and whether it has earned the right to close findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from findings.config.config import Config
from findings.metrics.estimates import Share
from findings.metrics.frontier import Closure, recent_outcomes
from findings.metrics.phrases import percent
from findings.model.events import Answered, Calibrated, Dismissed, Event, Proposed, Reopened, Reviewed
from findings.model.record import FindingRecord
from findings.model.vocabulary import State, Verdict
from findings.text.printable import counted


class JudgeRecord(Struct, frozen=True, kw_only=True):
    name: str
    key: str
    """A digest of its model or command."""
    answers: int
    closures: int
    """How often it said `gone`, passed the checks, and the truth is known."""
    overturned: int
    stood: Share
    """The share of the recent closures that were right."""
    may_close: bool
    why: str


def judge_records(records: Iterable[FindingRecord], config: Config) -> dict[str, JudgeRecord]:
    """By the judge's key. Those with the most answers come first."""
    answers: defaultdict[str, list[Answered]] = defaultdict(list)
    closures: defaultdict[str, dict[tuple[str, str], Closure]] = defaultdict(dict)
    for record in records:
        for event in record.events:
            if isinstance(event, Answered):
                answers[event.judge].append(event)
        for judge, version, closure in _closures(record.events):
            # One version counts once, and what happened in real use outranks a calibration.
            known = closures[judge].setdefault((record.id, version), closure)
            closures[judge][record.id, version] = max(known, closure)
    return {
        key: judge_record(
            key, own[-1].actor.removeprefix("judge "), len(own), [*closures[key].values()], config
        )
        for key, own in sorted(answers.items(), key=lambda item: -len(item[1]))
    }


def judge_record(
    key: str, name: str, answers: int, closures: Sequence[Closure], config: Config
) -> JudgeRecord:
    stood = Share.of(recent_outcomes(closures, config.autonomy.window))
    may_close, why = _standing(len(closures), stood, config)
    return JudgeRecord(
        name=name,
        key=key,
        answers=answers,
        closures=len(closures),
        overturned=sum(not each.stood for each in closures),
        stood=stood,
        may_close=may_close,
        why=why,
    )


def _standing(closures: int, stood: Share, config: Config) -> tuple[bool, str]:
    autonomy, close = config.autonomy, config.judge.close
    if close != "earned":
        return close == "always", f"The config says `close: {close}`."
    if stood.value is None or closures < autonomy.min_closures:
        return (
            False,
            f"It has {closures:,} of the {counted(autonomy.min_closures, 'checked closure')} it needs.",
        )
    record = f"{stood.count:,} of its last {counted(stood.n, 'closure')} were right ({percent(stood.value)})"
    if stood.value < autonomy.min_stood:
        return False, f"{record}, and it needs {autonomy.min_stood * 100:g}%."
    return True, f"{record}."


def _closures(events: Sequence[Event]) -> Iterator[tuple[str, str, Closure]]:
    """The judge, the version of the code and the outcome, for each `gone` whose truth is known."""
    for at, event in enumerate(events):
        if not isinstance(event, Calibrated | Proposed | Reviewed):
            continue
        if event.verdict is not Verdict.GONE or not (event.judge and event.version):
            continue
        if isinstance(event, Calibrated):
            closure: Closure | None = Closure(event.decided, event.expected is Verdict.GONE)
        elif isinstance(event, Proposed):
            closure = _answer_to_proposal(event, events[at + 1 :])
        else:
            closure = _fate_of_closure(event, events[at + 1 :])
        if closure:
            yield event.judge, event.version, closure


def _answer_to_proposal(proposal: Proposed, later: Sequence[Event]) -> Closure | None:
    for event in later:
        if isinstance(event, Reopened):
            return Closure(event.clock, stood=False)
        if isinstance(event, Reviewed) and not event.by_agent and event.version == proposal.version:
            return Closure(event.clock, stood=event.verdict is Verdict.GONE)
        if isinstance(event, Proposed) and event.approval and event.verdict is Verdict.GONE:
            continue  # A person agrees, and waits for a second.
        if isinstance(event, Proposed | Reviewed | Dismissed):
            break
    return None


def _fate_of_closure(closure: Reviewed, later: Sequence[Event]) -> Closure:
    review = next((each for each in later if isinstance(each, Reviewed) and not each.by_agent), None)
    if review and review.verdict is Verdict.HOLDS and review.was is State.RESOLVED:
        return Closure(review.clock, stood=False)
    return Closure(closure.clock, stood=True)
