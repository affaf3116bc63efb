"""A passage prepared for comparison. Each part is computed once, however many findings need it."""

from bisect import bisect_left
from functools import cached_property

from findings.anchors.code.cache import once_per_object
from findings.anchors.compare.similarity import Terms, terms
from findings.syntax.clauses import Passage, Span


class ClauseList:
    """Tokens divided into clauses. A clause is referred to by its index in `clauses`."""

    def __init__(self, words: list[str], clauses: list[Span]) -> None:
        self.words = words
        self.clauses = clauses
        self.keys = [hash(tuple(words[first:last])) for first, last in clauses]
        """Equal clauses have equal keys."""
        self._occurrences: dict[tuple[str, ...], list[int]] = {}

    @cached_property
    def terms(self) -> list[Terms]:
        return [terms(self.words[first:last]) for first, last in self.clauses]

    @cached_property
    def by_key(self) -> dict[int, list[int]]:
        clauses: dict[int, list[int]] = {}
        for clause, key in enumerate(self.keys):
            clauses.setdefault(key, []).append(clause)
        return clauses

    @cached_property
    def by_word(self) -> dict[str, list[int]]:
        clauses: dict[str, list[int]] = {}
        for clause in range(len(self.clauses)):
            for word in dict.fromkeys(self.words_of(clause)):
                clauses.setdefault(word, []).append(clause)
        return clauses

    @cached_property
    def _token_positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, word in enumerate(self.words):
            positions.setdefault(word, []).append(position)
        return positions

    def occurrences(self, needle: list[str]) -> list[int]:
        """Where a run of tokens starts. Only the places of its rarest token are checked."""
        if (key := tuple(needle)) not in self._occurrences:
            self._occurrences[key] = self._search(needle) if needle else []
        return self._occurrences[key]

    def _search(self, needle: list[str]) -> list[int]:
        positions, words = self._token_positions, self.words
        rarest = min(range(len(needle)), key=lambda index: len(positions.get(needle[index], ())))
        starts = (position - rarest for position in positions.get(needle[rarest], ()))
        return [start for start in starts if start >= 0 and words[start : start + len(needle)] == needle]

    def words_of(self, clause: int) -> list[str]:
        return self.words[slice(*self.clauses[clause])]

    def across(self, first: int, last: int) -> range:
        """The clauses that overlap a span of tokens."""
        low = bisect_left(self.clauses, first + 1, key=lambda clause: clause[1])
        return range(low, bisect_left(self.clauses, last, key=lambda clause: clause[0]))


@once_per_object
def clauses_of(passage: Passage) -> ClauseList:
    return ClauseList(passage.words, passage.clauses)


@once_per_object
def terms_of(passage: Passage) -> Terms:
    return terms(passage.words)


def occurrences_in(needle: list[str], passage: Passage) -> list[int]:
    return clauses_of(passage).occurrences(needle)
