"""`judge`: puts the prose findings that wait for a review to a model."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from findings.actions.judge.material import Material
from findings.actions.judge.pairs import pair_cases, settle_pairs
from findings.actions.judge.session import JudgeOptions, JudgeSession, Usage, workspace_for
from findings.actions.judge.verdicts import JudgeResult, VerdictApplier
from findings.judge.cases import VerdictCase
from findings.model.cause import Cause
from findings.model.finding import Finding
from findings.model.state import last_decided
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.located import LocatedFinding
from findings.query.present import has_nearby_change, present
from findings.query.select import Target, as_selection, select
from findings.run.difference import Differences
from findings.run.locate import locate
from findings.run.pipeline import evaluate
from findings.workspace.workspace import Workspace


class Judging(Struct, frozen=True, kw_only=True):
    findings: list[Finding]
    """Those that were put to the judge, as they are afterwards."""
    results: list[JudgeResult]
    usage: Usage
    was: Mapping[str, State]
    """The state of each prose finding before the command, by id."""
    batch: str | None = None
    """What `undo` takes to retract it. None if nothing was written."""


def judge(
    ws: Workspace,
    target: Target | None = None,
    *,
    base: str | None = None,
    commit: str | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    jobs: int | None = None,
) -> Judging:
    """Asks the config's judge about prose findings whose code has changed, and applies its answers.

    With `base`, the judge is that branch's. With `commit`, that is read in place of the work tree.
    """
    options = JudgeOptions(dry_run=dry_run, max_calls=max_calls, jobs=jobs)
    return judge_with(ws, target, options, base=base, commit=commit)


def judge_with(
    ws: Workspace,
    target: Target | None,
    options: JudgeOptions,
    *,
    base: str | None = None,
    commit: str | None = None,
) -> Judging:
    ws, base_tree = workspace_for(ws, base, commit)
    session, snapshot, clock = JudgeSession(ws, options, base_tree), ws.snapshot, ws.store.log.clock()
    is_named = bool(as_selection(target).ids)
    selected = select(ws, target)
    prose = [each for each in selected if snapshot.proof(each.record.proof).asks]

    # The findings are brought up to date first, so that the judge is asked about today's code.
    changes = ws.changes(dry_run=session.writes_nothing)
    changes.observe(evaluate(snapshot, prose))
    changes.commit()
    current = changes.preview().statuses([each.record.id for each in prose])
    waiting = [each for each in current.values() if _waits(ws, each)]
    waiting.sort(
        key=lambda each: (each.state(snapshot.today) is not State.PENDING, -each.record.severity.rank)
    )
    pairs = pair_cases(ws, selected)
    for status in selected if is_named else ():
        if any(pair.status.record.id == status.record.id for pair in pairs):
            continue
        if status.record.id not in current:
            ws.warn(f"{status.record.id} was left out: a judge answers only manual proofs.")
        elif not _waits(ws, current[status.record.id]):
            ws.warn(f"{status.record.id} was left out: it does not wait for a review.")

    cases = _cases(ws, locate(snapshot, waiting))
    session.recall_answers(each.record for each in (*waiting, *(pair.status for pair in pairs)))
    usage = session.settle([*(case for _, case in cases), *pairs])
    results = VerdictApplier(session).apply(cases, usage.failures)
    results += settle_pairs(session, pairs, usage.failures)
    view = changes.preview() if session.writes_nothing else snapshot.findings
    after = view.statuses([each.id for each in results])
    return Judging(
        findings=present(snapshot, after.values()),
        results=results,
        usage=usage,
        was={each.record.id: each.state(snapshot.today) for each in prose},
        batch=ws.batch if ws.store.log.clock() > clock and not session.writes_nothing else None,
    )


def _waits(ws: Workspace, status: FindingStatus) -> bool:
    """Whether it is pending, has a nearby change, or is resolved with code that has changed again."""
    state = status.state(ws.snapshot.today)
    if state is State.DISMISSED or status.doubtful or status.record.redacted:
        return False
    return status.latest.verdict is Verdict.UNKNOWN or status.addressed or has_nearby_change(status, state)


def _cases(ws: Workspace, located: Sequence[LocatedFinding]) -> list[tuple[LocatedFinding, VerdictCase]]:
    material, differences, cases = Material(ws), Differences(ws.snapshot), []
    for done, finding in enumerate(located):
        ws.progress("Preparing questions", done, len(located))
        status = finding.status
        shown = material.finding(status.record, finding.anchor.location if finding.anchor else None)
        if shown is None or not material.may_send_any(finding.seen or finding.held):
            ws.warn(f"{finding.id} was left out: its file is excluded or ignored, and so is never sent.")
            continue
        decided = last_decided(status.history)
        is_closed = decided is not None and decided.verdict is Verdict.GONE
        verdicts = [Verdict.GONE] if is_closed else []
        if status.state(ws.snapshot.today) is not State.RESOLVED:
            verdicts.append(Verdict.HOLDS)
        since = {each: found for each in verdicts if (found := differences.since_verdict(finding, each))}
        if not any(each.then or each.now for each in since.values()):
            ws.warn(f"{finding.id} was left out: it has no code to show.")
            continue
        notes, occasion = material.notes(shown), _occasion(status)
        case = material.verdict_case(shown, since, notes, occasion=occasion, read_file=material.read_file)
        cases.append((finding, case))
    return cases


def _occasion(status: FindingStatus) -> str:
    """Makes a periodic review a new question, although the code is the same."""
    if status.latest.cause != Cause.REVIEW_DUE:
        return ""
    return max((*status.record.affirmations, *status.reviews), key=lambda each: each.order).id
