"""Ranks the entries of the search index by the words of a query.

A score is the share of the query that an entry has, with rare words weighing more. BM25 is not used for
two reasons. It has no fixed scale, so no threshold would mean the same in two stores. And FTS5 computes it
for every match, which takes too long when a word is common.
"""

import heapq
import math
from collections.abc import Iterator, Sequence

from msgspec import Struct

from findings.memory.words import ANY, COLD, Term, query_terms
from findings.model.memory import Filters, IndexEntry
from findings.store.search_index import Index

Scored = tuple[float, IndexEntry]

_MOST_TERMS = 12
_MOST_READ = 100
"""Only this many words of a long query, such as a pasted traceback, are read."""
_COMMON = 1000
"""Counting stops here: all words that are this common weigh the same."""
_SHORTEST_PREFIX = 3
_LONGEST_PREFIX = 6
_BATCH = 100
_LONGEST_SHARE = 0.9
"""A very long entry keeps only this share of its score, because it has many words by chance."""


class _Weighted(Struct, frozen=True):
    expression: str
    """The FTS5 expression that finds the entries with this term."""
    needles: tuple[str, ...]
    """An entry has the term if its `words` contain any of these."""
    weight: float
    absent: bool


class _Region(Struct, frozen=True, order=True):
    """The entries that have, or lack, each of the first few terms."""

    lost: float
    """The weight of the terms that they lack."""
    has: tuple[bool, ...]
    before: int


class WordQuery:
    def __init__(self, index: Index, query: str, filters: Filters) -> None:
        self._index = index
        self._filters = filters
        self._prefixes = ("", COLD) if filters.admits_cold else ("",)
        self._size = index.count(self._expression([ANY]), 4 * _COMMON)
        terms = [self._weigh(term) for term in query_terms(query)[:_MOST_READ]]
        self._terms = sorted((each for each in terms if not each.absent), key=lambda each: -each.weight)
        del self._terms[_MOST_TERMS:]
        absent = [each for each in terms if each.absent][:_MOST_TERMS]
        self._total = sum(each.weight for each in self._terms + absent)

    def _expression(self, words: Sequence[str], star: str = "") -> str:
        alternatives = [f'"{prefix}{word}"{star}' for prefix in self._prefixes for word in words]
        return f"({' OR '.join(alternatives)})"

    def _weigh(self, term: Term) -> _Weighted:
        words, end = list(term.forms), " "
        count = self._index.count(expression := self._expression(words), _COMMON)
        if not count and len(term.stem) >= _SHORTEST_PREFIX and term.stem.isalpha():
            # A word that no entry has may start like another: `auth` finds `authentication`.
            words, end = [term.stem[:_LONGEST_PREFIX]], ""
            count = self._index.count(expression := self._expression(words, "*"), _COMMON)
        needles = tuple(f" {prefix}{word}{end}" for prefix in self._prefixes for word in words)
        return _Weighted(expression, needles, math.log(2 + self._size / max(count, 1)), not count)

    def score(self, words: str) -> float:
        found = sum(term.weight for term in self._terms if any(needle in words for needle in term.needles))
        if not found:
            return 0
        brevity = math.sqrt(min(1, (len(self._terms) + 2) / words.count(" ")))
        return found / self._total * (_LONGEST_SHARE + (1 - _LONGEST_SHARE) * brevity)

    def ranked(self, least: float) -> Iterator[Scored]:
        """The entries that score `least` or more, the best first, and among equals the latest.

        It splits the index by the terms, the rarest first, and always reads the region that may hold the best
        entry. So it reads little more than the caller takes, however many entries match.
        """
        regions = [_Region(0, (), self._index.last_number() + 1)] if self._terms else []
        found: list[tuple[float, int]] = []  # A heap of negated scores and numbers, so the best is first.
        previous = 1.0
        while regions or found:
            best_unread = self._best_possible(regions[0]) if regions else 0
            best_found = -found[0][0] if found else 0
            if max(best_unread, best_found) < least:
                return
            if found and best_found >= best_unread:
                _, negated_number = heapq.heappop(found)
                if entry := self._index.entry(-negated_number):
                    previous = min(previous, best_found)
                    yield previous, entry
                continue
            rows, rest = self._read(heapq.heappop(regions))
            for number, words in rows:
                heapq.heappush(found, (-self.score(words), -number))
            for region in rest:
                heapq.heappush(regions, region)

    def _best_possible(self, region: _Region) -> float:
        return (sum(term.weight for term in self._terms) - region.lost) / self._total

    def _read(self, region: _Region) -> tuple[list[tuple[int, str]], list[_Region]]:
        """Reads some entries of the region. Returns them, and the smaller regions that hold the rest."""
        tests = list(zip(self._terms, region.has, strict=False))
        undecided = self._terms[len(tests) :]
        needed = [term.expression for term, has in tests if has]
        if not needed and not undecided:
            return [], []
        expression = " AND ".join(needed) or " OR ".join(term.expression for term in undecided)
        expression = " NOT ".join([f"({expression})", *(term.expression for term, has in tests if not has)])
        if undecided:
            numbers = self._index.numbers(expression, _BATCH)
            if len(numbers) < _BATCH:
                return self._index.words_of(numbers, self._filters), []
            return [], [
                _Region(region.lost, (*region.has, True), region.before),
                _Region(region.lost + undecided[0].weight, (*region.has, False), region.before),
            ]
        rows = self._index.matching(expression, self._filters, region.before, _BATCH)
        if len(rows) < _BATCH:
            return rows, []
        # The older entries have the same terms, and could win only by being shorter, so they are read later.
        kept = sum(term.weight for term, has in tests if has) * _LONGEST_SHARE
        return rows, [_Region(sum(term.weight for term in self._terms) - kept, region.has, rows[-1][0])]
