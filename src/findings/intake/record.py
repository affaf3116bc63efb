"""Records reported findings, or recognises them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import asdict

from findings.intake.batch import Recorder
from findings.intake.drafts import CheckedDraft, check
from findings.intake.unreported import Coverage
from findings.model.anchor import Anchor
from findings.model.draft import Draft
from findings.model.errors import FindingsError
from findings.model.finding import Reported
from findings.model.proof import ManualProof
from findings.model.status import FindingStatus
from findings.query.present import Presenter
from findings.query.select import anywhere
from findings.text.printable import one_line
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
    ws: Workspace, drafts: Sequence[Draft], *, new: bool = False, typed: bool = False
) -> list[Reported | FindingsError]:
    """For each draft its finding, or why it was refused. `typed` drafts' test commands become trusted.

    A draft whose `source` was taken before gives the finding that it became, and changes nothing.
    """
    return record_reports(ws, drafts, new=new, typed=typed).results


def record_reports(
    ws: Workspace,
    drafts: Sequence[Draft],
    coverage: Collection[Coverage] = (),
    *,
    searched: Callable[[FindingStatus], bool] | None = None,
    new: bool = False,
    typed: bool = False,
    dry_run: bool = False,
) -> Recording:
    """Also judges what the reports lack: by `coverage`, and for the rule findings that were `searched`."""
    taken = _taken_before(ws, drafts)
    checked = check(ws, [draft for draft in drafts if draft.source not in taken])
    reports = [each for each in checked if isinstance(each, CheckedDraft)]
    recorder = Recorder(ws, reports, coverage)
    identified = recorder.identify(reports, new=new)
    refusals = recorder.prove_newborn(typed=typed)
    recorder.judge_known(searched)
    wrote = not dry_run and recorder.keep()

    presenter = Presenter(ws.snapshot, [*(step.after for step in recorder.steps.values()), *taken.values()])

    def present(status: FindingStatus, anchor: Anchor | None) -> Reported:
        finding = presenter.finding(status)
        similar = tuple(each for each in recorder.similar(finding.id, anchor) if each not in refusals)
        return Reported(**asdict(finding), created=finding.id in recorder.newborn, similar=similar)

    def result(draft: Draft) -> Reported | FindingsError:
        if draft.source in taken:
            return present(taken[draft.source], None)
        if isinstance(report := next(in_order), FindingsError):
            return report
        finding = next(ids)
        return refusals.get(finding) or present(recorder.steps[finding].after, report.subject.anchor)

    in_order, ids = iter(checked), iter(identified)
    reported, changed = set(identified), recorder.changed()
    results = list(map(result, drafts))
    for warning in islice(_beside_dismissals(presenter, recorder, results), _MOST_WARNINGS):
        ws.warn(warning)
    return Recording(
        results=results,
        lacking=[present(recorder.steps[each].after, None) for each in changed if each not in reported],
        changed=changed,
        wrote=wrote,
    )


def _beside_dismissals(
    presenter: Presenter, recorder: Recorder, results: Sequence[Reported | FindingsError]
) -> Iterator[str]:
    """Many rewordings are not recognised, but their reviewer can tell once it has seen the dismissal."""
    for new in results:
        if isinstance(new, Reported) and new.created and isinstance(new.proof, ManualProof):
            near = [recorder.status(each) for each in new.similar if each not in recorder.newborn]
            for old in map(presenter.finding, near):
                if dismissal := old.dismissal:
                    note = f" ({one_line(dismissal.note, 200)})" if dismissal.note else ""
                    yield (
                        f"{old.id} on the same code was dismissed as {dismissal.reason}{note}: "
                        f'"{one_line(old.condition, 200)}". '
                        f"If that is the same problem: `findings merge {new.id} --into {old.id}`."
                    )


def _taken_before(ws: Workspace, drafts: Sequence[Draft]) -> dict[str | None, FindingStatus]:
    """By source, on any branch. A finding's own id is a source too."""
    sources = {draft.source for draft in drafts if draft.source}
    if not sources:
        return {}
    ids = {
        source: record.id
        for record in ws.store.log.records().values()
        for source in (record.id, *(each.source for each in record.reports))
        if source in sources
    }
    statuses = {}
    for finding in set(ids.values()):
        try:
            [statuses[finding]] = anywhere(ws, [finding])
        except FindingsError:
            continue  # It is on uncommitted code of another work tree, and unknown everywhere else.
    return {source: statuses[finding] for source, finding in ids.items() if finding in statuses}
