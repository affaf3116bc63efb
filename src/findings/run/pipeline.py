"""Locate, prove, decide: a run up to the point where anything is written."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from findings.model.events import Merged
from findings.model.proof import RuleProof, ScannerProof, TestProof
from findings.model.standing import Standing
from findings.model.vocabulary import Verdict
from findings.run.locate import locate
from findings.run.observe import Decider, Step
from findings.run.prove import prove
from findings.run.skip import is_current
from findings.workspace.snapshot import View
from findings.workspace.workspace import Workspace


def evaluate(
    ws: Workspace, view: View, standings: Iterable[Standing], *, jobs: int | None = None
) -> list[Step]:
    """One step for each finding, in no particular order."""
    steps, due = [], []
    for standing in standings:
        if is_current(view, standing):
            steps.append(
                Step(standing, replace(standing, provisional=None) if standing.provisional else standing)
            )
        else:
            due.append(standing)
    if due:
        ws.progress("Locating code", 0, len(due))
        cases = locate(view, view.in_full(due))
        outcomes = prove(ws, view, cases, jobs=jobs)
        decider = Decider(ws, view)
        steps += [decider.decide(case, outcomes[case.id]) for case in cases]
    return steps


def has_test(view: View, standing: Standing) -> bool:
    return isinstance(view.proof(standing.record.proof), TestProof)


def duplicates(view: View, steps: Sequence[Step]) -> list[Merged]:
    """Two ids with the same rule on the same located code become one: the older."""
    first: dict[tuple[object, ...], Standing] = {}
    merges = []
    for step in steps:
        standing = step.after
        record, latest = standing.record, standing.latest
        anchor, proof = latest.anchor, view.proof(record.proof)
        if (
            anchor is None
            or latest.verdict is not Verdict.HOLDS
            or standing.provisional
            or record.birth.distinct
        ):
            continue
        if isinstance(proof, RuleProof | ScannerProof):
            # One scanner rule can have several things to say about one place.
            said = record.wording if isinstance(proof, ScannerProof) else None
            key = record.proof, said, anchor.path, anchor.start_line, anchor.end_line, anchor.span
            if (other := first.setdefault(key, standing)) is not standing:
                older, newer = sorted((other, standing), key=lambda each: each.record.birth.order)
                first[key] = older
                merges.append(Merged(subject=newer.record.id, into=older.record.id, same=True))
    return merges
