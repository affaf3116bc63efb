"""The scanner proof between two reports: it carries the last report's verdict on."""

from collections.abc import Sequence

from findings.model.events import Observed
from findings.model.proof import ScannerProof
from findings.model.status import FindingStatus
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun, Prover
from findings.text.storable import storable


class ScannerProver(Prover[ScannerProof]):
    def validate(self, proof: ScannerProof, path: str | None) -> ScannerProof:
        return ScannerProof(storable(proof.tool), storable(proof.rule), storable(proof.target))

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        from findings.proofs.scanner.verdict import Sources, carry_on, trace_of

        tree = self.context.tree
        sources = Sources(tree, self.context.checkout.history)
        return [carry_on(trace_of(finding, tree), sources) for finding in findings]

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        """A report on the same bytes may have arrived from another branch or clone."""
        others = (each for each in (*status.record.observations, status.provisional) if each)
        return not any(
            each.proved and each.verdict is not last.verdict and each.file == last.file for each in others
        )

    def next_step(self, proof: ScannerProof, finding: str) -> str:
        return (
            f"It is resolved when the file has changed, and a report of {proof.tool} on it lacks the result."
        )

    def is_news(self, new: Observed, last: Observed) -> bool:
        """The next report is judged against the bytes of the last one, so those must be on record."""
        return new.proved and not last.proved
