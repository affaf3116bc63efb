"""The dismissal policy: a grave finding leaves the list only with a note, or with two people's word.

It applies to dismissals and to `gone` reviews when they are made. A branch can switch the policy off in
its own config, so the gate checks the branch's decisions again, against the base's config. The gate also
wants a second person for an `edit` or a `merge` that takes the finding out of its sight.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from findings.config.dismissals import DismissalsConfig, gravest_severity
from findings.model.errors import FindingsError
from findings.model.events import Dismissed, Edited, Event, Merged, Proposed, Recorded, Reopened, Reviewed
from findings.model.record import FindingRecord
from findings.model.vocabulary import State, Verdict
from findings.run.branch_commits import Alteration
from findings.workspace.workspace import Workspace

Decision = Dismissed | Reviewed


def apply_policy(ws: Workspace, record: FindingRecord, decision: Decision) -> Decision | Proposed:
    """The event to store: the decision itself, or a proposal if a second person has yet to agree."""
    policy = ws.config.dismissals
    if not (policy.covers(record) and _closes(decision)):
        return decision
    if decision.note is None and policy.needs_note(record):
        raise FindingsError(
            f"{record.id} needs a note that says why: {_rule(record, 'note_from', policy.note_from)}",
            "Add --note, or in a reply write the note after the command.",
        )
    if not policy.needs_approval(record):
        return decision
    others = [
        each for each in _supporters(record.events, decision) if not _is_same(each.actor, ws.stamp.actor)
    ]
    if others and not ws.by_agent:
        return _with_earliest_end(decision, others)
    ws.warn(
        f"This is only a proposal until another person decides the same about {record.id}: "
        f"{_rule(record, 'approval_from', policy.approval_from)}"
    )
    proposal = Proposed(
        subject=record.id, source=decision.source, note=decision.note, approval=not ws.by_agent
    )
    if isinstance(decision, Dismissed):
        return replace(proposal, reason=decision.reason, until=decision.until)
    return replace(proposal, verdict=decision.verdict, version=decision.version)


def objection(policy: DismissalsConfig, record: FindingRecord, decision: Decision) -> str | None:
    """Why a stored decision does not meet the policy, or None if it does."""
    if not _closes(decision):
        return None
    if decision.note is None and policy.needs_note(record):
        return f"It was closed without a note, but {_rule(record, 'note_from', policy.note_from)}"
    earlier = [event for event in record.events if event.order < decision.order]
    is_approved = not decision.by_agent and any(
        not _is_same(each.actor, decision.actor) for each in _supporters(earlier, decision)
    )
    if policy.needs_approval(record) and not is_approved:
        return f"One person closed it alone, but {_rule(record, 'approval_from', policy.approval_from)}"
    return None


def objection_to_alteration(policy: DismissalsConfig, record: FindingRecord, event: Alteration) -> str | None:
    """Why the alteration does not meet the policy. Any later decision by another person approves it."""
    later = (each for each in record.events if each.order > event.order)
    deciders = (each.actor for each in later if isinstance(each, Decision | Proposed) and _is_by_person(each))
    if not policy.needs_approval(record) or any(not _is_same(each, event.actor) for each in deciders):
        return None
    return (
        f"{describe_alteration(event)} Another person has to `review` it, since "
        f"{_rule(record, 'approval_from', policy.approval_from)}"
    )


def describe_alteration(event: Alteration) -> str:
    if isinstance(event, Merged):
        return f"{event.actor} merged {event.subject} into it."
    return f"{event.actor} changed its {'proof' if event.proof else 'place'}."


def check_undo(ws: Workspace, batch: str, records: Iterable[FindingRecord]) -> None:
    """Refuses to retract what another person has said against the code, where that needs two people."""
    policy = ws.config.dismissals
    for record in filter(policy.needs_approval, records):
        for event in record.events:
            is_claim = isinstance(event, Recorded | Edited) or _is_objection(event)
            if event.batch == batch and is_claim and not _is_same(event.actor, ws.stamp.actor):
                raise FindingsError(
                    f"Only {event.actor} can undo {batch}, because it is about {record.id}: "
                    f"{_rule(record, 'approval_from', policy.approval_from)}",
                    "Dismiss the finding together with another person instead.",
                )


def _rule(record: FindingRecord, key: str, threshold: object) -> str:
    gravest = gravest_severity(record)
    tense = "is" if gravest is record.severity else "has been"
    return f"its severity {tense} {gravest}, and `dismissals.{key}` is {threshold}."


def _closes(decision: Decision) -> bool:
    """An audit that confirms a proof's closure takes nothing off the list."""
    if isinstance(decision, Dismissed):
        return True
    return decision.verdict is Verdict.GONE and decision.was is not State.RESOLVED


def _supporters(events: Iterable[Event], decision: Decision) -> list[Decision | Proposed]:
    """People's earlier votes for the same decision. A pair of votes is used up, and an objection ends all."""
    votes: list[Decision | Proposed] = []
    for event in events:
        if _is_objection(event):
            votes = []
        elif isinstance(event, Decision | Proposed) and _is_vote_for(event, decision):
            has_partner = any(not _is_same(each.actor, event.actor) for each in votes)
            votes = [] if has_partner and not isinstance(event, Proposed) else [*votes, event]
    return votes


def _is_objection(event: Event) -> bool:
    return isinstance(event, Reopened) or (isinstance(event, Reviewed) and event.verdict is Verdict.HOLDS)


def _is_by_person(event: Decision | Proposed) -> bool:
    return event.approval if isinstance(event, Proposed) else not event.by_agent


def _is_vote_for(event: Decision | Proposed, decision: Decision) -> bool:
    # A verdict is about one version of the code, and a dismissal has no version.
    return _is_by_person(event) and getattr(event, "version", None) == getattr(decision, "version", None)


def _with_earliest_end(decision: Decision, votes: list[Decision | Proposed]) -> Decision:
    """Two people have agreed only on the shorter of their two periods."""
    if not isinstance(decision, Dismissed):
        return decision
    last = votes[-1]
    ends = [decision.until, last.until if isinstance(last, Proposed) else None]
    return replace(decision, until=min(filter(None, ends), default=None))


def _is_same(one: str, other: str) -> bool:
    """Whether two actors may be one person. An actor is git's `Name <address>`, or a login on a forge."""
    (name, address), (other_name, other_address) = _name_and_address(one), _name_and_address(other)
    if address and other_address:
        return name == other_name or address == other_address
    # An address such as `123+login@users.noreply.example.com` has the login in it.
    logins = [each.partition("@")[0].rpartition("+")[2] for each in (address, other_address)]
    return name == other_name or name == logins[1] or other_name == logins[0]


def _name_and_address(actor: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*?)\s*<(.*)>", actor.casefold().strip())
    return (match[1], match[2]) if match else (actor.casefold().strip(), "")
