"""What a report says about the known findings that it lacks.

Such a finding is gone only if something accounts for its absence (its code was deleted, or has changed),
and nothing suggests that the tool could not have seen it.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from findings.model.cause import Cause
from findings.model.ids import digest
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import ProofContext
from findings.proofs.scanner import verdict
from findings.proofs.scanner.absence import Absence, absence_of, account_of
from findings.proofs.scanner.blindness import Blindness, PresentResult
from findings.proofs.scanner.changes import CodeChanges
from findings.proofs.scanner.control import Control
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.memo import read_memo

_UNCHANGED = "neither its code nor anything that the code depends on has changed"
_CONTROLLED = "The file has changed, a control run on its earlier version still has the result"


class Unreported:
    """Judges the findings of one tool and category."""

    def __init__(self, context: ProofContext, coverage: Coverage, present: Iterable[PresentResult]) -> None:
        self._context = context
        self._coverage = coverage
        self._changes = CodeChanges(context)
        self._blindness = Blindness(context, coverage, self._changes, present)

    def judge(self, findings: Sequence[LocatedFinding]) -> dict[str, Outcome]:
        """The outcomes by id. A finding that the report says nothing about has none."""
        context, coverage, blindness = self._context, self._coverage, self._blindness
        outcomes: dict[str, Outcome] = {}
        accounts: list[tuple[Absence, str | None]] = []
        absences = filter(None, (absence_of(context, coverage, self._changes, each) for each in findings))
        for absence in sorted(absences, key=lambda each: each.path):
            if outcome := self._known_outcome(absence):
                outcomes[absence.finding.id] = outcome
            else:
                accounts.append((absence, account_of(context, coverage, self._changes, absence)))
        witnesses = blindness.witnesses(accounts)
        doubted = []
        for absence, account in accounts:
            finding = absence.finding
            if sign := blindness.unread(absence) or blindness.out_of_reach(absence):
                outcome = verdict.absent(finding.proof, sign)
            elif objection := blindness.copy_elsewhere(absence):
                clause = objection.why[0].lower() + objection.why[1:].rstrip(".")
                outcome = replace(verdict.absent(finding.proof, clause), local=objection.local)
            elif account and not (sign := blindness.set_up_otherwise(absence, witnesses)):
                cause = Cause.DELETED if finding.sighting and not finding.seen else Cause.FIXED
                outcome = verdict.gone(finding.proof, account, cause)
            else:
                outcome = verdict.absent(finding.proof, sign or _UNCHANGED)
                doubted.append(absence)
            outcomes[finding.id] = outcome
        if doubted and coverage.controls:
            outcomes |= self._controlled(doubted, outcomes)
        return outcomes

    def _known_outcome(self, absence: Absence) -> Outcome | None:
        """For a finding that is closed already, or that a comment silences."""
        finding = absence.finding
        latest = verdict.reports_here(finding.status)[0]
        is_back = finding.back and absence.has_reported_bytes(self._changes)
        if latest.cause in verdict.CLOSING and not is_back:
            outcome = verdict.repeated(finding, latest, Cause.FIXED, False, self._context.bodies)
            return replace(outcome, carried=False)
        comment = self._changes.silencing(finding.proof, latest, finding.seen)
        if comment or (comment is None and latest.cause == Cause.SILENCED):
            return verdict.silenced_by_comment(finding.proof)
        return None

    def _controlled(self, doubted: Sequence[Absence], outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        """Closes the findings that the tool, as it is set up today, still reports in their old code."""
        bodies, control = self._context.bodies, Control(self._context, self._changes)
        remembered = {}
        for absence in doubted:
            finding, blob = absence.finding, self._context.tree.blobs.get(absence.path)
            inputs = digest(blob, self._blindness.settings(absence.rule), self._coverage.command)
            memo = bodies.put(replace(absence.memo, controlled=inputs))
            remembered[finding.id] = replace(outcomes[finding.id], memo=memo)
            if read_memo(bodies, finding.status.latest.memo).controlled != inputs:
                control.add(absence)
        cleared = control.run(self._coverage.controls)
        proofs = {each.finding.id: each.finding.proof for each in doubted}
        return remembered | {finding: verdict.gone(proofs[finding], _CONTROLLED) for finding in cleared}
