"""Whether a finding needs any work. The cost of a run should follow the size of the change."""

from findings.model.events import Observed
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.run.dismissals import is_checked
from findings.run.further_places import also_pin
from findings.run.locate import pin_of
from findings.workspace.snapshot import Snapshot


def is_current(snapshot: Snapshot, status: FindingStatus) -> bool:
    """Whether a run would only repeat the latest observation, since nothing that it rests on has changed."""
    record = status.record
    if not status.settled or status.address or record.review_every:
        return False
    last = status.counted[-1]
    return (
        _has_same_file(snapshot, last)
        and len(status.lineage) == len(status.counted)
        and last.proof == record.proof
        and last.basis == snapshot.basis(record.proof)
        and last.watched == snapshot.watched(record.watch)
        and last.pin == pin_of(record.pin)
        and last.also_pin == also_pin(record)
        and all(place.is_in(snapshot.tree.blobs) for place in last.also)
        and is_checked(snapshot, record, last)
        and snapshot.prover(snapshot.proof(record.proof)).is_current(status, last)
    )


def _has_same_file(snapshot: Snapshot, last: Observed) -> bool:
    blobs, seen, held = snapshot.tree.blobs, last.seen, last.held
    if held is None:
        return seen is None or blobs.get(seen.path) == seen.blob
    if last.anchor is None and last.verdict is not Verdict.GONE:
        return False  # Lost code can turn up in any file.
    if seen is None:
        return blobs.get(held.path) == last.blob
    # If the code has moved to another file, a revert would bring back the file in which it held.
    reverted = held.path != seen.path and blobs.get(held.path) == held.blob
    return blobs.get(seen.path) == seen.blob and not reverted
