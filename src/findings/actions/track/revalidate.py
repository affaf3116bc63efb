"""`revalidate`: load, locate, prove, decide, append."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.model.finding import Finding
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, State
from findings.proofs.prover import MayRun
from findings.query.present import present
from findings.query.select import Selection, Target, as_selection, select
from findings.run.base_branch import Base, BaseComparison
from findings.run.committed import with_committed_code, with_committed_fixes
from findings.run.gate import Gate
from findings.run.pipeline import duplicates, evaluate
from findings.run.resting import RestingFindings, sort_out
from findings.text.printable import counted
from findings.workspace.changes import Changes, Update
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
    """The number of checked findings in each state."""
    changes: list[Change]
    failing: list[str]
    """The ids that fail the gate."""
    skipped: list[str]
    """The ids whose tests were left out."""
    elsewhere: int = 0
    """The number of stored findings that don't belong to this checkout. It is 0 if findings were selected."""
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
    ws = against.branch if against else ws
    snapshot, may_run = ws.snapshot, None if skip_tests else MayRun(jobs=jobs)
    gate = Gate.of(ws.config.gate, fail_on, min_severity, against is not None)
    is_in_shard = _shard_filter(shard)
    with snapshot.checkout.listing_files():
        selected, resting, elsewhere = _load(ws, as_selection(target), is_in_shard, skips=against is None)
    statuses = [
        each for each in selected if is_in_shard(snapshot.proof(each.record.proof).runs or each.record.id)
    ]
    if against and changed:
        statuses = list(filter(against.may_affect, statuses))
    proofs = {each.record.id: snapshot.proof(each.record.proof) for each in statuses}
    if unsupported := sum(not proof.is_supported for proof in proofs.values()):
        ws.warn(f"Left {counted(unsupported, 'finding')} unchecked: a later release is needed for the proof.")

    writes = ws.changes(dry_run=dry_run)
    statuses = with_committed_fixes(ws, statuses, writes)
    updates = with_committed_code(ws, evaluate(snapshot, statuses, may_run), writes)
    check = against.check(updates, writes, may_run) if against else None
    updates = check.updates if check else updates
    if resting:
        updates += resting.take(
            updates, lambda rest: list_all or rest.state in gate.states or (gate.stale and rest.stale)
        )
    updates = _stage(snapshot, writes, updates)
    writes.commit()

    statuses = [update.after for update in updates]
    comparison = against.compare(statuses, check) if against and check else None
    changes = [change for update in updates if (change := _change(snapshot, update))]
    failed = gate.failing(snapshot, statuses, comparison)
    notable = failed | {change.id for change in changes}
    findings = present(snapshot, [each for each in statuses if list_all or each.record.id in notable])
    states = Counter(each.state(snapshot.today) for each in statuses)
    states.update(resting.states() if resting else ())
    return Revalidation(
        findings=findings,
        states=dict(states),
        changes=changes,
        failing=[each.id for each in findings if each.id in failed],
        skipped=[finding for finding, proof in proofs.items() if skip_tests and proof.runs],
        elsewhere=elsewhere,
        base=comparison,
        batch=ws.batch if writes.event_count and not dry_run else None,
    )


def _load(
    ws: Workspace, selection: Selection, is_in_shard: Callable[[str], bool], *, skips: bool
) -> tuple[list[FindingStatus], RestingFindings | None, int]:
    """The findings to evaluate, those known to need no work, and the number that are not in the checkout."""
    findings = ws.snapshot.findings
    if skips and selection.is_empty:
        caught_up = sort_out(ws.snapshot)
        statuses = [caught_up.read[finding] for finding in sorted(caught_up.read)]
        resting = RestingFindings(ws.snapshot, caught_up, is_in_shard)
        return statuses, resting, len(findings.as_last_seen(caught_up.absent))
    statuses = select(ws, selection, abridged=skips)
    return statuses, None, len(findings.elsewhere(statuses)) if selection.is_empty else 0


def _shard_filter(shard: str | None) -> Callable[[str], bool]:
    """The filter takes a finding's test command, so that the command still runs once, or else its id."""
    if shard is None:
        return lambda key: True
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise FindingsError(f"--shard must be written as I/N, got {shard!r}.", "Use 1/N to N/N, such as 2/4.")
    number, count = int(match[1]), int(match[2])
    return lambda key: zlib.crc32(key.encode()) % count + 1 == number


def _stage(snapshot: Snapshot, writes: Changes, updates: list[Update]) -> list[Update]:
    """Adds the updates, and merges duplicates. Returns the updates of the findings that remain."""
    merges = duplicates(snapshot, updates)
    writes.observe(updates)
    if not merges:
        return updates
    writes.add(merges)
    merged = {merge.subject for merge in merges}
    pooled = writes.preview().statuses({merge.into for merge in merges} - merged)
    return [Update(each.before, pooled.get(each.id, each.after)) for each in updates if each.id not in merged]


def _change(snapshot: Snapshot, update: Update) -> Change | None:
    if update.after is update.before:
        return None
    was, state = update.before.state(snapshot.today), update.after.state(snapshot.today)
    then, now = update.before.latest.anchor, update.after.latest.anchor
    moved = then.location if then and now and (then.path, then.symbol) != (now.path, now.symbol) else None
    if not moved and was == state:
        return None
    return Change(id=update.id, was=was, state=state, moved_from=moved)
