"""Reads words, tokens and argument lists from source text, in any language."""

import re
from typing import NamedTuple

WORD = re.compile(r"\w+")
_PUNCTUATION = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|[][(){},;\n]|\Z""")
"""Brackets and separators. It also matches whole strings, so that it passes over the signs in them."""
_LONGEST_CALL = 2_000
_CODE_SIGNS = frozenset("(){}$")

Range = tuple[int, int]
"""Characters of a text: the first, and one past the last."""


def words(text: str) -> list[str]:
    return WORD.findall(text)


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def is_string(self) -> bool:
        return len(self.text) > 1 and (self.text[-1] in "\"'`" or " " in self.text)

    @property
    def is_prose(self) -> bool:
        """Whether it is a string of several words in which no code runs, such as a message."""
        return self.is_string and not _CODE_SIGNS.intersection(self.text) and len(self.text.split()) > 1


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
