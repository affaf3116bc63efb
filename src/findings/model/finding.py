"""A finding as callers see it. The fields are the keys of the JSON output, so none may be removed."""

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
    """A dismissal or a verdict that waits for a person: an agent's, or one that needs a second person."""

    by: str
    at: str
    reason: Reason | None = None
    verdict: Verdict | None = None
    note: str = ""


class Perhaps(Struct, frozen=True, kw_only=True):
    """Another finding that may be the same problem. Both stay as they are until somebody decides."""

    id: str
    by: str | None = None
    """Who proposed to merge them. None if only their words are alike."""
    note: str = ""


class ProposedEdit(Struct, frozen=True, kw_only=True):
    """An agent's edit that waits for a person."""

    by: str
    at: str
    changes: dict[str, str | list[str]]
    """The options of `edit`, by name."""
    note: str = ""


class Precedent(Struct, frozen=True, kw_only=True):
    """A dismissed finding that another one resembles."""

    id: str
    condition: str
    location: Location | None
    dismissal: Dismissal


class ReportedWording(Struct, frozen=True, kw_only=True):
    """One of the ways in which a finding was reported."""

    number: int
    """It counts from 1, and names the wording to `split`."""
    condition: str
    title: str = ""
    evidence: str = ""
    severity: Severity
    reporters: tuple[str, ...]
    at: str
    location: Location | None = None
    """Where a later wording pointed when it was reported."""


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
    also: tuple[Location, ...] = ()
    """Its further places. One whose code is lost is left out."""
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
    provisional: bool = False
    """The verdict rests on uncommitted files or on this machine, so it is not shared yet."""
    nearby_change: bool = False
    """It is open, and code near it has changed since it was last judged, but nothing that it depends on."""
    origin: str | None = None
    """The finding whose code this one's was split or copied from."""
    proposal: Proposal | None = None
    proposed_edit: ProposedEdit | None = None
    perhaps: Perhaps | None = None


class Reported(Finding, frozen=True, kw_only=True):
    """A finding as `add`, `import` and `scan` return it."""

    created: bool
    """False when it was known already."""
    similar: tuple[str, ...] = ()
    """The ids of other findings on the same code."""
    precedents: tuple[Precedent, ...] = ()
    """Findings like this new one that were dismissed as mistaken."""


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


class ChangedBy(Struct, frozen=True, kw_only=True):
    """The commit that made a finding pending, resolved or reappeared."""

    commit: str
    author: str
    subject: str


class Explained(Finding, frozen=True, kw_only=True):
    """A finding with the change that gave it its state."""

    diff: str | None = None
    """A unified diff of what it depends on, since it was last judged."""
    changed_by: ChangedBy | None = None


class Detailed(Explained, frozen=True, kw_only=True):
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
    wordings: tuple[ReportedWording, ...] = ()


def is_quiet(finding: Finding) -> bool:
    """Whether lists only count it. That holds for a baseline finding, unless it has reappeared."""
    return finding.baseline and finding.state is not State.REAPPEARED


def urgency(finding: Finding) -> tuple[int, int, str, int, str]:
    """A sort key that puts what needs action first."""
    place = finding.location
    path, line = (place.path, place.start_line) if place else ("", 0)
    return _STATE_ORDER[finding.state], -finding.severity.rank, path, line, finding.id


_STATE_ORDER = {state: order for order, state in enumerate(State)}
