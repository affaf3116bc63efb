"""Lost code and the files that may hold a copy of it, compared by their words alone."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache

from msgspec import Struct

_SHARE_OF_TRIPLES = 0.7
"""A file with this share of a symbol's word triples holds a copy of it, perhaps an edited one."""
_SHARE_OF_WORDS = 0.8
"""So does a file that has this share of its words around its name."""
_FEWEST_TRIPLES = 6
_WORD = re.compile(r"\\[nrt]|(\w+)")


class Wording(Struct, frozen=True, dict=True):
    """A text as its words alone, with one space before and after each."""

    text: str

    @staticmethod
    @lru_cache(maxsize=4)  # The findings of one symbol share its wording.
    def of(source: str) -> "Wording":
        return Wording(" ".join(["", *filter(None, _WORD.findall(source)), ""]))

    @cached_property
    def triples(self) -> frozenset[tuple[str, str, str]]:
        words = self.text.split()
        return frozenset(zip(words, words[1:], words[2:], strict=False))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.text.split())

    def has_word(self, word: str) -> bool:
        return word in self.words


NO_WORDS = Wording("")


class LostCode(Struct, frozen=True):
    flagged: Wording
    symbol: Wording
    """The symbol around the flagged code. It has no words if the code stood at the top level."""
    name: str = ""
    """The symbol's own name."""

    def count_in(self, file: Wording) -> int:
        """How often the flagged code stands in the file."""
        may_be_there = self.flagged.text and self.flagged.words <= file.words
        return file.text.count(self.flagged.text) if may_be_there else 0

    def has_symbol_in(self, file: Wording) -> bool:
        triples = self.symbol.triples
        if 2 * len(self.symbol.words & file.words) < len(self.symbol.words):
            return False
        if len(triples) < _FEWEST_TRIPLES:
            return bool(triples) and self.symbol.text in file.text
        return len(triples & file.triples) >= _SHARE_OF_TRIPLES * len(triples) or self._is_reworded_in(file)

    def _is_reworded_in(self, file: Wording) -> bool:
        """Renaming a variable spoils most triples of a short symbol, but only one of its words."""
        words, length = self.symbol.words, len(self.symbol.text)
        for found in re.finditer(re.escape(f" {self.name} "), file.text):
            nearby = file.text[max(found.start() - length // 2, 0) : found.start() + 2 * length]
            if len(words.intersection(nearby.split())) >= _SHARE_OF_WORDS * len(words):
                return True
        return False

    def is_in(self, file: Wording) -> bool:
        return self.count_in(file) > 0 or self.has_symbol_in(file)


class WordIndex:
    """Some files by their words, so that lost code is not compared with each of them."""

    def __init__(self, files: Mapping[str, Wording]) -> None:
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        self._may_hold_symbol = lru_cache(maxsize=4)(self._find_symbol)
        for path, wording in files.items():
            for word in wording.words:
                self._paths[word].append(path)

    def having(self, word: str) -> Collection[str]:
        return self._paths.get(word, ())

    def may_hold(self, code: LostCode) -> set[str]:
        """At least the files for which `code.is_in` is true."""
        return self._may_hold_symbol(code.symbol, code.name).union(self._having_rarest(code.flagged.words))

    def _find_symbol(self, symbol: Wording, name: str) -> set[str]:
        by_triple = sorted(map(self._having_rarest, symbol.triples), key=len)
        # A file that lacks more triples than it may lack cannot have its share of them.
        may_lack = len(by_triple) - math.floor(_SHARE_OF_TRIPLES * len(by_triple))
        return set(self._having_rarest(name.split()) if by_triple else ()).union(*by_triple[: may_lack + 1])

    def _having_rarest(self, words: Iterable[str]) -> Collection[str]:
        return min(map(self.having, words), key=len, default=())
