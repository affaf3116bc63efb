"""Locate, prove, decide: a run up to the point where anything is written."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from findings.model.events import Merged
from findings.model.proof import RuleProof, ScannerProof, TestProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.run.locate import locate
from findings.run.observe import Observer, Update
from findings.run.prove import prove
from findings.run.skip import is_current
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace


def evaluate(
    ws: Workspace, snapshot: Snapshot, statuses: Iterable[FindingStatus], *, jobs: int | None = None
) -> list[Update]:
    """One step for each finding, in no particular order."""
    steps, due = [], []
    for status in statuses:
        if is_current(snapshot, status):
            steps.append(Update(status, replace(status, provisional=None) if status.provisional else status))
        else:
            due.append(status)
    if due:
        ws.progress("Locating code", 0, len(due))
        cases = locate(snapshot, snapshot.in_full(due))
        outcomes = prove(ws, snapshot, cases, jobs=jobs)
        decider = Observer(ws, snapshot)
        steps += [decider.decide(case, outcomes[case.id]) for case in cases]
    return steps


def has_test(snapshot: Snapshot, status: FindingStatus) -> bool:
    return isinstance(snapshot.proof(status.record.proof), TestProof)


def duplicates(snapshot: Snapshot, steps: Sequence[Update]) -> list[Merged]:
    """Two ids with the same rule on the same located code become one: the older."""
    first: dict[tuple[object, ...], FindingStatus] = {}
    merges = []
    for step in steps:
        status = step.after
        record, latest = status.record, status.latest
        anchor, proof = latest.anchor, snapshot.proof(record.proof)
        if (
            anchor is None
            or latest.verdict is not Verdict.HOLDS
            or status.provisional
            or record.birth.distinct
        ):
            continue
        if isinstance(proof, RuleProof | ScannerProof):
            # One scanner rule can have several things to say about one place.
            said = record.wording if isinstance(proof, ScannerProof) else None
            key = record.proof, said, anchor.path, anchor.start_line, anchor.end_line, anchor.span
            if (other := first.setdefault(key, status)) is not status:
                older, newer = sorted((other, status), key=lambda each: each.record.birth.order)
                first[key] = older
                merges.append(Merged(subject=newer.record.id, into=older.record.id, same=True))
    return merges
