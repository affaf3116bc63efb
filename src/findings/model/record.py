"""Folds the log into one record for each finding, with all that is known of it on any branch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.events import (
    Addressed,
    Compared,
    Dismissed,
    Edited,
    EditProposed,
    Event,
    Failed,
    Merged,
    Observed,
    Proposed,
    Recorded,
    Redacted,
    Reopened,
    Retracted,
    Reviewed,
    Split,
)
from findings.model.vocabulary import Severity

by_clock = attrgetter("clock", "id")

_EDITABLE = ("wording", "proof", "severity", "agent", "category", "tags", "watch", "also", "review_every")


class FindingRecord(Struct, kw_only=True, gc=False):
    """Only `fold_events` writes to a record. Every sequence is in the order of the logical clock."""

    id: str
    birth: Recorded
    wording: Ref
    proof: Ref
    severity: Severity
    agent: str
    category: str | None
    tags: tuple[str, ...]
    watch: tuple[str, ...]
    also: tuple[Anchor, ...]
    """The further places as they were given."""
    review_every: str | None
    events: Sequence[Event]
    """All its events, including those of the findings that were merged into it."""
    observations: Sequence[Observed]
    reports: tuple[Recorded, ...] = ()
    reviews: tuple[Reviewed, ...] = ()
    addresses: tuple[Addressed, ...] = ()
    affirmations: tuple[Recorded | Edited, ...] = ()
    """Each says that the condition held at one version of the code."""
    failures: frozenset[str] = frozenset()
    dismissal: Dismissed | None = None
    """The last dismissal that was not reversed. It may have expired."""
    dismissed_severity: Severity | None = None
    """The severity that the finding had when it was dismissed."""
    edited_by_people: frozenset[str] = frozenset()
    """The fields that no longer follow a scanner's reports."""
    proposal: Proposed | None = None
    edit_proposal: EditProposed | None = None
    comparisons: tuple[Compared, ...] = ()
    pin: Anchor | None = None
    """The place given by the last `edit --at`."""
    redacted: bool = False

    @property
    def reporters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(report.agent for report in self.reports))


class Merges(Struct, frozen=True):
    into: Mapping[str, str]
    """The surviving id for each merged one."""
    pooled: frozenset[str]
    """The merged ids whose observations and decisions count for the survivor."""


def retracted_batches(events: Iterable[Event]) -> frozenset[str]:
    return frozenset(event.subject for event in events if isinstance(event, Retracted))


def surviving_merges(events: Sequence[Event], retracted: frozenset[str]) -> list[Event]:
    """Leaves out merges into a retracted finding, which would hide the merged finding too."""
    alive = {
        event.subject for event in events if isinstance(event, Recorded) and event.batch not in retracted
    }
    return [event for event in events if isinstance(event, Merged) and event.into in alive]


def resolve_merges(events: Iterable[Event], retracted: frozenset[str]) -> Merges:
    """Two clones may merge the same pair both ways. The later merge would form a cycle, and is ignored."""
    links: dict[str, Merged] = {}

    def path(finding: str) -> list[Merged]:
        steps = []
        while finding in links:
            steps.append(links[finding])
            finding = links[finding].into
        return steps

    for event in sorted(events, key=by_clock):
        if isinstance(event, Merged) and event.batch not in retracted:
            source, target = (
                steps[-1].into if (steps := path(end)) else end for end in (event.subject, event.into)
            )
            if source != target:
                links[source] = event
    paths = {finding: path(finding) for finding in links}
    return Merges(
        {finding: steps[-1].into for finding, steps in paths.items()},
        frozenset(finding for finding, steps in paths.items() if all(step.same for step in steps)),
    )


def fold(events: Sequence[Event]) -> dict[str, FindingRecord]:
    """The records by id. The same events give the same records in any order."""
    structural = [event for event in events if type(event) in (Merged, Retracted)]
    retracted = retracted_batches(structural)
    if retracted:
        events = [event for event in events if event.batch not in retracted or _outlives_undo(event)]
        structural = surviving_merges(events, retracted)
    merges = resolve_merges(structural, retracted)
    groups: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        groups[merges.into.get(event.subject, event.subject)].append(event)
    records = (fold_events(key, sorted(group, key=by_clock), merges.pooled) for key, group in groups.items())
    return {record.id: record for record in records if record}


def _outlives_undo(event: Event) -> bool:
    """A first observation is kept: another reporter may keep the finding alive, and it needs a place."""
    return isinstance(event, Redacted) or (isinstance(event, Observed) and event.after is None)


def fold_events(
    finding: str, events: Sequence[Event], pooled: frozenset[str] = frozenset()
) -> FindingRecord | None:
    """One finding's record from its ordered events, or None if it was never recorded."""
    for birth in events:
        if type(birth) is Recorded and birth.subject == finding:
            break
    else:
        return None
    observations: list[Observed] = []
    record = FindingRecord(
        id=finding,
        birth=birth,
        wording=birth.wording,
        proof=birth.proof,
        severity=birth.severity,
        agent=birth.agent,
        category=birth.category,
        tags=birth.tags,
        watch=birth.watch,
        also=birth.also,
        review_every=birth.review_every,
        events=events,
        observations=observations,
    )
    for event in events:
        own = event.subject == finding or event.subject in pooled
        if type(event) is Observed:
            if own:
                observations.append(event)
        elif type(event) is Recorded:
            record.reports += (event,)
            record.affirmations += (event,) if own else ()
        elif type(event) is Split:
            record.reports = tuple(
                each for each in record.reports if each is birth or each.id not in event.reports
            )
        elif own:
            _apply(record, event)
    return record


def _apply(record: FindingRecord, event: Event) -> None:
    match event:
        case Dismissed():
            record.dismissal, record.proposal = event, None
            record.dismissed_severity = record.severity
        case Reopened():
            record.dismissal = record.proposal = None
        case Proposed():
            record.proposal = event
        case EditProposed():
            record.edit_proposal = event if event.changes else None
        case Compared():
            record.comparisons += (event,)
        case Reviewed():
            record.reviews += (event,)
            record.proposal = None
        case Addressed():
            record.addresses += (event,)
        case Failed():
            record.failures |= {event.test}
        case Redacted() if event.subject == record.id:
            record.redacted = True
        case Edited():
            _edit_fields(record, event)
            record.pin = event.anchor or record.pin
            record.affirmations += (event,) if event.version else ()
    if record.redacted:
        record.wording = ""  # The body may live on, for other findings with the same words.


def _edit_fields(record: FindingRecord, event: Edited) -> None:
    for field in _EDITABLE:
        value = getattr(event, field)
        if value is None or (event.scanner and field in record.edited_by_people):
            continue
        setattr(record, field, value)
        if not event.scanner:
            record.edited_by_people |= {field}
