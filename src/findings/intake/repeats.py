"""Notes further reports of a finding that exists already."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from findings.intake.drafts import CheckedDraft
from findings.intake.duplicates.subject import exact_place
from findings.intake.identify import Identified
from findings.model.cause import Cause
from findings.model.events import Recorded
from findings.run.locate import locate
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot

_AWAITS_REVIEW = (Cause.CHANGED, Cause.WATCHED, Cause.REVIEW_DUE)


def repeated_reports(
    snapshot: Snapshot, identified: Iterable[Identified], update_of: Callable[[str], Update]
) -> list[Recorded]:
    """An event for each report that says something new.

    That is a new reporter, new words, or a report of a finding that waits for a review. The event of the
    last has a `version`, as it affirms that the condition holds in today's code.
    """
    noted: dict[str, list[Recorded]] = {}
    for each in identified:
        if each.is_birth:
            continue
        update, event = update_of(each.finding), each.report.statement.event
        earlier = noted.get(each.finding, [])
        affirms = not earlier and update.after.latest.cause in _AWAITS_REVIEW
        if affirms:
            [located] = locate(snapshot, [update.before])
            grounds = snapshot.prover(located.proof).grounds(located)
            event = replace(event, version=located.version, grounds=grounds)
        if affirms or _is_news(each.report, (*update.after.record.reports, *earlier)):
            anchor = each.report.subject.anchor
            is_elsewhere = each.is_reworded and exact_place(anchor) != exact_place(update.after.latest.anchor)
            event = replace(event, subject=each.finding, anchor=anchor if is_elsewhere else None)
            noted[each.finding] = [*earlier, event]
    return [event for events in noted.values() for event in events]


def _is_news(report: CheckedDraft, earlier: Iterable[Recorded]) -> bool:
    """A tool's message may vary from run to run, so only a reviewer's new words or higher severity count."""
    event = report.statement.event
    by_reporter = [
        each for each in earlier if each.agent == event.agent and event.source in (None, each.source)
    ]
    if report.subject.is_remark:
        return all(
            each.wording != event.wording or each.severity.rank < event.severity.rank for each in by_reporter
        )
    return not by_reporter
