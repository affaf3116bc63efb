"""What people say about one version of the code: `review` and `address`."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.model.errors import FindingsError
from findings.model.events import Addressed, Event, Reviewed
from findings.model.finding import Finding
from findings.model.ids import digest
from findings.model.state import undismissed_state
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, State, Verdict
from findings.query.present import present
from findings.query.select import Target, as_selection, by_ids, select
from findings.run.locate import LocatedFinding, locate
from findings.run.observe import Observer, Update, keep
from findings.run.prove import prove, review_in_force
from findings.workspace.workspace import Workspace


def review(
    ws: Workspace,
    target: Target,
    *,
    verdict: Verdict,
    note: str | None = None,
    dry_run: bool = False,
    audit: bool = False,
    source: str | None = None,
) -> list[Finding]:
    """Gives a verdict on the code as it stands. Without ids or states, it selects among what is pending."""
    if as_selection(target).is_empty:
        raise FindingsError("No finding was named.", "Give ids, or select with --path, --rule and the like.")
    if Verdict.parse(verdict) is Verdict.UNKNOWN:
        raise FindingsError("A review cannot end in `unknown`.", "Give the verdict `holds` or `gone`.")
    statuses = select(ws, target, [State.PENDING])
    steps = give_verdict(
        ws, statuses, Verdict.parse(verdict), note=note, dry_run=dry_run, audit=audit, source=source
    )
    return present(ws.snapshot, [step.after for step in steps])


def give_verdict(
    ws: Workspace,
    statuses: Sequence[FindingStatus],
    verdict: Verdict,
    *,
    note: str | None,
    dry_run: bool = False,
    audit: bool = False,
    source: str | None = None,
    others: Sequence[Event] = (),
) -> list[Update]:
    """Appends the reviews, with `others`, and the observations that follow from them."""
    checkout = ws.snapshot.checkout
    cases = locate(ws.snapshot, statuses)
    reviews = [
        Reviewed(
            subject=case.id,
            source=source,
            verdict=verdict,
            version=case.version,
            commit=checkout.head,
            bound=verdict is Verdict.GONE and _fix_is_elsewhere(case),
            branch=checkout.branch,
            clone=ws.store.clone,
            pull_request=checkout.pull_request,
            was=undismissed_state(case.status.history, addressed=case.status.addressed),
            note=ws.keep_text(note),
            by_agent=ws.by_agent,
            audit=audit,
        )
        for case in cases
    ]
    if dry_run:
        clock = ws.store.log.clock() + 1
        sealed = [ws.store.log.seal(each, ws.stamp, clock) for each in reviews]
        return _follow(ws, cases, [replace(each, id=digest(each.subject, clock)) for each in sealed])
    with ws.store.database.writing():
        appended = ws.append([*others, *reviews])
        steps = _follow(ws, cases, [each for each in appended if isinstance(each, Reviewed)])
        keep(ws, ws.snapshot, steps)
    return steps


def _fix_is_elsewhere(case: LocatedFinding) -> bool:
    """The anchored code is unchanged, lost or none, so its version cannot stand for the fix."""
    held_watch = next(
        (each.watched for each in reversed(case.status.past) if each.verdict is Verdict.HOLDS), None
    )
    watch_changed = held_watch is not None and held_watch != case.watched
    return not watch_changed and (case.seen is None or not case.code_changed)


def _follow(ws: Workspace, cases: list[LocatedFinding], reviews: list[Reviewed]) -> list[Update]:
    """It runs no rule and no test, since a review that is in force outranks them."""
    decider, steps = Observer(ws, ws.snapshot), []
    for case, given in zip(cases, reviews, strict=True):
        status = case.status
        record = replace(status.record, reviews=(*status.record.reviews, given), proposal=None)
        status = replace(status, record=record, reviews=(*status.reviews, given))
        case = replace(case, status=status)
        if review_in_force(case) is given:
            steps.append(decider.decide(case, prove(ws, ws.snapshot, [case])[case.id]))
        else:
            ws.warn(f"An agent's verdict doesn't outrank the proof of {case.id}.")
            steps.append(Update(status, status))
    return steps


def address(
    ws: Workspace,
    ids: str | Sequence[str],
    *,
    note: str | None = None,
    source: str | None = None,
    pull_request: int | None = None,
) -> list[Finding]:
    """Says "I believe this is fixed". The finding is pending until its proof has run; it closes nothing."""
    typed = as_selection(ids).ids
    events = []
    for status in by_ids(ws, typed):
        if (state := status.state(ws.snapshot.today)) in ACTIVE:
            events.append(
                Addressed(
                    subject=status.record.id,
                    source=source,
                    work_tree=ws.snapshot.work_tree,
                    pull_request=pull_request or ws.snapshot.checkout.pull_request,
                    note=ws.keep_text(note),
                )
            )
        else:
            ws.warn(f"{status.record.id} is {state} already.")
    ws.append(events)
    return present(ws.snapshot, by_ids(ws, typed))
