"""Finds the review or report of a finding that still applies to today's code."""

from msgspec import Struct

from findings.model.bodies import Bodies, Ref
from findings.model.events import Edited, Observed, Recorded, Reviewed
from findings.model.state import last_decided
from findings.model.vocabulary import Verdict
from findings.proofs.grounds import Grounds, GroundsComparison, GroundsReader
from findings.proofs.located import LocatedFinding, observed_version
from findings.proofs.manual.memo import Adoption, ManualMemo

Judgement = Reviewed | Recorded | Edited
"""A review, or a report or an edit that affirms the condition."""


class InForce(Struct, frozen=True):
    judgement: Judgement
    grounds: Ref
    since: GroundsComparison
    """What has changed since it was given."""


class Judgements:
    """The judgements of one finding, compared with today's code."""

    def __init__(
        self, finding: LocatedFinding, reader: GroundsReader, bodies: Bodies, today: Grounds
    ) -> None:
        self._finding = finding
        self._reader = reader
        self._bodies = bodies
        self._memo = bodies.get(finding.memo, ManualMemo)
        self.today = today
        self.adopted = dict(self._memo.adopted) if self._memo else {}
        status = finding.status
        self._all: list[Judgement] = sorted(
            [*status.record.affirmations, *status.reviews], key=lambda each: each.clock
        )
        decided = last_decided(status.past)
        self._is_resolved = decided is not None and decided.verdict is Verdict.GONE

    def in_force(self) -> InForce | None:
        """A judgement of this very version, or else one that the condition holds in code that is as good.

        A resolved finding needs one of this very version, and a `gone` never reaches further.
        """
        exact = [each for each in self._all if each.version == self._finding.version]
        if applying := [found for each in exact if (found := self._applying(each))]:
            return max(applying, key=_authority)
        if self._is_resolved:
            return self._returned(exact)
        for judgement in reversed(self._all):
            if judgement not in exact and _says_holds(judgement) and (found := self._applying(judgement)):
                return found
        return None

    def _applying(self, judgement: Judgement) -> InForce | None:
        ref = original = judgement.grounds
        if adoption := self.adopted.get(judgement.id) or self._adopt(judgement):
            ref, original = adoption.grounds, adoption.original
        grounds = self._reader.stored(ref)
        if grounds is None or original is None:
            return None
        since = self._reader.compare(grounds, self.today)
        if since.counts:
            return None
        watched = grounds.with_guesses_of(self.today)
        if grounds.conditions() != self.today.conditions():
            if self._later_one_fits_wording(judgement):
                return None
            # The condition was reworded, and what it names now is watched from here on.
            watched = watched.with_named_of(self.today)
        if watched != grounds:
            widened = self._bodies.put(watched)
            ref, original = widened, widened if original == ref else original
            self.adopted[judgement.id] = Adoption(ref, original)
        if original != ref and (judged := self._reader.stored(original)):
            changes = self._reader.compare(judged, self.today).changes
            since = GroundsComparison([each for each in changes if each.certain] or since.changes, True)
        return InForce(judgement, original, since)

    def _later_one_fits_wording(self, judgement: Judgement) -> bool:
        """Whether a later judgement was adopted for today's condition, and so knows what that names."""
        later = (self.adopted.get(each.id) for each in self._all if each.clock > judgement.clock)
        stored = filter(None, (self._reader.stored(each.grounds) for each in later if each))
        return any(each.conditions() == self.today.conditions() for each in stored)

    def _adopt(self, judgement: Judgement) -> Adoption | None:
        """Gives grounds to a judgement that has none, in such a way that an upgrade changes no state."""
        if self._reader.stored(judgement.grounds):
            return None
        finding, first = self._finding, self._first_observation(judgement)
        is_exact = judgement.version == finding.version
        last = finding.status.past[-1] if finding.status.past else None
        was_in_force = (
            last is not None
            and last.verdict is Verdict.HOLDS
            and observed_version(finding.status, last) == judgement.version
        )
        if self._is_superseded(judgement) or not (is_exact or was_in_force):
            return None
        original = self._reader.of_observation(finding, first) if first else self.today
        before = self._reader.of_observation(finding, last) if last and not is_exact else self.today
        if self._reader.compare(before, self.today).counts:
            return None
        adoption = Adoption(self._bodies.put(self.today), self._bodies.put(original))
        self.adopted[judgement.id] = adoption
        return adoption

    def _is_superseded(self, judgement: Judgement) -> bool:
        """Whether the same version was judged again, on grounds that are known."""
        later = (each for each in self._all if each.clock > judgement.clock)
        return any(each.version == judgement.version and self._reader.stored(each.grounds) for each in later)

    def _first_observation(self, judgement: Judgement) -> Observed | None:
        status = self._finding.status
        since = (each for each in status.past if each.clock >= judgement.clock)
        return next((each for each in since if observed_version(status, each) == judgement.version), None)

    def _returned(self, exact: list[Judgement]) -> InForce | None:
        """A fixed symbol that is back as it was holds again, whatever has changed around it."""
        if not exact or not all(map(_says_holds, exact)):
            return None
        judgement, today = exact[-1], self._bodies.put(self.today)
        self.adopted[judgement.id] = Adoption(today, judgement.grounds or today)
        return self._applying(judgement)

    def last_judged(self) -> Grounds | None:
        """The grounds of the judgement that was last in force."""
        status = self._finding.status
        if self._memo and (grounds := self._reader.stored(self._memo.judged)):
            return grounds
        decided = last_decided(status.past)
        if decided is None:
            stored = (self._reader.stored(each.grounds) for each in reversed(self._all))
            return next(filter(None, stored), None)
        return self._reader.of_observation(self._finding, decided)


def _says_holds(judgement: Judgement) -> bool:
    return not isinstance(judgement, Reviewed) or judgement.verdict is Verdict.HOLDS


def _authority(found: InForce) -> tuple[bool, bool, int]:
    """A review outranks a report, and a person who saw exactly this code outranks an agent."""
    judgement = found.judgement
    if not isinstance(judgement, Reviewed):
        return False, False, judgement.clock
    return True, not judgement.by_agent and not found.since.changes, judgement.clock
