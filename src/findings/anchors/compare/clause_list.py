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


@once_per_object
def _token_positions(passage: Passage) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, word in enumerate(passage.words):
        positions.setdefault(word, []).append(position)
    return positions


def occurrences_in(needle: list[str], passage: Passage) -> list[int]:
    """Where a run of tokens starts in a passage. Only the places of its rarest token are checked."""
    if not needle:
        return []
    positions, words = _token_positions(passage), passage.words
    rarest = min(range(len(needle)), key=lambda index: len(positions.get(needle[index], ())))
    starts = (position - rarest for position in positions.get(needle[rarest], ()))
    return [start for start in starts if start >= 0 and words[start : start + len(needle)] == needle]
