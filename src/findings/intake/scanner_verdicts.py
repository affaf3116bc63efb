"""What the scanners' reports in a batch say about known findings, by what they have and what they lack."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec.structs import replace

from findings.intake.drafts import CheckedDraft
from findings.intake.duplicates.match import KnownFinding, exact_place, same_code
from findings.intake.identify import Identified
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import reviewed
from findings.proofs.scanner.unreported import Coverage, Unreported
from findings.proofs.scanner.verdict import reported
from findings.run.observe import Observer
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


class ScannerVerdicts:
    def __init__(
        self, snapshot: Snapshot, reports: Sequence[CheckedDraft], coverage: Collection[Coverage]
    ) -> None:
        self._snapshot = snapshot
        self._coverage = {each.tool: each for each in coverage}
        self._observer = Observer(snapshot)
        self._outcomes: dict[object, Outcome] = {}
        self._fired: defaultdict[str, set[str]] = defaultdict(set)
        for proof in {each.subject.proof for each in reports}:
            if proof.reported_by:
                self._fired[proof.reported_by].add(proof.rule_id or "")

    @property
    def tools(self) -> set[str]:
        return {*self._coverage, *self._fired}

    def reported(self, report: CheckedDraft) -> Outcome:
        """The outcome for a finding that this result of a scanner reports."""
        proof, silenced = report.subject.proof, report.statement.silenced
        if (proof, silenced) not in self._outcomes:
            coverage = self._coverage.get(proof.reported_by or "")
            settings = coverage.settings if coverage else None
            self._outcomes[proof, silenced] = reported(proof, silenced=silenced, settings=settings)
        return self._outcomes[proof, silenced]

    def confirmed(
        self, identified: Iterable[Identified], located: Mapping[str, LocatedFinding]
    ) -> dict[str, Update]:
        """The updates of the known findings that their own scanner reports again."""
        updates = {}
        for each in identified:
            finding = located.get(each.finding)
            if finding and each.match and self._is_own_result(finding, each.match, each.report):
                updates[finding.id] = self._observer.observe(
                    finding, self._confirmation(finding, each.report)
                )
        return updates

    def _is_own_result(self, finding: LocatedFinding, match: KnownFinding, report: CheckedDraft) -> bool:
        """False for the result of another scanner or rule, whose finding was merged into this one."""
        own, given = finding.proof, report.subject.proof
        if own.reported_by is None or own.reported_by != given.reported_by:
            return False
        current_id = self._snapshot.rules.current_id
        if current_id(own.rule_id or "") != current_id(given.rule_id or ""):
            return False
        return match.vague or same_code(finding.anchor, report.subject.anchor)

    def _confirmation(self, finding: LocatedFinding, report: CheckedDraft) -> Outcome:
        """The report knows best where the code is. A review of this version still outranks its verdict."""
        if review := self._snapshot.prover(finding.proof).deciding_review(finding):
            return reviewed(review)
        outcome, anchor = self.reported(report), report.subject.anchor
        return (
            outcome if exact_place(anchor) == exact_place(finding.anchor) else replace(outcome, anchor=anchor)
        )

    def unreported(
        self, lacking: Sequence[LocatedFinding], newborn: Sequence[LocatedFinding]
    ) -> dict[str, Update]:
        """The updates of those known findings whose absence from a report says something."""
        snapshot, updates = self._snapshot, {}
        for tool, coverage in self._coverage.items():
            own = [
                each
                for each in lacking
                if each.proof.reported_by == tool and not snapshot.prover(each.proof).deciding_review(each)
            ]
            if own:
                rivals = (each for each in newborn if each.proof.reported_by == tool)
                for finding, outcome in Unreported(snapshot, coverage, self._fired[tool], rivals).judge(own):
                    updates[finding.id] = self._observer.observe(finding, outcome)
        return updates
