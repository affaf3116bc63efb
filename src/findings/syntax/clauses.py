"""Groups tokens into clauses and blocks. It needs no syntax tree, which a stored fragment lacks.

A clause is a simple statement or the header of a block, such as `if (ready)`.
"""

from functools import cached_property

from findings.syntax.lexicon import Lexicon
from findings.syntax.punctuation import CLOSERS, DEDENT, END, INDENT, MARKS, OPENERS
from findings.syntax.tokens import Tokens

Span = tuple[int, int]

_CONDITIONS = frozenset({"if", "while", "for", "foreach"})
_CONTINUES = frozenset({"else", "elif", "elseif", "catch", "except", "finally"})
_ENDS_OPERAND = frozenset({")", "]", "++", "--", "?", "!", ">", ":", "|"})
_STARTS_CLAUSE = frozenset({"@", "#", "$", "*", "["})


def _is_comment(word: str) -> bool:
    return word[0] == "#" and len(word) > 1


def _is_operand(word: str) -> bool:
    return word[0].isalnum() or word[0] in "_\"'`" or (word[0] == "/" and len(word) > 2)


class Passage:
    """A run of tokens, and the text that their offsets point into."""

    def __init__(self, text: str, tokens: Tokens, lexicon: Lexicon) -> None:
        self.text = text
        self.tokens = tokens
        self.words = tokens.words
        self.lexicon = lexicon

    def part(self, first: int, last: int) -> "Passage":
        tokens = Tokens(self.words[first:last], self.tokens.starts[first:last], self.tokens.ends[first:last])
        return Passage(self.text, tokens, self.lexicon)

    def starts_line(self, index: int) -> bool:
        earlier = self.tokens.ends[index - 1] if index else 0
        return index == 0 or self.text.find("\n", earlier, self.tokens.starts[index]) >= 0

    @cached_property
    def clauses(self) -> list[Span]:
        """Braces, semicolons and marks of structure stand between clauses, and belong to none."""
        words, braces = self.words, not (self.lexicon.indented or self.lexicon.verbatim)
        clauses: list[Span] = []
        # For each open bracket: "{" for a block, the keyword for a condition, and "(" for any other.
        stack = ["{"]
        first, closed = 0, ""
        for index, word in enumerate(words):
            between = word in MARKS or (braces and (word in "{}" or (word == ";" and stack[-1] == "{")))
            if between or (
                index > first and (closed in _CONDITIONS or self._breaks_before(index, stack[-1]))
            ):
                if index > first:
                    clauses.append((first, index))
                first = index + between
            closed = ""
            if word in OPENERS:
                is_condition = braces and word == "(" and words[index - 1] in _CONDITIONS
                if word == "{" and braces:
                    stack.append("{")
                else:
                    stack.append(words[index - 1] if is_condition else "(")
            elif word in CLOSERS and len(stack) > 1:
                closed = stack.pop()
                if self.lexicon.expression_braces:
                    closed = ""  # Rust puts no brackets around a condition.
        return [*clauses, (first, len(words))] if first < len(words) else clauses

    def _breaks_before(self, index: int, inside: str) -> bool:
        before, word = self.words[index - 1], self.words[index]
        if _is_comment(before) or _is_comment(word):
            return _is_comment(before) != _is_comment(word) or self.starts_line(index)
        if self.lexicon.verbatim:
            return self.starts_line(index)
        if self.lexicon.indented or inside != "{":
            return False
        if before == "else":
            return True
        # A formatter may wrap a long value in brackets, and those are left out of the tokens.
        if self.text.startswith(" (", self.tokens.ends[index - 1]):
            return False
        return (
            (_is_operand(before) or before in _ENDS_OPERAND)
            and (_is_operand(word) or word in _STARTS_CLAUSE)
            and before != "throws" != word
            and self.starts_line(index)
        )

    @cached_property
    def _following(self) -> dict[int, int]:
        """The end of each clause, by its start."""
        return dict(self.clauses)

    @cached_property
    def _closers(self) -> dict[int, int]:
        closers: dict[int, int] = {}
        stack: list[int] = []
        for index, word in enumerate(self.words):
            if word in OPENERS or word == INDENT:
                stack.append(index)
            elif stack and (word in CLOSERS or word == DEDENT):
                closers[stack.pop()] = index
        return closers | dict.fromkeys(stack, len(self.words) - 1)

    def opens_block(self, first: int) -> bool:
        """Whether the clause that starts here is the header of a block. In `else if`, only the `if` is."""
        end = self._following[first]
        following = self.words[end] if end < len(self.words) else END
        if following in ("{", INDENT):
            return True
        if self.words[first] == "else":
            return end in self._following and following != "if" and end == first + 1
        return end in self._following and self.words[first] in _CONDITIONS and self.words[end - 1] == ")"

    def statement_ends(self, first: int, depth: int = 0) -> list[int]:
        """Where the statement that starts with a clause may end: after its block, then after each `else`."""
        ends = [self._part_end(first, depth)]
        words = self.words
        while (end := ends[-1]) < len(words) and end in self._following:
            if words[end] not in _CONTINUES and not (words[first] == "do" and len(ends) == 1):
                break
            if words[end] == "else" and words[first] in ("for", "while", "try") and not self.lexicon.python:
                break
            ends.append(self._part_end(end, depth))
        return ends

    def _part_end(self, first: int, depth: int) -> int:
        words, index = self.words, first
        end = self._following.get(first, first + 1)
        while index < len(words):
            word = words[index]
            if index >= end:
                if word in (";", END):
                    return index + 1
                if word in ("{", INDENT):
                    index = self._closers[index] + 1
                    if word == INDENT or index >= len(words) or words[index] not in (";", ".", ")", ","):
                        return index
                    end = self._following.get(index, index)
                    continue
                governs = words[first] == "else" or (words[first] in _CONDITIONS and words[index - 1] == ")")
                if governs and index in self._following and depth < 50:
                    # An `else` belongs to the nearest `if`, unless that `if` follows an `else`.
                    if words[first] != "else" and words[index] in ("if", "try", "do"):
                        return self.statement_ends(index, depth + 1)[-1]
                    return self._part_end(index, depth + 1)
                if self.starts_line(index) or word in CLOSERS or word == DEDENT:
                    return index
            index = self._closers.get(index, index) + 1
        return len(words)
