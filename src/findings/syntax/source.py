"""One file's text, with its lines, symbols and tokens worked out when they are first needed."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from findings.syntax.languages import language_of
from findings.syntax.lexicon import TEXT, Lexicon
from findings.syntax.limits import limit_passed
from findings.syntax.symbols import Structure, Symbol, parse
from findings.syntax.tokens import Lexed, Tokens, lex


def lexicon_of(path: str) -> Lexicon:
    language = language_of(path)
    return language.lexicon if language else TEXT


class Source:
    """Ranges are offsets into the text: the first character, and one past the last."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.language = language_of(path)
        self._lexed: dict[tuple[int, int], Lexed] = {}

    @cached_property
    def limit(self) -> str | None:
        """Why a file that has a grammar is not parsed."""
        return limit_passed(self.text) if self.language else None

    @cached_property
    def lexicon(self) -> Lexicon:
        return TEXT if self.limit else lexicon_of(self.path)

    @cached_property
    def structure(self) -> Structure:
        return parse(self.text, self.language) if self.language and not self.limit else Structure()

    @property
    def symbols(self) -> list[Symbol]:
        return self.structure.symbols

    @cached_property
    def symbol_starts(self) -> list[int]:
        return [symbol.start for symbol in self.symbols]

    @cached_property
    def _line_starts(self) -> list[int]:
        lengths = map(len, self.text.removesuffix("\n").split("\n"))
        return list(accumulate(map((1).__add__, lengths), initial=0))

    @property
    def line_count(self) -> int:
        return len(self._line_starts) - 1

    def line_of(self, offset: int) -> int:
        return min(bisect_right(self._line_starts, offset), self.line_count)

    def range_of(self, first_line: int, last_line: int) -> tuple[int, int]:
        """The range of those lines, without the last line break."""
        return self._line_starts[first_line - 1], self._line_starts[last_line] - 1

    def lexed(self, start: int, end: int) -> Lexed:
        if (start, end) not in self._lexed:
            self._lexed[start, end] = lex(self.text, self.lexicon, start, end)
        return self._lexed[start, end]

    def tokens(self, start: int, end: int, comments: bool = False) -> Tokens:
        lexed = self.lexed(start, end)
        return lexed.with_comments(self.text) if comments else lexed.code

    def symbol_around(self, start: int, end: int) -> Symbol | None:
        """The innermost symbol that holds the whole range."""
        index: int | None = bisect_right(self.symbol_starts, start) - 1
        while index is not None and index >= 0:
            symbol = self.symbols[index]
            if end <= symbol.end:
                return symbol
            index = symbol.parent
        return None

    def parent_of(self, symbol: Symbol) -> Symbol | None:
        return None if symbol.parent is None else self.symbols[symbol.parent]

    def is_readable(self, start: int, end: int) -> bool:
        """Whether the range is free of syntax errors and conflicts, in a file within the limits."""
        return not self.limit and not any(
            first < end and start < last for first, last in self.structure.errors
        )
