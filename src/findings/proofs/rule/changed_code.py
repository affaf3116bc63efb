"""An index of the changed files in one language, which all the findings of a large change share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property


class ChangedCode:
    def __init__(
        self,
        paths: Sequence[str],
        words_of: Callable[[str], frozenset[str]],
        names_defined_in: Callable[[str], frozenset[str]],
    ) -> None:
        self.paths = paths
        self._words_of = words_of
        self._defined_in = cache(names_defined_in)
        self._defining = cache(self._find_defining)

    def mentioning(self, word: str) -> Sequence[str]:
        return self._by_word.get(word, ())

    def defining(self, names: Iterable[str]) -> list[str]:
        """The files that define any of the names. Only those that mention one are parsed."""
        return sorted({path for name in names for path in self._defining(name)})

    def _find_defining(self, name: str) -> list[str]:
        return [path for path in self.mentioning(name) if name in self._defined_in(path)]

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for path in self.paths:
            for word in self._words_of(path):
                index[word].append(path)
        return index
