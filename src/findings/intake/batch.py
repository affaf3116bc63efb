"""Works out what a batch of reports adds to the log: births, further reporters and verdicts."""

from collections.abc import Callable, Collection, Sequence

from msgspec import Struct

from findings.intake.drafts import CheckedDraft
from findings.intake.identify import Identified, identify
from findings.intake.known_findings import KnownFindings
from findings.intake.neighbours import renewed_neighbours
from findings.intake.newborn import prove_newborn
from findings.intake.repeats import repeated_reports
from findings.intake.scanner_verdicts import ScannerVerdicts
from findings.model.errors import FindingsError
from findings.model.status import FindingStatus
from findings.proofs.scanner.unreported import Coverage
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
    scanners = ScannerVerdicts(snapshot, reports, coverage)
    known = KnownFindings(snapshot, paths, scanners.tools)
    identified = identify(reports, known.index, snapshot.store.log.ids_starting("F-"), new=new)
    newborn = prove_newborn(snapshot, identified, scanners.reported, distinct=new, typed=typed)
    accepted = [each for each in identified if each.finding not in newborn.refusals]
    reported = {each.finding for each in accepted}

    updates = newborn.updates | scanners.confirmed(accepted, known.located)
    lacking = [each for each in known.located.values() if each.id not in reported]
    updates |= scanners.unreported(lacking, newborn.located)
    for finding, update in known.updates.items():
        if finding in reported or (searched and searched(update.after)):
            updates[finding] = update
    updates |= renewed_neighbours(snapshot, known, paths, updates)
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
