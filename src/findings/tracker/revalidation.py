"""`revalidate`: load, locate, prove, decide, append."""

import re
import zlib
from collections.abc import Sequence

from msgspec import Struct

from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.model.proof import TestProof
from findings.model.standing import Standing
from findings.model.vocabulary import Severity, State
from findings.tracker.base import Base
from findings.tracker.deciding import Step, keep
from findings.tracker.evaluation import duplicates, evaluate, has_test
from findings.tracker.gate import Gate
from findings.tracker.presenting import present
from findings.tracker.selection import Target, select
from findings.tracker.view import View
from findings.tracker.workspace import Workspace


class Change(Struct, frozen=True, kw_only=True):
    """A finding whose state changed, or whose code went to another file or symbol."""

    id: str
    was: State
    state: State
    moved_from: Location | None = None


class Comparison(Struct, frozen=True, kw_only=True):
    """How the checkout differs from its base."""

    ref: str
    commit: str
    touched: tuple[str, ...]
    """The paths that the branch changed."""
    differing: dict[str, State | None]
    """The state on the base, or None, of each finding that is in another state here."""
    new: tuple[str, ...]
    """The findings that are open on code that the base doesn't have."""


class Revalidation(Struct, frozen=True, kw_only=True):
    findings: list[Finding]
    changes: list[Change]
    failing: list[str]
    """The ids that fail the gate."""
    skipped: list[str]
    """The ids whose tests were left out."""
    base: Comparison | None = None
    batch: str | None = None
    """What `undo` takes to retract this run. None if it appended nothing."""


def revalidate(
    ws: Workspace,
    target: Target | None = None,
    *,
    base: str | None = None,
    fail_on: str | Sequence[str] | None = None,
    min_severity: Severity | None = None,
    changed: bool = False,
    dry_run: bool = False,
    skip_tests: bool = False,
    jobs: int | None = None,
    shard: str | None = None,
) -> Revalidation:
    """Finds each finding's code, runs its proof again, and records what changed."""
    if changed and base is None:
        raise FindingsError("--changed needs a base to compare with.", "Add --base, such as origin/main.")
    against = Base(ws, base) if base else None
    view = ws.view
    gate = Gate.of(ws.config.gate, fail_on, min_severity, against is not None)
    standings = _in_shard(view, select(ws, target), shard)
    if against and changed:
        standings = list(filter(against.may_affect, standings))
    skipped = [each for each in standings if has_test(view, each)] if skip_tests else []
    if skipped:
        standings = [each for each in standings if not has_test(view, each)]

    steps = evaluate(ws, view, standings, jobs=jobs)
    if against:
        steps = _with_base(ws, against, steps, dry_run=dry_run, jobs=jobs)
    appended = False
    if not dry_run:
        steps, appended = _append(ws, steps)

    findings = present(view, [step.after for step in steps] + skipped)
    comparison = _compare(view, against, steps) if against else None
    return Revalidation(
        findings=findings,
        changes=[change for step in steps if (change := _change(view, step))],
        failing=[finding.id for finding in findings if _fails(gate, finding, comparison)],
        skipped=[each.record.id for each in skipped],
        base=comparison,
        batch=ws.batch if appended else None,
    )


def _in_shard(view: View, standings: list[Standing], shard: str | None) -> list[Standing]:
    """Findings with one test command fall in one shard, so that it still runs once."""
    if shard is None:
        return standings
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise FindingsError(f"{shard!r} is no shard.", "Write it as I/N, from 1/N to N/N.")

    def number(standing: Standing) -> int:
        proof = view.proof(standing.record.proof)
        key = proof.command if isinstance(proof, TestProof) else standing.record.id
        return zlib.crc32(key.encode()) % int(match[2]) + 1

    return [standing for standing in standings if number(standing) == int(match[1])]


def _with_base(
    ws: Workspace, base: Base, steps: list[Step], *, dry_run: bool, jobs: int | None
) -> list[Step]:
    """Checks the base, and decides again on the findings that it turns out to have fixed."""
    view = ws.view

    def matters(step: Step) -> bool:
        # A test that is known to pass on the base, and passes here, is not run a second time.
        if has_test(view, step.after) and step.after.latest.state is State.RESOLVED:
            there = base.view.see([step.after.record]).get(step.after.record.id)
            if there and there.settled and there.latest.state is State.RESOLVED:
                return False
        return base.may_affect(step.after)

    affected = {step.after.record.id for step in steps if matters(step)}
    still_here = {step.after.record.id for step in steps if step.after.latest.state is not State.RESOLVED}
    fixes = [step for step in base.closures(base.check(affected, jobs)) if step.after.record.id in still_here]
    if not fixes:
        return steps
    if not dry_run:
        keep(ws, base.view, fixes)
    undone = view.standings({step.after.record.id for step in fixes}, base.assumed(fixes) if dry_run else ())
    again = {step.after.record.id: step for step in evaluate(ws, view, undone.values(), jobs=jobs)}
    return [again.get(step.after.record.id, step) for step in steps]


def _append(ws: Workspace, steps: list[Step]) -> tuple[list[Step], bool]:
    merges = duplicates(ws.view, steps)
    appended = bool(keep(ws, ws.view, steps, merges))
    if not merges:
        return steps, appended
    merged = {merge.subject for merge in merges}
    pooled = ws.view.standings({merge.into for merge in merges} - merged)
    kept = (step for step in steps if step.after.record.id not in merged)
    return [Step(step.before, pooled.get(step.after.record.id, step.after)) for step in kept], appended


def _change(view: View, step: Step) -> Change | None:
    if step.after is step.before:
        return None
    was, state = step.before.state(view.today), step.after.state(view.today)
    then, now = step.before.latest.anchor, step.after.latest.anchor
    moved = then.location if then and now and (then.path, then.symbol) != (now.path, now.symbol) else None
    return (
        Change(id=step.after.record.id, was=was, state=state, moved_from=moved)
        if moved or was != state
        else None
    )


def _compare(view: View, base: Base, steps: list[Step]) -> Comparison:
    asked = [step.after for step in steps if step.after.record.id in base.checked]
    states = {each.record.id: each.state(view.today) for each in asked}
    return Comparison(
        ref=base.ref,
        commit=base.commit,
        touched=tuple(sorted(base.touched)),
        differing={key: base.state(key) for key, state in states.items() if base.state(key) is not state},
        new=tuple(
            each.record.id
            for each in asked
            if states[each.record.id] is State.OPEN and base.lacks_code_of(each)
        ),
    )


def _fails(gate: Gate, finding: Finding, comparison: Comparison | None) -> bool:
    if comparison is None:
        return gate.fits(finding.state, finding.severity, is_new=False)
    is_new = finding.state is State.OPEN and finding.id in comparison.new
    return (is_new or finding.id in comparison.differing) and gate.fits(
        finding.state, finding.severity, is_new=is_new
    )
