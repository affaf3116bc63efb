"""A finding as callers see it. These fields are the keys of the JSON output, and only ever grow."""

from msgspec import Struct

from findings.model.anchor import Excerpt, Location
from findings.model.proof import AnyProof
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
    proof: AnyProof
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


class Reported(Finding, frozen=True, kw_only=True):
    """A finding as `add`, `import` and `scan` return it."""

    created: bool
    """False when it was known already."""
    similar: tuple[str, ...] = ()
    """The ids of other findings on the same code."""


class HistoryEntry(Struct, frozen=True, kw_only=True):
    """One step in a finding's history."""

    at: str
    kind: str
    actor: str
    text: str
    batch: str
    commit: str | None = None
    state: State | None = None
    verdict: Verdict | None = None
    location: Location | None = None
    moved_from: Location | None = None
    confidence: float | None = None
    provisional: bool = False


class Detailed(Finding, frozen=True, kw_only=True):
    """A finding as `show` returns it."""

    history: tuple[HistoryEntry, ...]
    next_step: str
    """The evidence that would change its state."""
    code: Excerpt | None = None
    held_code: Excerpt | None = None
    """The code as it last held, if that is not the code now."""
    candidates: tuple[Location, ...] = ()
    """Where lost code may be."""
    output: str | None = None
    """What its test last printed."""


def is_quiet(finding: Finding) -> bool:
    """An adopted warning is only counted, until it has been fixed and comes back."""
    return finding.baseline and finding.state is not State.REAPPEARED


def urgency(finding: Finding) -> tuple[int, int, str, int, str]:
    """A sort key that puts what needs action first."""
    place = finding.location
    path, line = (place.path, place.start_line) if place else ("", 0)
    return _STATE_ORDER[finding.state], -finding.severity.rank, path, line, finding.id


_STATE_ORDER = {state: order for order, state in enumerate(State)}
