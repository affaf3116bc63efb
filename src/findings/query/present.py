"""Turns statuses into findings as callers see them."""

from collections.abc import Collection
from functools import cache

from findings.model.bodies import Ref
from findings.model.events import Observed, Proposed, Wording
from findings.model.finding import Dismissal, Finding, Proposal, urgency
from findings.model.proof import REDACTED
from findings.model.stale import has_become_graver, has_stale_dismissal
from findings.model.state import in_force, last_decided, was_resolved
from findings.model.status import FindingStatus
from findings.model.vocabulary import Reason, State, Verdict
from findings.proofs.located import observed_version
from findings.query.duplicates import proposed_edit, undecided_pairs
from findings.text.printable import one_line
from findings.workspace.snapshot import Snapshot

TITLE_LENGTH = 80


def present(snapshot: Snapshot, statuses: Collection[FindingStatus]) -> list[Finding]:
    """The findings, with those that need action first."""
    return sorted(map(Presenter(snapshot, statuses).finding, statuses), key=urgency)


class Presenter:
    def __init__(self, snapshot: Snapshot, statuses: Collection[FindingStatus]) -> None:
        self._snapshot = snapshot
        snapshot.bodies.prefetch(ref for each in statuses for ref in (each.record.wording, each.latest.why))
        self._pairs = undecided_pairs(snapshot, statuses)
        self.text = cache(self._text)
        self.wording = cache(self._wording)
        self._shared = cache(lambda value: value)
        """Many findings then hold one copy of an equal value."""

    def _text(self, ref: Ref | None) -> str:
        return "" if ref is None else self._snapshot.bodies.get(ref, str) or REDACTED

    def _wording(self, ref: Ref) -> Wording:
        wording = self._snapshot.bodies.get(ref, Wording) or Wording(REDACTED)
        title = wording.title or one_line(_first_line(wording.condition), TITLE_LENGTH)
        return Wording(wording.condition, title, wording.evidence)

    def finding(self, status: FindingStatus) -> Finding:
        record, latest = status.record, status.latest
        wording = self.wording(record.wording)
        state = status.state(self._snapshot.today)
        dismissal = self._dismissal(status) if state is State.DISMISSED else None
        proposal = open_proposal(status)
        return Finding(
            id=record.id,
            title=wording.title,
            condition=wording.condition,
            evidence=wording.evidence,
            severity=record.severity,
            category=record.category or None,
            agent=record.agent,
            tags=record.tags,
            state=state,
            verdict=latest.verdict,
            why=self._why(status, state, dismissal),
            location=latest.anchor.location if latest.anchor else None,
            also=tuple(place.anchor.location for place in latest.also if not place.lost),
            proof=self._snapshot.proof(record.proof),
            dismissal=dismissal,
            created_at=record.birth.at,
            reporters=self._shared(record.reporters),
            watch=record.watch,
            review_every=record.review_every or None,
            baseline=record.birth.baseline,
            unguarded=state is State.RESOLVED and latest.verdict is Verdict.UNKNOWN,
            outdated=not status.elsewhere and self._is_outdated(status),
            provisional=status.provisional is not None,
            nearby_change=has_nearby_change(status, state),
            origin=record.birth.origin,
            perhaps=self._pairs.get(record.id),
            proposed_edit=proposed_edit(self._snapshot.bodies, record),
            proposal=None
            if proposal is None
            else Proposal(
                by=proposal.actor,
                at=proposal.at,
                reason=proposal.reason,
                verdict=proposal.verdict,
                note=self.text(proposal.note),
            ),
        )

    def _is_outdated(self, status: FindingStatus) -> bool:
        latest, blobs = status.latest, self._snapshot.tree.blobs
        if latest.watched != self._snapshot.watched(status.record.watch):
            return True
        if not all(place.is_in(blobs) for place in latest.also):
            return True
        if seen := latest.seen:
            return blobs.get(seen.path) != seen.blob
        return latest.held is not None and blobs.get(latest.held.path) != latest.blob

    def _dismissal(self, status: FindingStatus) -> Dismissal:
        decision = status.record.dismissal
        if decision is None or not in_force(decision, self._snapshot.today):
            since = next(each for each in status.history if each.silenced)
            note = "A comment in the source silences it."
            return Dismissal(reason=Reason.ACCEPTED_RISK, note=note, by="source comment", at=since.at)
        return Dismissal(
            reason=decision.reason,
            note=self.text(decision.note),
            by=decision.actor,
            at=decision.at,
            until=decision.until,
            stale=has_stale_dismissal(status, self._snapshot.today),
        )

    def _why(self, status: FindingStatus, state: State, dismissal: Dismissal | None) -> str:
        latest = status.latest
        if dismissal:
            until = f" until {dismissal.until}" if dismissal.until else ""
            stale = ""
            if dismissal.stale:
                change = "severity has risen" if has_become_graver(status) else "code has changed"
                stale = f", and its {change} since"
            note = f": {one_line(dismissal.note, 200)}" if dismissal.note else "."
            if not in_force(status.record.dismissal, self._snapshot.today):
                return "A comment in the source silences it; that is no fix."
            return f"Dismissed as {dismissal.reason} by {dismissal.by}{until}{stale}{note}"
        why = self.text(latest.why)
        if latest.review:
            reviewers = (each.actor for each in status.record.reviews if each.id == latest.review)
            why = why.replace("A review found", f"{next(reviewers, 'A review')} found", 1)
        if not self._snapshot.proof(status.record.proof).is_supported:
            why = f"{why} Only a later release can check its proof."
        if status.elsewhere:
            return f"It is not in this checkout. It was last seen {last_seen(latest)}. {why}"
        if state is State.RESOLVED and latest.verdict is Verdict.UNKNOWN:
            return f"It was resolved earlier, but is unguarded now. {why}"
        if state is State.REAPPEARED:
            return f"It was resolved, and is back. {why}"
        if state is State.PENDING:
            return _why_pending(status, why)
        return why


def _first_line(condition: str) -> str:
    """A review bot's comment may start with a badge or a label, which makes no title."""
    if "\n" not in condition or condition[0].isalnum():
        return condition.partition("\n")[0]
    from findings.text.unwrap import headline  # It is slow to import.

    return headline(condition)


def _why_pending(status: FindingStatus, why: str) -> str:
    latest = status.latest
    may_be_back = latest.verdict is Verdict.HOLDS or was_resolved(status.history)
    if status.doubtful and may_be_back and not status.addressed:
        return (
            "It may have been fixed earlier in this history, but this shallow clone cannot tell. "
            "Run `findings sync` or `git fetch --unshallow`."
        )
    if latest.verdict is not Verdict.UNKNOWN and status.address:
        return f"{status.address.actor} believes that it is fixed, and its proof has yet to confirm that."
    decided = last_decided(status.history)
    if latest.back and decided is not None and decided.verdict is Verdict.GONE:
        return f"The flagged code is back, and its proof cannot tell. {why}"
    return why


def has_nearby_change(status: FindingStatus, state: State) -> bool:
    return status.latest.nearby and state in (State.OPEN, State.REAPPEARED)


def last_seen(observed: Observed) -> str:
    """Where an observation was made, such as "on the branch topic at 1a2b3c4"."""
    commit = f" at {observed.commit[:7]}" if observed.commit else ""
    if observed.pull_request is not None:
        return f"in pull request #{observed.pull_request}{commit}"
    return f"on the branch {observed.branch}{commit}" if observed.branch else f"on a detached HEAD{commit}"


def open_proposal(status: FindingStatus) -> Proposed | None:
    """A proposed verdict is about one version of the code, and lapses when that changes."""
    proposal = status.record.proposal
    if proposal and proposal.version not in (None, observed_version(status, status.latest)):
        return None
    return proposal
