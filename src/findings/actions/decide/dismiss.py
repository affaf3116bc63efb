"""Decisions about findings, which hold on every branch: `dismiss` and `reopen`."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.actions.decide.review import give_verdict
from findings.model.errors import FindingsError
from findings.model.events import Dismissed, Event, Reopened
from findings.model.finding import Finding
from findings.model.state import in_force
from findings.model.status import FindingStatus
from findings.model.time import parse_moment
from findings.model.vocabulary import ACTIVE, Reason, State, Verdict
from findings.query.present import present
from findings.query.select import Selection, Target, anywhere, as_selection, by_ids, select
from findings.run.dismissal_policy import apply_policy
from findings.run.dismissals import DismissalChecker
from findings.run.locate import locate
from findings.run.pipeline import evaluate
from findings.workspace.workspace import Workspace


def dismiss(
    ws: Workspace,
    target: Target,
    *,
    reason: Reason,
    note: str | None = None,
    until: str | None = None,
    dry_run: bool = False,
    source: str | None = None,
) -> list[Finding]:
    """Takes findings off the list, with a reason. `until` is the last day, as a date or a period.

    Where the config asks for a second person, the first dismissal comes back as the finding's `proposal`.
    """
    last_day = parse_moment(until, ws.now, future=True).date() if until else None
    if last_day and last_day < ws.now.date():
        ws.warn(f"{last_day} is over, so this dismissal has no effect.")
    statuses = _chosen(ws, as_selection(target))
    here = [each for each in statuses if not each.elsewhere]
    located = {finding.id: finding for finding in locate(ws.snapshot, here)}
    ws.snapshot.grounds.expect(located.values(), callers=False)
    checker, events = DismissalChecker(ws.snapshot), []
    for status in statuses:
        finding = located.get(status.record.id)
        dismissal = Dismissed(
            subject=status.record.id,
            source=source,
            reason=Reason.parse(reason),
            note=ws.keep_text(note),
            until=last_day.isoformat() if last_day else None,
            anchor=finding.anchor if finding else status.latest.anchor,
            watched=finding.watched if finding else status.latest.watched,
            grounds=checker.grounds(finding) if finding else None,
            by_agent=ws.by_agent,
            commit=ws.checkout.head,
            branch=ws.checkout.branch,
        )
        events.append(apply_policy(ws, status.record, dismissal))
    changes = ws.changes(dry_run=dry_run)
    changes.add(events)
    # They are observed too, or a dismissal of code that changed since the last run would be stale at once.
    dismissed = changes.preview().anywhere([event.subject for event in events])
    updates = evaluate(ws.snapshot, dismissed.values())
    changes.observe(updates)
    changes.commit()
    return present(ws.snapshot, [update.after for update in updates])


def _chosen(ws: Workspace, selection: Selection) -> list[FindingStatus]:
    if selection.is_empty:
        raise FindingsError("No finding was named.", "Give ids, or select with --path, --rule and the like.")
    if replace(selection, ids=()).is_empty:
        return anywhere(ws, selection.ids)
    return select(ws, selection, ACTIVE)


def reopen(
    ws: Workspace, ids: str | Sequence[str], *, note: str | None = None, source: str | None = None
) -> list[Finding]:
    """Ends a dismissal, turns down a proposal, or says that a resolved finding still holds."""
    statuses = anywhere(ws, as_selection(ids).ids)
    reversals: list[Event] = []
    closed = []
    for each in statuses:
        record, state = each.record, each.state(ws.snapshot.today)
        if in_force(record.dismissal, ws.snapshot.today) or record.proposal:
            reversals.append(Reopened(subject=record.id, source=source, note=ws.keep_text(note)))
        elif state is State.RESOLVED:
            closed.append(record.id)
        elif state is State.DISMISSED:
            raise FindingsError(f"A comment in the source silences {record.id}.", "Remove that comment.")
        else:
            ws.warn(f"{record.id} is {state}, so there is nothing to reopen.")
    changes = ws.changes()
    changes.add(reversals)
    give_verdict(ws, changes, by_ids(ws, closed), Verdict.HOLDS, note=note, source=source)
    changes.commit()
    return present(ws.snapshot, anywhere(ws, [each.record.id for each in statuses]))
