"""Entries of the search index as this checkout sees them."""

from collections.abc import Sequence

from msgspec import Struct

from findings.model.anchor import Anchor, Location
from findings.model.finding import Dismissal, Finding
from findings.model.memory import IndexEntry, Kind, Tier
from findings.model.state import in_force
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, State, Verdict
from findings.query.present import Presenter
from findings.run.locate import locate
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


class SearchResult(Struct, frozen=True, kw_only=True):
    """These fields are the keys of the JSON output. The last four are None for a note or a fact."""

    id: str
    kind: Kind
    tier: Tier
    text: str
    agent: str
    tags: tuple[str, ...]
    score: float = 1.0
    """It is 1 where nothing was searched for."""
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
    """Code that has changed since the last run is located now, so that no result poses as current."""
    presenter = Presenter(snapshot, statuses)
    findings = [presenter.finding(status) for status in statuses]
    outdated = [status for status, finding in zip(statuses, findings, strict=True) if finding.outdated]
    anchors = {status.record.id: status.latest.anchor for status in statuses}
    anchors |= {case.id: case.anchor for case in locate(snapshot, outdated)}
    return [
        _finding_result(snapshot, status, finding, anchors[finding.id])
        for status, finding in zip(statuses, findings, strict=True)
    ]


def _finding_result(
    snapshot: Snapshot, status: FindingStatus, finding: Finding, now: Anchor | None
) -> SearchResult:
    dismissal = finding.dismissal
    titled = not " ".join(finding.condition.split()).startswith(finding.title.removesuffix("…"))
    text = f"{finding.title}: {finding.condition}" if titled else finding.condition
    if dismissal:
        text += f"\nDismissed as {dismissal.reason}" + (f": {dismissal.note}" if dismissal.note else ".")
    return SearchResult(
        id=finding.id,
        kind=Kind.DISMISSAL if dismissal else Kind.FINDING,
        tier=Tier.DURABLE,
        text=text,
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
    """Since it was dismissed, or else since somebody last recorded, edited or upheld it."""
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
