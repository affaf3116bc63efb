"""A manual proof: a verdict stands until something changes that the flagged code depends on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from findings.model.bodies import Ref
from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.events import Event, Observed, Reviewed
from findings.model.ids import digest
from findings.model.proof import DEFAULT_PROOF, ManualProof
from findings.model.status import FindingStatus
from findings.model.time import parse_period, parse_stamp
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding, observed_version
from findings.proofs.manual.memo import ManualMemo, digest_of_files
from findings.proofs.prover import MayRun, Prover, reviewed
from findings.text.storable import storable

if TYPE_CHECKING:
    from findings.proofs.grounds import Grounds, GroundsComparison


class ManualProver(Prover[ManualProof]):
    def validate(self, proof: ManualProof, path: str | None) -> ManualProof:
        return ManualProof(storable(proof.question) or DEFAULT_PROOF.question)

    def grounds(self, finding: LocatedFinding) -> Ref | None:
        return self.context.bodies.put(self.context.grounds.today(finding)) if _has_grounds(finding) else None

    def deciding_review(self, finding: LocatedFinding) -> Reviewed | None:
        """Reviews are this proof's own evidence, so `prove` weighs them."""
        return None

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        grounded = list(filter(_has_grounds, findings))
        spared = {each.id: grounds for each in grounded if (grounds := self._spared_grounds(each))}
        if unread := [each for each in grounded if each.id not in spared]:
            self.context.grounds.expect(unread)
        checked: dict[str, bytes] = {}
        outcomes = [
            self._on_grounds(each, spared.get(each.id), checked)
            if _has_grounds(each)
            else self._on_version(each)
            for each in findings
        ]
        self.context.cache.put_many(checked)
        return outcomes

    def _on_version(self, finding: LocatedFinding) -> Outcome:
        """Only a review or a report of this very version counts."""
        status, version = finding.status, finding.version
        affirmed = [each for each in status.record.affirmations if each.version == version]
        given = self.last_review(status, version) or (affirmed[-1] if affirmed else None)
        return self._standing(finding, given, None) if given else _outdated(finding, None)

    def _on_grounds(
        self, finding: LocatedFinding, spared: Grounds | None, checked: dict[str, bytes]
    ) -> Outcome:
        from findings.proofs.manual.judgements import Judgements

        bodies, reader = self.context.bodies, self.context.grounds
        last = bodies.get(finding.memo, ManualMemo)
        judgements = Judgements(finding, reader, bodies, spared or reader.today(finding))
        paths = judgements.today.paths()
        if found := judgements.in_force():
            outcome = self._standing(finding, found.judgement, found.since)
            judged: Ref | None = found.grounds
        else:
            grounds = judgements.last_judged()
            outcome = _outdated(finding, reader.compare(grounds, judgements.today) if grounds else None)
            judged = bodies.put(grounds) if grounds else None
        # A revert can bring back a file that only the judged code depended on.
        if earlier := reader.stored(judged):
            paths |= earlier.paths()
        memo = ManualMemo(
            judged=judged,
            read=bodies.put(judgements.today),
            adopted=judgements.adopted,
            said=_said(outcome.verdict, bodies.put(outcome.why)),
            judgements=_digest_of(finding.status),
            paths=tuple(sorted(paths)),
            blobs=digest_of_files(sorted(paths), self.context.tree),
            versions=tuple(self.context.tree.blobs.get(path, "") for path in sorted(paths)),
        )
        is_edited = not self.context.checkout.differing.isdisjoint(paths)
        renewed = last and replace(last, blobs=memo.blobs, versions=memo.versions, read=memo.read)
        if is_edited and finding.memo and renewed == memo:
            # Uncommitted edits have had no effect, which only this clone needs to know. Once they are
            # committed, the new memo goes into the log, so that a fresh clone need not work it out again.
            checked[_checked_key(finding.memo, memo.blobs)] = b""
            return replace(outcome, memo=finding.memo)
        return replace(outcome, memo=bodies.put(memo))

    def _spared_grounds(self, finding: LocatedFinding) -> Grounds | None:
        memo, past = self.context.bodies.get(finding.memo, ManualMemo), finding.status.past
        if memo is None or not past or memo.said != _said(past[-1].verdict, past[-1].why):
            return None
        return self.context.grounds.spared(
            finding, memo.read, dict(zip(memo.paths, memo.versions, strict=False))
        )

    def _standing(self, finding: LocatedFinding, given: Event, since: GroundsComparison | None) -> Outcome:
        """The outcome while a review or a report is in force."""
        period = finding.status.record.review_every
        if period and self._is_due(given, period):
            why = f"A review is due every {period}, and the last was on {given.at[:10]}."
            return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.REVIEW_DUE, why=why, carried=True)
        why = "It was reported on this version of the code."
        if finding.sighting is None:
            why = "It was reported, and no review has found it gone."
        outcome = Outcome(verdict=Verdict.HOLDS, cause=Cause.RECORDED, why=why, carried=True)
        if isinstance(given, Reviewed):
            # An observation names a review only if that was of its very version.
            outcome = replace(reviewed(given), review=given if given.version == finding.version else None)
        if since and since.changes and outcome.verdict is Verdict.HOLDS:
            why = f"It held when it was last judged. There is a nearby change: {_described(since)}."
            return replace(outcome, why=why, nearby=True)
        return outcome

    def _is_due(self, given: Event, period: str) -> bool:
        try:
            return self.context.now - parse_stamp(given.at) >= parse_period(period)
        except FindingsError:
            return True

    def is_current(self, status: FindingStatus, last: Observed) -> bool:
        if status.record.redacted or not (last.seen or last.held or last.also or status.record.watch):
            return super().is_current(status, last)
        memo = self.context.bodies.get(last.memo, ManualMemo)
        if memo is None or last.memo is None or memo.said != _said(last.verdict, last.why):
            return False
        if memo.judgements != _digest_of(status):
            return False
        blobs = digest_of_files(memo.paths, self.context.tree)
        return blobs == memo.blobs or bool(self.context.cache.get_many([_checked_key(last.memo, blobs)]))

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        if last.verdict is not Verdict.UNKNOWN:
            return True
        version = observed_version(status, last)
        return all(each.version != version for each in status.record.affirmations)

    def is_news(self, new: Observed, last: Observed) -> bool:
        return new.memo != last.memo

    def uncommitted_inputs(self, finding: LocatedFinding, observed: Observed) -> Iterable[str]:
        memo = self.context.bodies.get(observed.memo, ManualMemo)
        if (
            memo is None
            or not _has_grounds(finding)
            or self.context.checkout.differing.isdisjoint(memo.paths)
        ):
            return ()
        versions = (self.context.grounds.today(finding), self.context.grounds.stored(memo.judged))
        return {path for each in versions if each for path in each.paths(callers=observed.nearby)}

    def next_step(self, proof: ManualProof, finding: str) -> str:
        return f"It is resolved by `findings review {finding} --verdict gone`, once it is fixed."


def _has_grounds(finding: LocatedFinding) -> bool:
    """A redacted finding keeps no code, and a finding without a place or a watched file has none."""
    record = finding.status.record
    return not record.redacted and bool(finding.sighting or finding.also or record.watch)


def _said(verdict: Verdict, why: Ref) -> str:
    return digest(verdict.value, why)


def _digest_of(status: FindingStatus) -> str:
    """Changes when the finding is judged or reworded."""
    judgements = (*status.record.affirmations, *status.reviews)
    verdicts = ((each.version, each.grounds, each.kind) for each in judgements if each.version)
    return digest(status.record.wording, *verdicts)


def _checked_key(memo: Ref, blobs: str) -> str:
    return f"manual {memo} {blobs}"


def _described(comparison: GroundsComparison) -> str:
    """The first two changes of those that matter most."""
    counts = comparison.changes[0].counts
    phrases = list(dict.fromkeys(each.describe() for each in comparison.changes if each.counts == counts))
    more = f"; and {len(phrases) - 2} more" if len(phrases) > 2 else ""
    return "; ".join(phrases[:2]) + more


def _outdated(finding: LocatedFinding, since: GroundsComparison | None) -> Outcome:
    lost = [place.anchor for place in finding.also if place.lost]
    cause = Cause.CHANGED
    if finding.sighting and finding.anchor is None:
        cause = Cause.LOST
        why = "Its code cannot be found; review it, or point to it with `findings edit --at`."
    elif lost:
        cause = Cause.LOST
        why = f"Its code at {lost[0].location} cannot be found; review it, or use `findings edit --also`."
    elif since and since.changes and since.changes[0].counts:
        cause = Cause.WATCHED if since.changes[0].role == "watched" else cause
        why = f"It needs a review: {_described(since)}."
    elif finding.code_changed:
        place = f"`{finding.seen.symbol}`" if finding.seen and finding.seen.symbol else "Its code"
        why = f"{place} has changed since the finding was last judged, so it needs a review."
    else:
        cause = Cause.WATCHED
        why = "Its watched files, its places or its proof have changed, so it needs a review."
    return Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why, carried=True)
