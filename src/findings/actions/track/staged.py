"""`staged`: what the next commit does to the findings. It writes nothing, and runs no test."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from findings.model.finding import ChangedBy, Finding, is_quiet
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, State
from findings.query.present import present
from findings.repo.staged import commit_staged, is_replaying, parents_of_next_commit
from findings.run.base_branch import Base
from findings.run.bisect import Bisector
from findings.run.locate import locate
from findings.run.pipeline import evaluate
from findings.run.returns import with_returned_code
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


class StagedCheck(Struct, frozen=True, kw_only=True):
    reappeared: list[Finding] = []
    """The resolved findings that the commit brings back."""
    fixed_by: dict[str, ChangedBy] = {}
    """The commit that had fixed each of those, where that is known."""
    touched: list[Finding] = []
    """The other active findings whose code the commit changes."""


def check_staged(ws: Workspace, *, only_replayed: bool = False) -> StagedCheck:
    parents = parents_of_next_commit(ws.repo) if ws.db_path.exists() else []
    if not parents or (only_replayed and not is_replaying(ws.repo)):
        return StagedCheck()
    staged = ws.at(ws.checkout_of(commit_staged(ws.repo, parents), ws.checkout.branch))
    bases = [Base(staged, parent) for parent in parents]
    changes = [_changes_since(base) for base in bases]
    today = ws.snapshot.today
    back = {
        status.record.id: status
        for statuses in changes
        for status in statuses
        if status.state(today) is State.REAPPEARED
    }
    # A regression that a parent had already is not this commit's doing.
    for base in bases:
        for update in _run(base.snapshot, base.snapshot.findings.statuses(back).values() if back else ()):
            if update.after.state(today) is State.REAPPEARED:
                del back[update.id]
    # Findings that were recorded on uncommitted code exist only in the work tree.
    touched = [*_with_other_code(bases[0], changes[0]), *_newborn_in(ws, bases[0].touched)]
    others = [each for each in touched if each.state(today) in ACTIVE and each.record.id not in back]
    bisector = Bisector(staged)
    return StagedCheck(
        reappeared=present(staged.snapshot, back.values()),
        fixed_by={
            finding: commit for finding, status in back.items() if (commit := bisector.fixed_by(status))
        },
        touched=[each for each in present(staged.snapshot, others) if not is_quiet(each)],
    )


def _run(snapshot: Snapshot, statuses: Iterable[FindingStatus]) -> list[Update]:
    return with_returned_code(snapshot, evaluate(snapshot, statuses))


def _changes_since(base: Base) -> list[FindingStatus]:
    """The status in the commit of each finding that it may affect, compared with that parent."""
    snapshot = base.branch.snapshot
    statuses = [each for each in snapshot.findings.statuses().values() if base.may_affect(each)]
    check = base.check(evaluate(snapshot, statuses), base.branch.changes(dry_run=True), None)
    return [update.after for update in with_returned_code(snapshot, check.updates)]


def _with_other_code(base: Base, statuses: list[FindingStatus]) -> list[FindingStatus]:
    """Those whose code or verdict differs from the parent's. They are located, since no test is run."""

    def versions(snapshot: Snapshot, there: Iterable[FindingStatus]) -> dict[str, object]:
        located = locate(snapshot, snapshot.findings.in_full(list(there)))
        return {each.id: (each.status.latest.verdict, each.seen and each.seen.code) for each in located}

    ids = [each.record.id for each in statuses]
    on_base = _run(base.snapshot, base.snapshot.findings.statuses(ids).values() if ids else ())
    then = versions(base.snapshot, (update.after for update in on_base))
    now = versions(base.branch.snapshot, statuses)
    return [each for each in statuses if now.get(each.record.id) != then.get(each.record.id)]


def _newborn_in(ws: Workspace, paths: Collection[str]) -> list[FindingStatus]:
    statuses = ws.snapshot.findings.statuses(ws.snapshot.findings.provisional()).values()
    return [
        each for each in statuses if not each.counted and each.latest.seen and each.latest.seen.path in paths
    ]
