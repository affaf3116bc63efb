"""Finds what became of an anchor's symbol."""

from functools import cached_property

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, fingerprint_of, nameless_words
from findings.anchors.code.files import File, Files
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.similarity import Terms, coverage, ratio, terms, with_new_names
from findings.anchors.search.preexisting import Novelty
from findings.anchors.search.result import Lost, Spot
from findings.anchors.search.tree_diff import Changes
from findings.anchors.stored.outline import OutlineEntry, kinship, owner_of, words_of
from findings.syntax.symbols import Symbol

_REWRITTEN = 0.6
"""A symbol that kept its name but is less alike than this may have handed its code to another."""
_ACCEPTED = 0.62
_CLEAR_LEAD = 0.05
_WORTH_SHOWING = 0.4
_SHOWN = 5
_MAX_FILES = 24


class Candidate(Struct, frozen=True):
    file: File
    position: int
    likeness: float
    """Of its tokens to the old ones; 1 for the same fingerprint."""
    score: float = 0.0

    @property
    def symbol(self) -> Symbol:
        return self.file.symbols[self.position]

    @property
    def entry(self) -> OutlineEntry:
        return self.file.outline.entries[self.position]

    def spot(self, how: str = "", confidence: float = 1.0) -> Spot:
        return Spot(self.file, self.symbol.start, self.symbol.end, how, confidence)


def likely_files(trail: OldCode, vocabulary: frozenset[bytes], changes: Changes, files: Files) -> list[File]:
    """The changed files that have most of some code's words. Only those are parsed."""
    shares = [(-len(vocabulary & files.vocabulary(path)), path) for path in changes.related]
    best = [path for shared, path in sorted(shares)[:_MAX_FILES] if -shared >= 0.35 * len(vocabulary)]
    return [file for path in best if (file := files.get(path)) and not file.is_opaque]


class HomeSearch:
    def __init__(self, trail: OldCode, changes: Changes, files: Files, novelty: Novelty) -> None:
        self._trail = trail
        self._changes = changes
        self._files = files
        self._novelty = novelty

    def run(self) -> Spot | Lost:
        namesake = self.namesake()
        if namesake:
            return self._swapped(namesake) or self._explained(self._heir(namesake) or namesake)
        ranked = self._ranked()
        shown = tuple(c.spot().location for c in ranked[:_SHOWN] if c.score >= _WORTH_SHOWING)
        free = [candidate for candidate in ranked if self._is_free(candidate)]
        gone = f"{self._trail.anchor.symbol} is gone, and"
        if not free or not self._is_strong(free[0]):
            if ranked and ranked[0].score >= _ACCEPTED and ranked[:1] != free[:1]:
                return Lost(f"{gone} what is like it may have been there before", shown)
            return Lost(f"{gone} nothing new is enough like it", shown)
        chosen = None if self._is_outshone(free[0], ranked[0]) else self._among_equals(self._tied(free))
        return self._explained(chosen) if chosen else Lost(f"{gone} several places are as like it", shown)

    def _is_strong(self, candidate: Candidate) -> bool:
        """With neither its name nor its file to go by, more of the tokens must agree."""
        # A function that leaves its file often becomes public on the way: `_load` or `load` to `Load`.
        same_name = terms([candidate.symbol.own_name]) == terms([self._trail.own_name])
        known = same_name or self._novelty.is_successor(candidate.file)
        return candidate.score >= _ACCEPTED and (known or candidate.likeness >= 0.72)

    def _is_outshone(self, free: Candidate, best: Candidate) -> bool:
        """A much better candidate was set aside only because nothing is known of its file's past."""
        return (
            free.likeness < 0.95 and best.score > free.score + 0.1 and self._novelty.past(best.file) is None
        )

    def _tied(self, free: list[Candidate]) -> list[Candidate]:
        # The weaker the best candidate is, the further ahead it must be.
        best = free[0]
        lead = _CLEAR_LEAD + 0.4 * (1 - best.likeness)
        tied = [other for other in free if best.score - other.score < lead]
        return [c for c in tied if self._novelty.is_new_symbol(c.file, c.position)] or tied

    def _heir(self, namesake: Candidate) -> Candidate | None:
        """The symbol that has the code, when the old name has been given to something else."""
        if namesake.likeness >= _REWRITTEN or self._trail.code.partial or len(self._terms) <= 12:
            return None
        words = namesake.file.tokens(namesake.symbol.start, namesake.symbol.end).words
        heirs = [
            candidate
            for candidate in self._ranked()
            # A function that hands most of its work to a helper is still that function.
            if candidate.likeness >= (0.97 if candidate.symbol.own_name in words else 0.85)
            and self._is_free(candidate)
        ]
        return heirs[0] if len(heirs) == 1 else None

    @cached_property
    def _terms(self) -> Terms:
        return terms(self._trail.tokens.words)

    def _likeness(self, file: File, symbol: Symbol) -> float:
        trail = self._trail
        if self._is_unchanged(file, symbol):
            return 1.0
        words = file.tokens(symbol.start, symbol.end, trail.code.comments).words
        if not trail.has_code:
            return 0.0
        if trail.code.partial:
            return 0.9 * coverage(self._terms, terms(words)) ** 2
        plain = ratio(self._terms, terms(words))
        renamed = with_new_names(trail.tokens.words, words) if plain > 0.2 else trail.tokens.words
        return 0.99 * max(plain, 0.95 * ratio(terms(renamed), terms(words)))

    def _is_unchanged(self, file: File, symbol: Symbol) -> bool:
        return fingerprint_of(nameless_words(file, Unit.of(symbol))) == self._trail.anchor.fingerprint

    def _candidate(self, file: File, position: int) -> Candidate:
        return Candidate(file, position, self._likeness(file, file.symbols[position]))

    def namesake(self) -> Candidate | None:
        """The symbol of the same name in the same file; of overloads, the one that no other accounts for."""
        file, trail = self._changes.successor, self._trail
        positions = file.named.get(trail.anchor.symbol or "", []) if file else []
        if not file or not positions:
            return None
        nth, count = trail.context.copy
        found = [self._candidate(file, position) for position in positions]
        if len(found) == count == 1:
            return found[0]
        old = trail.entry
        if same := [c for c in found if c.likeness == 1]:
            return found[nth] if len(found) == count and nth < count and found[nth] in same else same[0]
        if old is None or trail.outline is None:
            return max(found, key=lambda candidate: candidate.likeness)
        others = [trail.outline.entries[p] for p in trail.outline.by_name[old[:2]] if p != trail.position]
        free = [c for c in found if not any(c.entry.content == o.content for o in others)]
        free = [
            c
            for c in free
            if c.entry.signature == old.signature or all(c.entry.signature != o.signature for o in others)
        ]
        free = [
            c
            for c in free
            if c.entry.signature == old.signature
            or not self._novelty.has_better_claim(c.file, c.position, c.likeness)
        ]
        best = max(free, key=lambda c: (c.entry.signature == old.signature, c.likeness), default=None)
        return best if best and (best.entry.signature == old.signature or best.likeness >= 0.35) else None

    def _swapped(self, namesake: Candidate) -> Spot | None:
        """When the name now belongs to a sibling's code, the old code under another name is the one."""
        trail, file = self._trail, namesake.file
        if namesake.likeness == 1 or trail.entry is None or trail.outline is None:
            return None
        for position, entry in enumerate(file.outline.entries[: len(file.symbols)]):
            if entry.content == trail.entry.content and position != namesake.position:
                was = [trail.outline.entries[p].content for p in trail.outline.by_name.get(entry[:2], [])]
                taken = any(e.content == namesake.entry.content for e in trail.outline.entries if e.name)
                if taken and entry.content not in was and self._is_unchanged(file, file.symbols[position]):
                    return self._explained(Candidate(file, position, 1.0))
        return None

    def _ranked(self) -> list[Candidate]:
        trail, successor = self._trail, self._changes.successor
        if trail.has_code:
            files = likely_files(trail, trail.vocabulary, self._changes, self._files)
        else:
            files = [file for path in self._changes.related[:200] if (file := self._files.get(path))]
        if successor and all(file.path != successor.path for file in files):
            files.append(successor)
        found = [
            self._scored(self._candidate(file, position))
            for file in files
            for position, symbol in enumerate(file.symbols)
            if self._is_worth_comparing(file, symbol)
        ]
        return sorted(
            found, key=lambda candidate: (-candidate.score, candidate.file.path, candidate.position)
        )

    def _is_worth_comparing(self, file: File, symbol: Symbol) -> bool:
        trail = self._trail
        if not trail.has_code:
            return True
        if symbol.kind is not trail.code.kind:
            return False
        if symbol.own_name == trail.own_name:
            return True
        shared = trail.vocabulary.intersection(words_of(file.text[symbol.start : symbol.end]))
        return len(shared) >= 0.25 * len(trail.vocabulary)

    def _scored(self, candidate: Candidate) -> Candidate:
        trail, symbol = self._trail, candidate.symbol
        name = (
            1.0
            if symbol.own_name == trail.own_name
            else 0.6 * ratio(terms([trail.own_name]), terms([symbol.own_name]))
        )
        family = self._family(candidate)
        # Any two short functions are much alike, so their likeness says less.
        doubt = 2.5 / (len(self._terms) + 4) if trail.has_code else 0.1
        score = candidate.likeness * (1 - doubt * (1 if candidate.likeness == 1 else 1.5)) - 0.1
        score += 0.25 * name + 0.15 * family + 0.08 * self._is_in_place(candidate)
        if score > _WORTH_SHOWING - 0.15:
            score += 0.25 * self._same_comments(candidate)
        return Candidate(candidate.file, candidate.position, candidate.likeness, score)

    def _same_comments(self, candidate: Candidate) -> float:
        """Comments are no part of the code, but they often outlive its names."""
        file, symbol = candidate.file, candidate.symbol
        then = terms(self._trail.comments)
        now = terms([file.text[start:end] for start, end in file.lexed(symbol.start, symbol.end).comments])
        return max(2 * ratio(then, now) - 1, 0) if len(then) >= 4 else 0.0

    def _family(self, candidate: Candidate) -> float:
        """From 0 to 1: whether the candidate stands among the old symbol's siblings."""
        trail, file, old = self._trail, candidate.file, self._trail.entry
        at_home = self._novelty.is_successor(file)
        same_owner = owner_of(candidate.symbol.name, candidate.symbol.own_name) == trail.owner
        if at_home and same_owner:
            return 1.0
        if old is None or trail.outline is None:
            return 0.5 * at_home
        then = [entry for entry in trail.outline.entries if entry.owner == old.owner and entry.name]
        now = [entry for entry in file.outline.entries if entry.owner == candidate.entry.owner and entry.name]
        return min(0.7 * kinship(then, now) + 0.3 * at_home + 0.5 * (same_owner and bool(trail.owner)), 1)

    def _is_in_place(self, candidate: Candidate) -> float:
        """The share of its two neighbours that were the old symbol's."""
        trail = self._trail
        if trail.outline is None or trail.position is None:
            return 0.0
        then = _neighbours(trail.outline.entries, trail.position)
        now = _neighbours(candidate.file.outline.entries, candidate.position)
        return sum(old == new for old, new in zip(then, now, strict=True)) / 2

    def _is_free(self, candidate: Candidate) -> bool:
        novelty, place = self._novelty, (candidate.file, candidate.position)
        if candidate.score < _WORTH_SHOWING or novelty.has_better_claim(*place, candidate.likeness):
            return False
        return novelty.is_new_symbol(*place) or novelty.was_taken_over(*place, candidate.likeness)

    def _among_equals(self, tied: list[Candidate]) -> Candidate | None:
        rivals = self._novelty.equal_rivals()
        best = tied[0]
        if len(tied) == 1 and (len(rivals) <= 1 or best.symbol.own_name == self._trail.own_name):
            return best
        if len(rivals) == len(tied) and len({candidate.file.path for candidate in tied}) == 1:
            # Twins that were all renamed at once are taken to have kept their order.
            return sorted(tied, key=lambda candidate: candidate.position)[rivals.index(self._trail.position)]
        if len(tied) == 1:
            return best if self._is_in_place(best) == 1 else None
        exact = [candidate for candidate in tied if candidate.likeness == 1]
        return best if exact == [best] else None

    def _explained(self, candidate: Candidate) -> Spot:
        anchor, symbol, likeness = self._trail.anchor, candidate.symbol, candidate.likeness
        tokens = "the same tokens" if likeness == 1 else f"similar tokens ({likeness:.0%} alike)"
        if self._novelty.is_successor(candidate.file) and symbol.name == anchor.symbol:
            moved = " in the moved file" if candidate.file.path != anchor.path else ""
            edited = "" if likeness == 1 else ", edited"
            return candidate.spot(
                f"the same symbol{moved}{edited}", 1.0 if likeness == 1 else min(0.8 + likeness / 4, 0.99)
            )
        renamed = " under another name" if symbol.own_name != self._trail.own_name else ""
        elsewhere = candidate.file.path != anchor.path
        moved = " in another file" if elsewhere else "" if renamed else " in another scope"
        return candidate.spot(
            f"{tokens}{renamed}{moved}", 0.98 if likeness == 1 else min(0.5 + 0.45 * likeness, 0.95)
        )


def _neighbours(entries: list[OutlineEntry], position: int) -> tuple[int, int]:
    """The names of the siblings before and after; 0 at either end."""
    owner = entries[position].owner
    before = next((e.name for e in reversed(entries[:position]) if e.owner == owner), 0)
    return before, next((e.name for e in entries[position + 1 :] if e.owner == owner), 0)
