"""Ranks by words. A score is the share of the query that an entry has, with rare words weighing more.

BM25 has no fixed scale, so no threshold would mean the same in two stores; and FTS5 computes it for every
match, which takes too long when a word is common.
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
"""Of a longer query, such as a pasted traceback, the rest is ignored."""
_COMMON = 1000
"""Counting stops here: all words that are this common weigh the same."""
_SHORTEST_PREFIX = 3
_BATCH = 100
_LONGEST_SHARE = 0.9
"""What is left of the score of a very long entry, which has many words by chance."""


class _Weighted(Struct, frozen=True):
    expression: str
    """For FTS5."""
    needles: tuple[str, ...]
    """The same test, for an entry's `words`."""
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
        return (
            "(" + " OR ".join(f'"{prefix}{word}"{star}' for prefix in self._prefixes for word in words) + ")"
        )

    def _weigh(self, term: Term) -> _Weighted:
        words, end = list(dict.fromkeys((term.stem, term.whole))), " "
        count = self._index.count(expression := self._expression(words), _COMMON)
        if not count and len(term.stem) >= _SHORTEST_PREFIX and term.stem.isalpha():
            # A word that no entry has may be the start of one: `auth`.
            words, end = [term.stem], ""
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
        found: list[tuple[float, int]] = []
        previous = 1.0
        while regions or found:
            promise = self._promise(regions[0]) if regions else 0
            if max(promise, -found[0][0] if found else 0) < least:
                return
            if found and -found[0][0] >= promise:
                negated, number = heapq.heappop(found)
                if entry := self._index.entry(-number):
                    yield (previous := min(previous, -negated)), entry
                continue
            rows, rest = self._read(heapq.heappop(regions))
            for number, words in rows:
                heapq.heappush(found, (-self.score(words), -number))
            for region in rest:
                heapq.heappush(regions, region)

    def _promise(self, region: _Region) -> float:
        return (sum(term.weight for term in self._terms) - region.lost) / self._total

    def _read(self, region: _Region) -> tuple[list[tuple[int, str]], list[_Region]]:
        """Entries of the region, and the regions that hold the others."""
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
        # The older ones have the same terms, and could win only by being shorter. They wait for these.
        kept = sum(term.weight for term, has in tests if has) * _LONGEST_SHARE
        return rows, [_Region(sum(term.weight for term in self._terms) - kept, region.has, rows[-1][0])]
