"""Checks HEAD's own code when uncommitted files have made a result provisional.

Otherwise a stray file would keep a committed fix out of the log, and the fix could be undone unnoticed.
"""

from msgspec.structs import replace

from findings.model.status import FindingStatus
from findings.run.pipeline import evaluate
from findings.workspace.changes import Changes, Update
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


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
