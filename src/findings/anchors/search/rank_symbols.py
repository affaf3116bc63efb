"""Scores the current symbols by how likely each is to be an anchor's old symbol."""

from functools import cached_property

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, fingerprinted
from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.clause_list import terms_of
from findings.anchors.compare.similarity import coverage, ratio, terms, with_new_names
from findings.anchors.search.result import Found
from findings.anchors.search.shared import SharedWork
from findings.anchors.search.shortlist import MAX_IN_FILE, changed_paths, contents_of, likely_files
from findings.anchors.stored.outline import OutlineEntry, name_hash, owner_of
from findings.syntax.symbols import Symbol

WORTH_SHOWING = 0.4
"""A candidate with a lower score is never chosen, and is not listed for a lost finding."""
SAME_WORDS = 0.9
"""The similarity of names that differ only in spelling, as `load`, `_load` and `Load` do."""
ONE_MORE_WORD = 0.7
"""The similarity of names such as `readFile` and `readTextFile`."""
_FILES_WITHOUT_CODE = 200
"""How many files are searched by fingerprint when the stored code was redacted."""

# What each kind of evidence adds to the score, beside the similarity of the tokens.
_NAME = 0.25
_SIBLINGS = 0.15
_NEIGHBOURS = 0.08
_SAME_SLOT = 0.07
_COMMENTS = 0.25


class SymbolCandidate(Struct, frozen=True):
    file: File
    position: int
    similarity: float
    """Of its tokens to the old ones. Only the same fingerprint gives 1."""
    score: float = 0.0

    @property
    def symbol(self) -> Symbol:
        return self.file.symbols[self.position]

    @property
    def entry(self) -> OutlineEntry:
        return self.file.outline.entries[self.position]

    def found(self, how: str = "", confidence: float = 1.0) -> Found:
        return Found(self.file, self.symbol.start, self.symbol.end, how, confidence)


class SymbolRanking:
    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._shared = shared
        self._change = shared.change

    def candidate(self, file: File, position: int) -> SymbolCandidate:
        """Compares one symbol's tokens with the old ones. The result has no score yet."""
        return SymbolCandidate(file, position, self._similarity(file, file.symbols[position]))

    def _similarity(self, file: File, symbol: Symbol) -> float:
        old = self._old
        if fingerprinted(file, Unit.of(symbol))[1] == old.anchor.fingerprint:
            return 1.0
        if not old.has_code:
            return 0.0
        new = file.passage(symbol.start, symbol.end, old.code.comments)
        if old.code.partial:
            self._shared.budget.spend(len(old.tokens))
            return 0.9 * coverage(terms_of(old.passage), terms_of(new)) ** 2
        self._shared.budget.spend(len(new.words))
        plain = ratio(terms_of(old.passage), terms_of(new))
        if plain <= 0.2:
            return 0.99 * plain
        renamed = ratio(terms(with_new_names(old.tokens.words, new.words)), terms_of(new))
        return 0.99 * max(plain, 0.95 * renamed)

    @cached_property
    def ranked(self) -> list[SymbolCandidate]:
        """The candidates in all changed files, best first."""
        found = [
            self._scored(self.candidate(file, position))
            for file in self._files()
            for position in self._worth_comparing(file)
        ]
        return sorted(found, key=lambda each: (-each.score, each.file.path, each.position))

    def _files(self) -> list[File]:
        change = self._change
        if self._old.has_code:
            files = likely_files(self._old.stored.vocabulary, change)
        else:
            paths = changed_paths(None, change, _FILES_WITHOUT_CODE)
            files = [file for path in paths if (file := change.files.get(path))]
        if change.current and not any(map(change.is_current, files)):
            files.append(change.current)
        return files

    def _worth_comparing(self, file: File) -> list[int]:
        old = self._old
        if not old.has_code:
            self._shared.budget.spend(len(file.symbols))
            return list(range(len(file.symbols)))
        vocabulary, contents = old.stored.vocabulary, contents_of(file)
        return [
            position
            for position in self.shortlist(file)
            if file.symbols[position].own_name == old.own_name
            or len(vocabulary & contents.symbol_vocabulary(position)) >= 0.25 * len(vocabulary)
        ]

    def shortlist(self, file: File) -> list[int]:
        """The symbols of the old one's kind that share its rare words, its name or its body."""
        old, outline = self._old, file.outline
        positions = set(contents_of(file).symbols_like(old.stored.vocabulary, old.code.kind))
        positions.update(outline.by_own_name.get(name_hash(old.own_name), [])[:MAX_IN_FILE])
        if old.entry:
            positions.update(outline.by_content.get(old.entry.content, [])[:MAX_IN_FILE])
        symbols = file.symbols
        return sorted(p for p in positions if p < len(symbols) and symbols[p].kind is old.code.kind)

    def _scored(self, candidate: SymbolCandidate) -> SymbolCandidate:
        old, similarity = self._old, candidate.similarity
        # Any two short functions are much alike, so their similarity says less.
        doubt = 2.5 / (len(terms_of(old.passage)) + 4) if old.has_code else 0.1
        if similarity < 1:
            doubt *= 1.5
        score = similarity * (1 - doubt) - 0.1
        score += _NAME * self.same_name(candidate)
        score += _SIBLINGS * self._same_siblings(candidate)
        score += _NEIGHBOURS * self.same_neighbours(candidate)
        if similarity >= 0.5 and self.is_in_same_slot(candidate) and self.has_same_parameters(candidate):
            score += _SAME_SLOT
        if score > WORTH_SHOWING - 0.15:
            score += _COMMENTS * self._same_comments(candidate)
        return SymbolCandidate(candidate.file, candidate.position, similarity, score)

    def same_name(self, candidate: SymbolCandidate) -> float:
        """How similar the two own names are, from 0 to 1."""
        if self._old.own_name == candidate.symbol.own_name:
            return 1.0
        shorter, longer = sorted((terms([self._old.own_name]), terms([candidate.symbol.own_name])), key=len)
        if shorter == longer:
            return SAME_WORDS
        if len(shorter) >= 2 and len(longer) == len(shorter) + 1 and coverage(shorter, longer) == 1:
            return ONE_MORE_WORD
        return 0.6 * ratio(shorter, longer)

    def has_same_parameters(self, candidate: SymbolCandidate) -> bool:
        return self._old.entry is not None and self._old.entry.signature == candidate.entry.signature

    def is_in_same_slot(self, candidate: SymbolCandidate) -> bool:
        """Whether the candidate is in the old symbol's class and file, between the same two neighbours."""
        entry = self._old.entry
        if (
            entry is None
            or entry.owner != candidate.entry.owner
            or not self._change.is_current(candidate.file)
        ):
            return False
        return self.same_neighbours(candidate) == 1

    def _same_comments(self, candidate: SymbolCandidate) -> float:
        """Comments are not part of the code, but they often survive when its names change."""
        then = terms(self._old.stored.comments)
        if len(then) < 4:
            return 0.0
        file, symbol = candidate.file, candidate.symbol
        now = terms([file.text[start:end] for start, end in file.lexed(symbol.start, symbol.end).comments])
        return max(2 * ratio(then, now) - 1, 0)

    def _same_siblings(self, candidate: SymbolCandidate) -> float:
        """From 0 to 1: whether the candidate is in the old symbol's class or file, perhaps renamed."""
        old, file = self._old, candidate.file
        same_file = self._change.is_current(file)
        same_owner = owner_of(candidate.symbol.name, candidate.symbol.own_name) == old.owner
        if same_file and same_owner:
            return 1.0
        if old.entry is None or old.outline is None:
            return 0.5 * same_file
        if same_file and candidate.entry.owner in old.outline.by_owner:
            # Another class that was there before. Two classes of one file often have the same methods.
            return 0.3
        members = self._shared.shared_members(old.outline, old.entry.owner, file, candidate.entry.owner)
        same_class = same_owner and bool(old.owner)
        return min(0.7 * members + 0.3 * same_file + 0.5 * same_class, 1)

    def same_neighbours(self, candidate: SymbolCandidate) -> float:
        """The share of the candidate's two neighbours that have the names of the old symbol's."""
        old = self._old
        if old.outline is None or old.position is None:
            return 0.0
        then = old.outline.neighbours(old.position)
        now = candidate.file.outline.neighbours(candidate.position)
        return ((then[0] == now[0]) + (then[1] == now[1])) / 2
