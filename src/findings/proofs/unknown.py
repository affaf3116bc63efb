"""A proof of a kind that a later release added. Runs leave its findings alone."""

from collections.abc import Sequence

from findings.model.errors import FindingsError
from findings.model.events import Observed, Reviewed
from findings.model.proof import UnknownProof
from findings.model.status import FindingStatus
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun, Prover


class UnknownProver(Prover[UnknownProof]):
    def validate(self, proof: UnknownProof, path: str | None) -> UnknownProof:
        raise FindingsError(f"This release has no proof of the kind {proof.kind!r}.", "Upgrade findings.")

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        first = findings[0]
        raise FindingsError(
            f"{first.id} has a proof of the kind {first.proof.kind!r}, which needs a later release.",
            "Upgrade findings. Nothing was changed.",
        )

    def deciding_review(self, finding: LocatedFinding) -> Reviewed | None:
        """Only the later release knows which version of the code a review is about."""
        return None

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        return True

    def next_step(self, proof: UnknownProof, finding: str) -> str:
        return "Only a later release can check its proof. Upgrade findings."
