"""Pairs the clauses of two versions of some code, one to one, and then their tokens."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from findings.anchors.compare.clause_list import ClauseList
from findings.anchors.compare.similarity import ratio
from findings.syntax.clauses import Span
from findings.syntax.punctuation import CLOSERS, OPENERS

_EDITED = 0.45
"""Between the same neighbours, a clause that is this similar is taken to be the old one, edited."""
_MOVED = 0.75
"""Anywhere else, a clause must be this similar."""
_BETTER_BY = 0.1
"""How much more similar a clause elsewhere must be to break up a pair."""
_DISTINCTIVE = 3
"""A clause with fewer terms, such as `break` or `return 0`, is paired only where its neighbours are."""
_LARGE_GAP = 1500
"""A gap with more pairs of clauses is first divided at the words that occur once on each side."""
_BESIDE_EQUAL = 0.2
"""What a pair gains for each neighbour that is equal too, so that unchanged runs stay together."""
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
            if len(olds) * len(news) > _LARGE_GAP:
                self._pair_by_unique_words(olds, news)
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

    def _pair_by_unique_words(self, olds: list[int], news: list[int]) -> None:
        """Pairs similar clauses that share a word which no other clause has."""
        free, found = set(news), []
        for old in olds:
            words = (word for word in self.old.words_of(old) if len(self.old.by_word[word]) == 1)
            sharing = {places[0] for word in words if len(places := self.new.by_word.get(word, [])) == 1}
            if len(sharing) == 1 and (new := sharing.pop()) in free and self.similarity(old, new) >= _EDITED:
                found.append((old, new))
        for old, new in _longest_increasing(found):
            self._pair(old, new)

    def _pair_in_order(self, olds: list[int], news: list[int]) -> None:
        """Pairs the clauses of a gap in order, so that their total similarity is greatest."""
        if len(olds) * len(news) > _MAX_CELLS:
            self._pair_equal(olds, news)
            return
        gains = self._gains(olds, news)
        # best[row][column] is the greatest total for olds[row:] and news[column:].
        best = [[0.0] * (len(news) + 1) for _ in range(len(olds) + 1)]
        for row in reversed(range(len(olds))):
            here, below = best[row], best[row + 1]
            for column in reversed(range(len(news))):
                here[column] = max(gains[row][column] + below[column + 1], below[column], here[column + 1])
        row = column = 0
        while row < len(olds) and column < len(news):
            gain = gains[row][column]
            if gain and best[row][column] == gain + best[row + 1][column + 1]:
                self._pair(olds[row], news[column])
                row, column = row + 1, column + 1
            elif best[row][column] == best[row + 1][column]:
                row += 1
            else:
                column += 1

    def _gains(self, olds: list[int], news: list[int]) -> list[list[float]]:
        """What pairing each old clause with each new one is worth. A longer clause is worth more."""
        gains = [[0.0] * len(news) for _ in olds]
        for row, column, similarity in self._similar(olds, news, _EDITED):
            old, new = olds[row], news[column]
            equal_neighbours = self.are_equal(old - 1, new - 1) + self.are_equal(old + 1, new + 1)
            weight = min(len(self.old.terms[old]) + 1, 8) + _BESIDE_EQUAL * equal_neighbours
            gains[row][column] = similarity**2 * weight
        return gains

    def _similar(self, olds: list[int], news: list[int], least: float) -> Iterator[tuple[int, int, float]]:
        """The indexes into both lists, and the similarity, of each pair that is at least this similar."""
        choices = [self.new.terms[new] for new in news]
        for row, old in enumerate(olds):
            scorer, query = Indel.normalized_similarity, self.old.terms[old]
            for _, _, column in process.extract_iter(query, choices, scorer=scorer, score_cutoff=least):
                if (similarity := self.similarity(old, news[column])) >= least:
                    yield row, column, similarity

    def are_equal(self, old: int, new: int) -> bool:
        return self._both_exist(old, new) and self.old.keys[old] == self.new.keys[new]

    def _pair_equal(self, olds: list[int], news: list[int]) -> None:
        """For a gap that is too large to compare in full: pairs equal clauses, and runs of edited ones."""
        keys = [self.old.keys[old] for old in olds], [self.new.keys[new] for new in news]
        for run in Levenshtein.opcodes(*keys):
            before, after = olds[run.src_start : run.src_end], news[run.dest_start : run.dest_end]
            # After an insertion among edited clauses, nothing shows which of them line up.
            if run.tag == "equal" or (run.tag == "replace" and len(olds) == len(news)):
                for old, new in zip(before, after, strict=True):
                    if self.similarity(old, new) >= _EDITED:
                        self._pair(old, new)

    def _pair_moved(self) -> None:
        """Pairs clauses that changed their order. A much better partner also breaks up a weak pair."""
        old_scores = {old: self.similarity(old, new) for old, new in self.pairs.items()}
        new_scores = {self.pairs[old]: similarity for old, similarity in old_scores.items()}
        olds = [
            old
            for old, terms in enumerate(self.old.terms)
            if old_scores.get(old, 0) < 1 - _BETTER_BY and len(terms) >= _DISTINCTIVE
        ]
        news = [new for new in range(len(self.new.keys)) if new_scores.get(new, 0) < 1 - _BETTER_BY]
        if len(olds) * len(news) > 5 * _MAX_CELLS:
            return
        offers = [
            (olds[row], news[column], score) for row, column, score in self._similar(olds, news, _MOVED)
        ]
        for old, new, similarity in sorted(offers, key=lambda offer: (-offer[2], abs(offer[0] - offer[1]))):
            if similarity - _BETTER_BY > max(old_scores.get(old, 0), new_scores.get(new, 0)):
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
