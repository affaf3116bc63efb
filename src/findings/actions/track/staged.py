"""`staged`: what the next commit does to the findings. It writes nothing, and runs no test."""

from collections.abc import Collection

from msgspec import Struct

from findings.model.finding import ChangedBy, Finding, is_quiet
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.repo.staged import commit_staged, parents_of_next_commit
from findings.run.base_branch import Base
from findings.run.bisect import Bisector
from findings.run.pipeline import evaluate
from findings.run.returns import with_returned_code
from findings.workspace.changes import Update
from findings.workspace.workspace import Workspace


class StagedCheck(Struct, frozen=True, kw_only=True):
    reappeared: list[Finding] = []
    """The resolved findings that the commit brings back."""
    fixed_by: dict[str, ChangedBy] = {}
    """The commit that had fixed each of those, where that is known."""
    touched: list[Finding] = []
    """The other active findings whose code the commit changes."""


def check_staged(ws: Workspace) -> StagedCheck:
    parents = parents_of_next_commit(ws.repo) if ws.db_path.exists() else []
    if not parents:
        return StagedCheck()
    staged = ws.at(ws.checkout_of(commit_staged(ws.repo, parents), ws.checkout.branch))
    back: dict[str, FindingStatus] = {}
    inherited: set[str] = set()
    touched: list[FindingStatus] = []
    for parent in parents:
        for status, before in _changes_since(ws, staged, parent):
            state = status.state(ws.snapshot.today)
            # A regression that one side of a merge had already is not this commit's doing.
            if before and before.state(ws.snapshot.today) is State.REAPPEARED:
                inherited.add(status.record.id)
            if state is State.REAPPEARED:
                back[status.record.id] = status
            if (
                parent == parents[0]
                and state in ACTIVE
                and (before is None or _has_other_code(status, before))
            ):
                touched.append(status)
    back = {finding: status for finding, status in back.items() if finding not in inherited}
    bisector = Bisector(staged)
    others = present(staged.snapshot, [each for each in touched if each.record.id not in back])
    return StagedCheck(
        reappeared=present(staged.snapshot, back.values()),
        fixed_by={
            finding: commit for finding, status in back.items() if (commit := bisector.fixed_by(status))
        },
        touched=[each for each in others if not is_quiet(each)],
    )


def _changes_since(
    ws: Workspace, staged: Workspace, parent: str
) -> list[tuple[FindingStatus, FindingStatus | None]]:
    """Each finding that the commit may affect, with its status in the commit and in that parent."""
    base = Base(staged, parent)
    snapshot = base.branch.snapshot
    statuses = [each for each in snapshot.findings.statuses().values() if base.may_affect(each)]
    check = base.check(evaluate(snapshot, statuses), base.branch.changes(dry_run=True), None)
    after = [update.after for update in with_returned_code(snapshot, check.updates)]
    unchanged = [Update(each, each) for each in check.on_base.values() if each]
    before = {update.id: update.after for update in with_returned_code(base.snapshot, unchanged)}
    # Findings that were recorded on uncommitted code exist only in the work tree.
    newborn = _newborn_in(ws, base.touched)
    return [(each, before.get(each.record.id)) for each in after] + [(each, None) for each in newborn]


def _newborn_in(ws: Workspace, paths: Collection[str]) -> list[FindingStatus]:
    statuses = ws.snapshot.findings.statuses(ws.snapshot.findings.provisional()).values()
    return [
        each for each in statuses if not each.counted and each.latest.seen and each.latest.seen.path in paths
    ]


def _has_other_code(status: FindingStatus, before: FindingStatus) -> bool:
    now, then = status.latest.seen, before.latest.seen
    return status.latest.verdict is not before.latest.verdict or (now and now.code) != (then and then.code)
