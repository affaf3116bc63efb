"""Works out what a batch of reports adds to the log: births, further reporters and verdicts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence

from msgspec.structs import replace

from findings.intake.drafts import CheckedDraft
from findings.intake.duplicates.match import KnownFinding, exact_key, exact_place, same_code
from findings.intake.known_findings import KnownFindings
from findings.intake.unreported import Coverage, Unreported
from findings.model.anchor import Anchor
from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.events import Event, Recorded
from findings.model.ids import short_id
from findings.model.proof import RuleProof, ScannerProof, TestProof
from findings.model.record import fold_events
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs import scanner
from findings.proofs.claim import Outcome
from findings.run.locate import LocatedFinding, fresh_case, locate
from findings.run.observe import Observer, Update, keep
from findings.run.pipeline import evaluate
from findings.run.prove import prove, review_in_force
from findings.run.settle import without_running
from findings.workspace.workspace import Workspace

_AWAITS_REVIEW = (Cause.CHANGED, Cause.WATCHED, Cause.REVIEW_DUE)


class Recorder:
    def __init__(
        self, ws: Workspace, reports: Sequence[CheckedDraft], coverage: Collection[Coverage]
    ) -> None:
        self._ws = ws
        self._snapshot = ws.snapshot
        self._coverage = {each.tool: each for each in coverage}
        self._paths = {each.subject.anchor.path if each.subject.anchor else None for each in reports}
        self._fired: defaultdict[str, set[str]] = defaultdict(set)
        for proof in {each.subject.proof for each in reports}:
            if isinstance(proof, ScannerProof):
                self._fired[scanner.tool_key(proof.tool)].add(proof.rule)
        self._survey = KnownFindings(ws, self._paths, {*self._coverage, *self._fired})
        self._decider = Observer(ws, ws.snapshot)
        self._taken = set(ws.store.log.ids_starting("F-"))
        self._births: dict[Hashable, int] = {}
        self._again: list[Event] = []
        self._trusted: list[str] = []
        self._outcomes: dict[tuple[ScannerProof, bool], Outcome] = {}
        self.similar = self._survey.known.similar
        self.newborn: dict[str, tuple[LocatedFinding, CheckedDraft]] = {}
        self.steps: dict[str, Update] = {}
        """Those that will be kept."""

    def identify(self, reports: Sequence[CheckedDraft], *, new: bool) -> list[str]:
        """The id for each report. Reports that are alike in every way are one."""
        known = self._survey.known
        first: dict[Hashable, CheckedDraft] = {}
        leaders = [first.setdefault(exact_key(each.subject), each) for each in reports]
        ordered = sorted(first.values(), key=lambda each: _position(each.subject.anchor))
        found = [None] * len(ordered) if new else known.recognise([each.subject for each in ordered])
        ids = {}
        for report, match in zip(ordered, found, strict=True):
            match = match or (None if new else known.reworded(report.subject))
            ids[id(report)] = self._recognised(match, report) if match else self._bear(report, new)
        for report, leader in zip(reports, leaders, strict=True):
            if report is not leader:
                self._note_reporter(ids[id(leader)], report)
        return [ids[id(leader)] for leader in leaders]

    def _new_id(self, report: CheckedDraft) -> str:
        anchor = report.subject.anchor
        code = (anchor.path, anchor.symbol, anchor.flagged, anchor.span[0]) if anchor else ()
        parts = *report.subject.identity, *code
        number = 0
        while (finding := short_id("F", *parts, number)) in self._taken:
            # Twins go on from where the last one stopped, or a thousand of them would take a million tries.
            number = self._births[parts] = max(number, self._births.get(parts, 0)) + 1
        self._taken.add(finding)
        return finding

    def _bear(self, report: CheckedDraft, distinct: bool) -> str:
        finding, anchor = self._new_id(report), report.subject.anchor
        birth = replace(report.statement.event, subject=finding, distinct=distinct)
        case = self._newborn_case(birth, anchor)
        if not isinstance(case.proof, RuleProof | ScannerProof):
            case = self._newborn_case(replace(birth, version=case.version), anchor)
        self.newborn[finding] = case, report
        self._survey.known.add(KnownFinding(finding, report.subject))
        return finding

    def _newborn_case(self, birth: Recorded, anchor: Anchor | None) -> LocatedFinding:
        born = fold_events(birth.subject, [birth])
        assert born
        return fresh_case(self._snapshot, FindingStatus(record=born), anchor)

    def _recognised(self, match: KnownFinding, report: CheckedDraft) -> str:
        finding, survey = match.finding, self._survey
        if finding not in self.newborn and finding not in self.steps:
            case = survey.cases.get(finding)
            self.steps[finding] = Update(case.status, case.status) if case else survey.steps[finding]
        self._note_reporter(finding, report)
        if (case := survey.cases.get(finding)) and self._is_own_result(case, match, report):
            self._confirm(case, report)
        return finding

    def _is_own_result(self, case: LocatedFinding, match: KnownFinding, report: CheckedDraft) -> bool:
        """Whether it is the finding's own scanner that reports it, and not one that was merged into it."""
        own, given = case.proof, report.subject.proof
        if not (isinstance(own, ScannerProof) and isinstance(given, ScannerProof)):
            return False
        current_id = self._snapshot.rules.current_id
        names = {(scanner.tool_key(each.tool), current_id(each.rule)) for each in (own, given)}
        return len(names) == 1 and (match.vague or same_code(case.anchor, report.subject.anchor))

    def _confirm(self, case: LocatedFinding, report: CheckedDraft) -> None:
        """The report knows best where the code is. A person's verdict on this version still outranks it."""
        anchor = report.subject.anchor
        if review_in_force(case):
            outcome = prove(self._ws, self._snapshot, [case])[case.id]
        else:
            outcome = self._reported(report)
            if exact_place(anchor) != exact_place(case.anchor):
                outcome = replace(outcome, anchor=anchor)
        status = self.steps[case.id].before
        self.steps[case.id] = self._decider.decide(replace(case, status=status), outcome)

    def _reported(self, report: CheckedDraft) -> Outcome:
        proof, silenced = report.subject.proof, report.statement.silenced
        assert isinstance(proof, ScannerProof)
        if (proof, silenced) not in self._outcomes:
            coverage = self._coverage.get(scanner.tool_key(proof.tool))
            settings = coverage.settings if coverage else None
            self._outcomes[proof, silenced] = scanner.reported(proof, silenced=silenced, settings=settings)
        return self._outcomes[proof, silenced]

    def _note_reporter(self, finding: str, report: CheckedDraft) -> None:
        """Notes a second reporter, and that a reviewer has seen the condition in today's code."""
        born = self.newborn.get(finding)
        step = Update(born[0].status, born[0].status) if born else self.steps[finding]
        known, event = step.before.record, report.statement.event
        affirms = not born and step.after.latest.cause in _AWAITS_REVIEW
        if not affirms and any(
            each.agent == event.agent and event.source in (None, each.source) for each in known.reports
        ):
            return
        version = locate(self._snapshot, [step.before])[0].version if affirms else None
        event = replace(event, subject=finding, version=version)
        self._again.append(event)
        known = replace(known, reports=(*known.reports, event), affirmations=(*known.affirmations, event))
        before = replace(step.before, record=known)
        if born:
            self.newborn[finding] = replace(born[0], status=before), born[1]
        elif affirms:
            [self.steps[finding]] = evaluate(self._ws, self._snapshot, [before])
        else:
            self.steps[finding] = Update(before, replace(step.after, record=known), step.events)

    def prove_newborn(self, *, typed: bool) -> dict[str, FindingsError]:
        """Runs each new finding's proof. A rule that doesn't match is refused."""
        cases = [case for case, _ in self.newborn.values() if not isinstance(case.proof, ScannerProof)]
        if typed:
            self._trusted = [case.proof.command for case in cases if isinstance(case.proof, TestProof)]
        outcomes = prove(self._ws, self._snapshot, cases, typed=self._trusted)
        refusals = {}
        for finding, (case, report) in self.newborn.items():
            outcome = outcomes.get(finding) or self._reported(report)
            if isinstance(case.proof, RuleProof) and outcome.verdict is not Verdict.HOLDS:
                refusals[finding] = FindingsError(outcome.why, "Check the place, or choose another proof.")
            else:
                self.steps[finding] = self._decider.decide(case, outcome)
        return refusals

    def judge_known(self, searched: Callable[[FindingStatus], bool] | None) -> None:
        """The findings that no draft reported."""
        survey = self._survey
        judged = {
            finding: step
            for finding, step in survey.steps.items()
            if searched and finding not in self.steps and searched(step.after)
        }
        for tool, coverage in self._coverage.items():
            lacking = [
                case for case in survey.cases.values() if case.id not in self.steps and _is_of(case, tool)
            ]
            newborn = (case for case, _ in self.newborn.values() if _is_of(case, tool)) if lacking else ()
            for case, outcome in Unreported(self._snapshot, coverage, self._fired[tool], newborn).judge(
                lacking
            ):
                judged[case.id] = self._decider.decide(case, outcome)
        self.steps |= judged
        self._renew_neighbours()

    def _renew_neighbours(self) -> None:
        """An anchor that never learnt of a twin recorded beside it would jump there once it is fixed."""
        for step in (*self._survey.steps.values(), *self._carried_on()):
            finding, latest = step.after.record.id, step.after.latest
            # Closing is left to a run that was asked to look at the finding.
            closes = latest.verdict is Verdict.GONE and step.before.latest.verdict is not Verdict.GONE
            if latest.anchor and latest.anchor.path in self._paths and _has_news(step) and not closes:
                kept = self.steps.get(finding)
                if kept is None or (finding in self._survey.cases and kept.after is kept.before):
                    self.steps[finding] = step

    def _carried_on(self) -> Iterator[Update]:
        """For the moved findings whose test has not run, and whose scanner has not spoken."""
        cases = []
        for case in self._survey.cases.values():
            if case.anchor and case.anchor.path in self._paths and case.anchor != case.status.latest.anchor:
                step = self.steps.get(case.id)
                if step is None or step.after is step.before:
                    cases.append(replace(case, status=step.before) if step else case)
        outcomes = prove(
            self._ws, self._snapshot, [each for each in cases if isinstance(each.proof, ScannerProof)]
        )
        for case in cases:
            if case.id in outcomes:
                yield self._decider.decide(case, outcomes[case.id])
            elif (outcome := without_running(self._snapshot, case)).verdict is Verdict.HOLDS:
                yield self._decider.decide(case, outcome)

    def status(self, finding: str) -> FindingStatus:
        """Of a finding that `similar` has named."""
        step = self.steps.get(finding) or self._survey.steps.get(finding)
        return step.after if step else self._survey.cases[finding].status

    def changed(self) -> list[str]:
        today = self._snapshot.today
        return [
            finding
            for finding, step in self.steps.items()
            if finding not in self.newborn and step.after.state(today) is not step.before.state(today)
        ]

    def keep(self) -> bool:
        """Whether anything was written."""
        ws, steps = self._ws, self.steps.values()
        births = [case.status.record.birth for case, _ in self.newborn.values() if case.id in self.steps]
        again = [event for event in self._again if event.subject in self.steps]
        if not (births or again or any(_has_news(step) for step in steps)):
            return False
        with ws.store.database.writing():
            ws.store.trust(self._trusted)
            # Events of one append share a tick, and a birth has to come before a second report.
            late = [event for event in again if event.subject in self.newborn]
            keep(
                ws,
                self._snapshot,
                steps,
                [*births, *(each for each in again if each.subject not in self.newborn)],
            )
            ws.append(late)
        return True


def _has_news(step: Update) -> bool:
    return bool(step.events) or step.after.provisional is not step.before.provisional


def _is_of(case: LocatedFinding, tool: str) -> bool:
    return isinstance(case.proof, ScannerProof) and scanner.tool_key(case.proof.tool) == tool


def _position(anchor: Anchor | None) -> tuple[str, int, int]:
    """Twins take their ids in the order of the file, so that every clone gives them the same."""
    return (anchor.path, anchor.start_line, anchor.span[0]) if anchor else ("", 0, 0)
