"""`judge --calibrate`: asks the judge about past changes whose verdict is known."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest

from msgspec import Struct

from findings.actions.judge.material import Material
from findings.actions.judge.session import JudgeOptions, JudgeSession, Usage, workspace_for
from findings.actions.judge.verdicts import record_of
from findings.judge.cases import AnswerCheck, VerdictCase
from findings.metrics.estimates import Share
from findings.metrics.judges import JudgeRecord
from findings.model.events import Calibrated, Observed
from findings.model.record import FindingRecord
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.located import LocatedFinding, observed_version
from findings.run.difference import Differences
from findings.workspace.workspace import Workspace

MAX_CASES = 200


class Calibration(Struct, frozen=True, kw_only=True):
    cases: int
    """How many past changes could be asked about."""
    agreement: Share
    """Of those that were answered, the share that the judge settled rightly."""
    fixes_recognised: Share
    false_closures: Share
    """Of the changes that fixed nothing, the share that it would have closed."""
    unsettled: int
    """How often it said `unknown`, or failed a check."""
    failed_checks: Mapping[AnswerCheck, int]
    record: JudgeRecord
    usage: Usage


class _PastChange(Struct, frozen=True):
    record: FindingRecord
    earlier: Observed
    """The finding held here."""
    later: Observed
    """A person, a rule or a test gave the verdict here."""

    @property
    def version(self) -> str:
        return observed_version(FindingStatus(record=self.record), self.later)


def calibrate(ws: Workspace, options: JudgeOptions, *, base: str | None = None) -> Calibration:
    """The closures that the judge would have made count for its record."""
    ws, base_tree = workspace_for(ws, base, None)
    session, records = JudgeSession(ws, options, base_tree), ws.snapshot.findings.records()
    cases = list(islice(_cases(ws, _past_changes(ws, records)), MAX_CASES))
    session.recall_answers(records.values())
    usage = session.settle([case for _, case in cases])

    concluded = [(past, found) for past, case in cases if (found := case.conclude(session.answers))]
    changes = session.ws.changes(dry_run=session.writes_nothing)
    changes.add(
        [
            Calibrated(
                subject=past.record.id,
                judge=session.judge.key,
                version=past.version,
                decided=past.later.clock,
                expected=past.later.verdict,
                verdict=found.verdict,
            )
            for past, found in concluded
            if not _is_calibrated(past, session.judge.key)
        ]
    )
    changes.commit()
    pairs = [(past.later.verdict, found.verdict) for past, found in concluded]
    return Calibration(
        cases=len(cases),
        agreement=Share.of(said is expected for expected, said in pairs),
        fixes_recognised=Share.of(
            said is Verdict.GONE for expected, said in pairs if expected is Verdict.GONE
        ),
        false_closures=Share.of(
            said is Verdict.GONE for expected, said in pairs if expected is Verdict.HOLDS
        ),
        unsettled=sum(said is Verdict.UNKNOWN for _, said in pairs),
        failed_checks=Counter(found.failed_check for _, found in concluded if found.failed_check),
        record=record_of(session),
        usage=usage,
    )


def _is_calibrated(past: _PastChange, judge: str) -> bool:
    calibrations = (each for each in past.record.events if isinstance(each, Calibrated))
    return any((each.judge, each.version) == (judge, past.version) for each in calibrations)


def _past_changes(ws: Workspace, records: Mapping[str, FindingRecord]) -> list[_PastChange]:
    """The latest first, with fixes and other changes taking turns, so that a limit on calls cuts both."""
    found = [change for record in records.values() for change in _changes_of(ws, record)]
    found.sort(key=lambda each: (each.later.order, each.record.id), reverse=True)
    fixes = [each for each in found if each.later.verdict is Verdict.GONE]
    others = [each for each in found if each.later.verdict is Verdict.HOLDS]
    return [each for pair in zip_longest(fixes, others) for each in pair if each]


def _changes_of(ws: Workspace, record: FindingRecord) -> list[_PastChange]:
    by_id = {each.id: each for each in record.observations}
    changes: dict[str, _PastChange] = {}
    for later in record.observations:
        proof = ws.snapshot.proof(later.proof or record.proof)
        by_proof = later.by == "proof" and later.proved and ws.snapshot.prover(proof).outranks_agents
        if later.verdict is Verdict.UNKNOWN or later.seen is None or not (by_proof or later.by == "person"):
            continue
        earlier = by_id.get(later.after or "")
        # A person who overturns a closure gives the true verdict on the change that led to it.
        skipped = (Verdict.UNKNOWN, Verdict.GONE) if later.overturns else (Verdict.UNKNOWN,)
        while earlier and earlier.verdict in skipped:
            earlier = by_id.get(earlier.after or "")
        if earlier is None or earlier.verdict is not Verdict.HOLDS or earlier.anchor is None:
            continue
        if (
            not by_proof
            or later.verdict is Verdict.GONE
            or earlier.anchor.fingerprint != later.seen.fingerprint
        ):
            change = _PastChange(record, earlier, later)
            changes[change.version] = change
    return list(changes.values())


def _cases(ws: Workspace, changes: list[_PastChange]) -> Iterator[tuple[_PastChange, VerdictCase]]:
    material, differences = Material(ws), Differences(ws.snapshot)
    for done, past in enumerate(changes):
        ws.progress("Preparing questions", done, min(len(changes), MAX_CASES))
        record, later = past.record, past.later
        shown = material.finding(record, later.anchor.location if later.anchor else None)
        if shown is None or not material.may_send_any(later.seen):
            continue
        status = FindingStatus(record=record)
        finding = LocatedFinding(
            status=status, proof=ws.snapshot.proof(record.proof), sighting=None, held=None
        )
        difference = differences.between(finding, past.earlier, later)
        # Without a change to show, as after a fix in distant code, no judge could be right.
        if difference.diff:
            yield past, material.verdict_case(shown, {Verdict.HOLDS: difference})
