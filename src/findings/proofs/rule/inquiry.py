"""The search for a match that is no longer at its place: it has moved, it is in doubt, or it is gone."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

import msgspec
from msgspec import Struct

from findings.model.anchor import Anchor, Sighting
from findings.model.proof import RuleProof
from findings.proofs.claim import Claim
from findings.proofs.rule.census import Census, Group, Mark, Memo, Pairing
from findings.proofs.rule.change import Change
from findings.proofs.rule.definition import Query, Rule, query_digest
from findings.proofs.rule.engine import Match, Search, position
from findings.proofs.rule.languages import language_of, relatives
from findings.proofs.rule.matching import SYNTAX_ERRORS, checksum, squeezed
from findings.proofs.rule.samples import Sample
from findings.proofs.rule.surroundings import Surroundings
from findings.proofs.rule.validation import fault

_TwinKey = tuple[str, str, str, str]
_TELLING_LENGTH = 6
"""Flagged code that is shorter turns up in any file by chance."""


class Case(Struct, frozen=True):
    rule: Rule
    claim: Claim[RuleProof]
    sighting: Sighting
    held: Anchor
    memo: Memo
    census: Census
    pairing: Pairing

    @property
    def twin_keys(self) -> list[_TwinKey]:
        """Equal for the findings on identical matches in one symbol."""
        marks = [] if self.memo.gone else self.memo.marks
        return [(self.memo.census, *mark.twin_key) for mark in marks]


class Doubt(Struct, frozen=True):
    cause: str
    why: str


class Rivals(Struct, frozen=True):
    """The rule's other findings in this run."""

    taken: dict[Match, Memo]
    """The matches that are theirs, each with its finding's memo. Matching is one to one."""
    missing: Counter[_TwinKey]
    """The findings whose match is not at its place, counted with their twins."""
    census_of: Callable[[Memo], Census | None]

    def owns_apart(self, match: Match, memo: Memo) -> bool:
        """Whether the match is that of a finding which was once seen beside this one, and so is another."""
        owner = self.taken.get(match)
        if owner is None:
            return False
        both = [*owner.marks, *memo.marks]
        return any(census and census.has_all(both) for census in map(self.census_of, (memo, owner)))


class Inquiry:
    def __init__(self, case: Case, search: Search, code: Surroundings, rivals: Rivals) -> None:
        self.case = case
        self._name = case.rule.name
        self._search = search
        self._code = code
        self._rivals = rivals
        self._own = case.memo.marks
        self._texts = {mark.text for mark in self._own}
        self._change = Change(code, case.held, case.claim.held_commit, case.sighting)

    @property
    def cause(self) -> str:
        """Why it is gone, if it is."""
        return self.case.memo.gone or ("deleted" if self._change.is_deletion else "fixed")

    def survivor(self) -> Match | None:
        """The very same match, elsewhere than the locator looked."""
        return None if self.case.memo.gone else self._only(self._survivors())

    def successor(self) -> Match | None:
        """The match that it has become, or as which it has returned."""
        return self._only(self._returned() if self.case.memo.gone else self._successors())

    def _only(self, found: list[Match]) -> Match | None:
        decided = len(found) == 1 or (found and len(self._own) > 1)
        return found[0] if decided and self.case.sighting.readable else None

    def describe(self, match: Match) -> str:
        noun = "call" if match.hit.is_call else "match"
        if self.case.memo.gone:
            return f"The {noun} is back in {_place(match)}."
        if Mark.of(match)[:2] in {mark[:2] for mark in self._own}:
            return f"The {noun} changed within {_place(match)}, and still matches."
        return f"The {noun} moved to {_place(match)}."

    def doubt(self) -> Doubt | None:
        """The first reason not to call it gone."""
        checks = [self._unreadable, self._uncovered, self._weakened, self._disguised]
        if not self.case.memo.gone:
            checks += [
                self._twins,
                self._new_match,
                self._older_match,
                self._unreadable_other,
                self._out_of_sight,
            ]
        return next(filter(None, (check() for check in checks)), None)

    @cached_property
    def _groups(self) -> list[Group]:
        return [group for mark in self._own for group in self.case.pairing.groups_of(mark)]

    def _free(self, matches: list[Match]) -> list[Match]:
        return [match for match in matches if match not in self._rivals.taken]

    def _survivors(self) -> list[Match]:
        firsts = [groups[0] for mark in self._own if (groups := self.case.pairing.groups_of(mark))]
        return self._free([match for group in firsts if group.firm and not group.lost for match in group.now])

    @cached_property
    def _candidates(self) -> list[Match]:
        """The matches for which no other match of the census answers."""
        alike = (group.now for group in self._groups if not (group.firm and group.lost))
        return sorted(self.case.pairing.new.union(*alike), key=position)

    def _successors(self) -> list[Match]:
        change, found = self._change, self._free(self._candidates)
        if any(group.lost for group in self._groups if not group.firm) and change.is_rewrite:
            return []  # an older match changed as well, and either of them may have been fixed
        identical = [match for match in found if match.hit.text in self._texts]
        named = [match for match in found if change.names(match)]
        near = [match for match in found if self._is_in_its_symbol(match)]
        ranks = (
            [match for match in identical if match in named or match in near],
            named,
            [match for match in near if not change.is_rewrite or change.resembles(match, self.case.rule)],
            [match for match in identical if not change.is_rewrite or change.reaches(match)],
        )
        return next(filter(None, ranks), [])

    def _is_in_its_symbol(self, match: Match) -> bool:
        if match.path != self._change.path or not match.hit.scope:
            return False
        symbol = (self._change.seen.symbol or "") if self._change.seen else ""
        same = any(mark.scope == Mark.of(match).scope for mark in self._own)
        return same or tuple(symbol.split(".")[-len(match.hit.scope) :]) == match.hit.scope

    def _returned(self) -> list[Match]:
        """The match of a resolved finding, when it is back in its symbol or its symbol is back."""
        pairing = self.case.pairing
        found = []
        for match in self._free(self._search.matches):
            if match.hit.text in self._texts and match not in pairing.firm:
                mark = Mark.of(match)
                top_level = match.path == self._change.path and any(
                    one.scope == mark.scope for one in self._own
                )
                restored = match in pairing.new and any(
                    one.around == mark.around
                    or (mark.body and (one.body == mark.body or one.scope == mark.scope))
                    for one in self._own
                )
                if top_level or self._is_in_its_symbol(match) or (restored and self._change.seen is None):
                    found.append(match)
        found = found or [match for match in self._free(list(pairing.new)) if self._change.calls(match)]
        arounds, line = {mark.around for mark in self._own}, self.case.held.start_line
        found.sort(
            key=lambda one: (one.hit.around not in arounds, abs(one.hit.start_line - line), position(one))
        )
        return found[:1]

    def _unreadable(self) -> Doubt | None:
        path, rule = self._change.path, self.case.rule
        trouble = self._search.unreadable.get(path)
        language = rule.query.language_for(path)
        if trouble is None and path in self._code.tree.blobs:
            # The search passes over binary files and those that lack the rule's words.
            if self._code.locator.source(path) is None:
                trouble = "it is binary"
            elif language and rule.query.config:
                trouble = self._code.searchable(path, language).trouble
        excused = trouble == SYNTAX_ERRORS and self._had_errors(path, language or "")
        if self.case.sighting.readable and (trouble is None or excused):
            return None
        if trouble in (None, SYNTAX_ERRORS):
            return Doubt("no-parse", f"The code in {path} does not parse, so the {self._name} cannot tell.")
        return Doubt("no-parse", f"The {self._name} cannot be tried on {path}: {trouble}.")

    def _had_errors(self, path: str, language: str) -> bool:
        census = self.case.census
        if census.was_unreadable(path) or census.was_unreadable(self.case.held.path):
            return True
        # Once it is fixed, the file may lack the rule's words, and then no census knows of its errors.
        return bool(self.case.memo.gone and language) and self._change.seen is not None

    def _uncovered(self) -> Doubt | None:
        path = self._change.path
        if self.case.rule.covers(path):
            return None
        return Doubt("not-covered", f"The code is in {path}, where the {self._name} does not look.")

    def _weakened(self) -> Doubt | None:
        case = self.case
        if case.census.meaning == query_digest(case.rule.query):
            return None
        why = f"The {self._name} has changed, and no longer matches the code that held."
        excerpt = self._code.locator.excerpt(case.held)
        sample = Sample(case.held, self._change.held_file, excerpt, case.census.query, frozenset(self._texts))
        if not sample.is_matched_by(case.rule):
            return Doubt("rule-changed", why)
        if not case.memo.gone and (match := self._match_of_former(case.census.query)):
            why = f"The {self._name} has changed; as it was, it would still match in {_place(match)}."
            return Doubt("rule-changed", why)
        return None

    def _match_of_former(self, query: Query) -> Match | None:
        """A match of the rule as it was that is this finding's, or new, in the files that changed."""
        if fault(query):
            return None
        former = msgspec.structs.replace(self.case.rule, query=query)
        paths = sorted({self._change.path, *self._change.changed_files} & self._code.tree.blobs.keys())
        matches = [
            match
            for path in paths
            if (language := query.language_for(path)) is not None
            for match in self._code.matches(former, path, language)
        ]
        pairing = Pairing(self.case.census.marks, matches)
        groups = [group for mark in self._own for group in pairing.groups_of(mark)]
        found = pairing.new.union(*(group.now for group in groups)) - set(self._search.matches)
        return min(found, key=position, default=None)

    def _disguised(self) -> Doubt | None:
        if self.case.rule.query.config and self._change.is_layout:
            return Doubt("disguised", f"Only the layout has changed, yet the {self._name} no longer matches.")
        how = self._change.disguise(self.case.rule)
        why = f"The {self._name} no longer matches as written, but the code seems to do the same {how}."
        return Doubt("disguised", why) if how else None

    def _twins(self) -> Doubt | None:
        """Identical matches have become fewer. It takes the locator's word for which one went."""
        sighting = self.case.sighting
        sure = sighting.anchor is not None or (sighting.remains is not None and not sighting.candidates)
        claimants = max((self._rivals.missing[key] for key in self.case.twin_keys), default=0)
        for group in self._groups:
            left = [match for match in group.now if not self._rivals.owns_apart(match, self.case.memo)]
            if group.firm and left and not (sure and claimants <= group.lost):
                why = f"An identical match is left in {_place(left[0])}, and it may be this one."
                return Doubt("ambiguous", why)
        return None

    def _new_match(self) -> Doubt | None:
        for match in self._candidates:
            is_another = self._rivals.owns_apart(match, self.case.memo)
            if self._change.names(match) if is_another else self._may_be_it(match):
                why = f"The match is gone from here, but a new one in {_place(match)} may be the same."
                return Doubt("new-match", why)
        return None

    def _may_be_it(self, match: Match) -> bool:
        change = self._change
        if change.reaches(match) or change.is_related(match):
            return True
        alike = match.hit.text in self._texts or change.resembles(match, self.case.rule)
        return (alike or not change.is_rewrite) and not change.left_alone(match.path)

    def _older_match(self) -> Doubt | None:
        match = next(filter(self._change.calls, self._search.matches), None)
        if match is None:
            return None
        return Doubt("new-match", f"The code now calls {_place(match)}, where the {self._name} matches too.")

    def _unreadable_other(self) -> Doubt | None:
        change = self._change
        for path, trouble in self._search.unreadable.items():
            fresh = not self.case.census.was_unreadable(path)
            if path == change.path or not (
                fresh or (trouble != SYNTAX_ERRORS and path in change.changed_files)
            ):
                continue
            if not change.is_rewrite or change.new_words & self._code.words(path):
                return Doubt("no-parse", f"The match may have moved to {path}, but {trouble}.")
        return None

    def _out_of_sight(self) -> Doubt | None:
        for path in self._change.changed_files:
            if not self.case.rule.covers(path) and self._has_moved_to(path):
                why = f"The code seems to have moved to {path}, where the {self._name} does not look."
                return Doubt("not-covered", why)
        return None

    def _has_moved_to(self, path: str) -> bool:
        change = self._change
        for match in self._beyond_the_globs(path):
            pasted = match.hit.text in self._texts and not change.is_rewrite and not change.left_alone(path)
            if pasted or change.reaches(match):
                return True
            if change.seen is None and checksum(".".join(match.hit.scope)) in {
                one.scope for one in self._own
            }:
                return True
        flagged = squeezed(change.held_lines)
        vanished = change.path not in self._code.tree.blobs and len(flagged) >= _TELLING_LENGTH
        return vanished and flagged in self._code.squeezed(path)

    def _beyond_the_globs(self, path: str) -> Iterator[Match]:
        rule = self.case.rule
        language = language_of(path) or ""
        if rule.query.regex:
            yield from self._code.matches(rule, path, "")
        elif any(language in relatives(one) for one in rule.languages):
            query = Query(languages=(language,), config=rule.query.config)
            if not fault(query):
                yield from self._code.matches(msgspec.structs.replace(rule, query=query), path, language)


def _place(match: Match) -> str:
    return f"`{'.'.join(match.hit.scope)}` in {match.path}" if match.hit.scope else match.path
