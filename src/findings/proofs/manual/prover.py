"""A manual proof: a verdict stands for as long as the code is the version that it was given on."""

from collections.abc import Sequence

from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.events import Event, Observed, Reviewed
from findings.model.proof import DEFAULT_PROOF, ManualProof
from findings.model.status import FindingStatus
from findings.model.time import parse_period, parse_stamp
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding, observed_version
from findings.proofs.prover import MayRun, Prover, reviewed
from findings.text.storable import storable


class ManualProver(Prover[ManualProof]):
    def validate(self, proof: ManualProof, path: str | None) -> ManualProof:
        return ManualProof(storable(proof.question) or DEFAULT_PROOF.question)

    def deciding_review(self, finding: LocatedFinding) -> Reviewed | None:
        """Reviews are this proof's own evidence, so `prove` weighs them."""
        return None

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        return [self._outcome(finding) for finding in findings]

    def _outcome(self, finding: LocatedFinding) -> Outcome:
        """Without a review of this version, a report of the finding on this version counts as one."""
        record, version = finding.status.record, finding.version
        review = self.last_review(finding.status, version)
        affirmed = [each for each in record.affirmations if each.version == version]
        given: Event | None = review or (affirmed[-1] if affirmed else None)
        if given is None:
            return _outdated(finding)
        if record.review_every and self._is_due(given, record.review_every):
            why = f"A review is due every {record.review_every}, and the last was on {given.at[:10]}."
            return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.REVIEW_DUE, why=why, carried=True)
        if review:
            return reviewed(review)
        why = "It was reported on this version of the code."
        if finding.sighting is None:
            why = "It was reported, and no review has found it gone."
        return Outcome(verdict=Verdict.HOLDS, cause=Cause.RECORDED, why=why, carried=True)

    def _is_due(self, given: Event, period: str) -> bool:
        try:
            return self.context.now - parse_stamp(given.at) >= parse_period(period)
        except FindingsError:
            return True

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        if last.verdict is not Verdict.UNKNOWN:
            return True
        version = observed_version(status, last)
        return all(each.version != version for each in status.record.affirmations)

    def next_step(self, proof: ManualProof, finding: str) -> str:
        return f"It is resolved by `findings review {finding} --verdict gone`, once it is fixed."


def _outdated(finding: LocatedFinding) -> Outcome:
    if finding.sighting and finding.anchor is None:
        cause = Cause.LOST
        why = "Its code cannot be found; review it, or point to it with `findings edit --at`."
    elif finding.code_changed:
        cause = Cause.CHANGED
        why = "Its code has changed since it was last judged, so it needs a review."
    else:
        cause = Cause.WATCHED
        why = "A watched file or its proof has changed, so it needs a review."
    return Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why, carried=True)
