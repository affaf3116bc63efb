"""What is safe to give to a parser. Past these limits tree-sitter and ast-grep stall or kill the process."""

import re
from itertools import accumulate

MAX_PARSED_CHARACTERS = 2_000_000
MAX_LINE_LENGTH = 50_000
MAX_INDENT_LEVELS = 100
"""The Python grammar's scanner overflows at 511 levels, and the YAML grammar's at 254."""
MAX_BRACKET_DEPTH = 500

_DEEP = MAX_INDENT_LEVELS // 2
_DEEP_INDENTS = re.compile(rf"\n((?:[-?:] |[ \t\f]|\\\n){{{_DEEP},}})")
_INLINE_BLOCKS = re.compile(rf"[-?] (?:[ \t]*[-?:][ \t]){{{_DEEP}}}")
_MARGINS = bytes.maketrans(b"-?:\t\f\\\n", b" " * 7)
_LONG_MARGIN = b" " * _DEEP
_OPENERS = bytes.maketrans(b"[{]}", b"(())")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"()[]{}"))


def limit_passed(text: str) -> str | None:
    """Why the text must not be parsed, as a phrase such as "is nested too deeply"; None if it may be."""
    if len(text) > MAX_PARSED_CHARACTERS:
        return f"has more than {MAX_PARSED_CHARACTERS:,} characters"
    if len(text) > MAX_LINE_LENGTH and max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        return f"has a line of more than {MAX_LINE_LENGTH:,} characters"
    if _indented_too_deeply(text) or _bracketed_too_deeply(text):
        return "is nested too deeply"
    return None


def _indented_too_deeply(text: str) -> bool:
    if _LONG_MARGIN not in text.encode("ascii", "replace").translate(_MARGINS):
        return False  # Nearly every file ends here, at a tenth of the cost of the expressions.
    # Every open level has a width of its own, so few distinct deep widths mean few levels.
    widths = {len(indent.expandtabs()) for indent in _DEEP_INDENTS.findall(text)}
    return len(widths) > MAX_INDENT_LEVELS or _INLINE_BLOCKS.search(text) is not None


def _bracketed_too_deeply(text: str) -> bool:
    brackets = text.encode("ascii", "ignore").translate(_OPENERS, _NOT_BRACKETS)
    if len(brackets) <= MAX_BRACKET_DEPTH:
        return False
    # Each pass removes the innermost level of brackets, which leaves far fewer to count.
    for _ in range(3):
        brackets = brackets.replace(b"()", b"")
    depths = accumulate(
        brackets, lambda depth, byte: depth + 1 if byte == 40 else max(depth - 1, 0), initial=3
    )
    return max(depths) > MAX_BRACKET_DEPTH
