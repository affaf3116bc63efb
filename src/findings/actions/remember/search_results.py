"""Entries of the search index as this checkout sees them."""

from collections.abc import Sequence

from msgspec import Struct

from findings.model.anchor import Anchor, Location
from findings.model.finding import Dismissal, Finding
from findings.model.memory import IndexEntry, Kind, Tier
from findings.model.state import in_force
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, State, Verdict
from findings.query.duplicates import wordings
from findings.query.present import Presenter
from findings.run.locate import locate
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


class SearchResult(Struct, frozen=True, kw_only=True):
    """These fields are the keys of the JSON output. Those from `state` on are for findings."""

    id: str
    kind: Kind
    tier: Tier
    text: str
    agent: str
    tags: tuple[str, ...]
    score: float = 1.0
    """Always 1 for a search without a query."""
    weak: bool = False
    """Its score is below the threshold."""
    history: bool = False
    """It is about code that has changed since, or about a finding that is resolved."""
    at: str
    paths: tuple[str, ...] = ()
    state: State | None = None
    severity: Severity | None = None
    location: Location | None = None
    dismissal: Dismissal | None = None
    wordings: tuple[str, ...] = ()
    """The other words in which the finding was reported."""


def note_result(ws: Workspace, entry: IndexEntry) -> SearchResult:
    return SearchResult(
        id=entry.id,
        kind=entry.kind,
        tier=entry.tier,
        text=entry.text,
        agent=entry.agent,
        tags=entry.tags,
        history=any(ws.snapshot.tree.blobs.get(path) != blob for path, blob in entry.files),
        at=entry.at,
        paths=tuple(path for path, _ in entry.files),
    )


def finding_results(snapshot: Snapshot, statuses: Sequence[FindingStatus]) -> list[SearchResult]:
    """Code that has changed since the last run is located now, so that no place is out of date."""
    presenter = Presenter(snapshot, statuses)
    findings = [presenter.finding(status) for status in statuses]
    outdated = [status for status, finding in zip(statuses, findings, strict=True) if finding.outdated]
    anchors = {status.record.id: status.latest.anchor for status in statuses}
    anchors |= {each.id: each.anchor for each in locate(snapshot, outdated)}
    return [
        _finding_result(snapshot, status, finding, anchors[finding.id])
        for status, finding in zip(statuses, findings, strict=True)
    ]


def _finding_result(
    snapshot: Snapshot, status: FindingStatus, finding: Finding, now: Anchor | None
) -> SearchResult:
    dismissal = finding.dismissal
    has_own_title = not " ".join(finding.condition.split()).startswith(finding.title.removesuffix("…"))
    text = f"{finding.title}: {finding.condition}" if has_own_title else finding.condition
    reworded = [each.condition for each in wordings(snapshot.bodies, status.record)[1:]]
    if dismissal:
        text += f"\nDismissed as {dismissal.reason}" + (f": {dismissal.note}" if dismissal.note else ".")
    return SearchResult(
        id=finding.id,
        kind=Kind.DISMISSAL if dismissal else Kind.FINDING,
        tier=Tier.DURABLE,
        text=text,
        wordings=tuple(each for each in dict.fromkeys(reworded) if each != finding.condition),
        agent=finding.agent,
        tags=finding.tags,
        history=finding.state is State.RESOLVED or _has_changed(snapshot, status, now),
        at=dismissal.at if dismissal else finding.created_at,
        paths=(now.path,) if now else (),
        state=finding.state,
        severity=finding.severity,
        location=now.location if now else None,
        dismissal=dismissal,
    )


def _has_changed(snapshot: Snapshot, status: FindingStatus, now: Anchor | None) -> bool:
    """Whether its code has changed since it was dismissed, or else last recorded, edited or upheld."""
    record = status.record
    if record.dismissal and in_force(record.dismissal, snapshot.today):
        then, watched = record.dismissal.anchor, record.dismissal.watched
    else:
        upheld = (each for each in status.reviews if each.verdict is Verdict.HOLDS)
        said = max(each.clock for each in (*record.affirmations, *upheld))
        history = status.history
        judged = next((each for each in history if each.clock >= said), history[-1])
        then, watched = judged.anchor or judged.held, judged.watched
    changed = then is not None and (now is None or now.fingerprint != then.fingerprint)
    return changed or watched != snapshot.watched(record.watch)
