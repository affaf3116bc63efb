"""Pairs the clauses of two versions of some code, one to one, and then their tokens."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import Indel

from findings.anchors.compare.similarity import Terms, ratio, terms
from findings.syntax.clauses import Span
from findings.syntax.punctuation import CLOSERS, OPENERS

_EDITED = 0.45
"""Between the same neighbours, a clause this alike is the old one, edited."""
_MOVED = 0.75
"""Anywhere else it must be this alike."""
_DISTINCTIVE = 3
"""The terms that a clause needs to be recognised out of its order: `break` and `return 0` are anywhere."""
_MAX_CELLS = 20_000
_LONG_CLAUSE = 16


class Side:
    def __init__(self, words: list[str], clauses: list[Span]) -> None:
        self.words = words
        self.clauses = clauses
        self.keys = [hash(tuple(words[first:last])) for first, last in clauses]

    @cached_property
    def terms(self) -> list[Terms]:
        return [terms(self.words[first:last]) for first, last in self.clauses]

    def across(self, first: int, last: int) -> range:
        """The clauses that overlap a span of tokens."""
        low = bisect_left(self.clauses, first + 1, key=lambda clause: clause[1])
        return range(low, bisect_left(self.clauses, last, key=lambda clause: clause[0]))


class Alignment:
    """`pairs` maps old clauses to new ones, and `origins` the other way."""

    def __init__(self, old: Side, new: Side) -> None:
        self.old = old
        self.new = new
        self.pairs: dict[int, int] = {}
        self.origins: dict[int, int] = {}
        self._pair_unique()
        for olds, news in list(self.gaps()):
            self._pair_in_order(olds, news)
        self._pair_moved()

    def likeness(self, old: int, new: int) -> float:
        if self.old.keys[old] == self.new.keys[new]:
            return 1.0
        return 0.99 * ratio(self.old.terms[old], self.new.terms[new]) if self.old.terms[old] else 0.0

    def _pair(self, old: int, new: int) -> None:
        self.pairs[old], self.origins[new] = new, old

    def _pair_unique(self) -> None:
        """Clauses that each side has once, and then the equal clauses next to those."""
        old_counts, new_counts = Counter(self.old.keys), Counter(self.new.keys)
        places = {
            key: new for new, key in enumerate(self.new.keys) if new_counts[key] == old_counts[key] == 1
        }
        unique = [(old, places[key]) for old, key in enumerate(self.old.keys) if key in places]
        unique = [pair for pair in unique if len(self.old.terms[pair[0]]) >= _DISTINCTIVE]
        for old, new in unique:
            self._pair(old, new)
        self._grow(unique)

    def _grow(self, seeds: list[tuple[int, int]]) -> None:
        """A step at a time from all sides, so that a repeated clause goes to its nearest neighbour."""
        edge = [(old, new, step) for step in (-1, 1) for old, new in seeds]
        while edge:
            reached = []
            for old, new, step in edge:
                old, new = old + step, new + step
                free = old not in self.pairs and new not in self.origins
                inside = 0 <= old < len(self.old.keys) and 0 <= new < len(self.new.keys)
                if (
                    free
                    and inside
                    and self.old.keys[old] == self.new.keys[new]
                    and not self._is_contested(old, new, step)
                ):
                    self._pair(old, new)
                    reached.append((old, new, step))
            edge = reached

    def _is_contested(self, old: int, new: int, step: int) -> bool:
        """Whether the clauses further on differ and are still free: their order must settle it then."""
        old, new = old + step, new + step
        if not (0 <= old < len(self.old.keys) and 0 <= new < len(self.new.keys)):
            return False
        return self.old.keys[old] != self.new.keys[new] and not (old in self.pairs and new in self.origins)

    def backbone(self) -> list[tuple[int, int]]:
        """The most pairs that kept their order."""
        return _longest_rise(sorted(self.pairs.items()))

    def gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired clauses of each side between two pairs that kept their order."""
        backbone = [
            (-1, -1),
            *self.backbone(),
            (len(self.old.keys), len(self.new.keys)),
        ]
        for (old_from, new_from), (old_to, new_to) in pairwise(backbone):
            olds = [old for old in range(old_from + 1, old_to) if old not in self.pairs]
            news = [new for new in range(new_from + 1, new_to) if new not in self.origins]
            if olds and news:
                yield olds, news

    def _pair_in_order(self, olds: list[int], news: list[int]) -> None:
        """The order-keeping pairs with the most likeness in all."""
        if len(olds) * len(news) > _MAX_CELLS:
            self._pair_equal(olds, news)
            return
        best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
        for row in reversed(range(len(olds))):
            weight = min(len(self.old.terms[olds[row]]) + 1, 8)
            for column in reversed(range(len(news))):
                likeness = self.likeness(olds[row], news[column])
                gain = likeness**2 * weight + best[row + 1][column + 1] if likeness >= _EDITED else 0
                best[row][column] = max(gain, best[row + 1][column], best[row][column + 1])
        row = column = 0
        while row < len(olds) and column < len(news):
            if best[row][column] == best[row + 1][column] and self.likeness(olds[row], news[column]) < 1:
                row += 1
            elif best[row][column] == best[row][column + 1] and self.likeness(olds[row], news[column]) < 1:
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
        """Clauses that left their order. A much better partner also breaks up a weak pair."""
        old_now = {old: self.likeness(old, new) for old, new in self.pairs.items()}
        new_now = {self.pairs[old]: likeness for old, likeness in old_now.items()}
        olds = [
            i
            for i in range(len(self.old.keys))
            if old_now.get(i, 0) < 1 and len(self.old.terms[i]) >= _DISTINCTIVE
        ]
        news = [j for j in range(len(self.new.keys)) if new_now.get(j, 0) < 1]
        if len(olds) * len(news) > 5 * _MAX_CELLS:
            return
        offers = [(-self.likeness(old, new), abs(old - new), old, new) for old in olds for new in news]
        for negated, _, old, new in sorted(offer for offer in offers if -offer[0] >= _MOVED):
            if -negated - 0.1 > max(old_now.get(old, 0), new_now.get(new, 0)):
                if old in self.pairs:
                    new_now.pop(self.pairs[old])
                    del self.origins[self.pairs.pop(old)]
                if new in self.origins:
                    old_now.pop(self.origins[new])
                    del self.pairs[self.origins.pop(new)]
                self._pair(old, new)
                old_now[old] = new_now[new] = -negated

    @cached_property
    def replaced(self) -> dict[int, int]:
        """Unlike clauses that took each other's place between the same neighbours."""
        return {olds[0]: news[0] for olds, news in self.gaps() if len(olds) == len(news) == 1}


def _longest_rise(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of the pairs, taken in order, whose second numbers rise."""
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
    """Equal tokens of two versions of a clause. A long list is paired item by item, so items don't blend."""
    if old_span[1] - old_span[0] > _LONG_CLAUSE and depth < 6:
        olds, news = _items(old, old_span), _items(new, new_span)
        if len(olds) > 2 and len(news) > 1:
            items = Alignment(Side(old, olds), Side(new, news))
            pairs: dict[int, int] = {}
            for before, after in items.pairs.items():
                pairs |= pair_tokens(old, olds[before], new, news[after], depth + 1)
            return pairs
    blocks = Indel.opcodes(old[slice(*old_span)], new[slice(*new_span)]).as_matching_blocks()
    return {old_span[0] + b.a + step: new_span[0] + b.b + step for b in blocks for step in range(b.size)}


def _items(words: list[str], span: Span) -> list[Span]:
    """Cut after the outermost commas, and at the brackets that hold those."""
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
