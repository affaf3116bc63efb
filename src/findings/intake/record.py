"""Records reported findings, or recognises them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice

from msgspec import Struct
from msgspec.structs import asdict, replace

from findings.intake.batch import StagedBatch, stage_batch
from findings.intake.drafts import CheckedDraft, check
from findings.intake.strengthen import strengthen
from findings.model.anchor import Anchor
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.finding import Finding, Reported
from findings.model.status import FindingStatus
from findings.model.vocabulary import State
from findings.proofs.scanner.coverage import Coverage
from findings.query.present import Presenter
from findings.text.printable import one_line
from findings.workspace.changes import Changes
from findings.workspace.workspace import Workspace

_MOST_WARNINGS = 10


class Recording(Struct, frozen=True, kw_only=True):
    results: list[Reported | FindingsError]
    """For each draft its finding, or why it was refused."""
    lacking: list[Reported]
    """The findings that no draft reported, and whose state changed."""
    changed: list[str]
    """The ids of all the known findings whose state changed."""
    wrote: bool


def record(
    ws: Workspace, drafts: Sequence[Draft], *, new: bool = False, typed: bool = False, dry_run: bool = False
) -> list[Reported | FindingsError]:
    """For each draft its finding, or why it was refused. `typed` drafts' test commands become trusted.

    A draft whose `source` was taken before gives the finding that it became, and changes nothing.
    """
    return record_reports(ws, drafts, new=new, typed=typed, dry_run=dry_run).results


def record_reports(
    ws: Workspace,
    drafts: Sequence[Draft],
    coverage: Collection[Coverage] = (),
    *,
    searched: Callable[[FindingStatus], bool] | None = None,
    new: bool = False,
    typed: bool = False,
    dry_run: bool = False,
    part_of: Changes | None = None,
) -> Recording:
    """Records the drafts, and judges the known findings that they lack.

    Those are the findings of scanners with a `coverage`, and the rule findings that a scan has `searched`.
    If they are `part_of` larger changes, the caller commits those.
    """
    taken = _taken_before(ws, drafts)
    fresh = [draft for draft in drafts if draft.source not in taken]
    checked = check(ws, fresh)
    reports = [
        _with_context(report, draft, is_scanned=searched is not None)
        for report, draft in zip(checked, fresh, strict=True)
        if isinstance(report, CheckedDraft)
    ]
    snapshot, changes = ws.snapshot, part_of or ws.changes(dry_run=dry_run)
    batch = stage_batch(snapshot, changes, reports, coverage, searched=searched, new=new, typed=typed)
    stronger = strengthen(snapshot, changes, batch, typed=typed)
    for finding, status in stronger.statuses.items():
        batch.updates[finding] = replace(batch.updates[finding], after=status)
    wrote = part_of is None and changes.commit()
    del changes  # It holds every event, and those of new findings are let go below.

    presenter = Presenter(snapshot, [*(update.after for update in batch.updates.values()), *taken.values()])

    def present(status: FindingStatus, anchor: Anchor | None) -> Reported:
        finding = presenter.finding(status)
        near = batch.known.index.similar(finding.id, anchor)
        similar = tuple(each for each in near if each not in batch.refusals)
        return Reported(**asdict(finding), created=finding.id in batch.created, similar=similar)

    results: list[Reported | FindingsError] = []
    reports_left = Counter(each.finding for each in batch.identified)
    checked_drafts, identified = iter(checked), iter(batch.identified)
    for draft in drafts:
        if draft.source in taken:
            results.append(present(taken[draft.source], None))
        elif isinstance(report := next(checked_drafts), FindingsError):
            results.append(report)
        elif (finding := next(identified).finding) in batch.refusals:
            results.append(batch.refusals[finding])
        else:
            results.append(present(batch.updates[finding].after, report.subject.anchor))
            reports_left[finding] -= 1
            if finding in batch.created and not reports_left[finding]:
                del batch.updates[finding]  # This keeps a large import's memory from growing further.
    beside_known = () if new else _beside_known(presenter, batch, results)
    for warning in islice(chain(stronger.warnings, beside_known), _MOST_WARNINGS):
        ws.warn(warning)
    changed = [
        finding
        for finding, update in batch.updates.items()
        if finding not in batch.created
        and update.after.state(snapshot.today) is not update.before.state(snapshot.today)
    ]
    return Recording(
        results=results,
        lacking=[present(batch.updates[each].after, None) for each in changed if each not in reports_left],
        changed=changed,
        wrote=wrote,
    )


def _with_context(report: CheckedDraft, draft: Draft, *, is_scanned: bool) -> CheckedDraft:
    if not (is_scanned or draft.same_as):
        return report
    return replace(report, subject=replace(report.subject, same_as=draft.same_as, is_scanned=is_scanned))


def _beside_known(
    presenter: Presenter, batch: StagedBatch, results: Sequence[Reported | FindingsError]
) -> Iterator[str]:
    """Shows a reviewer what it may have reworded, since it can tell better than the matcher."""
    for new in results:
        if not (isinstance(new, Reported) and new.created):
            continue
        perhaps = [new.perhaps.id] if new.perhaps else []
        others = dict.fromkeys([*perhaps, *(new.similar if new.proof.asks else ())])
        for other in (each for each in others if each not in batch.created):
            old = presenter.finding(batch.known.update_of(other).after)
            if other in perhaps:
                text = f"{new.id} is perhaps the same as {old.id}, which {_standing(old)}"
            elif old.dismissal:
                text = f"{old.id} on the same code {_standing(old)}"
            else:
                continue
            if old.state is State.RESOLVED:
                advice = f"`findings reopen {old.id}`, then `findings merge {new.id} --into {old.id}`"
            else:
                advice = f"`findings merge {new.id} --into {old.id}`"
            yield f'{text}: "{one_line(old.condition, 200)}". If that is the same problem: {advice}.'


def _standing(finding: Finding) -> str:
    if dismissal := finding.dismissal:
        note = f" ({one_line(dismissal.note, 200)})" if dismissal.note else ""
        return f"was dismissed as {dismissal.reason}{note}"
    return f"is {finding.state}"


def _taken_before(ws: Workspace, drafts: Sequence[Draft]) -> dict[str | None, FindingStatus]:
    """The findings that the drafts' sources became earlier, on any branch. A finding's id is a source too."""
    sources = {draft.source for draft in drafts if draft.source}
    if not sources:
        return {}
    ids = {
        source: record.id
        for record in ws.snapshot.findings.records().values()
        for source in (record.id, *(each.source for each in record.reports))
        if source in sources
    }
    # A finding on uncommitted code of another work tree is unknown here, and so is left out.
    statuses = ws.snapshot.findings.anywhere(set(ids.values()))
    return {source: statuses[finding] for source, finding in ids.items() if finding in statuses}
