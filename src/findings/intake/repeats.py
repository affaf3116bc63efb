"""Notes further reports of a finding that exists already."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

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

    That is a new reporter, or a report of a finding that waits for a review. The event of the latter
    has a `version`, as it affirms that the condition holds in today's code.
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
        if affirms or _is_new_reporter(event, (*update.after.record.reports, *earlier)):
            noted[each.finding] = [*earlier, replace(event, subject=each.finding)]
    return [event for events in noted.values() for event in events]


def _is_new_reporter(event: Recorded, reports: Iterable[Recorded]) -> bool:
    return not any(each.agent == event.agent and event.source in (None, each.source) for each in reports)
