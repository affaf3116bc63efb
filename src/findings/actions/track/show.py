"""`show`: one finding with its code, what would change its state, and its history."""

from collections.abc import Iterable

from msgspec.structs import asdict

from findings.actions.track.explain import Explainer
from findings.model.anchor import Anchor, Excerpt
from findings.model.events import Move
from findings.model.finding import Detailed, Finding, urgency
from findings.model.proof import REDACTED
from findings.model.status import FindingStatus
from findings.model.vocabulary import State
from findings.proofs.prover import MayRun
from findings.query.duplicates import undecided_pairs, wordings
from findings.query.history import history_of
from findings.query.present import Presenter, open_proposal
from findings.query.select import Target, anywhere, as_selection, select
from findings.run.locate import locate
from findings.text.secrets import mask
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

_CONTEXT_LINES = 4


def show(ws: Workspace, finding: str, *, bisect: bool = False) -> Detailed:
    """With `bisect`, a test proof is run on earlier commits, to find the one that changed its state."""
    [status] = anywhere(ws, [finding])
    return details(ws, [status], MayRun() if bisect else None)[0]


def awaiting_review(ws: Workspace, target: Target | None = None) -> list[Detailed]:
    """What is pending, has an agent's proposal, or is perhaps a duplicate. Ids select in any state."""
    statuses = select(ws, target)
    selection = as_selection(target)
    if not (selection.ids or selection.states or selection.stale or selection.nearby_change):
        today = ws.snapshot.today
        pairs = undecided_pairs(ws.snapshot, statuses)
        statuses = [
            each
            for each in statuses
            if open_proposal(each)
            or each.record.edit_proposal
            or each.record.id in pairs
            or each.state(today) is State.PENDING
        ]
    return sorted(details(ws, statuses), key=urgency)


def details(
    ws: Workspace, statuses: Iterable[FindingStatus], may_run: MayRun | None = None
) -> list[Detailed]:
    explainer = Explainer(ws, may_run)
    return [_detail(ws.snapshot, status, explainer) for status in statuses]


def _detail(snapshot: Snapshot, status: FindingStatus, explainer: Explainer) -> Detailed:
    presenter = Presenter(snapshot, [status])
    finding, latest = presenter.finding(status), status.latest
    now = locate(snapshot, [status])[0].seen if finding.outdated else latest.seen
    held = latest.last_held
    move = snapshot.bodies.get(latest.move, Move)
    erased = finding.condition == REDACTED
    return Detailed(
        **asdict(explainer.explain(finding, status)),
        history=history_of(snapshot, status, presenter),
        next_step=_next_step(snapshot, finding, lost=latest.anchor is None and held is not None),
        code=None if erased else _excerpt(snapshot, now),
        held_code=_excerpt(snapshot, held)
        if held and not erased and (now is None or now.fingerprint != held.fingerprint)
        else None,
        candidates=move.candidates if move and latest.anchor is None else (),
        output=snapshot.bodies.get(latest.output, str),
        wordings=wordings(snapshot.bodies, status.record),
    )


def _excerpt(snapshot: Snapshot, anchor: Anchor | None) -> Excerpt | None:
    """The flagged lines with a few around them: from the file if it is still that version, else as stored."""
    if anchor is None:
        return None
    source = (
        snapshot.locator.source(anchor.path) if snapshot.tree.blobs.get(anchor.path) == anchor.blob else None
    )
    whole = (
        Excerpt(anchor.path, mask(source), 1, anchor.start_line, anchor.end_line)
        if source
        else snapshot.locator.excerpt(anchor)
    )
    if whole is None:
        return None
    first = max(whole.first_line, whole.start_line - _CONTEXT_LINES)
    lines = whole.text.rstrip("\n").split("\n")[
        first - whole.first_line : whole.end_line + _CONTEXT_LINES - whole.first_line + 1
    ]
    return Excerpt(whole.path, "\n".join(lines), first, whole.start_line, whole.end_line)


def _next_step(snapshot: Snapshot, finding: Finding, *, lost: bool) -> str:
    review = f"`findings review {finding.id} --verdict holds|gone`"
    if finding.dismissal:
        if finding.dismissal.by == "source comment":
            return "Removing the comment that silences it makes it open again."
        until = f", or the end of {finding.dismissal.until}," if finding.dismissal.until else ""
        return f"Only `findings reopen {finding.id}`{until} ends the dismissal."
    if finding.state is State.RESOLVED:
        return (
            f"It reappears if the condition returns; `findings reopen {finding.id}` undoes a wrong closure."
        )
    if finding.state is State.PENDING and finding.proof.is_supported:
        if lost:
            return (
                f"Point to its code with `findings edit {finding.id} --at PLACE`, or settle it with {review}."
            )
        if finding.proof.asks:
            return f"A person settles it with {review}."
        return f"A run in which its proof can tell settles it; so does {review}."
    return snapshot.prover(finding.proof).next_step(finding.proof, finding.id)
