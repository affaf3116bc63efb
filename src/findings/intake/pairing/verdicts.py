"""What the scanners' results in a batch say: which findings they are, and what became of the others."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from findings.intake.drafts import CheckedDraft
from findings.intake.duplicates.subject import KnownFinding, exact_place
from findings.intake.identify import Identified, NewIds
from findings.intake.known_findings import KnownFindings
from findings.intake.pairing.matching import Matcher
from findings.intake.pairing.moves import Moves
from findings.intake.pairing.overlaps import CodeOwners, merge_duplicates
from findings.intake.pairing.series import Series
from findings.intake.pairing.sides import NewResult, OldResult, new_result, old_result, scanners_wording
from findings.model.anchor import Sighting
from findings.model.events import Edited
from findings.model.ids import digest
from findings.model.status import FindingStatus
from findings.proofs.claim import Outcome
from findings.proofs.prover import reviewed
from findings.proofs.scanner import verdict
from findings.proofs.scanner.blindness import PresentResult
from findings.proofs.scanner.coverage import Coverage
from findings.proofs.scanner.memo import ReportMemo
from findings.proofs.scanner.messages import gist, package_of
from findings.proofs.scanner.settings import ToolSettings
from findings.proofs.scanner.unreported import Unreported
from findings.run.observe import Observer
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot


class ScannerVerdicts:
    """Matches all results to the known findings when it is made."""

    def __init__(
        self,
        snapshot: Snapshot,
        reports: Sequence[CheckedDraft],
        coverage: Collection[Coverage],
        known: KnownFindings,
    ) -> None:
        self._snapshot = snapshot
        self._known = known
        self._coverage = {(each.tool, each.category): each for each in coverage}
        self._results = _distinct(snapshot, reports)
        self._new = sorted(dict.fromkeys(self._results), key=_position)
        scanned = [each for each in known.located.values() if each.proof.reported_by]
        snapshot.bodies.prefetch(map(scanners_wording, scanned))
        self._old = [old_result(snapshot, each) for each in scanned]
        Matcher(snapshot).match(self._old, self._new)
        Moves(snapshot, self._is_looked_for).match(self._old, self._new)
        self.merges = merge_duplicates(self._old, self._new)
        self._series = {
            key: Series(each, list(_of_tool(self._old, each)), list(self._results_of(each)))
            for key, each in self._coverage.items()
        }
        self._settings = cache(
            lambda tool, command: cache(ToolSettings(snapshot.tree, tool, command).digest_for)
        )
        self._memo = cache(snapshot.bodies.put)
        self._born: dict[str, NewResult] = {}

    def _results_of(self, coverage: Coverage) -> Iterator[NewResult]:
        for each in self._new:
            if (
                each.report.subject.proof.reported_by == coverage.tool
                and coverage.category in each.categories
            ):
                yield each

    def _is_looked_for(self, old: OldResult) -> bool:
        tool, held = old.finding.proof.reported_by or "", old.finding.held
        runs = (self._coverage.get((tool, category)) for category in old.memo.categories)
        return any(each and held and each.covers(held.path) for each in runs)

    def identify(self, ids: NewIds) -> list[Identified]:
        """One for each report, in order."""
        identified = {
            each: Identified(each.known.finding.id, each.report) for each in self._new if each.known
        }
        unmatched = [each for each in self._new if each.known is None]
        matches = self._known.index.recognise([each.report.subject for each in unmatched])
        for result, match in zip(unmatched, matches, strict=True):
            if match and self._was_merged(match):
                identified[result] = Identified(match.finding, result.report, match)
            else:
                identified[result] = self._birth(result, ids)
        first_use: set[NewResult] = set()
        in_order = []
        for result in self._results:
            each = identified[result]
            in_order.append(replace(each, is_birth=False) if result in first_use else each)
            first_use.add(result)
        return in_order

    def _was_merged(self, match: KnownFinding) -> bool:
        """Whether a merge or an edit, and not its own scanner proof, is what ties a finding to the result."""
        finding = self._known.located.get(match.finding)
        if finding is None or finding.proof.reported_by is None:
            return True
        subject, current_id = match.subject, self._snapshot.rules.current_id
        is_own_rule = finding.proof.identity(subject.condition, current_id) == subject.identity
        return not (is_own_rule and subject.anchor == finding.seen)

    def _birth(self, result: NewResult, ids: NewIds) -> Identified:
        report, subject = result.report, result.report.subject
        if result.anchor is None or package_of(result.message):
            # Two clones must not give one id to two packages.
            finding = ids.next_for(
                replace(report, subject=replace(subject, identity=(*subject.identity, gist(result.message))))
            )
        else:
            finding = ids.next_for(report)
        if result.origin or result.shares_tokens:
            event = replace(report.statement.event, origin=result.origin, distinct=result.shares_tokens)
            report = replace(report, statement=replace(report.statement, event=event))
        self._known.index.add(KnownFinding(finding, subject))
        self._born[finding] = result
        return Identified(finding, report, is_birth=True)

    def first_outcome(self, finding: str) -> Outcome:
        """For a finding that `identify` has made."""
        return self._reported(self._born[finding])

    def _reported(self, result: NewResult) -> Outcome:
        proof, entry = result.report.subject.proof, result.entry
        key = proof.reported_by or "", entry.category
        command = self._coverage[key].command if key in self._coverage else ""
        earlier = result.known.memo.categories if result.known and result.known.memo.settings else ()
        memo = ReportMemo(
            settings=self._settings(key[0], command)(proof.rule_id or ""),
            command=command and digest(command),
            categories=tuple(sorted({*earlier, *result.categories})),
            series=self._series[key].label_for(result) if key in self._series else "",
            is_about_file=entry.is_about_file,
            text=entry.text if result.shares_tokens else "",
        )
        return verdict.reported(proof, silenced=result.report.statement.silenced, memo=self._memo(memo))

    def edits(self) -> list[Edited]:
        """Severity and message follow the scanner, unless a person has set them."""
        edits = []
        for result in self._new:
            if result.known is None or result.report.entry is None:
                continue
            record, event = result.known.finding.status.record, result.report.statement.event
            has_new_severity = result.entry.has_severity and event.severity is not record.severity
            has_new_message = result.known.message not in (None, result.message) and not record.redacted
            severity = (
                event.severity if has_new_severity and "severity" not in record.edited_by_people else None
            )
            wording = event.wording if has_new_message and "wording" not in record.edited_by_people else None
            if severity or wording:
                tool = verdict.names(result.report.subject.proof)[0]
                edits.append(Edited(subject=record.id, severity=severity, wording=wording, scanner=tool))
        return edits

    def confirmed(self, statuses: Mapping[str, FindingStatus]) -> dict[str, Update]:
        """The updates of the known findings that are reported again. `statuses` has those just changed."""
        observer, updates = Observer(self._snapshot), {}
        for result in self._new:
            if result.known is None:
                continue
            finding = result.known.finding
            finding = replace(finding, status=statuses.get(finding.id, finding.status))
            # The report knows best where the code is. A review of that version still outranks its verdict.
            if result.anchor and exact_place(result.anchor) != exact_place(finding.anchor):
                sighting = Sighting(anchor=result.anchor, how="its scanner reports it there")
                finding = replace(finding, sighting=sighting)
            review = self._snapshot.prover(finding.proof).deciding_review(finding)
            outcome = reviewed(review) if review else self._reported(result)
            updates[finding.id] = observer.observe(finding, outcome)
        return updates

    def unreported(self, reported: Collection[str]) -> dict[str, Update]:
        """The updates of those known findings whose absence from a report says something."""
        snapshot, observer = self._snapshot, Observer(self._snapshot)
        updates: dict[str, Update] = {}
        owners = CodeOwners(self._old)
        lacking = [
            each
            for each in self._old
            if each.result is None
            and each.finding.id not in reported
            and not snapshot.prover(each.finding.proof).deciding_review(each.finding)
        ]
        for key, coverage in self._coverage.items():
            included = (each for each in _of_tool(lacking, coverage) if self._series[key].includes(each))
            own = list(map(owners.without_others_code, included))
            if own and coverage.is_complete:
                outcomes = Unreported(
                    snapshot, coverage, map(self._present, self._results_of(coverage))
                ).judge(own)
                updates |= {
                    each.id: observer.observe(each, outcomes[each.id]) for each in own if each.id in outcomes
                }
        return updates

    def _present(self, result: NewResult) -> PresentResult:
        rule = self._snapshot.rules.current_id(result.report.subject.proof.rule_id or "")
        born = result.known.finding.status.record.birth.clock if result.known else None
        return PresentResult(rule, result.path, result.anchor, result.message, born)


def _distinct(snapshot: Snapshot, reports: Iterable[CheckedDraft]) -> list[NewResult]:
    """For each report its result. Reports that are alike in every way share one."""
    by_place: defaultdict[Hashable, dict[Hashable, NewResult]] = defaultdict(dict)
    results = []
    for report in reports:
        result = new_result(snapshot, report)
        twins = by_place[result.rule, exact_place(result.anchor) or result.path, result.message]
        first = twins.setdefault(result.entry.position, result)
        if result.entry.category not in first.categories:
            first.categories += (result.entry.category,)
        results.append(first)
    for twins in by_place.values():
        for result in twins.values() if len(twins) > 1 else ():
            result.shares_tokens = True
    return results


def _position(result: NewResult) -> tuple[object, ...]:
    """Identical findings take their ids in the order of the file, so that every clone gives the same ids."""
    anchor = result.anchor
    place = (anchor.start_line, anchor.span[0]) if anchor else (0, 0)
    return result.path, place, [each or 0 for each in result.entry.position]


def _of_tool(findings: Iterable[OldResult], coverage: Coverage) -> Iterator[OldResult]:
    return (each for each in findings if each.finding.proof.reported_by == coverage.tool)
