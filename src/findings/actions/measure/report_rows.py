"""The findings of the report, each with its code and its timeline."""

from collections.abc import Sequence

from findings.metrics.grouping import Names
from findings.metrics.page.content import Moment, Row
from findings.model.anchor import Anchor, Excerpt
from findings.model.finding import Finding, HistoryEntry, urgency
from findings.model.proof import REDACTED
from findings.model.status import FindingStatus
from findings.query.history import history_of
from findings.query.present import Presenter
from findings.workspace.snapshot import Snapshot

_CONTEXT_LINES = 3
_MOST_LINES = 30
_LONGEST_LINE = 240


def report_rows(snapshot: Snapshot, statuses: Sequence[FindingStatus]) -> list[Row]:
    """The rows, most urgent first. The code is as the last run stored it, with its secrets masked."""
    anchors = [anchor for each in statuses for anchor in (each.latest.seen, each.latest.held) if anchor]
    snapshot.bodies.prefetch(ref for anchor in anchors for ref in (anchor.code, anchor.context))
    presenter = Presenter(snapshot, statuses)
    pairs = sorted(((presenter.finding(each), each) for each in statuses), key=lambda pair: urgency(pair[0]))
    return [_row(snapshot, finding, each, history_of(snapshot, each, presenter)) for finding, each in pairs]


def _row(snapshot: Snapshot, finding: Finding, status: FindingStatus, history: Sequence[HistoryEntry]) -> Row:
    now, held = status.latest.seen, status.latest.last_held
    if finding.condition == REDACTED:
        now = held = None
    if now and held and now.fingerprint == held.fingerprint:
        held = None
    return Row(
        id=finding.id,
        title=finding.title,
        state=finding.state,
        provisional=finding.provisional,
        severity=finding.severity,
        why=finding.why,
        proof=finding.proof.describe(),
        kind=finding.proof.kind,
        agents=tuple(dict.fromkeys((finding.agent, *finding.reporters[1:]))),
        recorded=finding.created_at[:10],
        timeline=[_moment(entry) for entry in history],
        condition="" if finding.condition == finding.title else finding.condition,
        evidence=finding.evidence,
        rule=Names(snapshot.proof, snapshot.config.rules.aliases).rule(status.record.proof),
        category=finding.category,
        tags=finding.tags,
        place=str(finding.location) if finding.location else None,
        symbol=finding.location.symbol if finding.location else None,
        code=_excerpt(snapshot, now),
        held_code=_excerpt(snapshot, held),
    )


def _moment(entry: HistoryEntry) -> Moment:
    return Moment(
        at=entry.at[:16].replace("T", " "),
        kind=entry.kind,
        text=entry.text,
        state=entry.state,
        actor=None if entry.state else entry.actor,
        commit="uncommitted" if entry.provisional else entry.commit and entry.commit[:7],
    )


def _excerpt(snapshot: Snapshot, anchor: Anchor | None) -> Excerpt | None:
    whole = snapshot.locator.excerpt(anchor) if anchor else None
    if whole is None:
        return None
    first = max(whole.first_line, whole.start_line - _CONTEXT_LINES)
    stop = whole.end_line + _CONTEXT_LINES + 1
    lines = whole.text.split("\n")[first - whole.first_line : stop - whole.first_line]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["…"]
    cut = (line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…" for line in lines)
    return Excerpt(whole.path, "\n".join(cut), first, whole.start_line, whole.end_line)
