"""Whether a finding needs any work: a run's cost should follow the size of the change."""

from findings.model.events import Observed
from findings.model.proof import ManualProof, Proof, ScannerProof, TestProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.run.locate import pin_of, version_of
from findings.run.prove import last_review
from findings.workspace.snapshot import Snapshot


def is_current(snapshot: Snapshot, status: FindingStatus) -> bool:
    """Whether a run would say just what the latest observation says, since nothing under it has changed."""
    record = status.record
    if not status.settled or status.address or record.review_every:
        return False
    last, proof = status.counted[-1], snapshot.proof(record.proof)
    return (
        _has_same_file(snapshot, last)
        and len(status.lineage) == len(status.counted)
        and last.proof == record.proof
        and last.basis == snapshot.basis(record.proof)
        and last.watched == snapshot.watched(record.watch)
        and last.pin == pin_of(record.pin)
        and _has_same_evidence(status, last, proof)
    )


def _has_same_file(snapshot: Snapshot, last: Observed) -> bool:
    blobs, seen, held = snapshot.tree.blobs, last.seen, last.held
    if held is None:
        return seen is None or blobs.get(seen.path) == seen.blob
    if last.anchor is None and last.verdict is not Verdict.GONE:
        return False  # Lost code can turn up in any file.
    if seen is None:
        return blobs.get(held.path) == last.blob
    # The code has gone on to another file; a revert would bring back the one where it held.
    reverted = held.path != seen.path and blobs.get(held.path) == held.blob
    return blobs.get(seen.path) == seen.blob and not reverted


def _has_same_evidence(status: FindingStatus, last: Observed, proof: Proof) -> bool:
    record = status.record
    if status.reviews or last.review:
        review = last_review(status.reviews, _version(status, last), proof)
        if review or last.review:
            return review is not None and review.id == last.review
    if isinstance(proof, TestProof):
        return False
    if isinstance(proof, ScannerProof):
        # A report on the same bytes may have arrived from another branch or clone.
        others = (each for each in (*record.observations, status.provisional) if each and each is not last)
        return not any(
            each.proved and each.file == last.file and each.verdict is not last.verdict for each in others
        )
    if last.verdict is not Verdict.UNKNOWN:
        return True
    if isinstance(proof, ManualProof):
        version = _version(status, last)
        return all(each.version != version for each in record.affirmations)
    return False  # What keeps a rule from telling can be in any file.


def _version(status: FindingStatus, last: Observed) -> str:
    return version_of(last.seen, last.held, last.watched, status.record.proof, last.basis)
