"""Puts on record what was seen on uncommitted code, once that code is committed. No test runs."""

from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.run.locate import Case, locate
from findings.run.observe import Decider, keep
from findings.run.pipeline import evaluate, has_test
from findings.store.sync import exchange
from findings.workspace.snapshot import View
from findings.workspace.workspace import Workspace


def settle(ws: Workspace) -> None:
    """Call it before the log leaves this clone, or findings born on uncommitted code stay behind."""
    waiting = exchange.provisional_findings(ws.store)
    if not waiting:
        return
    view = ws.view
    standings = [each for each in view.standings(waiting).values() if each.provisional]
    steps = evaluate(ws, view, [each for each in standings if not has_test(view, each)])
    newborn = [each for each in standings if has_test(view, each) and not each.counted]
    decider = Decider(ws, view)
    steps += [decider.decide(case, without_running(view, case)) for case in locate(view, newborn)]
    keep(ws, view, [step for step in steps if step.after.provisional is None])


def without_running(view: View, case: Case) -> Outcome:
    """A failure is carried on while its code is the same. A pass never is."""
    last = case.standing.latest
    if last.verdict is Verdict.HOLDS and not case.code_changed and last.watched == case.watched:
        why = view.bodies.get(last.why, str) or "The test failed on this code."
        output = view.bodies.get(last.output, str)
        return Outcome(verdict=Verdict.HOLDS, cause=last.cause, why=why, output=output, carried=True)
    why = "The test has not run since this code was committed; run `findings revalidate`."
    return Outcome(verdict=Verdict.UNKNOWN, cause="not-run", why=why, carried=True)
