"""Turns standings into findings as callers see them."""

from collections.abc import Collection
from functools import cache

from findings.model.bodies import Ref
from findings.model.events import Dismissed, Observed, Wording
from findings.model.finding import Dismissal, Finding, Proposal, urgency
from findings.model.standing import Standing
from findings.model.state import in_force, last_decided, was_resolved
from findings.model.vocabulary import Reason, State, Verdict
from findings.text.printable import one_line
from findings.workspace.snapshot import REDACTED, View

TITLE_LENGTH = 80


def present(view: View, standings: Collection[Standing]) -> list[Finding]:
    """With what needs action first."""
    return sorted(map(Presenter(view, standings).finding, standings), key=urgency)


class Presenter:
    def __init__(self, view: View, standings: Collection[Standing]) -> None:
        self._view = view
        view.bodies.prefetch(ref for each in standings for ref in (each.record.wording, each.latest.why))
        self.text = cache(self._text)
        self.wording = cache(self._wording)

    def _text(self, ref: Ref | None) -> str:
        return "" if ref is None else self._view.bodies.get(ref, str) or REDACTED

    def _wording(self, ref: Ref) -> Wording:
        wording = self._view.bodies.get(ref, Wording) or Wording(REDACTED)
        title = wording.title or one_line(wording.condition.partition("\n")[0], TITLE_LENGTH)
        return Wording(wording.condition, title, wording.evidence)

    def finding(self, standing: Standing) -> Finding:
        record, latest = standing.record, standing.latest
        wording = self.wording(record.wording)
        state = standing.state(self._view.today)
        dismissal = self._dismissal(standing) if state is State.DISMISSED else None
        proposal = record.proposal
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
            why=self._why(standing, state, dismissal),
            location=latest.anchor.location if latest.anchor else None,
            proof=self._view.proof(record.proof),
            dismissal=dismissal,
            created_at=record.birth.at,
            reporters=record.reporters,
            watch=record.watch,
            review_every=record.review_every or None,
            baseline=record.birth.baseline,
            unguarded=state is State.RESOLVED and latest.verdict is Verdict.UNKNOWN,
            outdated=not standing.elsewhere and self._is_outdated(standing),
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

    def _is_outdated(self, standing: Standing) -> bool:
        latest, blobs = standing.latest, self._view.tree.blobs
        if latest.watched != self._view.watched(standing.record.watch):
            return True
        if seen := latest.seen:
            return blobs.get(seen.path) != seen.blob
        return latest.held is not None and blobs.get(latest.held.path) != latest.blob

    def _dismissal(self, standing: Standing) -> Dismissal:
        decision, latest = standing.record.dismissal, standing.latest
        if decision is None or not in_force(decision, self._view.today):
            since = next(each for each in standing.history if each.silenced)
            note = "A comment in the source silences it."
            return Dismissal(reason=Reason.ACCEPTED_RISK, note=note, by="source comment", at=since.at)
        return Dismissal(
            reason=decision.reason,
            note=self.text(decision.note),
            by=decision.actor,
            at=decision.at,
            until=decision.until,
            stale=_is_stale(decision, latest),
        )

    def _why(self, standing: Standing, state: State, dismissal: Dismissal | None) -> str:
        latest = standing.latest
        if dismissal:
            until = f" until {dismissal.until}" if dismissal.until else ""
            stale = ", and its code has changed since" if dismissal.stale else ""
            note = f": {one_line(dismissal.note, 200)}" if dismissal.note else "."
            if not in_force(standing.record.dismissal, self._view.today):
                return "A comment in the source silences it; that is no fix."
            return f"Dismissed as {dismissal.reason} by {dismissal.by}{until}{stale}{note}"
        why = self.text(latest.why)
        if latest.review:
            reviewers = (each.actor for each in standing.record.reviews if each.id == latest.review)
            why = why.replace("A review found", f"{next(reviewers, 'A review')} found", 1)
        if standing.elsewhere:
            return f"It is not in this checkout, but on {latest.branch or 'another commit'}. {why}"
        if state is State.RESOLVED and latest.verdict is Verdict.UNKNOWN:
            return f"It was resolved earlier, but is unguarded now. {why}"
        if state is State.REAPPEARED:
            return f"It was resolved, and is back. {why}"
        if state is State.PENDING:
            return _why_pending(standing, why)
        return why


def _why_pending(standing: Standing, why: str) -> str:
    latest = standing.latest
    if latest.verdict is Verdict.UNKNOWN:
        decided = last_decided(standing.history)
        returned = latest.back and decided is not None and decided.verdict is Verdict.GONE
        return f"The flagged code is back, and its proof cannot tell. {why}" if returned else why
    if standing.address and standing.addressed:
        return f"{standing.address.actor} believes that it is fixed, and its proof has yet to confirm that."
    assert standing.doubtful and was_resolved(standing.history)
    return (
        "It holds here and was resolved on the default branch, but this shallow clone cannot tell which "
        "came first; run `git fetch --unshallow`."
    )


def _is_stale(dismissal: Dismissed, latest: Observed) -> bool:
    then, now = dismissal.anchor, latest.anchor
    changed = then is not None and (now is None or now.fingerprint != then.fingerprint)
    return changed or dismissal.watched != latest.watched
