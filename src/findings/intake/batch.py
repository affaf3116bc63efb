"""Works out what a batch of reports adds to the log: births, further reporters and verdicts."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from findings.intake.drafts import CheckedDraft
from findings.intake.identify import Identified, NewIds, identify
from findings.intake.known_findings import KnownFindings
from findings.intake.neighbours import renewed_neighbours
from findings.intake.newborn import prove_newborn
from findings.intake.pairing.verdicts import ScannerVerdicts
from findings.intake.repeats import repeated_reports
from findings.model.errors import FindingsError
from findings.model.status import FindingStatus
from findings.proofs.scanner.coverage import Coverage
from findings.run.pipeline import evaluate
from findings.workspace.changes import Changes, Update
from findings.workspace.snapshot import Snapshot


class StagedBatch(Struct, frozen=True, kw_only=True):
    identified: list[Identified]
    """For each report, in order."""
    known: KnownFindings
    created: frozenset[str]
    refusals: dict[str, FindingsError]
    updates: dict[str, Update]
    """For each finding that was reported, or that the batch has news about."""


def stage_batch(
    snapshot: Snapshot,
    changes: Changes,
    reports: Sequence[CheckedDraft],
    coverage: Collection[Coverage],
    *,
    searched: Callable[[FindingStatus], bool] | None,
    new: bool,
    typed: bool,
) -> StagedBatch:
    """Adds to `changes` all that follows from the reports. The caller commits them."""
    paths = {each.subject.anchor.path if each.subject.anchor else None for each in reports}
    results = [each for each in reports if each.subject.proof.reported_by]
    tools = {each.tool for each in coverage} | {each.subject.proof.reported_by or "" for each in results}
    known = KnownFindings(snapshot, paths, tools)
    snapshot.progress("Recognising known findings", 0, len(reports))
    scanners = ScannerVerdicts(snapshot, results, coverage, known)
    identified = _identify_all(snapshot, reports, known, scanners, new=new)
    newborn = prove_newborn(snapshot, identified, scanners.first_outcome, distinct=new, typed=typed)
    accepted = [each for each in identified if each.finding not in newborn.refusals]
    reported = {each.finding for each in accepted}

    changes.add(scanners.merges)
    changes.add(edits := scanners.edits())
    amended = {each.into for each in scanners.merges} | {each.subject for each in edits}
    updates = newborn.updates | scanners.confirmed(changes.preview().statuses(amended) if amended else {})
    updates |= scanners.unreported(reported)
    for finding, update in known.updates.items():
        if finding in reported or (searched and searched(update.after)):
            updates[finding] = update
    updates |= renewed_neighbours(
        snapshot, known, paths, {*updates, *(each.subject for each in scanners.merges)}
    )
    updates |= {finding: known.update_of(finding) for finding in reported - updates.keys()}

    changes.trust(newborn.trusted)
    changes.add([update.after.record.birth for update in newborn.updates.values()])
    repeats = repeated_reports(snapshot, accepted, updates.__getitem__)
    changes.add(repeats)
    if affirmed := {event.subject for event in repeats if event.version}:
        updates |= {
            each.id: each for each in evaluate(snapshot, changes.preview().statuses(affirmed).values())
        }
    changes.observe(updates.values())
    if repeated := {event.subject for event in repeats}:
        for finding, status in changes.preview().statuses(repeated).items():
            updates[finding] = Update(updates[finding].before, status)
    return StagedBatch(
        identified=identified,
        known=known,
        created=frozenset(newborn.updates),
        refusals=newborn.refusals,
        updates=updates,
    )


def _identify_all(
    snapshot: Snapshot,
    reports: Sequence[CheckedDraft],
    known: KnownFindings,
    scanners: ScannerVerdicts,
    *,
    new: bool,
) -> list[Identified]:
    """Scanners' results are matched as a whole, and the other reports one by one."""
    taken = list(snapshot.store.log.ids_starting("F-"))
    others = identify(
        [each for each in reports if not each.subject.proof.reported_by], known.index, taken, new=new
    )
    results = iter(scanners.identify(NewIds([*taken, *(each.finding for each in others)])))
    rest = iter(others)
    return [next(results if each.subject.proof.reported_by else rest) for each in reports]
