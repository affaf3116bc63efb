"""Gives a verdict on each finding of one rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref
from findings.model.cause import Cause
from findings.model.draft import Place
from findings.model.proof import RuleProof
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Claim, Outcome
from findings.proofs.rule.flagged_matches import Flagging
from findings.proofs.rule.known_matches import Census, Mark, Pairing, RuleMemo, load_census, store_census
from findings.proofs.rule.present_matches import MatchIndex, Rivals
from findings.rules.definition import Rule
from findings.rules.engine import Match, RuleMatches

# What it takes to account for a missing match is imported late, since most runs miss none.
if TYPE_CHECKING:
    from findings.proofs.deletion import Deletions
    from findings.proofs.rule.account.decide import Accounts
    from findings.proofs.rule.files import TreeFiles
    from findings.proofs.rule.missing_match import MissingMatch

_PAST_THE_LIMIT = (
    "Its match is missing, and the run reached its work limit, since too much of one long function changed "
    "at once. Review it, or place it with `findings edit --at`."
)


class Ruling(Struct, frozen=True, gc=False):
    outcome: Outcome
    moved_to: Place | None = None
    """The place where the finding needs a new anchor."""


class RuleCheck:
    def __init__(
        self,
        rule: Rule,
        search: RuleMatches,
        flagging: Flagging,
        files: Callable[[], TreeFiles],
        deletions: Callable[[], Deletions],
        bodies: Bodies,
    ) -> None:
        self._rule = rule
        self._name = rule.name
        self._search = search
        self._files = files
        self._flagging = flagging
        self._deletions = deletions
        self._bodies = bodies
        self._index = MatchIndex(search)
        self._censuses: dict[Ref, Census | None] = {}
        self._pairings: dict[Ref, Pairing] = {}
        self._rivals = Rivals({}, Counter(), self._census_of)

    def judge(self, claims: Sequence[Claim[RuleProof]]) -> list[Ruling]:
        """Settles first the claims whose match is where their code is. The others' may have moved or gone."""
        memos = [self._bodies.get(claim.memo, RuleMemo) if claim.verdict else None for claim in claims]
        found = [self._located(claim, memo) for claim, memo in zip(claims, memos, strict=True)]
        for here, memo in zip(found, memos, strict=True):
            if memo and memo.tight and len(here) == 1:
                self._take(here[0], memo)
        first = list(map(self._at_its_place, claims, memos, found))
        missing = [one for one in first if not isinstance(one, Ruling)]
        rest = iter(self._search_for(missing) if missing else ())
        return [one if isinstance(one, Ruling) else next(rest) for one in first]

    def _located(self, claim: Claim[RuleProof], memo: RuleMemo | None) -> list[Match]:
        anchor = claim.sighting.anchor if claim.sighting else None
        if anchor is None:
            return []
        here = self._flagging.within(
            anchor, self._index.on_lines(anchor.path, anchor.start_line, anchor.end_line)
        )
        return self._without_older(here, memo, anchor, claim.held) if memo and claim.held else here

    def _take(self, match: Match, memo: RuleMemo) -> None:
        """When two findings claim one match, it goes to the one that had the same lines around it."""
        if match not in self._rivals.taken or memo.has_exactly(match):
            self._rivals.taken[match] = memo

    def _at_its_place(
        self, claim: Claim[RuleProof], memo: RuleMemo | None, here: list[Match]
    ) -> Ruling | MissingMatch:
        sighting, held = claim.sighting, claim.held
        if sighting is None:
            why = f"The {self._name} needs a place in the code; give one with `edit --at`."
            return _unknown(Cause.NO_PLACE, why)
        anchor = sighting.anchor
        if anchor and here and not (memo and self._is_anothers(here[0], memo)):
            return self._holds_here(claim, memo, anchor, here)
        if claim.verdict is None:
            return self._refusal(anchor)
        census = self._census_of(memo) if memo else None
        if not (memo and census and held):
            why = f"The {self._name} does not match here, but what it matched before is not on record."
            return _unknown(Cause.NO_RECORD, why)
        from findings.proofs.rule.diff import CodeDiff
        from findings.proofs.rule.missing_match import MissingMatch

        return MissingMatch(
            rule=self._rule,
            search=self._search,
            rivals=self._rivals,
            memo=memo,
            census=census,
            pairing=self._pairing(memo, census),
            index=self._index,
            diff=CodeDiff(self._files(), self._rule, held, claim.held_commit, sighting),
            condition=claim.condition,
        )

    def _is_anothers(self, match: Match, memo: RuleMemo) -> bool:
        owner = self._rivals.taken.get(match, memo)
        is_closer = owner is not memo and owner.has_exactly(match) and not memo.has_exactly(match)
        return memo.tight and is_closer and self._rivals.owns_apart(match, memo)

    def _without_older(self, here: list[Match], memo: RuleMemo, anchor: Anchor, held: Anchor) -> list[Match]:
        """Leaves out each match that already stood beside the finding's own."""
        own = memo.marks
        texts = {mark.text for mark in own}
        unchanged = (anchor.fingerprint, anchor.span) == (held.fingerprint, held.span)
        if not here or (unchanged and all(match.hit.text in texts for match in here)):
            return here
        census = self._census_of(memo)
        if census is None:
            return here
        pairing = self._pairing(memo, census)
        groups = [] if memo.gone else [group for mark in own for group in pairing.groups_of(mark)]
        possible = {match for group in groups for match in group.now}
        return [
            match
            for match in here
            if match not in pairing.firm or match in possible or memo.has_exactly(match)
        ]

    def _holds_here(
        self, claim: Claim[RuleProof], memo: RuleMemo | None, anchor: Anchor, here: list[Match]
    ) -> Ruling:
        if memo and self._newly_broken(claim, memo, anchor):
            return _unknown(Cause.NO_PARSE, f"The code in {anchor.path} no longer parses; mend its syntax.")
        hit = here[0].hit
        fits = (hit.start_line, hit.end_line) == (anchor.start_line, anchor.end_line)
        tight = len(here) == 1 and (memo.tight if memo else fits)
        outcome = self._holds(here, Cause.MATCHES, f"The {self._name} matches the code.", tight)
        return Ruling(outcome, here[0].place if tight and not fits else None)

    def _newly_broken(self, claim: Claim[RuleProof], memo: RuleMemo, anchor: Anchor) -> bool:
        sighting, held = claim.sighting, claim.held
        if not sighting or not held or sighting.readable or anchor.fingerprint == held.fingerprint:
            return False
        census = self._census_of(memo)
        return not (census and census.was_unreadable(held.path))

    def _refusal(self, anchor: Anchor | None) -> Ruling:
        if anchor is None:
            return _unknown(Cause.LOST, f"The code is lost, so the {self._name} cannot be tried on it.")
        if not self._rule.covers(anchor.path):
            return _unknown(Cause.NOT_COVERED, f"The {self._name} does not apply to {anchor.path}.")
        why = f"The {self._name} does not match {anchor.location}"
        if trouble := self._search.unreadable.get(anchor.path):
            why += f", and cannot read all of the file: {trouble}"
        lines = [match.hit.start_line for match in self._index.in_file(anchor.path)]
        if lines:
            why += (
                f"; its nearest match is on line {min(lines, key=lambda line: abs(line - anchor.start_line))}"
            )
        return _unknown(Cause.NO_MATCH, f"{why}.")

    def _search_for(self, missing: list[MissingMatch]) -> list[Ruling]:
        from findings.proofs.rule.account.decide import Accounts
        from findings.proofs.rule.budget import AccountBudget
        from findings.proofs.rule.moved_match import describe, successor, survivor

        self._rivals.missing.update(key for one in missing for key in one.twin_keys)
        ruled: dict[MissingMatch, Ruling] = {}

        def follow(look: Callable[[MissingMatch], Match | None]) -> None:
            for one in missing:
                if one not in ruled and (match := look(one)):
                    outcome = self._holds([match], Cause.MOVED, describe(one, match), tight=True)
                    ruled[one] = Ruling(outcome, match.place)
                    self._rivals.taken[match] = one.memo

        # Each finding whose own match is unchanged takes it first, so that no other can be given it.
        follow(survivor)
        budget = AccountBudget()
        for one in missing:
            if one not in ruled and not (one.memo.gone or budget.allows(one.diff)):
                ruled[one] = _unknown(Cause.LOST, _PAST_THE_LIMIT)
        follow(successor)
        accounts = Accounts(self._deletions())
        return [ruled.get(one) or self._conclude(one, accounts) for one in missing]

    def _conclude(self, missing: MissingMatch, accounts: Accounts) -> Ruling:
        from findings.proofs.deletion import Objection

        account = accounts.account_for(missing)
        if isinstance(account, Objection):
            is_back = missing.memo.gone == Cause.DELETED and (
                account.has_copy or missing.diff.sighting.anchor is not None
            )
            outcome = Outcome(
                verdict=Verdict.UNKNOWN,
                cause=account.cause,
                why=account.why,
                local=account.local,
                back=is_back,
            )
            return Ruling(outcome)
        seen = missing.diff.seen
        memo = replace(
            missing.memo,
            census=self._census,
            gone=account.cause,
            account=account.why,
            accounted=seen.fingerprint if seen else "",
        )
        stored = self._bodies.put(memo)
        return Ruling(Outcome(verdict=Verdict.GONE, cause=account.cause, why=account.why, memo=stored))

    def _holds(self, own: list[Match], cause: Cause, why: str, tight: bool) -> Outcome:
        memo = self._bodies.put(RuleMemo(self._census, tuple(str(Mark.of(match)) for match in own), tight))
        silenced = all(match.silenced for match in own)
        if silenced:
            why = why.removesuffix(".") + ", but a comment silences it."
        return Outcome(verdict=Verdict.HOLDS, cause=cause, why=why, silenced=silenced, memo=memo)

    @cached_property
    def _census(self) -> Ref:
        return store_census(self._bodies, self._rule.query, self._search)

    def _census_of(self, memo: RuleMemo) -> Census | None:
        if memo.census not in self._censuses:
            self._censuses[memo.census] = load_census(self._bodies, memo.census)
        return self._censuses[memo.census]

    def _pairing(self, memo: RuleMemo, census: Census) -> Pairing:
        if memo.census not in self._pairings:
            self._pairings[memo.census] = Pairing(census.marks, self._search.matches)
        return self._pairings[memo.census]


def _unknown(cause: Cause, why: str) -> Ruling:
    return Ruling(Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why))
