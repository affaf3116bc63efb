"""Records reported findings, or recognises them."""

from collections.abc import Hashable, Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import asdict, replace

from findings.model.anchor import Anchor
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.events import Event, Recorded, Wording
from findings.model.finding import Reported
from findings.model.ids import short_id
from findings.model.proof import Proof, RuleProof, ScannerProof, TestProof
from findings.model.record import fold_events
from findings.model.standing import Standing
from findings.model.vocabulary import Severity, Verdict
from findings.proofs import scanner
from findings.proofs.claim import Outcome
from findings.tracker.cases import Case, fresh_case, locate
from findings.tracker.deciding import Decider, Step, keep
from findings.tracker.evaluation import evaluate, has_test
from findings.tracker.presenting import Presenter
from findings.tracker.proving import prove
from findings.tracker.quotes import place_quote
from findings.tracker.recognition import Known, Subject, exact_place, identity
from findings.tracker.validation import checked_agent, checked_period, checked_proof, checked_wording
from findings.tracker.workspace import Workspace, storable


class Report(Struct, frozen=True, gc=False):
    """A draft that passed its checks, with its code anchored."""

    draft: Draft
    wording: Wording
    proof: Proof
    anchor: Anchor | None

    @property
    def subject(self) -> Subject:
        return Subject(self.anchor, self.proof, self.wording.condition)


def record(
    ws: Workspace, drafts: Sequence[Draft], *, new: bool = False, typed: bool = False
) -> list[Reported | FindingsError]:
    """For each draft its finding, or why it was refused. `typed` drafts' test commands become trusted."""
    checked = _check(ws, drafts)
    reports = {at: each for at, each in enumerate(checked) if isinstance(each, Report)}
    recorder = _Recorder(ws, typed)
    ids = recorder.identify(reports, new=new)
    refusals = recorder.prove_newborn()
    recorder.keep()
    presenter = Presenter(
        ws.view, [recorder.steps[each].after for each in ids.values() if each not in refusals]
    )
    results: list[Reported | FindingsError] = []
    for at, each in enumerate(checked):
        if isinstance(each, FindingsError):
            results.append(each)
        elif ids[at] in refusals:
            results.append(refusals[ids[at]])
        else:
            finding = presenter.finding(recorder.steps[ids[at]].after)
            similar = tuple(
                other for other in recorder.known.similar(finding.id, each.anchor) if other not in refusals
            )
            results.append(
                Reported(**asdict(finding), created=finding.id in recorder.newborn, similar=similar)
            )
    return results


def _check(ws: Workspace, drafts: Sequence[Draft]) -> list[Report | FindingsError]:
    checked: list[Report | FindingsError] = []
    places: dict[int, Place] = {}
    for at, draft in enumerate(drafts):
        try:
            wording = checked_wording(draft.condition, draft.title, draft.evidence)
            checked_period(draft.review_every)
            proof = checked_proof(ws, draft.proof, draft.place.path if draft.place else None)
            if place := quoted_place(ws, draft.place, draft.quote):
                places[at] = place
            checked.append(Report(draft, wording, proof, None))
        except FindingsError as error:
            checked.append(error)
    for at, anchor in zip(places, ws.view.locator.anchors(list(places.values())), strict=True):
        checked[at] = anchor if isinstance(anchor, FindingsError) else replace(checked[at], anchor=anchor)  # type: ignore[type-var]
    return checked


def quoted_place(ws: Workspace, place: Place | None, quote: str | None) -> Place | None:
    if quote is None:
        return place
    if place is None:
        raise FindingsError("A quote needs the file that it is from.", "Give the place too.")
    return place_quote(ws.view.locator.source(place.path) or "", place, quote)


class _Recorder:
    def __init__(self, ws: Workspace, typed: bool) -> None:
        self._ws = ws
        self._view = view = ws.view
        self._typed = typed
        self.known = Known(ws.config.rules.aliases)
        self.steps: dict[str, Step] = {}
        self.newborn: dict[str, tuple[Case, Report]] = {}
        self._again: list[Event] = []
        self._recognised: set[str] = set()
        self._taken = set(ws.store.log.ids_starting("F-"))

        standings = list(view.standings().values())
        presenter = Presenter(view, standings)
        tested = [each for each in standings if has_test(view, each)]
        steps = evaluate(ws, view, [each for each in standings if not has_test(view, each)])
        places = [(step, step.after.latest.anchor) for step in steps]
        places += [(Step(case.standing, case.standing), case.anchor) for case in locate(view, tested)]
        for step, anchor in places:
            known = step.after.record
            self.steps[known.id] = step
            if anchor or not (step.after.latest.held or step.after.latest.seen):
                condition = presenter.wording(known.wording).condition
                self.known.add(known.id, Subject(anchor, view.proof(known.proof), condition))

    def identify(self, reports: dict[int, Report], *, new: bool) -> dict[int, str]:
        """The id for each report. Reports that are alike in every way are one."""
        aliases = self._ws.config.rules.aliases
        keys: dict[int, Hashable] = {
            at: (identity(each.subject, aliases), exact_place(each.anchor), each.wording.condition)
            for at, each in reports.items()
        }
        distinct = {keys[at]: report for at, report in reversed(reports.items())}
        ordered = sorted(distinct, key=lambda key: _position(distinct[key].anchor))
        subjects = [distinct[key].subject for key in ordered]
        found = [None] * len(ordered) if new else self.known.recognise(subjects)
        ids = {
            key: self._report_again(finding, distinct[key]) if finding else self._bear(distinct[key], new)
            for key, finding in zip(ordered, found, strict=True)
        }
        return {at: ids[key] for at, key in keys.items()}

    def _recorded(self, finding: str, report: Report, *, distinct: bool = False) -> Recorded:
        ws, draft = self._ws, report.draft
        rule = (
            ws.view.rules.resolve(report.proof, None)
            if isinstance(report.proof, RuleProof) and report.proof.rule
            else None
        )
        return Recorded(
            subject=finding,
            at=ws.stamp.at,
            source=draft.source,
            wording=ws.store.bodies.put(report.wording),
            proof=ws.store.bodies.put(report.proof),
            severity=Severity.parse(draft.severity or (rule and rule.severity) or Severity.MEDIUM),
            agent=checked_agent(draft.agent),
            category=storable(draft.category or (rule and rule.category) or "") or None,
            tags=ws.tags(draft.tags, draft.track),
            watch=draft.watch,
            review_every=checked_period(draft.review_every),
            baseline=draft.baseline,
            commit=ws.view.checkout.head,
            distinct=distinct,
        )

    def _bear(self, report: Report, distinct: bool) -> str:
        anchor = report.anchor
        code = (anchor.path, anchor.symbol, anchor.flagged, anchor.span[0]) if anchor else ()
        claim = identity(report.subject, self._ws.config.rules.aliases)
        finding = next(each for n in count() if (each := short_id("F", *claim, *code, n)) not in self._taken)
        self._taken.add(finding)
        birth = self._recorded(finding, report, distinct=distinct)
        case = self._newborn_case(birth, anchor)
        if not isinstance(report.proof, RuleProof | ScannerProof):
            case = self._newborn_case(replace(birth, version=case.version), anchor)
        self.newborn[finding] = case, report
        self.known.add(finding, report.subject)
        return finding

    def _newborn_case(self, birth: Recorded, anchor: Anchor | None) -> Case:
        born = fold_events(birth.subject, [birth])
        assert born
        return fresh_case(self._view, Standing(record=born), anchor)

    def _report_again(self, finding: str, report: Report) -> str:
        """Notes a second reporter, and that a reviewer has seen the condition in today's code."""
        self._recognised.add(finding)
        before = self.steps[finding].before
        known, event = before.record, self._recorded(finding, report)
        if self.steps[finding].after.latest.cause in ("changed", "watched", "review-due"):
            event = replace(event, version=locate(self._view, [before])[0].version)
        elif event.agent in known.reporters and event.source in (
            None,
            *(each.source for each in known.reports),
        ):
            return finding
        self._again.append(event)
        known = replace(known, reports=(*known.reports, event), affirmations=(*known.affirmations, event))
        before = replace(before, record=known)
        tested = has_test(self._view, before)
        self.steps[finding] = Step(before, before) if tested else evaluate(self._ws, self._view, [before])[0]
        return finding

    def prove_newborn(self) -> dict[str, FindingsError]:
        """Runs each new finding's proof. A rule that doesn't match is refused."""
        cases = [case for case, _ in self.newborn.values() if not isinstance(case.proof, ScannerProof)]
        outcomes: dict[str, Outcome] = prove(self._ws, self._view, cases, typed=self._typed_commands(cases))
        decider, refusals = Decider(self._ws, self._view), {}
        for finding, (case, report) in self.newborn.items():
            if isinstance(case.proof, ScannerProof):
                outcomes[finding] = scanner.reported(case.proof, silenced=report.draft.silenced)
            if isinstance(case.proof, RuleProof) and outcomes[finding].verdict is not Verdict.HOLDS:
                refusals[finding] = FindingsError(
                    outcomes[finding].why, "Check the place, or choose another proof."
                )
            else:
                self.steps[finding] = decider.decide(case, outcomes[finding])
        return refusals

    def _typed_commands(self, cases: list[Case]) -> list[str]:
        return (
            [case.proof.command for case in cases if isinstance(case.proof, TestProof)] if self._typed else []
        )

    def keep(self) -> None:
        born = [case for finding, (case, _) in self.newborn.items() if finding in self.steps]
        steps = [self.steps[finding] for finding in (*(case.id for case in born), *sorted(self._recognised))]
        events = [*(case.standing.record.birth for case in born), *self._again]
        if commands := self._typed_commands(born):
            with self._ws.store.database.writing():
                self._ws.store.trust(commands)
                keep(self._ws, self._view, steps, events)
        else:
            keep(self._ws, self._view, steps, events)


def _position(anchor: Anchor | None) -> tuple[str, int, int]:
    """Twins take their ids in the order of the file, so that every clone gives them the same."""
    return (anchor.path, anchor.start_line, anchor.span[0]) if anchor else ("", 0, 0)
