"""Whether an observation stays in this work tree, because it rests on something that is not committed."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from findings.model import globs
from findings.model.events import Observed
from findings.model.state import was_resolved
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.workspace.snapshot import Snapshot


def is_provisional(snapshot: Snapshot, finding: LocatedFinding, outcome: Outcome, observed: Observed) -> bool:
    status, checkout = finding.status, snapshot.checkout
    if checkout.head is None or _may_be_stashed(finding, checkout.head):
        return True
    if status.doubtful and was_resolved(status.counted):
        return True
    if outcome.local and observed.verdict is Verdict.UNKNOWN and status.past:
        return True
    differing = checkout.differing
    return bool(differing) and not differing.isdisjoint(_inputs(snapshot, finding, observed))


def for_the_log(snapshot: Snapshot, status: FindingStatus, observed: Observed) -> Observed:
    """The observation as it is shared."""
    return observed


def _may_be_stashed(finding: LocatedFinding, head: str) -> bool:
    """The code was never committed and has gone, while HEAD is where it was."""
    status = finding.status
    never_committed = not status.counted and status.provisional is not None
    return never_committed and status.record.birth.commit == head and finding.code_changed


def _inputs(snapshot: Snapshot, finding: LocatedFinding, observed: Observed) -> Iterator[str]:
    """The files that the observation rests on. Those that are committed may be left out."""
    differing, status, held = snapshot.checkout.differing, finding.status, finding.held
    earlier = status.past[-1].seen if status.past else None
    yield from (anchor.path for anchor in (observed.seen or held, earlier) if anchor)
    if status.record.watch:
        yield from filter(globs.matcher(status.record.watch), differing)
    if observed.by != "proof":
        return
    prover = snapshot.prover(finding.proof)
    yield from prover.uncommitted_inputs(finding, observed)
    if held and prover.searches_tree(observed) and observed.was is not State.RESOLVED:
        suffix = PurePosixPath(held.path).suffix
        yield from (path for path in differing if PurePosixPath(path).suffix == suffix)
