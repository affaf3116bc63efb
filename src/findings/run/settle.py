"""Puts on record what was seen on uncommitted code, once that code is committed. No test runs."""

from findings.model.cause import Cause
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.run.locate import LocatedFinding, locate
from findings.run.observe import Observer, keep
from findings.run.pipeline import evaluate, has_test
from findings.store.sync import exchange
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


def settle(ws: Workspace) -> None:
    """Call it before the log leaves this clone, or findings born on uncommitted code stay behind."""
    waiting = exchange.provisional_findings(ws.store)
    if not waiting:
        return
    snapshot = ws.snapshot
    statuses = [each for each in snapshot.statuses(waiting).values() if each.provisional]
    steps = evaluate(ws, snapshot, [each for each in statuses if not has_test(snapshot, each)])
    newborn = [each for each in statuses if has_test(snapshot, each) and not each.counted]
    decider = Observer(ws, snapshot)
    steps += [decider.decide(case, without_running(snapshot, case)) for case in locate(snapshot, newborn)]
    keep(ws, snapshot, [step for step in steps if step.after.provisional is None])


def without_running(snapshot: Snapshot, case: LocatedFinding) -> Outcome:
    """A failure is carried on while its code is the same. A pass never is."""
    last = case.status.latest
    if last.verdict is Verdict.HOLDS and not case.code_changed and last.watched == case.watched:
        why = snapshot.bodies.get(last.why, str) or "The test failed on this code."
        output = snapshot.bodies.get(last.output, str)
        return Outcome(verdict=Verdict.HOLDS, cause=Cause(last.cause), why=why, output=output, carried=True)
    why = "The test has not run since this code was committed; run `findings revalidate`."
    return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.NOT_RUN, why=why, carried=True)
