"""Reads a finding's wordings, and which other finding it may be the same as."""

from collections import defaultdict
from collections.abc import Iterable

from findings.model.bodies import Bodies, Ref
from findings.model.events import Recorded, Wording
from findings.model.finding import Perhaps, ProposedEdit, ReportedWording
from findings.model.proof import REDACTED
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, Severity
from findings.workspace.snapshot import Snapshot


def reports_by_wording(record: FindingRecord) -> list[list[Recorded]]:
    """The reports of each wording. The finding's first wording comes first."""
    reports: defaultdict[Ref, list[Recorded]] = defaultdict(list, {record.birth.wording: []})
    for report in record.reports:
        reports[report.wording].append(report)
    return list(reports.values())


def wordings(bodies: Bodies, record: FindingRecord) -> tuple[ReportedWording, ...]:
    found = []
    for number, reports in enumerate([] if record.redacted else reports_by_wording(record), 1):
        first = reports[0]
        said = bodies.get(first.wording, Wording) or Wording(REDACTED)
        wording = ReportedWording(
            number=number,
            condition=said.condition,
            title=said.title,
            evidence=said.evidence,
            severity=max((each.severity for each in reports), key=lambda severity: severity.rank),
            reporters=tuple(dict.fromkeys(each.agent for each in reports)),
            at=first.at,
            location=first.anchor.location if first.anchor else None,
        )
        found.append(wording)
    return tuple(found)


def gravest(record: FindingRecord) -> Severity:
    """The highest severity that the finding has, or that any of its reports gave it."""
    return max((record.severity, *(each.severity for each in record.reports)), key=lambda each: each.rank)


def undecided_pairs(snapshot: Snapshot, statuses: Iterable[FindingStatus]) -> dict[str, Perhaps]:
    """For each active finding that may be the same as another, that other one."""
    pairs = {}
    for status in statuses:
        perhaps = _last_suggestion(snapshot.bodies, status.record)
        if perhaps and status.state(snapshot.today) in ACTIVE:
            pairs[status.record.id] = perhaps
    if not pairs:
        return {}
    # The other finding may have been merged, even into this one, or have been taken back by `undo`.
    merged = snapshot.store.log.merges().into
    others = {finding: merged.get(perhaps.id, perhaps.id) for finding, perhaps in pairs.items()}
    existing = snapshot.findings.records(set(others.values()))
    return {
        finding: Perhaps(id=other, by=pairs[finding].by, note=pairs[finding].note)
        for finding, other in others.items()
        if other != finding and other in existing
    }


def _last_suggestion(bodies: Bodies, record: FindingRecord) -> Perhaps | None:
    if not record.comparisons:
        return Perhaps(id=record.birth.perhaps) if record.birth.perhaps else None
    last = record.comparisons[-1]
    if last.different:
        return None
    return Perhaps(id=last.other, by=last.actor, note=bodies.get(last.note, str) or "")


def proposed_edit(bodies: Bodies, record: FindingRecord) -> ProposedEdit | None:
    event = record.edit_proposal
    changes = event and bodies.get(event.changes, dict[str, str | list[str]])
    if not event or not changes:
        return None
    return ProposedEdit(by=event.actor, at=event.at, changes=changes, note=bodies.get(event.note, str) or "")
