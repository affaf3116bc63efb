"""Pairs the clauses of two versions of some code, one to one, and then their tokens."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import Indel

from findings.anchors.compare.clause_list import ClauseList
from findings.anchors.compare.similarity import ratio
from findings.syntax.clauses import Span
from findings.syntax.punctuation import CLOSERS, OPENERS

_EDITED = 0.45
"""Between the same neighbours, a clause that is this similar is taken to be the old one, edited."""
_MOVED = 0.75
"""Anywhere else, a clause must be this similar."""
_DISTINCTIVE = 3
"""A clause with fewer terms, such as `break` or `return 0`, is paired only where its neighbours are."""
_MAX_CELLS = 20_000
"""The most pairs of clauses that are compared in one gap."""
_LONG_CLAUSE = 16


class Alignment:
    """`pairs` maps old clauses to new ones, and `origins` maps new clauses to old ones."""

    def __init__(self, old: ClauseList, new: ClauseList) -> None:
        self.old = old
        self.new = new
        self.pairs: dict[int, int] = {}
        self.origins: dict[int, int] = {}
        self._pair_unique()
        for olds, news in list(self.gaps()):
            self._pair_in_order(olds, news)
        self._pair_moved()

    def similarity(self, old: int, new: int) -> float:
        if self.old.keys[old] == self.new.keys[new]:
            return 1.0
        return 0.99 * ratio(self.old.terms[old], self.new.terms[new]) if self.old.terms[old] else 0.0

    def _pair(self, old: int, new: int) -> None:
        self.pairs[old], self.origins[new] = new, old

    def _pair_unique(self) -> None:
        """Pairs the clauses that occur once on each side, and then the equal clauses next to them."""
        old_counts, new_counts = Counter(self.old.keys), Counter(self.new.keys)
        places = {
            key: new for new, key in enumerate(self.new.keys) if new_counts[key] == old_counts[key] == 1
        }
        unique = [(old, places[key]) for old, key in enumerate(self.old.keys) if key in places]
        unique = [pair for pair in unique if len(self.old.terms[pair[0]]) >= _DISTINCTIVE]
        for old, new in unique:
            self._pair(old, new)
        self._pair_neighbours(unique)

    def _pair_neighbours(self, seeds: list[tuple[int, int]]) -> None:
        """Grows all seeds one step at a time, so that a repeated clause is paired from the nearest seed."""
        edge = [(old, new, step) for step in (-1, 1) for old, new in seeds]
        while edge:
            reached = []
            for old, new, step in edge:
                old, new = old + step, new + step
                if old in self.pairs or new in self.origins or not self._both_exist(old, new):
                    continue
                if self.old.keys[old] == self.new.keys[new] and not self._is_contested(old, new, step):
                    self._pair(old, new)
                    reached.append((old, new, step))
            edge = reached

    def _both_exist(self, old: int, new: int) -> bool:
        return 0 <= old < len(self.old.keys) and 0 <= new < len(self.new.keys)

    def _is_contested(self, old: int, new: int, step: int) -> bool:
        """Whether the next clauses differ and are unpaired. The whole gap is then paired in order."""
        old, new = old + step, new + step
        if not self._both_exist(old, new):
            return False
        return self.old.keys[old] != self.new.keys[new] and not (old in self.pairs and new in self.origins)

    def ordered_pairs(self) -> list[tuple[int, int]]:
        """The largest set of pairs that are in the same order on both sides."""
        return _longest_increasing(sorted(self.pairs.items()))

    def gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired clauses of each side between two pairs that kept their order."""
        bounds = [(-1, -1), *self.ordered_pairs(), (len(self.old.keys), len(self.new.keys))]
        for (old_from, new_from), (old_to, new_to) in pairwise(bounds):
            olds = [old for old in range(old_from + 1, old_to) if old not in self.pairs]
            news = [new for new in range(new_from + 1, new_to) if new not in self.origins]
            if olds and news:
                yield olds, news

    def _pair_in_order(self, olds: list[int], news: list[int]) -> None:
        """Pairs the clauses of a gap in order, so that their total similarity is greatest."""
        if len(olds) * len(news) > _MAX_CELLS:
            self._pair_equal(olds, news)
            return
        # best[row][column] is the greatest total for olds[row:] and news[column:].
        best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
        for row in reversed(range(len(olds))):
            weight = min(len(self.old.terms[olds[row]]) + 1, 8)
            for column in reversed(range(len(news))):
                similarity = self.similarity(olds[row], news[column])
                gain = similarity**2 * weight + best[row + 1][column + 1] if similarity >= _EDITED else 0
                best[row][column] = max(gain, best[row + 1][column], best[row][column + 1])
        row = column = 0
        while row < len(olds) and column < len(news):
            if best[row][column] == best[row + 1][column] and self.similarity(olds[row], news[column]) < 1:
                row += 1
            elif best[row][column] == best[row][column + 1] and self.similarity(olds[row], news[column]) < 1:
                column += 1
            else:
                self._pair(olds[row], news[column])
                row, column = row + 1, column + 1

    def _pair_equal(self, olds: list[int], news: list[int]) -> None:
        keys = [self.old.keys[old] for old in olds], [self.new.keys[new] for new in news]
        for block in Indel.opcodes(*keys).as_matching_blocks():
            for step in range(block.size):
                self._pair(olds[block.a + step], news[block.b + step])

    def _pair_moved(self) -> None:
        """Pairs clauses that changed their order. A much better partner also breaks up a weak pair."""
        old_scores = {old: self.similarity(old, new) for old, new in self.pairs.items()}
        new_scores = {self.pairs[old]: similarity for old, similarity in old_scores.items()}
        olds = [
            old
            for old, terms in enumerate(self.old.terms)
            if old_scores.get(old, 0) < 1 and len(terms) >= _DISTINCTIVE
        ]
        news = [new for new in range(len(self.new.keys)) if new_scores.get(new, 0) < 1]
        if len(olds) * len(news) > 5 * _MAX_CELLS:
            return
        offers = [(-self.similarity(old, new), abs(old - new), old, new) for old in olds for new in news]
        for negated, _, old, new in sorted(offer for offer in offers if -offer[0] >= _MOVED):
            similarity = -negated
            if similarity - 0.1 > max(old_scores.get(old, 0), new_scores.get(new, 0)):
                if old in self.pairs:
                    new_scores.pop(self.pairs[old])
                    del self.origins[self.pairs.pop(old)]
                if new in self.origins:
                    old_scores.pop(self.origins[new])
                    del self.pairs[self.origins.pop(new)]
                self._pair(old, new)
                old_scores[old] = new_scores[new] = similarity

    @cached_property
    def replaced(self) -> dict[int, int]:
        """Pairs of dissimilar clauses, each of which is alone between the same neighbours."""
        return {olds[0]: news[0] for olds, news in self.gaps() if len(olds) == len(news) == 1}


def _longest_increasing(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence of the pairs whose second numbers increase."""
    tails: list[int] = []
    earlier: list[int | None] = []
    for index, (_, new) in enumerate(pairs):
        length = bisect_left(tails, new, key=lambda tail: pairs[tail][1])
        earlier.append(tails[length - 1] if length else None)
        tails[length : length + 1] = [index]
    run, last = [], tails[-1] if tails else None
    while last is not None:
        run.append(pairs[last])
        last = earlier[last]
    return run[::-1]


def pair_tokens(
    old: list[str], old_span: Span, new: list[str], new_span: Span, depth: int = 0
) -> dict[int, int]:
    """Pairs the equal tokens of two versions of a clause. A long list is paired item by item."""
    if old_span[1] - old_span[0] > _LONG_CLAUSE and depth < 6:
        olds, news = _list_items(old, old_span), _list_items(new, new_span)
        if len(olds) > 2 and len(news) > 1:
            items = Alignment(ClauseList(old, olds), ClauseList(new, news))
            pairs: dict[int, int] = {}
            for before, after in items.pairs.items():
                pairs |= pair_tokens(old, olds[before], new, news[after], depth + 1)
            return pairs
    blocks = Indel.opcodes(old[slice(*old_span)], new[slice(*new_span)]).as_matching_blocks()
    return {old_span[0] + b.a + step: new_span[0] + b.b + step for b in blocks for step in range(b.size)}


def _list_items(words: list[str], span: Span) -> list[Span]:
    """Splits a span after its outermost commas, and at the brackets around those commas."""
    depth, marks = 0, []
    for index in range(*span):
        word = words[index]
        depth += word in OPENERS
        if word == "," or word in OPENERS or word in CLOSERS:
            marks.append((depth, index))
        depth -= word in CLOSERS
    level = min((depth for depth, index in marks if words[index] == ","), default=None)
    cuts = [index + (words[index] not in CLOSERS) for depth, index in marks if depth == level]
    return [(first, last) for first, last in pairwise([span[0], *cuts, span[1]]) if first < last]
