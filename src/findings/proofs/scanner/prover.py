"""The scanner proof between two reports: it carries the last report's verdict on."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from findings.model.anchor import Anchor
from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.proof import ScannerProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun, Prover
from findings.text.storable import storable

if TYPE_CHECKING:
    from findings.proofs.deletion import Deletions


class ScannerProver(Prover[ScannerProof]):
    def validate(self, proof: ScannerProof, path: str | None) -> ScannerProof:
        return ScannerProof(storable(proof.tool), storable(proof.rule), storable(proof.target))

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        from findings.proofs.scanner.changes import CodeChanges
        from findings.proofs.scanner.verdict import carry_on

        context = self.context
        changes = CodeChanges(context)
        return [
            self._returned(finding) or carry_on(finding, finding.file(context.tree), changes, context.bodies)
            for finding in findings
        ]

    def _returned(self, finding: LocatedFinding) -> Outcome | None:
        anchor = None if finding.anchor else self._back_at(finding.status.past[-1])
        if anchor is None:
            return None
        why = f"The deleted code is back, in {anchor.path}."
        return Outcome(verdict=Verdict.HOLDS, cause=Cause.RETURNED, why=why, anchor=anchor, carried=True)

    def _back_at(self, last: Observed) -> Anchor | None:
        """Where a deleted symbol stands again, unchanged. A single statement could be anybody's."""
        held = last.held
        if last.cause != Cause.DELETED or held is None or not self._deletions.may_be_back(held, last.commit):
            return None
        [sighting] = self.context.locator.locate([(held, last.held_commit)])
        now = sighting.anchor
        is_same = now and now.fingerprint == held.fingerprint and (held.symbol or now.blob == held.blob)
        return now if is_same else None

    @cached_property
    def _deletions(self) -> "Deletions":
        from findings.proofs.deletion import Deletions

        return Deletions(self.context.checkout, self.context.locator, self.context.cache)

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        """A report on the same bytes may have arrived from another branch or clone."""
        others = (each for each in (*status.record.observations, status.provisional) if each)
        if any(
            each.proved and each.verdict is not last.verdict and each.file == last.file for each in others
        ):
            return False
        return self._back_at(last) is None

    def next_step(self, proof: ScannerProof, finding: str) -> str:
        return (
            f"It is resolved when its code has changed, and a report of {proof.tool} on it lacks the result."
        )

    def is_news(self, new: Observed, last: Observed) -> bool:
        """The next report is judged against the bytes and the settings of the last, so both are kept."""
        is_first_on_these_bytes = not last.proved and last.cause != new.cause
        return new.proved and (is_first_on_these_bytes or new.memo != last.memo)

    def uncommitted_inputs(self, finding: LocatedFinding, observed: Observed) -> Iterable[str]:
        """A closure of code that has not changed itself rests on a change in another file."""
        held, now = finding.held, observed.anchor
        is_closing = observed.verdict is Verdict.GONE and observed.proved
        if is_closing and held and now and held.fingerprint == now.fingerprint and held.code == now.code:
            return self.context.checkout.differing
        return ()
