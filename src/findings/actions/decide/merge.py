"""`merge`: folds a duplicate into another finding."""

from findings.actions.decide.propose import may_decide
from findings.model.errors import FindingsError
from findings.model.events import Compared, Merged
from findings.model.finding import Finding, Perhaps, is_quiet
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.query.select import anywhere, by_ids, last_path
from findings.workspace.workspace import Workspace


def merge(ws: Workspace, finding: str, *, into: str) -> Finding:
    """Folds a duplicate into another finding. Its id then stands for that one."""
    duplicate, survivor = _pair(ws, finding, into)
    changes = ws.changes()
    changes.add([Merged(subject=duplicate.record.id, into=survivor.record.id)])
    changes.commit()
    return present(ws.snapshot, anywhere(ws, [survivor.record.id]))[0]


def merge_or_propose(
    ws: Workspace, finding: str, *, into: str, note: str | None = None
) -> tuple[Finding, bool]:
    """An agent's merge. Returns the survivor and True, or the duplicate and False if it has to wait."""
    duplicate, survivor = _pair(ws, finding, into)
    finding, state = duplicate.record.id, duplicate.state(ws.snapshot.today)
    risk = None if may_decide(ws, duplicate, dismissing=True) else _risk(ws, duplicate, survivor)
    if risk is None:
        return merge(ws, finding, into=into), True
    if state not in ACTIVE:
        raise FindingsError(
            f"{finding} is {state}, so only a person can merge it.", "Merge the other way round."
        )
    changes = ws.changes()
    changes.add([Compared(subject=finding, other=survivor.record.id, note=ws.keep_text(note))])
    changes.commit()
    ws.warn(f"The merge waits for a person in `findings review`, because {risk}.")
    return present(ws.snapshot, anywhere(ws, [finding]))[0], False


def _risk(ws: Workspace, duplicate: FindingStatus, survivor: FindingStatus) -> str | None:
    """How the merge could hide the duplicate or weaken its proof."""
    [lost], [kept] = present(ws.snapshot, [duplicate]), present(ws.snapshot, [survivor])
    for each in (lost, kept):
        if each.state not in ACTIVE:
            return f"{each.id} is {each.state}"
    if is_quiet(kept) and not is_quiet(lost):
        return f"{kept.id} is in the baseline"
    if kept.severity.rank < lost.severity.rank:
        return f"{kept.id} has a lower severity"
    if not lost.proof.asks or lost.watch or duplicate.record.also:
        return f"{lost.id} would lose its proof or what it watches"
    if last_path(duplicate) != last_path(survivor):
        return "they are in different files"
    if lost.reporters != (ws.actor,) and lost.perhaps != Perhaps(id=kept.id):
        return f"somebody else reported {lost.id}"
    return None


def _pair(ws: Workspace, finding: str, into: str) -> tuple[FindingStatus, FindingStatus]:
    [duplicate], [survivor] = anywhere(ws, [finding]), anywhere(ws, [into])
    if duplicate.record.id == survivor.record.id:
        raise FindingsError(
            f"{finding} and {into} are the same finding, {survivor.record.id}.",
            "Name two different findings.",
        )
    if not duplicate.elsewhere:
        by_ids(ws, [survivor.record.id])
    states = (duplicate.state(ws.snapshot.today), survivor.state(ws.snapshot.today))
    if states[0] in ACTIVE and states[1] is State.RESOLVED:
        raise FindingsError(
            f"{duplicate.record.id} is {states[0]}, so merging it into a resolved finding would close it "
            "without evidence.",
            f"Merge the other way round, or reopen {survivor.record.id} first.",
        )
    return duplicate, survivor
