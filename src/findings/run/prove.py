"""The proving step of a run: a verdict for each located finding."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from findings.model.errors import FindingsError
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun, Prover, reviewed
from findings.workspace.snapshot import Snapshot


def prove(
    snapshot: Snapshot, findings: Sequence[LocatedFinding], may_run: MayRun | None = None
) -> dict[str, Outcome]:
    """The outcomes by id. Without `may_run`, no command runs."""
    outcomes: dict[str, Outcome] = {}
    shares: defaultdict[Prover[Any], list[LocatedFinding]] = defaultdict(list)
    for finding in findings:
        prover = snapshot.prover(finding.proof)
        if review := prover.deciding_review(finding):
            outcomes[finding.id] = reviewed(review)
        else:
            shares[prover].append(finding)
    # Commands run last, since they may change the files that the other proofs read.
    for prover, share in sorted(shares.items(), key=lambda item: item[1][0].proof.runs is not None):
        if share[0].proof.runs is None:
            share.sort(key=_path)  # Neighbours share what was worked out about their file.
        for finding, outcome in zip(share, prover.prove(share, may_run), strict=True):
            outcomes[finding.id] = outcome
    return outcomes


def _path(finding: LocatedFinding) -> str:
    return finding.seen.path if finding.seen else ""


def require_fit(snapshot: Snapshot, finding: LocatedFinding, outcome: Outcome) -> None:
    """Raises if a newly given proof does not fit the finding, as when a rule does not match its code."""
    if snapshot.prover(finding.proof).refuses(finding, outcome):
        raise FindingsError(outcome.why, "Check the place, or choose another proof.")
