"""Skip, locate, prove, observe: a run up to the point where anything is written."""

from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack
from typing import Any

from msgspec.structs import replace

from findings.model.events import Merged
from findings.model.proof import AnyProof
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.prover import MayRun, Prover
from findings.run.locate import locate
from findings.run.skip import is_current
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


def evaluate(
    snapshot: Snapshot,
    statuses: Iterable[FindingStatus],
    may_run: MayRun | None = None,
    never_skipped: Container[str] = (),
) -> list[Update]:
    """One update for each finding, in no particular order.

    Without `may_run`, a finding whose proof runs a command stays as it is, unless a review decides it.
    The findings whose ids are in `never_skipped` are proved even if nothing has changed.
    """
    updates, due = [], []
    for status in snapshot.findings.in_full(list(statuses)):
        proof = snapshot.proof(status.record.proof)
        if status.elsewhere or not proof.is_supported or (proof.runs and not (may_run or status.reviews)):
            updates.append(Update(status, status))
        elif status.record.id not in never_skipped and is_current(snapshot, status):
            updates.append(
                Update(status, replace(status, provisional=None) if status.provisional else status)
            )
        else:
            due.append(status)
    if not due:
        return updates
    with ExitStack() as stack:
        for prover, proofs in _by_prover(snapshot, due).items():
            stack.enter_context(prover.working_ahead(proofs))
        return updates + _check(snapshot, due, may_run)


def _by_prover(
    snapshot: Snapshot, statuses: Iterable[FindingStatus]
) -> dict[Prover[Any], list[tuple[AnyProof, str | None]]]:
    shares: dict[Prover[Any], list[tuple[AnyProof, str | None]]] = {}
    for ref, path in dict.fromkeys((each.record.proof, each.path) for each in statuses):
        proof = snapshot.proof(ref)
        shares.setdefault(snapshot.prover(proof), []).append((proof, path))
    return shares


def _check(snapshot: Snapshot, due: Sequence[FindingStatus], may_run: MayRun | None) -> list[Update]:
    # Many runs have no finding that is due, and need not import these.
    from findings.run.observe import Observer
    from findings.run.prove import prove

    updates, provable = [], []
    for finding in locate(snapshot, due):
        if may_run or not finding.proof.runs or snapshot.prover(finding.proof).deciding_review(finding):
            provable.append(finding)
        else:
            updates.append(Update(finding.status, finding.status))
    observer = Observer(snapshot)
    observer.expect(provable)
    outcomes = prove(snapshot, provable, may_run)
    return updates + [observer.observe(finding, outcomes[finding.id]) for finding in provable]


def match_key(snapshot: Snapshot, status: FindingStatus) -> tuple[object, ...] | None:
    """It is equal for two findings about one match of one rule. None for a finding that is never merged."""
    record, latest = status.record, status.latest
    anchor, proof = latest.anchor, snapshot.proof(record.proof)
    if anchor is None or latest.verdict is not Verdict.HOLDS or not proof.flags_a_match:
        return None
    if status.provisional or record.birth.distinct:
        return None
    # One rule of a scanner can have several things to say about one place.
    wording = record.wording if proof.reported_by else None
    return record.proof, wording, anchor.path, anchor.start_line, anchor.end_line, anchor.span


def _were_apart(snapshot: Snapshot, one: FindingStatus, other: FindingStatus) -> bool:
    """Whether two findings were on different code in one version of a file, and so are two problems."""
    records = snapshot.findings.records([one.record.id, other.record.id])
    mine, theirs = (_places(records.get(each.record.id, each.record)) for each in (one, other))
    return any(mine[version] != theirs[version] for version in mine.keys() & theirs.keys())


def _places(record: FindingRecord) -> dict[tuple[str, str], tuple[object, ...]]:
    """Where the finding was last seen in each version of a file."""
    anchors = (each.anchor for each in record.observations if each.anchor)
    return {(anchor.path, anchor.blob): (anchor.start_line, anchor.span) for anchor in anchors}


def duplicates(snapshot: Snapshot, updates: Sequence[Update]) -> list[Merged]:
    """Merges two ids for one match of one rule into the older of them."""
    first: dict[tuple[object, ...], FindingStatus] = {}
    merges = []
    for update in updates:
        status = update.after
        key = match_key(snapshot, status)
        if key is None:
            continue
        other = first.setdefault(key, status)
        if other is not status and not _were_apart(snapshot, other, status):
            older, newer = sorted((other, status), key=lambda each: each.record.birth.order)
            first[key] = older
            merges.append(Merged(subject=newer.record.id, into=older.record.id, same=True))
    return merges
