"""How much of the source an anchor stores, with its secrets masked."""

from findings.anchors.code.enclosing import Unit
from findings.anchors.code.files import File
from findings.anchors.stored.bodies import Code
from findings.syntax.naming import SymbolKind
from findings.syntax.tokens import JOINED, Tokens, lex
from findings.text.secrets import mask

MAX_STORED = 24_000
"""Characters. Of a longer symbol or statement, a window around the flagged range is stored."""
_WINDOW_MARGIN = 600
_LONG_RANGE_HEAD = 3000
_NEIGHBOURS = 240
_FILE_HEAD = 1200
_MASK_REACH = 400
"""How far outside a window the name or the prefix that gives a secret away may stand."""


def head_of(file: File) -> Code:
    end = _line_end(file.text, min(_FILE_HEAD, len(file.text)))
    return Code(text=_masked(file, 0, end), file=True)


def is_found_by_name(file: File, unit: Unit) -> bool:
    """The keys of a list's items have only their position for a name, and that shifts."""
    symbol = unit.symbol
    if symbol is None or symbol.kind is not SymbolKind.KEY:
        return symbol is not None
    return "[" not in symbol.name and len(file.named[symbol.name]) == 1


def code_of(
    file: File, unit: Unit, tokens: Tokens, span: tuple[int, int], comments: bool
) -> tuple[Code, list[tuple[int, int]]]:
    """The body, and where the comments in its text are."""
    text = file.text
    first, last = tokens.starts[span[0]], tokens.ends[span[1] - 1]
    start, end = _window(file, unit, tokens, first, last)
    partial, named = (start, end) != (unit.start, unit.end), is_found_by_name(file, unit)
    line_start = text.rfind("\n", max(start - _MASK_REACH, 0), start) + 1
    prefix = text[line_start:start] if start - line_start <= _MASK_REACH else ""
    indent = prefix if prefix.isspace() else " " * len(prefix) * file.lexicon.indented
    plain, masked = indent + text[start:end], indent + _masked(file, start, end)
    shift = len(indent) - start
    at = None
    if partial or not named or masked != plain:
        at = _moved(plain, masked, first + shift, False), _moved(plain, masked, min(last, end) + shift, True)
    code = Code(
        text=masked,
        kind=unit.symbol.kind if unit.symbol and named else None,
        at=at,
        before="" if named else _masked(file, _line_start(text, start - _NEIGHBOURS, start), start),
        after="" if named else _masked(file, end, _line_end(text, end + _NEIGHBOURS)),
        partial=partial,
        whole=partial and span == tokens.trimmed(0, len(tokens)),
        cut_lines=text.count("\n", end, last),
        comments=comments,
        plain=file.limit is not None,
    )
    if comments:
        return code, []
    if partial or masked != plain:
        return code, lex(masked, file.lexicon).comments
    return code, [(a + shift, b + shift) for a, b in file.lexed(unit.start, unit.end).comments]


def _window(file: File, unit: Unit, tokens: Tokens, first: int, last: int) -> tuple[int, int]:
    if unit.end - unit.start <= MAX_STORED:
        return unit.start, unit.end
    start = _line_start(file.text, first - _WINDOW_MARGIN, first)
    end = _line_end(
        file.text, last + _WINDOW_MARGIN if last - first < MAX_STORED else first + _LONG_RANGE_HEAD
    )
    low, high = tokens.span(start, end)
    # A window that began inside a long string would be read with its quotes the wrong way round.
    while tokens.starts[low] < first and tokens.words[low].startswith(('"', JOINED)):
        low += 1
    return min(tokens.starts[low], first), min(tokens.ends[high - 1], end)


def _line_start(text: str, offset: int, limit: int) -> int:
    """The first start of a line at or after the offset; failing that, the limit."""
    return 0 if offset <= 0 else text.find("\n", offset - 1, limit) + 1 or limit


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset, offset + _NEIGHBOURS)
    return end if end >= 0 else min(offset + _NEIGHBOURS, len(text))


def _masked(file: File, start: int, end: int) -> str:
    """Masked in its setting, since a cut may part a secret from what gives it away."""
    text = file.text
    low = max(text.rfind("\n", 0, start) + 1, start - _MASK_REACH)
    key = text.rfind("PRIVATE KEY", max(start - 20_000, 0), start)
    low = min(low, key) if key >= 0 else low
    setting = text[low : _line_end(text, end)]
    masked = mask(setting)
    if masked == setting:
        return text[start:end]
    return masked[_moved(setting, masked, start - low, False) : _moved(setting, masked, end - low, True)]


def _moved(plain: str, masked: str, offset: int, is_end: bool) -> int:
    """An offset in the masked text, which has the same lines. Within a mask, it takes all of the line."""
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
    return start + len(new) * is_end
