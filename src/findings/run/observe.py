"""The deciding step of a run: from a proof's outcome to the observation that is kept, if any."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from findings.model import globs
from findings.model.anchor import Anchor
from findings.model.bodies import Ref
from findings.model.cause import Cause
from findings.model.events import Event, Failed, Move, Observed, Reviewed
from findings.model.proof import RuleProof, ScannerProof, TestProof
from findings.model.state import last_decided, undismissed_state, was_resolved
from findings.model.status import FindingStatus
from findings.model.visibility import is_provisional
from findings.model.vocabulary import State, Verdict
from findings.proofs.claim import Outcome
from findings.rules.book import RuleBook
from findings.run.autonomy import Autonomy
from findings.run.locate import LocatedFinding
from findings.run.prove import review_in_force
from findings.syntax.languages import language_of
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

_DATA_FILES = (".json", ".yaml", ".yml", ".toml")


class Update(Struct, frozen=True, gc=False):
    """What a run makes of one finding."""

    before: FindingStatus
    after: FindingStatus
    events: tuple[Event, ...] = ()


def keep(ws: Workspace, snapshot: Snapshot, steps: Iterable[Update], others: Sequence[Event] = ()) -> int:
    """Appends the steps' events and `others`, and replaces the provisional observations, all or none.

    It returns the number of events.
    """
    events, provisional, dropped = [*others], [], []
    for step in steps:
        events += step.events
        if step.after.provisional is None and step.before.provisional:
            dropped.append(step.before.provisional.subject)
        elif step.after.provisional and step.after.provisional is not step.before.provisional:
            provisional.append(step.after.provisional)
    if not snapshot.checkout.is_work_tree:
        provisional.clear()
    if not (events or provisional or dropped):
        return 0
    with ws.store.database.writing():
        ws.store.log.pour(events, ws.stamp)
        ws.store.log.replace_provisional(snapshot.work_tree, provisional, dropped, ws.stamp)
    return len(events)


class Observer:
    def __init__(self, ws: Workspace, snapshot: Snapshot) -> None:
        self._ws = ws
        self._snapshot = snapshot
        self._checkout = snapshot.checkout
        self._autonomy = Autonomy(snapshot)
        self._clock = snapshot.store.log.clock()

    def decide(self, case: LocatedFinding, outcome: Outcome) -> Update:
        before = case.status
        review = review_in_force(case) if outcome.cause == Cause.REVIEWED else None
        if review is None:
            outcome = self._weigh_closure(case, _weigh_return(case, outcome))
        observed = self._observe(case, outcome, review)
        events: tuple[Event, ...] = ()
        if outcome.failed and outcome.failed not in before.record.failures:
            events = (
                Failed(subject=case.id, test=outcome.failed, commit=observed.commit, output=observed.output),
            )
        if before.settled and _adds_nothing(observed, before.counted[-1], case):
            return Update(before, replace(before, provisional=None), events)
        if self._is_provisional(case, outcome, observed):
            earlier = before.provisional
            same = earlier and earlier.commit == observed.commit and _adds_nothing(observed, earlier, case)
            return Update(before, before if same else replace(before, provisional=observed), events)
        counted = [*before.counted, observed]
        address = None if observed.proved else before.address
        after = replace(
            before, counted=counted, lineage=counted, provisional=None, settled=True, address=address
        )
        return Update(before, after, (*events, observed))

    def _weigh_closure(self, case: LocatedFinding, outcome: Outcome) -> Outcome:
        """A proof that has not earned the right to close findings leaves the closing to a person."""
        if outcome.verdict is not Verdict.GONE:
            return outcome
        decided = last_decided(case.status.counted)
        if decided and decided.verdict is Verdict.GONE:
            return outcome
        objection = self._autonomy.objection(case.status)
        if objection is None:
            return outcome
        return replace(
            outcome, verdict=Verdict.UNKNOWN, cause=Cause.WITHHELD, why=f"{outcome.why} {objection}"
        )

    def _observe(self, case: LocatedFinding, outcome: Outcome, review: Reviewed | None) -> Observed:
        snapshot, checkout, status = self._snapshot, self._checkout, case.status
        anchor = outcome.anchor or case.anchor
        remains = None if anchor else case.seen
        holds_here = outcome.verdict is Verdict.HOLDS and anchor is not None
        address = status.address
        observed = Observed(
            subject=case.id,
            clock=self._clock,
            at=self._ws.stamp.at,
            commit=checkout.head,
            commit_time=checkout.head_time,
            branch=checkout.branch,
            clone=snapshot.store.clone,
            pull_request=checkout.pull_request,
            after=status.counted[-1].id if status.counted else None,
            verdict=outcome.verdict,
            cause=outcome.cause,
            why=snapshot.bodies.put(outcome.why),
            by="proof" if review is None else "agent" if review.by_agent else "person",
            review=review.id if review else None,
            proved=not outcome.carried if review is None else address is None or review.clock > address.clock,
            back=case.back and outcome.verdict is Verdict.UNKNOWN,
            overturns=review is not None and _overturns(review, status),
            silenced=outcome.silenced,
            was=undismissed_state(status.lineage) if status.counted else None,
            anchor=anchor,
            remains=remains,
            held=None if holds_here else case.held,
            held_commit=None if holds_here else case.held_commit,
            blob=snapshot.tree.blobs.get(case.held.path) if case.held and not (anchor or remains) else None,
            move=self._move(case, outcome),
            proof=status.record.proof,
            basis=case.basis,
            watched=case.watched,
            pin=case.pin,
            memo=outcome.memo or case.memo,
            output=snapshot.bodies.put(outcome.output) if outcome.output else None,
        )
        return replace(observed, state=undismissed_state([*status.counted, observed]))

    def _move(self, case: LocatedFinding, outcome: Outcome) -> Ref | None:
        sighting, past = case.sighting, case.status.past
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

    def _is_provisional(self, case: LocatedFinding, outcome: Outcome, observed: Observed) -> bool:
        status, checkout = case.status, self._checkout
        # Code that was never committed and has gone, with HEAD where it was, may just be stashed.
        never_committed = (
            not status.counted
            and status.provisional is not None
            and status.record.birth.commit == checkout.head
            and case.code_changed
        )
        in_doubt = status.doubtful and was_resolved(status.counted)
        local = checkout.head is None or never_committed or in_doubt
        local = local or (outcome.local and observed.verdict is Verdict.UNKNOWN and bool(status.past))
        depends_on = self._depends_on(case, observed) if checkout.differing else ()
        return is_provisional(depends_on, checkout.differing, local=local)

    def _depends_on(self, case: LocatedFinding, observed: Observed) -> Iterator[str]:
        differing, record = self._checkout.differing, case.status.record
        earlier = case.status.past[-1].seen if case.status.past else None
        paths = {anchor.path for anchor in (observed.seen, earlier) if anchor}
        if case.held and not observed.seen:
            paths.add(case.held.path)
        yield from paths
        if record.watch:
            yield from filter(globs.matcher(record.watch), differing)
        if observed.by != "proof":
            return
        if isinstance(case.proof, TestProof):
            yield from self._test_inputs
        elif isinstance(case.proof, RuleProof) and self._rule_is_uncommitted(case.proof, case.basis):
            yield from differing
        searched = isinstance(case.proof, RuleProof) and observed.verdict is not Verdict.HOLDS
        if case.held and (searched or observed.anchor is None) and observed.was is not State.RESOLVED:
            suffix = PurePosixPath(case.held.path).suffix
            yield from (path for path in differing if PurePosixPath(path).suffix == suffix)

    @cached_property
    def _test_inputs(self) -> list[str]:
        """Any edit of a tracked file, and new source files; not the reports and caches that runs leave."""
        untracked = self._checkout.untracked
        return [
            path
            for path in self._checkout.differing
            if path not in untracked or (language_of(path) and not path.endswith(_DATA_FILES))
        ]

    def _rule_is_uncommitted(self, proof: RuleProof, basis: str) -> bool:
        return self._committed_rules is not None and self._committed_rules.digest(proof) != basis

    @cached_property
    def _committed_rules(self) -> RuleBook | None:
        if not any(path.endswith((".yml", ".yaml")) for path in self._checkout.differing):
            return None
        rules = self._snapshot.config.rules
        return RuleBook(self._checkout.committed, rules.folders, rules.aliases, rules.disabled)


def _weigh_return(case: LocatedFinding, outcome: Outcome) -> Outcome:
    """Code that is back at a version which held holds again, even if its proof went with the revert."""
    past = case.status.past
    if (
        outcome.verdict is not Verdict.UNKNOWN
        or case.anchor is None
        or outcome.cause in (Cause.REVIEW_DUE, Cause.ABSENT)
    ):
        return outcome
    decided = last_decided(past)
    if decided is None or not (decided.verdict is Verdict.GONE or decided.cause == Cause.RETURNED):
        return outcome
    version = case.anchor.fingerprint, case.watched
    held = {
        (anchor.fingerprint, each.watched)
        for each in past
        if (anchor := each.last_held) and each.verdict is Verdict.HOLDS
    }
    held |= {(each.held.fingerprint, each.watched) for each in past[:1] if each.held}
    fixed = {
        (each.anchor.fingerprint, each.watched)
        for each in past
        if each.anchor and each.verdict is Verdict.GONE
    }
    if version not in held - fixed:
        return outcome
    why = "The code is back at a version where the finding held."
    return replace(outcome, verdict=Verdict.HOLDS, cause=Cause.RETURNED, why=why, local=False)


def _overturns(review: Reviewed, status: FindingStatus) -> bool:
    """Only at first: when the reopened version comes back after a later fix, that is a recurrence."""
    reopened = review.was is State.RESOLVED and review.verdict is Verdict.HOLDS
    return reopened and not any(each.review == review.id for each in status.counted)


def _adds_nothing(new: Observed, last: Observed, case: LocatedFinding) -> bool:
    address = case.status.address
    if new.proved and address and last.clock < address.clock:
        return False
    # A scanner's next report is judged against the bytes of its last, so those have to be on record.
    if isinstance(case.proof, ScannerProof) and new.proved and not last.proved:
        return False
    if isinstance(case.proof, TestProof) and new.memo != last.memo:
        return False
    return _statement(new) == _statement(last)


def _statement(each: Observed) -> tuple[object, ...]:
    cause = each.cause if each.verdict is Verdict.UNKNOWN else None
    said = each.verdict, cause, each.state, each.review, each.back, each.silenced
    grounds = each.proof, each.basis, each.watched, each.pin
    return said, grounds, _place(each.anchor), _place(each.remains), each.blob


def _place(anchor: Anchor | None) -> tuple[object, ...] | None:
    return (anchor.path, anchor.blob, anchor.start_line, anchor.end_line, anchor.span) if anchor else None
