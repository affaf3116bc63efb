"""Decides whether an observation goes into the shared log, or stays in this work tree as provisional."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from findings.model import globs
from findings.model.events import Observed
from findings.model.state import chain_to, was_resolved
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.repo.versions import RecentCommits
from findings.workspace.joining_code import CodeComparer
from findings.workspace.snapshot import Snapshot


def is_provisional(snapshot: Snapshot, finding: LocatedFinding, outcome: Outcome, observed: Observed) -> bool:
    """Whether the observation rests on something that another clone at this commit would not see."""
    status, checkout = finding.status, snapshot.checkout
    if checkout.head is None or _was_never_committed(snapshot, finding):
        return True
    if status.doubtful and observed.verdict is not Verdict.GONE:
        return True
    if outcome.local and observed.verdict is Verdict.UNKNOWN and status.past:
        return True
    differing = checkout.differing
    return bool(differing) and not differing.isdisjoint(_inputs(snapshot, finding, observed))


def for_the_log(snapshot: Snapshot, status: FindingStatus, observed: Observed) -> Observed:
    """Adds what other clones need to place the observation after its commit has been rewritten."""
    counted = status.counted
    is_closure = observed.verdict is Verdict.GONE
    if not is_closure and was_resolved(counted):
        # A closure that counts by its code or by this clone's reflog is passed on through the chain.
        closure = next(each for each in reversed(counted) if each.verdict is Verdict.GONE)
        if not was_resolved(chain_to(counted[-1], counted)):
            observed = replace(observed, after=closure.id)
    closes = is_closure and observed.was is not State.RESOLVED
    if (closes or not counted) and observed.file and (reader := snapshot.checkout.provenance):
        provenance = reader.of(None if counted else observed.file[0])
        observed = replace(observed, provenance=snapshot.bodies.put(provenance))
    return observed


def _was_never_committed(snapshot: Snapshot, finding: LocatedFinding) -> bool:
    """Whether the finding's uncommitted code has gone, and no commit has had it or an edit of it.

    The code may still come back, from a patch for example. Its absence is no fix for the log.
    """
    status, checkout = finding.status, snapshot.checkout
    if status.counted or status.provisional is None or finding.held is None or not finding.code_changed:
        return False
    born_at = status.record.birth.commit
    then = checkout.history.tree_at(born_at) if born_at else None
    if then is None:
        return False
    held, paths = finding.held, {finding.held.path, (finding.seen or finding.held).path}
    if all(then.blobs.get(path) == checkout.committed.blobs.get(path) for path in paths):
        return True
    code = CodeComparer(snapshot.store.bodies, checkout.objects)
    at_birth = [code.find(held, then.blobs[path]) for path in sorted(paths) if path in then.blobs]
    since = RecentCommits(checkout.repo, f"{born_at}..{checkout.head}").since(None, paths)
    if any(code.is_same(held, each.anchor) for each in [*at_birth, *(code.find(held, b) for _, b in since)]):
        return False
    # Commits have changed other parts of the file. Is the finding's place still as it was before them?
    if finding.anchor:
        return any(code.is_same(finding.anchor, each.anchor) for each in at_birth)
    return finding.seen is None or any(each.remains for each in at_birth)


def _inputs(snapshot: Snapshot, finding: LocatedFinding, observed: Observed) -> Iterator[str]:
    """The files that the observation rests on. Those that are committed may be left out."""
    checkout, status, held = snapshot.checkout, finding.status, finding.held
    earlier = status.past[-1].seen if status.past else None
    yield from (anchor.path for anchor in (observed.seen or held, earlier) if anchor)
    yield from (place.anchor.path for place in observed.also)
    if observed.dismissal:
        yield from observed.dismissal.files
    if status.record.watch:
        yield from filter(globs.matcher(status.record.watch), checkout.differing)
    prover, by_proof = snapshot.prover(finding.proof), observed.by == "proof"
    if by_proof or finding.proof.asks:
        yield from prover.uncommitted_inputs(finding, observed)
    if by_proof and held and prover.searches_tree(observed) and observed.was is not State.RESOLVED:
        suffix = PurePosixPath(held.path).suffix
        searched = [path for path in checkout.differing if PurePosixPath(path).suffix == suffix]
        if observed.verdict is Verdict.GONE:
            # What was not found with a new file present would not be found without it either.
            searched = [path for path in searched if path in checkout.committed.blobs]
        yield from searched
