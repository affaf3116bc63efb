"""Chooses the source text that an anchor stores, and masks the secrets in it."""

from bisect import bisect_left

from findings.anchors.code.cache import once_per_object
from findings.anchors.code.enclosing import Unit
from findings.anchors.code.files import File
from findings.anchors.stored.bodies import Code
from findings.syntax.naming import SymbolKind
from findings.syntax.tokens import JOINED, Tokens, lex
from findings.text.secrets import mask

MAX_STORED = 24_000
"""For a symbol or statement with more characters, only a window around the flagged range is stored."""
_WINDOW_MARGIN = 600
_LONG_RANGE_HEAD = 3000
_NEIGHBOUR_CHARACTERS = 240
_FILE_HEAD = 1200
_MASK_REACH = 400
"""How many characters before the stored text are read for a name or prefix that marks a secret."""


def head_of(file: File) -> Code:
    """The body for a finding about a whole file."""
    end = _line_end(file.text, min(_FILE_HEAD, len(file.text)))
    return Code(text=_masked(file, 0, end), file=True)


def is_found_by_name(file: File, unit: Unit) -> bool:
    """Whether the unit has a stable name. A key inside a list is named by its index, which can shift."""
    symbol = unit.symbol
    if symbol is None or symbol.kind is not SymbolKind.KEY:
        return symbol is not None
    return "[" not in symbol.name and len(file.named[symbol.name]) == 1


def code_of(
    file: File, unit: Unit, tokens: Tokens, span: tuple[int, int], comments: bool
) -> tuple[Code, list[tuple[int, int]]]:
    """Returns the body to store, and the ranges of the comments in the body's text."""
    text = file.text
    first, last = tokens.starts[span[0]], tokens.ends[span[1] - 1]
    start, end = _window(file, unit, tokens, first, last)
    partial, named = (start, end) != (unit.start, unit.end), is_found_by_name(file, unit)
    line_start = text.rfind("\n", max(start - _MASK_REACH, 0), start) + 1
    prefix = text[line_start:start] if start - line_start <= _MASK_REACH else ""
    indent = prefix
    if not prefix.isspace():
        # Where indentation has meaning, the first line must keep its column.
        indent = " " * len(prefix) if file.lexicon.indented else ""
    plain, masked = indent + text[start:end], indent + _masked(file, start, end)
    shift = len(indent) - start
    at = None
    if partial or not named or masked != plain:
        at = _masked_range(plain, masked, first + shift, min(last, end) + shift)
    code = Code(
        text=masked,
        kind=unit.symbol.kind if unit.symbol and named else None,
        at=at,
        before="" if named else _masked(file, _line_start(text, start - _NEIGHBOUR_CHARACTERS, start), start),
        after="" if named else _masked(file, end, _line_end(text, end + _NEIGHBOUR_CHARACTERS)),
        partial=partial,
        whole=partial and span == tokens.trimmed(0, len(tokens)),
        cut_lines=text.count("\n", end, last),
        comments=comments,
        plain=file.limit is not None,
    )
    if comments:
        return code, []
    if masked != plain:
        return code, lex(masked, file.lexicon).comments
    in_unit = file.lexed(unit.start, unit.end).comments
    in_text = in_unit[bisect_left(in_unit, (start, 0)) : bisect_left(in_unit, (end, 0))]
    return code, [(a + shift, b + shift) for a, b in in_text]


def _window(file: File, unit: Unit, tokens: Tokens, first: int, last: int) -> tuple[int, int]:
    if unit.end - unit.start <= MAX_STORED:
        return unit.start, unit.end
    start = _line_start(file.text, first - _WINDOW_MARGIN, first)
    range_fits = last - first < MAX_STORED
    end = _line_end(file.text, last + _WINDOW_MARGIN if range_fits else first + _LONG_RANGE_HEAD)
    low, high = tokens.span(start, end)
    # A window that began inside a long string would be read with its quotes the wrong way round.
    while tokens.starts[low] < first and tokens.words[low].startswith(('"', JOINED)):
        low += 1
    return min(tokens.starts[low], first), min(tokens.ends[high - 1], end)


def _line_start(text: str, offset: int, limit: int) -> int:
    """The start of the first line at or after the offset, or `limit` if no line starts before that."""
    if offset <= 0:
        return 0
    return text.find("\n", offset - 1, limit) + 1 or limit


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset, offset + _NEIGHBOUR_CHARACTERS)
    return end if end >= 0 else min(offset + _NEIGHBOUR_CHARACTERS, len(text))


def _masked(file: File, start: int, end: int) -> str:
    """The range with its secrets masked. What marks a secret may lie outside it, so more is read."""
    text = file.text
    low = max(text.rfind("\n", 0, start) + 1, start - _MASK_REACH)
    key = text.rfind("PRIVATE KEY", max(start - 20_000, 0), start) if _has_private_key(file) else -1
    low = min(low, key) if key >= 0 else low
    surroundings = text[low : _line_end(text, end)]
    masked = mask(surroundings)
    if masked == surroundings:
        return text[start:end]
    return masked[slice(*_masked_range(surroundings, masked, start - low, end - low))]


@once_per_object
def _has_private_key(file: File) -> bool:
    return "PRIVATE KEY" in file.text


def _masked_range(plain: str, masked: str, start: int, end: int) -> tuple[int, int]:
    return _masked_offset(plain, masked, start, is_end=False), _masked_offset(plain, masked, end, is_end=True)


def _masked_offset(plain: str, masked: str, offset: int, is_end: bool) -> int:
    """Maps an offset into the masked text, which has the same lines as the plain text.

    An offset inside a secret moves to the start or the end of its line.
    """
    if plain == masked:
        return offset
    number, column = plain.count("\n", 0, offset), offset - plain.rfind("\n", 0, offset) - 1
    lines = masked.split("\n")
    number = min(number, len(lines) - 1)
    old, new = plain.split("\n")[number], lines[number]
    start = sum(len(line) + 1 for line in lines[:number])
    if new.startswith(old[:column]):
        return start + column
    if new.endswith(old[column:]):
        return start + len(new) - len(old) + column
    return start + len(new) if is_end else start
