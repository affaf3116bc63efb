"""Puts a committed fix on record, although uncommitted files made the result that saw it provisional.

Otherwise the fix could be undone unnoticed.
"""

from functools import cache

from msgspec.structs import replace

from findings.model.events import Observed
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.repo.versions import RecentCommits
from findings.run.pipeline import evaluate
from findings.run.provisional import for_the_log
from findings.workspace.changes import Changes, Update
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


def with_committed_fixes(
    ws: Workspace, statuses: list[FindingStatus], changes: Changes
) -> list[FindingStatus]:
    """Logs each provisional closure whose version of the file was committed, and has changed since.

    While the file is unchanged, the run itself logs the closure. Returns the statuses as they then are.
    """
    checkout = ws.checkout
    since = cache(lambda commit: RecentCommits(ws.repo, f"{commit}..{checkout.head}"))
    snapshot_at = cache(lambda commit: ws.at(ws.checkout_of(commit, checkout.branch)).snapshot)
    closures = []
    for status in statuses:
        closure = _unlogged_closure(status)
        if closure is None or (anchor := closure.seen or closure.held) is None:
            continue
        blob = closure.file[1] if closure.file else None
        if checkout.tree.blobs.get(anchor.path) == blob:
            continue
        edits = since(closure.commit).edits.get(anchor.path, [])
        if edits and edits[-1].old == blob:
            continue  # The fix was in another file, which may never have been committed.
        if commit := next((edit.commit for edit in reversed(edits) if edit.new == blob), None):
            then = snapshot_at(commit)
            closure = replace(closure, commit=commit, commit_time=then.checkout.head_time)
            closures.append(for_the_log(then, status, closure))
            changes.set_provisional(status.record.id, None)
    if not closures:
        return statuses
    changes.add(closures)
    informed = changes.preview().statuses({closure.subject for closure in closures})
    return [informed.get(status.record.id, status) for status in statuses]


def _unlogged_closure(status: FindingStatus) -> Observed | None:
    provisional = status.provisional
    if provisional is None or provisional.verdict is not Verdict.GONE or not status.counted:
        return None
    decided = last_decided(status.counted)
    return None if decided and decided.verdict is Verdict.GONE else provisional


def with_committed_code(ws: Workspace, updates: list[Update], changes: Changes) -> list[Update]:
    """Adds to `changes` what HEAD's code shows, and returns the updates as they follow from that."""
    snapshot, checkout = ws.snapshot, ws.checkout
    due = {each.id: each for each in updates if each.after.provisional and _is_due(snapshot, each.after)}
    if not due:
        return updates
    committed = ws.at(checkout.without_edits()).snapshot
    events = [
        event
        for update in evaluate(committed, committed.findings.statuses(due).values())
        for event in update.events
    ]
    if not events:
        return updates
    changes.add(events)
    informed = []
    for finding, status in changes.preview().statuses({event.subject for event in events}).items():
        # The provisional observation is kept, because it may have followed the code in small steps.
        provisional = due[finding].after.provisional
        assert provisional
        informed.append(replace(status, provisional=replace(provisional, after=status.counted[-1].id)))
    again = {update.id: update for update in evaluate(snapshot, informed)}
    return [replace(again[each.id], before=each.before) if each.id in again else each for each in updates]


def _is_due(snapshot: Snapshot, status: FindingStatus) -> bool:
    """Whether HEAD's code is not on record yet, and can be checked without a command or a report."""
    checkout, proof = snapshot.checkout, snapshot.proof(status.record.proof)
    if not status.counted or status.doubtful or proof.runs or proof.reported_by or not checkout.differing:
        return False
    last = status.counted[-1]
    anchor = last.seen or last.held
    recorded = last.file[1] if last.file else None
    return anchor is not None and (
        not status.settled or checkout.committed.blobs.get(anchor.path) != recorded
    )
