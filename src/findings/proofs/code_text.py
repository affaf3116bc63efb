"""Reads words, tokens and argument lists from source text, in any language."""

import re
from typing import NamedTuple

from findings.syntax.lexicon import Lexicon

WORD = re.compile(r"\w+")
_PUNCTUATION = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|[][(){},;\n]|\Z""")
"""Brackets and separators. It also matches whole strings, so that it passes over the signs in them."""
_AFTER_HEADER = re.compile(r"[\w)\]]:[ \t]*\n\s*\Z")
_CALLEE = re.compile(r"(?<!\w)([^\W\d]\w*+(?:(?:\??\.|::|->)\w++){0,8})\(")
_NOT_A_VALUE = re.compile(r"\s*(?:\(|\.(?!(?:call|apply|bind)\b)|=(?!=))|:")
_LONGEST_CALL = 2_000
_CODE_SIGNS = frozenset("(){}$")

Range = tuple[int, int]
"""Characters of a text: the first, and one past the last."""


def words(text: str) -> list[str]:
    return WORD.findall(text)


def callees(code: str) -> list[tuple[str, ...]]:
    """For each call, the function's name behind its qualifiers: `("os", "path", "join")`."""
    return [tuple(words(chain)) for chain in _CALLEE.findall(code)]


class Token(NamedTuple):
    text: str
    start: int
    end: int
    is_string: bool = False
    is_comment: bool = False

    @property
    def is_prose(self) -> bool:
        """Whether it is a string of several words in which no code runs, such as a message."""
        return self.is_string and not _CODE_SIGNS.intersection(self.text) and len(self.text.split()) > 1


def is_used_as_a_value(name: str, token: Token, text: str) -> bool:
    """Whether the token is that name, even in quotes, and is not called, looked into, assigned or a key."""
    if token.is_string:
        return token.text.strip("\"'") == name and not text.startswith(":", token.end)
    return token.text == name and not _NOT_A_VALUE.match(text, token.end)


def tokens_of(text: str, extent: Range, lexicon: Lexicon) -> list[Token]:
    """The tokens as they are written. String literals that only continue each other are one token."""
    tokens: list[Token] = []
    for found in lexicon.pattern.finditer(text, *extent):
        kind = found.lastgroup
        if kind is None or kind == "line":
            continue
        start, end = found.span(kind)
        is_string = kind == "string"
        if is_string and not lexicon.commands:
            if len(tokens) > 1 and tokens[-1].text == "+" and tokens[-2].is_string:
                tokens.pop()
            if tokens and tokens[-1].is_string and (lexicon.python or not lexicon.indented):
                start = tokens.pop().start
        is_docstring = is_string and lexicon.python and _is_docstring(text, start, end)
        tokens.append(Token(text[start:end], start, end, is_string, kind == "comment" or is_docstring))
    return tokens


def _is_docstring(text: str, start: int, end: int) -> bool:
    before = text[max(start - 200, 0) : start]
    is_alone = _AFTER_HEADER.search(before) is not None and text[end : end + 1] in ("", "\n")
    return is_alone and text.startswith(('"""', "'''"), start)


def end_of_arguments(text: str, start: int) -> int | None:
    """One past the bracket that closes the round bracket at `start`. None if none opens or closes."""
    if not text.startswith("(", start):
        return None
    depth = 0
    for sign in _PUNCTUATION.finditer(text, start, start + _LONGEST_CALL):
        depth += (sign[0] == "(") - (sign[0] == ")")
        if depth == 0:
            return sign.end()
    return None


def arguments_of(call: str) -> list[str]:
    return list(filter(None, items_of(call.partition("(")[2], ends=(";",))))


def items_of(text: str, ends: tuple[str, ...] = (";", "\n")) -> list[str]:
    """The text up to the end of its statement or bracket, split at the commas that no bracket encloses."""
    items, start, depth = [], 0, 0
    for sign in _PUNCTUATION.finditer(text, 0, _LONGEST_CALL):
        depth += (sign[0] in ("(", "[", "{")) - (sign[0] in (")", "]", "}"))
        if depth < 0 or (depth == 0 and sign[0] in (",", "", *ends)):
            items.append(text[start : sign.start()].strip())
            start = sign.end()
            if sign[0] != ",":
                break
    return items or [""]
