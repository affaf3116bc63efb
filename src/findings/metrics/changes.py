"""The changes of state in a finding's record, each counted once however many branches saw it.

Every observation names the one that it continues, so a record is a tree with one path for each line of
work. Two changes of one kind are the same change if both follow the same closure, or if neither follows
any. That stays true after a merge, a squash or a rebase, and for clones that never saw each other's runs.
"""

from msgspec import Struct

from findings.model.cause import Cause
from findings.model.events import Dismissed, Observed, Reopened, Reviewed
from findings.model.record import FindingRecord
from findings.model.state import in_force
from findings.model.time import parse_stamp
from findings.model.vocabulary import State, Verdict


class Transition(Struct, kw_only=True, eq=False):
    """A closure, a withheld closure, or a proof's return to `holds`. Only `changes_of` writes to it."""

    observed: Observed
    """The first observation that showed this change."""
    while_dismissed: bool
    review: Reviewed | None = None
    """The last review in which a person checked this change."""
    overturned: bool = False
    audited: bool = False
    recurred: bool = False
    """True for a closure after which the finding reappeared."""
    lasts: bool = False
    """True for a closure if the finding was still resolved at the last observation of its line of work."""
    confirms: "Transition | None" = None
    """The withheld closure that a person confirmed with this one. Overturning this one overturns both."""

    @property
    def is_closure(self) -> bool:
        return self.observed.verdict is Verdict.GONE

    @property
    def is_withheld(self) -> bool:
        return self.observed.verdict is Verdict.UNKNOWN

    @property
    def is_automatic(self) -> bool:
        return self.observed.by == "proof"

    @property
    def is_deletion(self) -> bool:
        """Whether the code was removed and not fixed. If the proof does not say, lost code was removed."""
        observed = self.observed
        if observed.cause in (Cause.FIXED, Cause.DELETED):
            return observed.cause == Cause.DELETED
        return observed.held is not None and observed.seen is None


class _Position(Struct, frozen=True, gc=False):
    """Where one line of work stands after an observation."""

    closure: Transition | None = None
    """The last closure so far."""
    closed: bool = False
    change: Transition | None = None
    """The change that led to the present state. A review at this point checks that change."""


_START = _Position()


def changes_of(record: FindingRecord) -> list[Transition]:
    """The finding's changes of state, in the order of the logical clock."""
    if not any(each.after or each.verdict is Verdict.GONE for each in record.observations):
        return []
    return _Tracer(record).trace()


class _Tracer:
    def __init__(self, record: FindingRecord) -> None:
        self._record = record
        self._citing = {each.review: each for each in reversed(record.observations) if each.review}
        self._changes: list[Transition] = []
        self._known: dict[tuple[Transition | None, Verdict], Transition] = {}
        self._positions: dict[str | None, _Position] = {}
        self._latest = _START
        self._dismissal: Dismissed | None = None

    def trace(self) -> list[Transition]:
        record = self._record
        # A duplicate that was merged in by hand brings its events along, but its changes do not count.
        own = {record.id, *(each.subject for each in record.observations)}
        for event in record.events:
            if event.subject not in own:
                continue
            if type(event) is Observed:
                self._latest = self._positions[event.id] = self._advance(event)
                if closure := self._latest.closure:
                    closure.lasts = event.state is State.RESOLVED
            elif type(event) is Reviewed and not event.by_agent:
                self._check(event)
            elif type(event) is Dismissed:
                self._dismissal = event
            elif type(event) is Reopened:
                self._dismissal = None
        return self._changes

    def _advance(self, observed: Observed) -> _Position:
        before = self._positions.get(observed.after, _START)
        if observed.verdict is Verdict.GONE:
            return self._gone(before, observed)
        if observed.verdict is Verdict.HOLDS:
            return self._held(before, observed)
        if observed.cause == Cause.WITHHELD:
            withheld = self._change_for(before.closure, observed)
            return _Position(before.closure, before.closed, withheld)
        # The verdict is unknown. A closure stays in force then, but a withheld closure stays only while
        # the code is the same.
        change = before.change
        same_code = change and change.is_withheld and _code(change.observed) == _code(observed)
        stands = observed.state is State.RESOLVED or same_code
        return _Position(before.closure, before.closed, change if stands else None)

    def _gone(self, before: _Position, observed: Observed) -> _Position:
        if before.closed:
            return _Position(before.closure, True, before.closure)
        closure = self._change_for(before.closure, observed)
        if before.change and before.change.is_withheld and not closure.is_automatic:
            closure.confirms = before.change
        return _Position(closure, True, closure)

    def _held(self, before: _Position, observed: Observed) -> _Position:
        closure = before.closure
        if observed.state is State.REAPPEARED:
            # After a merge that drops a branch's fix, this line of work may have no closure of its own.
            closure = closure or next((each for each in reversed(self._changes) if each.is_closure), None)
            if closure:
                closure.recurred = True
        if observed.was in (None, observed.state):
            return _Position(closure, False, before.change)
        if observed.by != "proof":
            return _Position(closure, False, None)
        return _Position(closure, False, self._change_for(closure, observed))

    def _change_for(self, closure: Transition | None, observed: Observed) -> Transition:
        """The change that this observation shows, which is created the first time that it is seen.

        If the known change was overturned and the code differs, the observation starts a new change.
        """
        change = self._known.get((closure, observed.verdict))
        if change is None or (change.overturned and _code(change.observed) != _code(observed)):
            dismissed = self._dismissal and in_force(self._dismissal, parse_stamp(observed.at).date())
            change = Transition(observed=observed, while_dismissed=bool(dismissed))
            self._known[closure, observed.verdict] = change
            self._changes.append(change)
        return change

    def _check(self, review: Reviewed) -> None:
        # A review of uncommitted code has no observation in the log to tell its line of work.
        citing = self._citing.get(review.id)
        position = self._positions.get(citing.after, self._latest) if citing else self._latest
        change = position.change
        if change is None or review.was is not change.observed.state:
            return
        claimed = Verdict.HOLDS if change.observed.verdict is Verdict.HOLDS else Verdict.GONE
        if claimed is Verdict.HOLDS and not (citing and _code(citing) == _code(change.observed)):
            return  # The code has changed since, so a `gone` reports a fix and does not correct the proof.
        change.review = review
        change.overturned |= review.verdict is not claimed
        change.audited |= review.audit
        if change.confirms:
            change.confirms.overturned |= change.overturned


def _code(observed: Observed) -> str | None:
    return observed.seen.fingerprint if observed.seen else None
