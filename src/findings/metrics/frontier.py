"""The autonomy frontier: each class's record, and whether it may close findings without a person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct, field

from findings.config.autonomy import AutonomyConfig
from findings.metrics.estimates import Share
from findings.metrics.grouping import Names
from findings.metrics.life import Life
from findings.metrics.phrases import percent
from findings.text.printable import counted

Status = Literal["withheld", "pinned-review", "earned", "pinned-trusted", "probation", "manual"]
"""In the order in which classes are listed."""


class Closure(Struct, frozen=True, order=True):
    """A proof's `gone` that either closed a finding, or was withheld and then reviewed."""

    clock: int
    stood: bool


class ClassRecord(Struct, frozen=True, kw_only=True):
    name: str = field(name="class")
    may_close: bool
    status: Status
    why: str
    findings: int
    closures: int
    overturned: int
    stood: Share
    """The share of the recent closures that nobody overturned."""


def closures_by_class(lives: Iterable[Life], names: Names) -> dict[str, list[Closure]]:
    """A closure counts for the proof that made it, even if the finding has another proof since."""
    closures: defaultdict[str, list[Closure]] = defaultdict(list)
    for life in lives:
        for change in life.changes:
            if change.is_closure and change.is_automatic:
                clock = change.observed.clock
            elif change.is_withheld and change.review:
                clock = change.review.clock
            else:
                continue
            name = names.class_of(change.observed.proof or life.record.proof, life.record.category)
            closures[name].append(Closure(clock, not change.overturned))
    return dict(closures)


def frontier_of(lives: Sequence[Life], names: Names, config: AutonomyConfig) -> list[ClassRecord]:
    """Every class that has a finding, a closure or a pin. Those that need a person come first."""
    closures = closures_by_class(lives, names)
    classes = [(names.class_of(each.record.proof, each.record.category), each.record.proof) for each in lives]
    sizes = Counter(name for name, _ in classes)
    manual = {name for name, proof in classes if names.proof(proof).asks is not None}
    pinned = map(names.current, (*config.review_classes, *config.trusted_classes))
    records = (
        class_record(name, closures.get(name, ()), names, config, findings=sizes[name], manual=name in manual)
        for name in {*sizes, *closures, *pinned}
    )
    return sorted(records, key=lambda each: (get_args(Status).index(each.status), -each.closures, each.name))


def class_record(
    name: str,
    closures: Sequence[Closure],
    names: Names,
    config: AutonomyConfig,
    *,
    findings: int = 0,
    manual: bool = False,
) -> ClassRecord:
    """One class's figures, and whether they let it close findings without a review."""
    stood = Share.of(recent_outcomes(closures, config.window))
    status = "manual" if manual else _status(name, len(closures), stood, names, config)
    return ClassRecord(
        name=name,
        may_close=status in ("earned", "pinned-trusted", "probation"),
        status=status,
        why=_why(name, status, len(closures), stood, config),
        findings=findings,
        closures=len(closures),
        overturned=sum(not each.stood for each in closures),
        stood=stood,
    )


def recent_outcomes(closures: Sequence[Closure], window: int) -> Iterator[bool]:
    """Whether each recent closure stood. The window takes all the closures of one run, or none of them."""
    last = sorted(closures)[-window:]
    return (each.stood for each in closures if each.clock >= last[0].clock)


def _status(name: str, closures: int, stood: Share, names: Names, config: AutonomyConfig) -> Status:
    if name in map(names.current, config.review_classes):
        return "pinned-review"
    if name in map(names.current, config.trusted_classes):
        return "pinned-trusted"
    if stood.value is None or closures < config.min_closures:
        return "probation"
    return "earned" if stood.value >= config.min_stood else "withheld"


def _why(name: str, status: Status, closures: int, stood: Share, config: AutonomyConfig) -> str:
    record = f"{stood.count:,} of its last {counted(stood.n, 'closure')} stood ({percent(stood.value)})"
    match status:
        case "withheld":
            needed = f"{config.min_stood * 100:g}%"
            return f"A closure by {name} waits for a review: {record}, and it needs {needed}."
        case "earned":
            return f"{record}."
        case "probation":
            minimum = counted(config.min_closures, "closure")
            return f"It has {closures:,} of the {minimum} needed to rate it."
        case "pinned-review":
            return f"The config requires a review of each closure by {name}."
        case "pinned-trusted":
            return "The config lets it close findings, whatever its record."
        case "manual":
            return "Only a review closes a finding with a manual proof."
