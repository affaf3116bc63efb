"""Finds the dismissals from which the reviewer of a new finding can learn."""

from collections.abc import Iterable

from findings.model.finding import Finding, Precedent
from findings.model.vocabulary import ACTIVE, Reason
from findings.query.present import present
from findings.workspace.snapshot import Snapshot

MISTAKES = (Reason.FALSE_POSITIVE, Reason.MISSING_CONTEXT, Reason.MISREAD_RULE)
"""These say that the reviewer was wrong, which can happen again elsewhere. Other reasons are local."""


def precedents(snapshot: Snapshot, findings: Iterable[Finding]) -> dict[str, tuple[Precedent, ...]]:
    """For each active finding, those like it that were dismissed as mistakes, the closest first."""
    active = [each for each in findings if each.state in ACTIVE]
    dismissed = _mistaken(snapshot) if active else []
    if not dismissed:
        return {}
    from findings.intake.duplicates.dismissal_index import DismissalIndex  # It is slow to import.

    index = DismissalIndex(dismissed)
    return {each.id: like for each in active if (like := tuple(map(_precedent, index.like(each))))}


def dismissed_counterparts(snapshot: Snapshot, findings: Iterable[Finding]) -> dict[str, Precedent]:
    """For each finding that is perhaps the same as a dismissed one, that one."""
    wanted = {each.id: each.perhaps.id for each in findings if each.perhaps}
    if not wanted:
        return {}
    others = present(snapshot, snapshot.findings.anywhere(set(wanted.values())).values())
    dismissed = {each.id: _precedent(each) for each in others if each.dismissal}
    return {finding: dismissed[other] for finding, other in wanted.items() if other in dismissed}


def _mistaken(snapshot: Snapshot) -> list[Finding]:
    """The latest dismissal first. A dismissal holds on every branch, so those of other branches count."""
    ids = snapshot.store.log.mentioning(
        {each.subject for each in snapshot.store.log.of_kinds("dismissed")}, *MISTAKES
    )
    findings = present(snapshot, snapshot.findings.anywhere(ids).values()) if ids else []
    dated = [
        (each.dismissal.at, each) for each in findings if each.dismissal and each.dismissal.reason in MISTAKES
    ]
    return [finding for _, finding in sorted(dated, key=lambda each: each[0], reverse=True)]


def _precedent(finding: Finding) -> Precedent:
    assert finding.dismissal
    return Precedent(
        id=finding.id, condition=finding.condition, location=finding.location, dismissal=finding.dismissal
    )
