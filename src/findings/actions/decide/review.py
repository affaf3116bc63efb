"""What people say about one version of the code: `review` and `address`."""

from collections.abc import Sequence

from msgspec.structs import replace

from findings.model.errors import FindingsError
from findings.model.events import Addressed, Proposed, Reviewed
from findings.model.finding import Finding
from findings.model.state import undismissed_state
from findings.model.status import FindingStatus
from findings.model.vocabulary import ACTIVE, State, Verdict
from findings.proofs.located import LocatedFinding
from findings.query.present import present
from findings.query.select import Target, as_selection, by_ids, select
from findings.run.dismissal_policy import apply_policy
from findings.run.locate import locate
from findings.run.observe import Observer
from findings.run.prove import prove
from findings.workspace.changes import Changes, Update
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
    statuses = select(ws, target, () if as_selection(target).nearby_change else [State.PENDING])
    changes = ws.changes(dry_run=dry_run)
    updates = give_verdict(
        ws, changes, statuses, Verdict.parse(verdict), note=note, audit=audit, source=source
    )
    changes.commit()
    return present(ws.snapshot, [update.after for update in updates])


def give_verdict(
    ws: Workspace,
    changes: Changes,
    statuses: Sequence[FindingStatus],
    verdict: Verdict,
    *,
    note: str | None,
    audit: bool = False,
    source: str | None = None,
    judge: str | None = None,
) -> list[Update]:
    """Adds the reviews to `changes`, with the observations that follow from them."""
    checkout = ws.snapshot.checkout
    located = locate(ws.snapshot, statuses)
    if prose := [each for each in located if each.proof.asks]:
        ws.snapshot.grounds.expect(prose)
    reviews = [
        Reviewed(
            subject=finding.id,
            source=source,
            verdict=verdict,
            version=finding.version,
            grounds=ws.snapshot.prover(finding.proof).grounds(finding),
            commit=checkout.head,
            bound=verdict is Verdict.GONE and _fix_is_elsewhere(finding),
            branch=checkout.branch,
            clone=ws.store.clone,
            pull_request=checkout.pull_request,
            was=undismissed_state(finding.status.history, addressed=finding.status.addressed),
            note=ws.keep_text(note),
            by_agent=ws.by_agent,
            judge=judge,
            audit=audit,
        )
        for finding in located
    ]
    events = [
        apply_policy(ws, each.status.record, given) for each, given in zip(located, reviews, strict=True)
    ]
    changes.add(events)
    reviewed = changes.preview().statuses([each.id for each in located])
    proposed = {event.subject for event in events if isinstance(event, Proposed)}
    updates = _follow(
        ws, [replace(each, status=reviewed[each.id]) for each in located if each.id not in proposed]
    )
    updates += [Update(reviewed[finding], reviewed[finding]) for finding in proposed]
    changes.observe(updates)
    return updates


def _fix_is_elsewhere(finding: LocatedFinding) -> bool:
    """True if the anchored code is unchanged, lost or absent, so that its version cannot identify the fix."""
    held_watch = next(
        (each.watched for each in reversed(finding.status.past) if each.verdict is Verdict.HOLDS), None
    )
    watch_changed = held_watch is not None and held_watch != finding.watched
    return not watch_changed and (finding.seen is None or not finding.code_changed)


def _follow(ws: Workspace, located: list[LocatedFinding]) -> list[Update]:
    """It runs no rule and no test, since a review outranks them."""
    snapshot = ws.snapshot
    counting, updates = [], []
    for finding in located:
        if ws.by_agent and snapshot.prover(finding.proof).outranks_agents:
            ws.warn(f"An agent's verdict doesn't outrank the proof of {finding.id}.")
            updates.append(Update(finding.status, finding.status))
        else:
            counting.append(finding)
    outcomes, observer = prove(snapshot, counting), Observer(snapshot)
    return updates + [observer.observe(finding, outcomes[finding.id]) for finding in counting]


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
    changes = ws.changes()
    changes.add(events)
    changes.commit()
    return present(ws.snapshot, by_ids(ws, typed))
