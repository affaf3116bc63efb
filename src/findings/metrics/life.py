"""What became of one finding, on all branches together."""

from datetime import date
from enum import Enum, auto

from msgspec import Struct

from findings.metrics.changes import Transition, changes_of
from findings.model.events import Dismissed
from findings.model.record import FindingRecord
from findings.model.state import in_force
from findings.model.vocabulary import Reason, Verdict


class Triage(Enum):
    """Whether the reporter turned out to be right."""

    CONFIRMED = auto()
    REFUTED = auto()
    DELETED = auto()
    UNTRIAGED = auto()


class Life(Struct, frozen=True, kw_only=True):
    record: FindingRecord
    changes: list[Transition]
    closures: list[Transition]
    """The changes that resolved the finding."""
    dismissed_as: Reason | None
    silenced: bool
    is_open: bool
    triage: Triage

    @property
    def reporters(self) -> tuple[str, ...]:
        """Everyone who reported the finding. `edit --agent` replaces the first reporter."""
        record = self.record
        others = (each.agent for each in record.reports if each is not record.birth)
        return tuple(dict.fromkeys((record.agent, *others)))


def life_of(record: FindingRecord, today: date) -> Life:
    reason = record.dismissal.reason if record.dismissal and in_force(record.dismissal, today) else None
    # A dismissed finding still gets verdicts, but they don't change its state.
    changes = [each for each in changes_of(record) if not (reason and each.while_dismissed)]
    closures = [each for each in changes if each.is_closure]
    resolved = bool(closures) and closures[-1].lasts and not closures[-1].overturned
    silenced = reason is None and bool(record.observations) and record.observations[-1].silenced
    return Life(
        record=record,
        changes=changes,
        closures=closures,
        dismissed_as=reason,
        silenced=silenced,
        is_open=not (resolved or reason or silenced),
        triage=_triage(record, closures, reason, resolved),
    )


def _triage(
    record: FindingRecord, closures: list[Transition], reason: Reason | None, resolved: bool
) -> Triage:
    """A dismissal in force is a person's decision, so it outranks whatever happened to the code."""
    if reason:
        return Triage.CONFIRMED if reason is Reason.ACCEPTED_RISK else Triage.REFUTED
    fixed = any(not each.is_deletion for each in closures)
    upheld = any(each.verdict is Verdict.HOLDS and not each.by_agent for each in record.reviews)
    if fixed or upheld or _was_accepted(record):
        return Triage.CONFIRMED
    return Triage.DELETED if resolved else Triage.UNTRIAGED


def _was_accepted(record: FindingRecord) -> bool:
    """Whoever accepted a risk agreed that it is real, even if that dismissal has ended."""
    last = next((each for each in reversed(record.events) if type(each) is Dismissed), None)
    return last is not None and last.reason is Reason.ACCEPTED_RISK
