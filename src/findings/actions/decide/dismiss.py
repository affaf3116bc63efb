"""Decisions about findings, which hold on every branch: dismissing, reopening and merging."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.actions.decide.review import give_verdict
from findings.model.errors import FindingsError
from findings.model.events import Dismissed, Event, Merged, Reopened
from findings.model.finding import Finding
from findings.model.state import in_force
from findings.model.status import FindingStatus
from findings.model.time import parse_moment
from findings.model.vocabulary import ACTIVE, Reason, State, Verdict
from findings.query.present import present
from findings.query.select import Selection, Target, anywhere, as_selection, by_ids, select
from findings.run.locate import locate
from findings.run.observe import keep
from findings.run.pipeline import evaluate, has_test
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
    """Takes findings off the list, with a reason. `until` is the last day, as a date or a period."""
    last_day = parse_moment(until, ws.now, future=True).date() if until else None
    if last_day and last_day < ws.now.date():
        ws.warn(f"{last_day} is over, so this dismissal has no effect.")
    statuses = _chosen(ws, as_selection(target))
    here = [each for each in statuses if not each.elsewhere]
    cases = {case.id: case for case in locate(ws.snapshot, here)}
    events = [
        Dismissed(
            subject=each.record.id,
            source=source,
            reason=Reason.parse(reason),
            note=ws.keep_text(note),
            until=last_day.isoformat() if last_day else None,
            anchor=case.anchor if (case := cases.get(each.record.id)) else each.latest.anchor,
            watched=case.watched if case else each.latest.watched,
            by_agent=ws.by_agent,
        )
        for each in statuses
    ]
    sealed = [ws.store.log.seal(event, ws.stamp, 0) for event in events]
    after = [
        replace(each, record=replace(each.record, dismissal=event, proposal=None))
        for each, event in zip(statuses, sealed, strict=True)
    ]
    # Observed as well, or a dismissal of code that changed since the last run would be stale at once.
    steps = evaluate(
        ws, ws.snapshot, [each for each in after if not each.elsewhere and not has_test(ws.snapshot, each)]
    )
    if not dry_run:
        keep(ws, ws.snapshot, steps, events)
    observed = {step.after.record.id: step.after for step in steps}
    return present(ws.snapshot, [observed.get(each.record.id, each) for each in after])


def _chosen(ws: Workspace, selection: Selection) -> list[FindingStatus]:
    if selection.is_empty:
        raise FindingsError("No finding was named.", "Give ids, or select with --path, --rule and the like.")
    if selection == Selection(ids=selection.ids):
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
    if closed:
        give_verdict(ws, by_ids(ws, closed), Verdict.HOLDS, note=note, source=source, others=reversals)
    else:
        ws.append(reversals)
    return present(ws.snapshot, anywhere(ws, [each.record.id for each in statuses]))


def merge(ws: Workspace, finding: str, *, into: str) -> Finding:
    """Folds a duplicate into another finding. Its id then stands for that one."""
    [duplicate], [survivor] = anywhere(ws, [finding]), anywhere(ws, [into])
    if duplicate.record.id == survivor.record.id:
        raise FindingsError(f"{finding} and {into} are the same finding, {survivor.record.id}.", "Name two.")
    if not duplicate.elsewhere:
        by_ids(ws, [survivor.record.id])
    states = (duplicate.state(ws.snapshot.today), survivor.state(ws.snapshot.today))
    if states[0] in ACTIVE and states[1] is State.RESOLVED:
        raise FindingsError(
            f"{duplicate.record.id} is {states[0]}, so merging it into a resolved finding would close it "
            "without evidence.",
            f"Merge the other way round, or reopen {survivor.record.id} first.",
        )
    ws.append([Merged(subject=duplicate.record.id, into=survivor.record.id)])
    return present(ws.snapshot, anywhere(ws, [survivor.record.id]))[0]
