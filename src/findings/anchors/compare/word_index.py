"""Shortlists the items that share rare words with a query, so that not every item has to be compared."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from heapq import nsmallest
from math import log
from typing import Generic, TypeVar

Item = TypeVar("Item")

_MAX_VISITS = 1000
"""The entries of the index that one query reads. This keeps its cost independent of the number of items."""
_SAMPLE = 6


class WordIndex(Generic[Item]):
    """The index is built by the first query that cannot simply return every item."""

    def __init__(self, items: Sequence[Item], words_in: Callable[[Item], Iterable[bytes]]) -> None:
        self.items = items
        self._words_in = words_in

    @cached_property
    def _holders(self) -> dict[bytes, list[int]]:
        holders: dict[bytes, list[int]] = {}
        for index, item in enumerate(self.items):
            for word in set(self._words_in(item)):
                holders.setdefault(word, []).append(index)
        return holders

    def shortlist(self, words: Iterable[bytes], count: int) -> list[Item]:
        """At most `count` items, in their original order. A rarer shared word counts for more."""
        if len(self.items) <= count:
            return list(self.items)
        holders, total = self._holders, len(self.items)
        scores: dict[int, float] = {}
        visits = 0
        for frequency, word in sorted((len(holders[word]), word) for word in words if word in holders):
            visits += frequency
            if visits > _MAX_VISITS or (frequency > count and 2 * frequency > total):
                # This word and the remaining ones are too common to single anything out. A sample of the
                # items that have it is enough to show the caller that many are equally good.
                for index in holders[word][:_SAMPLE]:
                    scores.setdefault(index, 0.0)
                break
            weight = log(1 + total / frequency)
            for index in holders[word]:
                scores[index] = scores.get(index, 0.0) + weight
        best = nsmallest(count, scores, key=lambda index: (-scores[index], index))
        return [self.items[index] for index in sorted(best)]
