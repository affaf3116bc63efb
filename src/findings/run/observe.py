"""The last step of a run: from a proof's outcome to the observation that is kept, if any."""

from collections.abc import Iterable

from msgspec.structs import replace

from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.cause import Cause
from findings.model.events import Event, Failed, Move, Observed, Reviewed
from findings.model.state import last_decided, undismissed_state
from findings.model.status import FindingStatus
from findings.model.time import stamp
from findings.model.vocabulary import State, Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.run.autonomy import Autonomy
from findings.run.dismissals import DismissalChecker
from findings.run.further_places import also_pin
from findings.run.provisional import for_the_log, is_provisional
from findings.workspace.changes import Update
from findings.workspace.snapshot import Snapshot

_SILENCE_REFUSED = "The dismissal policy does not accept a comment for this severity."


class Observer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._autonomy = Autonomy(snapshot)
        self._dismissals = DismissalChecker(snapshot)
        self._clock = snapshot.store.log.clock()
        self._at = stamp(snapshot.now)

    def expect(self, findings: Iterable[LocatedFinding]) -> None:
        """Makes it quicker to observe these findings. It is best called before they are proved."""
        self._dismissals.expect(findings)

    def observe(self, finding: LocatedFinding, outcome: Outcome) -> Update:
        before = finding.status
        if outcome.review is None:
            outcome = _weigh_return(finding, _weigh_search(finding, outcome))
            outcome = self._weigh_closure(finding, outcome)
        observed = self._observation(finding, outcome)
        events: tuple[Event, ...] = ()
        if outcome.failed and outcome.failed not in before.record.failures:
            failed = Failed(
                subject=finding.id, test=outcome.failed, commit=observed.commit, output=observed.output
            )
            events = (failed,)
        if before.settled and self._repeats(observed, before.counted[-1], finding):
            return Update(before, replace(before, provisional=None), events)
        if is_provisional(self._snapshot, finding, outcome, observed):
            earlier = before.provisional
            if earlier and earlier.commit == observed.commit and self._repeats(observed, earlier, finding):
                return Update(before, before, events)
            return Update(before, replace(before, provisional=observed), events)
        observed = for_the_log(self._snapshot, before, observed)
        counted = [*before.counted, observed]
        address = None if observed.proved else before.address
        after = replace(
            before, counted=counted, lineage=counted, provisional=None, settled=True, address=address
        )
        return Update(before, after, (*events, observed))

    def _weigh_closure(self, finding: LocatedFinding, outcome: Outcome) -> Outcome:
        """A proof that has not earned the right to close findings leaves the closing to a person."""
        if outcome.verdict is not Verdict.GONE:
            return outcome
        decided = last_decided(finding.status.counted)
        if decided and decided.verdict is Verdict.GONE:
            return outcome
        objection = self._autonomy.objection(finding.status)
        if objection is None:
            return outcome
        why = f"{outcome.why} {objection}"
        return replace(outcome, verdict=Verdict.UNKNOWN, cause=Cause.WITHHELD, why=why)

    def _observation(self, finding: LocatedFinding, outcome: Outcome) -> Observed:
        snapshot, checkout, status = self._snapshot, self._snapshot.checkout, finding.status
        anchor = outcome.anchor or finding.anchor
        remains = None if anchor else finding.seen
        holds_here = outcome.verdict is Verdict.HOLDS and anchor is not None
        refused = outcome.silenced and snapshot.config.dismissals.covers(status.record)
        why = f"{outcome.why} {_SILENCE_REFUSED}" if refused else outcome.why
        lost_from = finding.held.path if finding.held and not (anchor or remains) else None
        observed = Observed(
            subject=finding.id,
            clock=self._clock,
            at=self._at,
            commit=checkout.head,
            commit_time=checkout.head_time,
            branch=checkout.branch,
            clone=snapshot.store.clone,
            pull_request=checkout.pull_request,
            after=status.counted[-1].id if status.counted else None,
            verdict=outcome.verdict,
            cause=outcome.cause,
            why=snapshot.bodies.put(why),
            proved=not outcome.carried,
            back=(finding.back or outcome.back) and outcome.verdict is Verdict.UNKNOWN,
            silenced=outcome.silenced,
            silence_refused=refused,
            nearby=outcome.nearby,
            was=undismissed_state(status.lineage) if status.counted else None,
            anchor=anchor,
            remains=remains,
            held=None if holds_here else finding.held,
            held_commit=None if holds_here else finding.held_commit,
            blob=snapshot.tree.blobs.get(lost_from) if lost_from else None,
            move=self._move(finding, outcome),
            proof=status.record.proof,
            basis=finding.basis,
            watched=finding.watched,
            pin=finding.pin,
            also=finding.also,
            also_pin=also_pin(status.record),
            memo=outcome.memo or finding.memo,
            output=snapshot.bodies.put(outcome.output) if outcome.output else None,
        )
        if check := self._dismissals.check(finding):
            observed = replace(observed, dismissal=check)
        if outcome.review:
            observed = _by_review(observed, outcome.review, status)
        return replace(observed, state=undismissed_state([*status.counted, observed]))

    def _move(self, finding: LocatedFinding, outcome: Outcome) -> Ref | None:
        """Explains how the code was found or lost, unless it is where and what it was."""
        sighting, past = finding.sighting, finding.status.past
        if sighting is None or not past:
            return None
        then, now = past[-1].anchor, outcome.anchor or sighting.anchor
        if then and now and (then.path, then.symbol, then.flagged) == (now.path, now.symbol, now.flagged):
            return None
        if outcome.anchor and outcome.anchor != sighting.anchor:
            return self._snapshot.bodies.put(Move(how="its rule matches there"))
        confidence = round(sighting.confidence, 2)
        return self._snapshot.bodies.put(
            Move(how=sighting.how, confidence=confidence, candidates=sighting.candidates)
        )

    def _repeats(self, new: Observed, last: Observed, finding: LocatedFinding) -> bool:
        address = finding.status.address
        if new.proved and address and last.clock < address.clock:
            return False  # It answers the `address`.
        if self._snapshot.prover(finding.proof).is_news(new, last):
            return False
        return _statement(new) == _statement(last)


def _by_review(observed: Observed, review: Reviewed, status: FindingStatus) -> Observed:
    # A reopening overturns a closure only once. If that version comes back after a later fix, it reappears.
    reopens = review.was is State.RESOLVED and review.verdict is Verdict.HOLDS and not review.judge
    is_first_use = not any(each.review == review.id for each in status.counted)
    return replace(
        observed,
        by="agent" if review.by_agent else "person",
        review=review.id,
        proved=status.address is None or review.clock > status.address.clock,
        overturns=reopens and is_first_use,
    )


def _weigh_search(finding: LocatedFinding, outcome: Outcome) -> Outcome:
    """A search that was cut short does not show that the code is gone."""
    sighting = finding.sighting
    if sighting is None or not sighting.gave_up or outcome.verdict is Verdict.HOLDS:
        return outcome
    why = f"Its code was not found, because {sighting.how}. Review it, or place it with `findings edit --at`."
    return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.LOST, why=why, carried=True)


def _weigh_return(finding: LocatedFinding, outcome: Outcome) -> Outcome:
    """Code that is back at a version which held holds again, even if the revert took its proof away."""
    if outcome.verdict is not Verdict.UNKNOWN or outcome.cause in (Cause.REVIEW_DUE, Cause.ABSENT):
        return outcome
    past = finding.status.past
    decided = last_decided(past)
    if finding.anchor is None or decided is None:
        return outcome
    if decided.verdict is not Verdict.GONE and decided.cause != Cause.RETURNED:
        return outcome
    held, fixed = set(), set()
    for each in past:
        if each.last_held and (each.verdict is Verdict.HOLDS or each is past[0]):
            held.add((each.last_held.fingerprint, each.watched))
        if each.anchor and each.verdict is Verdict.GONE:
            fixed.add((each.anchor.fingerprint, each.watched))
    if (finding.anchor.fingerprint, finding.watched) not in held - fixed:
        return outcome
    why = "The code is back at a version where the finding held."
    return replace(outcome, verdict=Verdict.HOLDS, cause=Cause.RETURNED, why=why, local=False)


def _statement(each: Observed) -> tuple[object, ...]:
    """What an observation says. Two that are equal in this differ only in when and where they were made."""
    cause = each.cause if each.verdict is Verdict.UNKNOWN else None
    said = each.verdict, cause, each.state, each.review, each.back, each.nearby
    decisions = each.silenced, each.silence_refused, each.dismissal
    grounds = each.proof, each.basis, each.watched, each.pin, each.also_pin
    further = [(_place(place.anchor), place.lost, place.blob) for place in each.also]
    return said, decisions, grounds, _place(each.anchor), _place(each.remains), each.blob, further


def _place(anchor: Anchor | None) -> tuple[object, ...] | None:
    return (anchor.path, anchor.blob, anchor.start_line, anchor.end_line, anchor.span) if anchor else None
