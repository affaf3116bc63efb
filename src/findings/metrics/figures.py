"""The figures for a set of findings. These fields are the keys of the JSON output."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from findings.metrics.estimates import Durations, Share
from findings.metrics.life import Life, Triage
from findings.model.time import parse_stamp
from findings.model.vocabulary import Reason

SILENCED = "silenced"


class Precision(Share, frozen=True, kw_only=True):
    confirmed: int
    refuted: int
    untriaged: int
    deleted: int


class Resolution(Durations, frozen=True, kw_only=True):
    open_age: Durations
    """The time since they were recorded, for the findings that still need action."""


class Accuracy(Share, frozen=True, kw_only=True):
    checked: Share
    """The share of the changes by proofs that a person looked at."""
    audited: Share
    """Of the closures that an audit drew at random, the share that the person confirmed."""


class Figures(Struct, frozen=True, kw_only=True):
    findings: int
    precision: Precision
    time_to_resolution: Resolution
    revalidation_accuracy: Accuracy
    recurrence: Share
    premature_closures: Share
    dismissals: dict[str, int]
    """The dismissals in force, by reason. A comment in the source has no reason, and counts as `silenced`."""


class Reporter(Struct, frozen=True, kw_only=True):
    agent: str
    found: int
    alone: int
    """How many of these findings nobody else reported."""
    alone_confirmed: int


def figures_of(lives: Sequence[Life], now: datetime) -> Figures:
    resolved = [life for life in lives if life.closures]
    reasons = Counter(SILENCED if life.silenced else life.dismissed_as for life in lives)
    return Figures(
        findings=len(lives),
        precision=_precision(lives),
        time_to_resolution=Resolution.of(
            _times_to_resolution(resolved),
            open_age=Durations.of(_age(life, now) for life in lives if life.is_open),
        ),
        revalidation_accuracy=_accuracy(lives),
        recurrence=Share.of(any(each.recurred for each in life.closures) for life in resolved),
        premature_closures=Share.of(each.overturned for life in resolved for each in life.closures),
        dismissals={str(reason): reasons[reason] for reason in (*Reason, SILENCED)},
    )


def _precision(lives: Sequence[Life]) -> Precision:
    counts = Counter(life.triage for life in lives)
    return Precision.of(
        [True] * counts[Triage.CONFIRMED] + [False] * counts[Triage.REFUTED],
        confirmed=counts[Triage.CONFIRMED],
        refuted=counts[Triage.REFUTED],
        untriaged=counts[Triage.UNTRIAGED],
        deleted=counts[Triage.DELETED],
    )


def _times_to_resolution(lives: Sequence[Life]) -> Iterator[float]:
    """For each finding, the seconds from its recording to the first closure that nobody overturned."""
    for life in lives:
        if closure := next((each for each in life.closures if not each.overturned), None):
            yield _age(life, parse_stamp(closure.observed.at))


def _age(life: Life, moment: datetime) -> float:
    """The finding's age in seconds. It is never negative, even if two machines' clocks disagree."""
    return max(0.0, (moment.replace(microsecond=0) - parse_stamp(life.record.birth.at)).total_seconds())


def _accuracy(lives: Sequence[Life]) -> Accuracy:
    made = [each for life in lives for each in life.changes if each.is_automatic and not each.is_withheld]
    return Accuracy.of(
        (not each.overturned for each in made),
        checked=Share.of(each.review is not None for each in made),
        audited=Share.of(not each.overturned for each in made if each.audited),
    )


def reporters_of(lives: Sequence[Life]) -> list[Reporter]:
    """The reporters, starting with the one who alone found the most confirmed findings."""
    found: Counter[str] = Counter()
    alone: defaultdict[str, list[Triage]] = defaultdict(list)
    for life in lives:
        agents = life.reporters
        found.update(agents)
        if len(agents) == 1:
            alone[agents[0]].append(life.triage)
    reporters = (
        Reporter(
            agent=agent,
            found=count,
            alone=len(alone[agent]),
            alone_confirmed=alone[agent].count(Triage.CONFIRMED),
        )
        for agent, count in found.items()
    )
    return sorted(reporters, key=lambda each: (-each.alone_confirmed, -each.alone, each.agent))
