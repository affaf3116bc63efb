"""Lets a further report strengthen a known finding, with a higher severity or a proof that can be run."""

from msgspec import Struct
from msgspec.structs import replace

from findings.intake.batch import StagedBatch
from findings.intake.drafts import CheckedDraft
from findings.model.cause import Cause
from findings.model.events import Edited
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun
from findings.query.duplicates import gravest
from findings.run.locate import locate
from findings.run.observe import Observer
from findings.run.prove import prove
from findings.workspace.changes import Changes
from findings.workspace.snapshot import Snapshot


class Strengthened(Struct, frozen=True):
    statuses: dict[str, FindingStatus]
    """The findings that changed, as they are afterwards."""
    warnings: list[str]


def strengthen(snapshot: Snapshot, changes: Changes, batch: StagedBatch, *, typed: bool) -> Strengthened:
    """Adds the edits to `changes`. The test commands of `typed` reports become trusted."""
    graver: dict[str, Severity] = {}
    offers: dict[str, CheckedDraft] = {}
    for each in batch.identified:
        finding, statement = each.finding, each.report.statement
        if each.match is None or finding in batch.refusals or not each.report.subject.is_remark:
            continue
        update = batch.updates[finding] if finding in batch.created else batch.known.update_of(finding)
        record, severity = update.before.record, statement.event.severity
        # Earlier reports count, so that repeating one cannot undo a person's lowering of the severity.
        # And `medium` raises nothing, because it is the default of a report that gives no severity.
        highest = max(graver.get(finding, gravest(record)).rank, Severity.MEDIUM.rank)
        # The finding's own words raise it only under a dismissal, which that makes stale.
        if (each.is_reworded or record.dismissal) and severity.rank > highest:
            graver[finding] = severity
        if snapshot.proof(record.proof).asks and not statement.proof.asks:
            offers.setdefault(finding, each.report)
    changes.add([Edited(subject=finding, severity=severity) for finding, severity in graver.items()])
    warnings = [f"The severity of {finding} is raised to {severity}." for finding, severity in graver.items()]
    if offers:
        warnings += _take_up(snapshot, changes, offers, typed)
    changed = graver.keys() | offers.keys()
    return Strengthened(changes.preview().statuses(changed) if changed else {}, warnings)


def _take_up(snapshot: Snapshot, changes: Changes, offers: dict[str, CheckedDraft], typed: bool) -> list[str]:
    """Gives manual findings the rule or test of a report, unless that fails to show the condition."""
    statuses = changes.preview().statuses(offers).values()
    offered = [_with_proof(snapshot, status, offers[status.record.id]) for status in statuses]
    commands = [finding.proof.runs for finding, _ in offered if finding.proof.runs and typed]
    outcomes = prove(snapshot, [finding for finding, _ in offered], MayRun(typed=commands))
    warnings, observer = [], Observer(snapshot)
    for finding, edit in offered:
        outcome, proof = outcomes[finding.id], finding.proof
        if _shows_the_condition(outcome):
            changes.trust([proof.runs] if proof.runs and typed else [])
            changes.add([edit])
            changes.observe([observer.observe(finding, outcome)])
            warnings.append(f"{finding.id} had a manual proof, and takes up the {proof.describe()}.")
        else:
            warnings.append(f"{finding.id} keeps its manual proof, not the {proof.describe()}. {outcome.why}")
    return warnings


def _shows_the_condition(outcome: Outcome) -> bool:
    """A test that is not trusted yet gets the benefit of the doubt, as it does in a new finding."""
    return outcome.verdict is Verdict.HOLDS or outcome.cause is Cause.NOT_TRUSTED


def _with_proof(
    snapshot: Snapshot, status: FindingStatus, report: CheckedDraft
) -> tuple[LocatedFinding, Edited]:
    """The finding as it would be with the report's proof, and the edit that makes it so."""
    event = report.statement.event
    record = replace(status.record, proof=event.proof)
    [finding] = locate(snapshot, [replace(status, record=record)])
    # The report vouches that the condition holds in this version of the code.
    grounds = snapshot.prover(finding.proof).grounds(finding)
    edit = Edited(subject=record.id, at=event.at, proof=event.proof, version=finding.version, grounds=grounds)
    record = replace(record, affirmations=(*record.affirmations, edit))
    return replace(finding, status=replace(finding.status, record=record)), edit
