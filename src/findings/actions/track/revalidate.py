"""`revalidate`: load, locate, prove, decide, append."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.model.proof import TestProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, State
from findings.query.present import present
from findings.query.select import Target, select
from findings.run.base_branch import Base, BaseComparison, failing
from findings.run.gate import Gate
from findings.run.observe import Update, keep
from findings.run.pipeline import duplicates, evaluate, has_test
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


class Change(Struct, frozen=True, kw_only=True):
    """A finding whose state changed, or whose code went to another file or symbol."""

    id: str
    was: State
    state: State
    moved_from: Location | None = None


class Revalidation(Struct, frozen=True, kw_only=True):
    findings: list[Finding]
    states: dict[State, int]
    """How many of all that were checked are in each."""
    changes: list[Change]
    failing: list[str]
    """The ids that fail the gate."""
    skipped: list[str]
    """The ids whose tests were left out."""
    base: BaseComparison | None = None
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
    list_all: bool = True,
) -> Revalidation:
    """Finds each finding's code, runs its proof again, and records what changed.

    Without `list_all`, `findings` holds only those that changed or fail the gate, which is quicker.
    """
    if changed and base is None:
        raise FindingsError("--changed needs a base to compare with.", "Add --base, such as origin/main.")
    against = Base(ws, base) if base is not None else None
    snapshot = ws.snapshot
    gate = Gate.of(ws.config.gate, fail_on, min_severity, against is not None)
    with snapshot.checkout.listing_files():
        statuses = _in_shard(snapshot, select(ws, target, abridged=against is None), shard)
    if against and changed:
        statuses = list(filter(against.may_affect, statuses))
    skipped = [each for each in statuses if has_test(snapshot, each)] if skip_tests else []
    if skipped:
        statuses = [each for each in statuses if not has_test(snapshot, each)]

    steps = evaluate(ws, snapshot, statuses, jobs=jobs)
    if against:
        steps = against.check(steps, partial(evaluate, ws, jobs=jobs), dry_run=dry_run)
    appended = False
    if not dry_run:
        steps, appended = _append(ws, steps)

    comparison = against.compare(step.after for step in steps) if against else None
    changes = [change for step in steps if (change := _change(snapshot, step))]
    statuses = [step.after for step in steps] + skipped
    states = [(each.record, each.state(snapshot.today)) for each in statuses]
    failed = failing(gate, states, comparison)
    notable = failed | {change.id for change in changes}
    findings = present(snapshot, [each for each in statuses if list_all or each.record.id in notable])
    return Revalidation(
        findings=findings,
        states=dict(Counter(state for _, state in states)),
        changes=changes,
        failing=[each.id for each in findings if each.id in failed],
        skipped=[each.record.id for each in skipped],
        base=comparison,
        batch=ws.batch if appended else None,
    )


def _in_shard(snapshot: Snapshot, statuses: list[FindingStatus], shard: str | None) -> list[FindingStatus]:
    """Findings with one test command fall in one shard, so that it still runs once."""
    if shard is None:
        return statuses
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise FindingsError(f"{shard!r} is no shard.", "Write it as I/N, from 1/N to N/N.")

    def number(status: FindingStatus) -> int:
        proof = snapshot.proof(status.record.proof)
        key = proof.command if isinstance(proof, TestProof) else status.record.id
        return zlib.crc32(key.encode()) % int(match[2]) + 1

    return [status for status in statuses if number(status) == int(match[1])]


def _append(ws: Workspace, steps: list[Update]) -> tuple[list[Update], bool]:
    merges = duplicates(ws.snapshot, steps)
    appended = bool(keep(ws, ws.snapshot, steps, merges))
    if not merges:
        return steps, appended
    merged = {merge.subject for merge in merges}
    pooled = ws.snapshot.statuses({merge.into for merge in merges} - merged)
    kept = (step for step in steps if step.after.record.id not in merged)
    return [Update(step.before, pooled.get(step.after.record.id, step.after)) for step in kept], appended


def _change(snapshot: Snapshot, step: Update) -> Change | None:
    if step.after is step.before:
        return None
    was, state = step.before.state(snapshot.today), step.after.state(snapshot.today)
    then, now = step.before.latest.anchor, step.after.latest.anchor
    moved = then.location if then and now and (then.path, then.symbol) != (now.path, now.symbol) else None
    return (
        Change(id=step.after.record.id, was=was, state=state, moved_from=moved)
        if moved or was != state
        else None
    )
