"""Decides which current symbol an anchor's symbol has become, if any."""

from bisect import bisect_left

from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.clause_list import terms_of
from findings.anchors.compare.similarity import with_new_names
from findings.anchors.search.preexisting import Preexisting
from findings.anchors.search.rank_symbols import (
    ONE_MORE_WORD,
    SAME_WORDS,
    WORTH_SHOWING,
    SymbolCandidate,
    SymbolRanking,
)
from findings.anchors.search.renamed_runs import successors
from findings.anchors.search.result import Found, Lost, describe_tokens
from findings.anchors.search.shared import SharedWork
from findings.anchors.search.shortlist import MAX_IN_FILE
from findings.anchors.search.twins import is_other_twin
from findings.anchors.stored.outline import Outline

_REWRITTEN = 0.6
"""If a symbol kept its name but is less similar than this, its code may have gone to another symbol."""
_ACCEPTED = 0.62
"""The least score at which a symbol with another name or place is accepted."""
_CLEAR_LEAD = 0.05
_SHOWN = 5


class SymbolSearch:
    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._change = shared.change
        self._preexisting = Preexisting(old, shared)
        self._ranking = SymbolRanking(old, shared)

    def run(self) -> Found | Lost:
        if same_name := self.with_same_name():
            return self._explained(self._swapped(same_name) or self._taken_over(same_name) or same_name)
        if in_order := self._in_renamed_run():
            return self._explained(in_order)
        ranked = self._ranking.ranked
        contenders = self._contenders()
        if not contenders or not self._is_strong(contenders[0]):
            if ranked and ranked[0].score >= _ACCEPTED and ranked[:1] != contenders[:1]:
                return self._lost("the code that resembles it may have existed before")
            return self._lost("no new code is similar enough")
        if not self._may_be_outranked(contenders[0]) and (chosen := self._choose(contenders)):
            return self._explained(chosen)
        return self._lost("several places are equally similar to it")

    def _in_renamed_run(self) -> SymbolCandidate | None:
        """The symbol at the old one's place among renamed neighbours, if only names differ in its code."""
        old, file = self._old, self._change.current
        if file is None or old.outline is None or not old.has_code:
            return None
        original, own = self._change.original, old.position
        if own is None and original and old.context.copy[1] == 1:
            own = next(iter(original.named.get(old.anchor.symbol or "", ())), None)
        position = None if own is None else successors(old.outline, file.outline).get(own)
        if position is None:
            return None
        symbol = file.symbols[position]
        if original and symbol.name in original.named:
            return None
        candidate = self._ranking.candidate(file, position)
        then = [symbol.own_name if word == old.own_name else word for word in old.tokens.words]
        now = file.passage(symbol.start, symbol.end, old.code.comments).words
        return candidate if candidate.similarity == 1 or with_new_names(then, now) == now else None

    def _lost(self, reason: str) -> Lost:
        shown = [each for each in self._ranking.ranked[:_SHOWN] if each.score >= WORTH_SHOWING]
        locations = tuple(each.found().location for each in shown)
        return Lost(f"{self._old.anchor.symbol} is gone, and {reason}", locations)

    def with_same_name(self) -> SymbolCandidate | None:
        """The symbol with the same full name, in the same file or in the file that it became."""
        file = self._change.current
        positions = file.named.get(self._old.anchor.symbol or "", []) if file else []
        if not file or not positions:
            return None
        nth, count = self._old.context.copy
        if len(positions) == count > nth:
            in_order = self._ranking.candidate(file, positions[nth])
            if count == 1 or in_order.similarity == 1:
                return in_order
        return self._among_overloads(file, positions)

    def _among_overloads(self, file: File, positions: list[int]) -> SymbolCandidate | None:
        """Of several symbols with the anchor's name, the one that no other old overload accounts for."""
        old, own = self._old, self._old.entry
        if len(positions) > MAX_IN_FILE and old.has_code:
            positions = [
                p for p in self._ranking.shortlist(file) if file.symbols[p].name == old.anchor.symbol
            ]
        positions = [position for position in positions if not is_other_twin(old, file, position)]
        overloads = [self._ranking.candidate(file, position) for position in positions]
        best = max(overloads, key=lambda each: each.similarity, default=None)
        if best is None or best.similarity == 1 or own is None or old.outline is None:
            return best
        outline = old.outline
        overloads = [each for each in overloads if not self._has_body_of_other(each, outline)]
        if same_signature := [each for each in overloads if each.entry.signature == own.signature]:
            return max(same_signature, key=lambda each: each.similarity)
        unclaimed = [
            each
            for each in overloads
            if each.similarity >= 0.35
            and each.entry.identity not in outline.identities
            and not self._preexisting.matches_another_better(each.file, each.position, each.similarity)
        ]
        return max(unclaimed, key=lambda each: each.similarity, default=None)

    def _has_body_of_other(self, overload: SymbolCandidate, outline: Outline) -> bool:
        return any(
            position != self._old.position and outline.entries[position].full_name == overload.entry.full_name
            for position in outline.by_content.get(overload.entry.content, [])
        )

    def _swapped(self, same_name: SymbolCandidate) -> SymbolCandidate | None:
        """If the name now has a sibling's old body, the unchanged old body under another name."""
        old, file = self._old, same_name.file
        if same_name.similarity == 1 or old.entry is None or old.outline is None:
            return None
        had_that_body = old.outline.by_content.get(same_name.entry.content, [])
        if not any(old.outline.entries[position].name for position in had_that_body):
            return None
        for position in file.outline.by_content.get(old.entry.content, [])[:MAX_IN_FILE]:
            entry = file.outline.entries[position]
            had_it_already = any(each.content == entry.content for each in old.outline.named(entry))
            if entry.name and position != same_name.position and not had_it_already:
                candidate = self._ranking.candidate(file, position)
                if candidate.similarity == 1:
                    return candidate
        return None

    def _taken_over(self, same_name: SymbolCandidate) -> SymbolCandidate | None:
        """The symbol that has the old code, if the old name has been given to different code."""
        old = self._old
        if same_name.similarity >= _REWRITTEN or old.code.partial or len(terms_of(old.passage)) <= 12:
            return None
        words = same_name.file.tokens(same_name.symbol.start, same_name.symbol.end).words
        found = []
        for candidate in self._ranking.ranked:
            # A function that hands most of its work to a helper is still the same function.
            least = 0.97 if candidate.symbol.own_name in words else 0.85
            if candidate.similarity >= least and self._is_available(candidate):
                found.append(candidate)
        return found[0] if len(found) == 1 else None

    def _is_available(self, candidate: SymbolCandidate) -> bool:
        """Whether the candidate is new code that no other old symbol accounts for."""
        preexisting, file, position = self._preexisting, candidate.file, candidate.position
        if candidate.score < WORTH_SHOWING:
            return False
        is_new = preexisting.is_new_symbol(file, position)
        if not is_new and not preexisting.was_overwritten(file, position, candidate.similarity):
            return False
        return not preexisting.matches_another_better(file, position, candidate.similarity)

    def _contenders(self) -> list[SymbolCandidate]:
        """The best available candidate, followed by those that it does not clearly beat."""
        contenders: list[SymbolCandidate] = []
        for candidate in self._ranking.ranked:
            if contenders:
                # The weaker the best candidate is, the further ahead it must be.
                best = contenders[0]
                if best.score - candidate.score >= _CLEAR_LEAD + 0.4 * (1 - best.similarity):
                    break
            if self._is_available(candidate):
                contenders.append(candidate)
        return contenders

    def _is_strong(self, candidate: SymbolCandidate) -> bool:
        """A candidate with neither the old name nor the old file needs more similar tokens."""
        name = self._ranking.same_name(candidate)
        least = 0.72
        if name >= SAME_WORDS or self._change.is_current(candidate.file):
            least = 0.0
        elif name >= ONE_MORE_WORD:
            least = 0.6
        return candidate.score >= _ACCEPTED and candidate.similarity >= least

    def _may_be_outranked(self, candidate: SymbolCandidate) -> bool:
        """Whether a much better candidate was rejected only because its file's earlier content is unknown."""
        best = self._ranking.ranked[0]
        return (
            candidate.similarity < 0.95
            and best.score > candidate.score + 0.1
            and self._preexisting.earlier_outline(best.file) is None
        )

    def _choose(self, contenders: list[SymbolCandidate]) -> SymbolCandidate | None:
        """Breaks a tie between candidates, or between old symbols with identical bodies."""
        new = [each for each in contenders if self._preexisting.is_new_symbol(each.file, each.position)]
        tied = new or contenders
        best, identical = tied[0], self._preexisting.identical_vanished()
        if len(tied) == 1 and (len(identical) <= 1 or best.symbol.own_name == self._old.own_name):
            return best
        if in_order := self._in_same_order(tied, identical):
            return in_order
        if len(tied) == 1:
            return best if self._ranking.same_neighbours(best) == 1 else None
        return best if self._stands_out(best, tied[1:]) else None

    def _stands_out(self, best: SymbolCandidate, others: list[SymbolCandidate]) -> bool:
        """Whether the best of several close candidates has evidence of a kind that the others lack."""
        ranking = self._ranking
        if any(each.similarity == 1 for each in others):
            return False
        if best.similarity == 1:
            return True
        same_name = [each for each in others if ranking.same_name(each) == 1]
        if ranking.is_in_same_slot(best):
            return not any(map(ranking.has_same_parameters, same_name))
        keeps_header = ranking.same_name(best) == 1 and ranking.has_same_parameters(best)
        return keeps_header and not same_name and best.score - others[0].score >= 2 * _CLEAR_LEAD

    def _in_same_order(self, tied: list[SymbolCandidate], identical: list[int]) -> SymbolCandidate | None:
        """Identical symbols that were all renamed at once are assumed to have kept their order."""
        file, own = tied[0].file, self._old.position
        if own is None or any(each.file.path != file.path for each in tied):
            return None
        positions = sorted(each.position for each in tied)
        if len(positions) < len(identical):
            # A shortlist holds only some of a large group of identical symbols.
            positions = file.outline.by_content[tied[0].entry.content]
        if len(positions) != len(identical):
            return None
        position = positions[bisect_left(identical, own)]
        if position >= len(file.symbols) or not self._preexisting.is_new_symbol(file, position):
            return next((each for each in tied if each.position == position), None)
        return self._ranking.candidate(file, position)

    def _explained(self, candidate: SymbolCandidate) -> Found:
        anchor, symbol, similarity = self._old.anchor, candidate.symbol, candidate.similarity
        other_file = candidate.file.path != anchor.path
        if self._change.is_current(candidate.file) and symbol.name == anchor.symbol:
            how = "the same symbol in the moved file" if other_file else "the same symbol"
            if similarity == 1:
                return candidate.found(how)
            return candidate.found(f"{how}, edited", min(0.8 + similarity / 4, 0.99))
        how, renamed = describe_tokens(similarity), symbol.own_name != self._old.own_name
        if renamed:
            how += " under another name"
        if other_file:
            how += " in another file"
        elif not renamed:
            how += " in another scope"
        return candidate.found(how, 0.98 if similarity == 1 else min(0.5 + 0.45 * similarity, 0.95))
