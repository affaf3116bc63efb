"""Source as tokens, without what a formatter may change."""

import re
from bisect import bisect_left, bisect_right
from itertools import compress

from msgspec import Struct

from findings.syntax.lexicon import Lexicon
from findings.syntax.literals import plain_number, plain_string
from findings.syntax.punctuation import CLOSERS, DEDENT, END, INDENT, MARKS, OPENERS, optional_punctuation

JOINED = "\x01"
"""Marks a string that continues the one before it. A formatter may join the two."""

_COMPOUND = frozenset("if elif else for while try except finally with def class async".split())  # noqa: SIM905
_UNFINISHED = frozenset({";", "{", "(", "|", "&&", "||", "then", "else", "do"})
_PROSE = re.compile(r"\w+|[^\w\s#/*\"']")
_LINE = re.compile(r"\S[^\n]*")
_PYTHON_STRING = re.compile(r'[bfrt]{0,2}"')


class Tokens(Struct, frozen=True, gc=False):
    """Tokens in order, and where each starts and ends in the text. Marks such as INDENT have no width."""

    words: list[str]
    starts: list[int]
    ends: list[int]

    def __len__(self) -> int:
        return len(self.words)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that overlap a range of characters: the first, and one past the last."""
        return self.trimmed(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def trimmed(self, first: int, last: int) -> tuple[int, int]:
        """The span without marks of structure at its edges."""
        while first < last and self.words[first] in MARKS:
            first += 1
        while first < last and self.words[last - 1] in MARKS:
            last -= 1
        return first, max(first, last)


class Lexed(Struct, frozen=True, gc=False):
    code: Tokens
    comments: list[tuple[int, int]]
    """The ranges of the comments and docstrings."""
    dropped: list[tuple[int, int]]
    """The positions of each pair of optional brackets that was left out."""

    def with_comments(self, text: str) -> Tokens:
        """The code's tokens and the words of its comments, for findings that are about a comment."""
        rows = list(zip(self.code.starts, self.code.ends, self.code.words, strict=True))
        for start, end in self.comments:
            rows += [(word.start(), word.end(), f"#{word[0]}") for word in _PROSE.finditer(text, start, end)]
        rows.sort(key=lambda row: row[:2])
        return Tokens([row[2] for row in rows], [row[0] for row in rows], [row[1] for row in rows])


def lex(text: str, lexicon: Lexicon, start: int = 0, end: int | None = None) -> Lexed:
    reader = _Reader(text, lexicon)
    reader.read(start, len(text) if end is None else end)
    words, starts, ends = reader.words, reader.starts, reader.ends
    optional, pairs = optional_punctuation(words, reader.punctuation, lexicon)
    dropped = [(starts[opener], starts[closer]) for opener, closer in pairs]
    if optional:
        kept = [True] * len(words)
        for index in optional:
            kept[index] = False
        words, starts, ends = (
            list(compress(words, kept)),
            list(compress(starts, kept)),
            list(compress(ends, kept)),
        )
    return Lexed(Tokens(words, starts, ends), reader.comments, dropped)


class _Reader:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text = text
        self.lexicon = lexicon
        self.words: list[str] = []
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.comments: list[tuple[int, int]] = []
        self.punctuation: list[int] = []
        self.indents: list[float] = []
        self.statement = 0
        """The first token of the logical line that is being read."""
        self.string_end = -1
        """One past the last token that was a string."""
        self.strings = 0
        """How many tokens of this logical line are strings."""

    def read(self, start: int, end: int) -> None:
        words, starts, ends = self.words, self.starts, self.ends
        depth = 0
        for match in self.lexicon.pattern.finditer(self.text, start, end):
            kind = match.lastgroup
            if kind is None:
                break
            word = match[kind]
            if kind == "bracket":
                if word in OPENERS:
                    depth += 1
                elif depth and word in CLOSERS:
                    depth -= 1
                self.punctuation.append(len(words))
            elif kind != "word":
                if kind == "line":
                    if not (depth and self.lexicon.python):
                        self._end_line()
                    continue
                if kind == "string":
                    self._add_string(word, match.start(kind))
                    continue
                if kind == "comment":
                    self.comments.append(match.span(kind))
                    continue
                if kind == "number" and not self.lexicon.verbatim:
                    word = plain_number(word)
            words.append(word)
            starts.append(match.start(kind))
            ends.append(match.end())
        if self.lexicon.has_lines:
            self._end_line()

    def _add_string(self, literal: str, start: int) -> None:
        plain, end = plain_string(literal, self.lexicon), start + len(literal)
        before = len(self.words)
        if "\n" in plain:
            self._add_lines(plain, start, end)
        elif self.lexicon.python and self.string_end == before > self.statement:
            self._continue_string(plain, start, end)
        else:
            self._insert(before, plain, start, end)
        self.string_end = len(self.words)
        self.strings += len(self.words) - before

    def _continue_string(self, plain: str, start: int, end: int) -> None:
        prefix, _, content = plain.partition('"')
        first = len(self.words) - 1
        while self.words[first][0] == JOINED:
            first -= 1
        earlier = _PYTHON_STRING.match(self.words[first])
        if "f" in prefix and earlier and "f" not in earlier[0]:
            self.words[first] = f"f{self.words[first]}"
        self._insert(len(self.words), JOINED + content, start, end)

    def _add_lines(self, plain: str, start: int, end: int) -> None:
        """Adds a token for each line of a long string, so that one of its lines can be flagged."""
        places = [line.span() for line in _LINE.finditer(self.text, start, end)]
        lines = [line.strip() for line in _LINE.findall(plain)]
        for index, line in enumerate(lines):
            first, last = places[min(index, len(places) - 1)]
            self._insert(len(self.words), f'"{line}', first, end if index == len(lines) - 1 else last)

    def _insert(self, index: int, word: str, start: int, end: int) -> None:
        self.words.insert(index, word)
        self.starts.insert(index, start)
        self.ends.insert(index, end)

    def _mark(self, index: int, mark: str) -> None:
        at = self.ends[index - 1] if index else self.starts[0]
        self._insert(index, mark, at, at)
        position = len(self.punctuation) - 1
        while position >= 0 and self.punctuation[position] >= index:
            self.punctuation[position] += 1
            position -= 1

    def _end_line(self) -> None:
        first, words = self.statement, self.words
        if first == len(words):
            return
        if not self.lexicon.indented:
            if words[-1] not in _UNFINISHED:
                self._mark(len(words), END)
        elif self.lexicon.python and self.strings == len(words) - first:
            self.comments.append((self.starts[first], self.ends[-1]))
            del words[first:], self.starts[first:], self.ends[first:]
        else:
            head, start = words[first], self.starts[first]
            column: float = len(self.text[self.text.rfind("\n", 0, start) + 1 : start].expandtabs())
            if head == "-" and not self.lexicon.python:
                column += 0.5  # A YAML list is inside its key, whether or not it is indented.
            self._indent(first, column)
            if self.lexicon.python and words[-1] != ":" and head in _COMPOUND:
                self._open_inline_block(first, column)
            if words[-1] != ":":
                self._mark(len(words), END)
        self.statement, self.strings, self.string_end = len(words), 0, -1

    def _indent(self, first: int, column: float) -> None:
        indents = self.indents
        while len(indents) > 1 and column < indents[-1] and column <= indents[-2]:
            indents.pop()
            self._mark(first, DEDENT)
        if indents and column < indents[-1]:
            indents[-1] = column
            self._mark(first, DEDENT)
        elif not indents or column > indents[-1]:
            if indents:
                self._mark(first, INDENT)
            indents.append(column)

    def _open_inline_block(self, first: int, column: float) -> None:
        """`if x: y` is the same block as its two-line form."""
        depth = 0
        for index in range(first, len(self.words)):
            word = self.words[index]
            depth += (word in OPENERS) - (word in CLOSERS)
            if word == ":" and not depth:
                self._mark(index + 1, INDENT)
                self.indents.append(column + 0.5)
                return
