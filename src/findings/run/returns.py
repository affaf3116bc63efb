"""Notices that a fix has been undone without running the test that proved it."""

from collections.abc import Sequence

from findings.model.vocabulary import State
from findings.run.locate import locate
from findings.run.observe import Observer
from findings.run.prove import prove
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


def with_returned_code(snapshot: Snapshot, updates: Sequence[Update]) -> list[Update]:
    """Replaces the update of each resolved finding with a test whose flagged code is back."""
    resolved = [
        update.after
        for update in updates
        if snapshot.proof(update.after.record.proof).runs
        and update.after.state(snapshot.today) is State.RESOLVED
    ]
    back = [each for each in locate(snapshot, snapshot.findings.in_full(resolved)) if each.back]
    outcomes, observer = prove(snapshot, back), Observer(snapshot)
    returned = {each.id: observer.observe(each, outcomes[each.id]) for each in back}
    return [returned.get(update.id, update) for update in updates]
