"""A finding as callers see it. These fields are the keys of the JSON output, and only ever grow."""

from msgspec import Struct

from findings.model.anchor import Location
from findings.model.proof import Proof
from findings.model.vocabulary import Reason, Severity, State, Verdict


class Dismissal(Struct, frozen=True, kw_only=True):
    reason: Reason
    note: str = ""
    by: str
    at: str
    until: str | None = None
    stale: bool = False
    """The code has changed since. The dismissal stays in force."""


class Proposal(Struct, frozen=True, kw_only=True):
    """An agent's dismissal or verdict that waits for a person."""

    by: str
    at: str
    reason: Reason | None = None
    verdict: Verdict | None = None
    note: str = ""


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    condition: str
    evidence: str = ""
    severity: Severity
    category: str | None = None
    agent: str
    tags: tuple[str, ...] = ()
    state: State
    verdict: Verdict
    why: str
    location: Location | None
    proof: Proof
    dismissal: Dismissal | None = None
    created_at: str = ""
    reporters: tuple[str, ...] = ()
    watch: tuple[str, ...] = ()
    review_every: str | None = None
    baseline: bool = False
    unguarded: bool = False
    """Resolved, but its proof can no longer tell whether the condition returns."""
    outdated: bool = False
    """Its file has changed since the last run."""
    proposal: Proposal | None = None


def urgency(finding: Finding) -> tuple[int, int, str, int, str]:
    """A sort key that puts what needs action first."""
    place = finding.location
    path, line = (place.path, place.start_line) if place else ("", 0)
    return _STATE_ORDER[finding.state], -finding.severity.rank, path, line, finding.id


_STATE_ORDER = {state: order for order, state in enumerate(State)}
