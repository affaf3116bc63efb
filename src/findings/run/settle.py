"""Puts on record what was seen on uncommitted code, once that code is committed. No test runs."""

from findings.run.committed import with_committed_fixes
from findings.run.locate import locate
from findings.run.observe import Observer
from findings.run.pipeline import evaluate
from findings.run.prove import prove
from findings.store.sync import exchange
from findings.workspace.workspace import Workspace


def settle(ws: Workspace) -> None:
    """Call it before the log leaves this clone, or findings born on uncommitted code stay behind."""
    waiting = exchange.provisional_findings(ws.store)
    if not waiting:
        return
    snapshot = ws.snapshot
    statuses = [each for each in snapshot.findings.statuses(waiting).values() if each.provisional]
    # A finding without any observation in the log needs one, even if that says that its test has not run.
    newborn = [
        each for each in statuses if not each.counted and snapshot.proof(each.record.proof).is_supported
    ]
    located = locate(snapshot, newborn)
    outcomes, observer = prove(snapshot, located), Observer(snapshot)
    updates = [observer.observe(each, outcomes[each.id]) for each in located]
    changes = ws.changes()
    logged = with_committed_fixes(ws, [each for each in statuses if each.counted], changes)
    updates += evaluate(snapshot, logged)
    changes.observe(update for update in updates if update.after.provisional is None)
    changes.commit()
