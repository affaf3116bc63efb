"""One rule, tried on all the claims that name it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref
from findings.model.proof import RuleProof
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Claim, Outcome
from findings.proofs.rule.census import Census, Mark, Memo, Pairing, load_census, store_census
from findings.proofs.rule.change import Files
from findings.proofs.rule.definition import Rule, query_digest
from findings.proofs.rule.engine import Match, Search
from findings.proofs.rule.inquiry import Case, Doubt, Followed, Inquiry
from findings.proofs.rule.matching import SYNTAX_ERRORS

_SLACK_LINES = 3
"""A fix may take this many lines more than the code that held, and still be the same place."""


class Trial:
    def __init__(self, rule: Rule, name: str, search: Search, files: Files, bodies: Bodies) -> None:
        """`name` is how sentences call the rule."""
        self._rule = rule
        self._name = name
        self._search = search
        self._files = files
        self._bodies = bodies
        self._by_path: dict[str, list[Match]] = defaultdict(list)
        for match in search.matches:
            self._by_path[match.path].append(match)
        self._pasts: dict[Ref, tuple[Census, Pairing] | None] = {}
        self._taken: set[Match] = set()
        """Matches that are some finding's own: no other finding's match can have moved there."""

    def judge(self, claims: Sequence[Claim[RuleProof]]) -> list[Outcome]:
        """First the claims whose match is where their code is; what is left may have moved or gone."""
        first = [self._at_its_place(claim) for claim in claims]
        cases = [one for one in first if isinstance(one, Case)]
        missing = Counter(key for case in cases for key in case.twin_keys)
        inquiries = {
            id(case): Inquiry(case, self._search, self._files, self._taken, missing) for case in cases
        }
        followed = {}
        for sure in (True, False):
            for key, inquiry in inquiries.items():
                if key not in followed and (found := inquiry.follow(sure)):
                    followed[key] = found
                    self._taken.add(found.match)
        return [
            self._conclude(
                one, followed.get(id(one)) or inquiries[id(one)].doubt() or inquiries[id(one)].cause
            )
            if isinstance(one, Case)
            else one
            for one in first
        ]

    def _at_its_place(self, claim: Claim[RuleProof]) -> Outcome | Case:
        sighting, held = claim.sighting, claim.held
        if sighting is None:
            return self._anywhere(claim)
        anchor = sighting.anchor
        memo = self._bodies.get(claim.memo, Memo) if claim.verdict else None
        here = self._within(anchor) if anchor else []
        if anchor and memo and held and here:
            here = self._still_its_own(here, memo, anchor, held)
        if anchor and here:
            return self._holds_here(claim, memo, anchor, here)
        if claim.verdict is None:
            return self._refusal(anchor)
        past = memo and self._past(memo.census)
        if not (memo and past and held):
            why = f"The {self._name} does not match here, but what it matched before is not on record."
            return _unknown("no-record", why)
        return Case(self._rule, self._name, claim, sighting, held, memo, *past)

    def _within(self, anchor: Anchor) -> list[Match]:
        """The matches that the anchor flags: those inside it, or else the nearest one around it."""
        first, last = anchor.start_line, anchor.end_line
        found = [
            one
            for one in self._by_path.get(anchor.path, ())
            if one.hit.start_line <= last and first <= one.hit.end_line
        ]
        if len(found) < 2:
            return found
        extents = {match: self._extent(match, anchor) for match in found}
        for fits in ("same", "inside", "across"):
            if chosen := [match for match in found if extents[match] == fits]:
                return chosen if fits != "across" else [min(chosen, key=_size)]
        return []

    def _extent(self, match: Match, anchor: Anchor) -> str:
        own = self._files.locator.anchor(match.place)
        if own.code == anchor.code and own.symbol == anchor.symbol:
            (start, end), (first, last) = own.span, anchor.span
            if (start, end) == (first, last):
                return "same"
            if end <= first or last <= start:
                return "apart"
            return "inside" if first <= start and end <= last else "across"
        inside = anchor.start_line <= own.start_line and own.end_line <= anchor.end_line
        return "inside" if inside else "across"

    def _still_its_own(self, here: list[Match], memo: Memo, anchor: Anchor, held: Anchor) -> list[Match]:
        """Leaves out a match that was there before, beside the finding's own."""
        own = [Mark.read(mark) for mark in memo.own]
        texts = {mark.text for mark in own}
        unchanged = (anchor.fingerprint, anchor.span) == (held.fingerprint, held.span)
        if unchanged and all(match.hit.text in texts for match in here):
            return here
        past = self._past(memo.census)
        if past is None:
            return here
        pairing = past[1]
        exact = {(mark.text, mark.around) for mark in own}
        groups = [] if memo.gone else [group for mark in own for group in pairing.groups_of(mark)]
        possible = {match for group in groups for match in group.now}
        # Where the flagged lines were deleted, their whole symbol stands for them.
        widened = bool(memo.gone) and _length(anchor) > _length(held) + _SLACK_LINES and memo.tight
        return [
            match
            for match in here
            if (match.hit.text, match.hit.around) in exact
            or ((match not in pairing.firm or match in possible) and (match.hit.text in texts or not widened))
        ]

    def _holds_here(
        self, claim: Claim[RuleProof], memo: Memo | None, anchor: Anchor, here: list[Match]
    ) -> Outcome:
        held = claim.held
        if (
            memo
            and held
            and anchor.fingerprint != held.fingerprint
            and self._newly_broken(claim, memo, anchor)
        ):
            return _unknown("no-parse", f"The code in {anchor.path} no longer parses; mend its syntax.")
        only = here[0] if len(here) == 1 else None
        fits = only is not None and (only.hit.start_line, only.hit.end_line) == (
            anchor.start_line,
            anchor.end_line,
        )
        tight = memo.tight and only is not None if memo else fits
        if tight and claim.verdict:
            self._taken.update(here)
        changed = held is not None and (anchor.flagged != held.flagged or claim.verdict is Verdict.GONE)
        moved = self._files.locator.anchor(only.place) if only and tight and changed and not fits else None
        return self._holds(here, "matches", f"The {self._name} matches the code.", tight, moved)

    def _newly_broken(self, claim: Claim[RuleProof], memo: Memo, anchor: Anchor) -> bool:
        if claim.sighting is None or claim.sighting.readable:
            return False
        past = self._past(memo.census)
        return not (past and past[0].was_unreadable(anchor.path))

    def _refusal(self, anchor: Anchor | None) -> Outcome:
        if anchor is None:
            return _unknown("lost", f"The code is lost, so the {self._name} cannot be tried on it.")
        if not self._rule.covers(anchor.path):
            return _unknown("not-covered", f"The {self._name} does not apply to {anchor.path}.")
        why = f"The {self._name} does not match {anchor.location}"
        if trouble := self._search.unreadable.get(anchor.path):
            why += f", and {trouble.replace('it ', 'the file ', trouble.startswith('it '))}"
        lines = sorted(
            {match.hit.start_line for match in self._by_path.get(anchor.path, ())},
            key=lambda line: abs(line - anchor.start_line),
        )
        return _unknown("no-match", why + (f"; its nearest match is on line {lines[0]}." if lines else "."))

    def _anywhere(self, claim: Claim[RuleProof]) -> Outcome:
        """A finding without an anchor is about the whole repository."""
        if self._search.matches:
            memo = self._bodies.put(Memo(self._census, ()))
            why = f"The {self._name} matches in {self._search.matches[0].path}."
            silenced = all(match.silenced for match in self._search.matches)
            return Outcome(verdict=Verdict.HOLDS, cause="matches", why=why, memo=memo, silenced=silenced)
        memo_then = self._bodies.get(claim.memo, Memo) if claim.verdict else None
        past = memo_then and self._past(memo_then.census)
        if not past:
            return _unknown("no-match", f"The {self._name} matches nowhere in the repository.")
        if past[0].meaning != query_digest(self._rule.query):
            return _unknown("rule-changed", f"The {self._name} has changed, and no longer matches anywhere.")
        for path, trouble in self._search.unreadable.items():
            if trouble != SYNTAX_ERRORS or not past[0].was_unreadable(path):
                return _unknown("no-parse", f"The {self._name} cannot be tried on {path}: {trouble}.")
        return Outcome(
            verdict=Verdict.GONE, cause="fixed", why=f"The {self._name} no longer matches anywhere."
        )

    def _conclude(self, case: Case, result: Followed | Doubt | str) -> Outcome:
        if isinstance(result, Doubt):
            return _unknown(result.cause, result.why)
        if isinstance(result, Followed):
            anchor = self._files.locator.anchor(result.match.place)
            return self._holds([result.match], "moved", result.why(anchor), True, anchor)
        memo = self._bodies.put(Memo(self._census, case.memo.own, case.memo.tight, gone=result))
        why = f"The {self._name} no longer matches the code."
        if result == "deleted":
            why = f"The code was deleted, and no match of the {self._name} has taken its place."
        return Outcome(verdict=Verdict.GONE, cause=result, why=why, memo=memo)

    def _holds(self, own: list[Match], cause: str, why: str, tight: bool, anchor: Anchor | None) -> Outcome:
        memo = self._bodies.put(Memo(self._census, tuple(str(Mark.of(match)) for match in own), tight))
        silenced = all(match.silenced for match in own)
        if silenced:
            why = why.removesuffix(".") + ", but a comment silences it."
        return Outcome(
            verdict=Verdict.HOLDS, cause=cause, why=why, anchor=anchor, silenced=silenced, memo=memo
        )

    @cached_property
    def _census(self) -> Ref:
        return store_census(self._bodies, self._rule.query, query_digest(self._rule.query), self._search)

    def _past(self, ref: Ref) -> tuple[Census, Pairing] | None:
        if ref not in self._pasts:
            census = load_census(self._bodies, ref)
            self._pasts[ref] = (census, Pairing(census.marks, self._search.matches)) if census else None
        return self._pasts[ref]


def _unknown(cause: str, why: str) -> Outcome:
    return Outcome(verdict=Verdict.UNKNOWN, cause=cause, why=why)


def _length(anchor: Anchor) -> int:
    return anchor.end_line - anchor.start_line + 1


def _size(match: Match) -> tuple[int, int]:
    return match.hit.end_line - match.hit.start_line, match.hit.end_column - match.hit.start_column
