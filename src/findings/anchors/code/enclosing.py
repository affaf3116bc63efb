"""The unit of code around a range: its symbol, or at the top level its statements."""

from bisect import bisect_left, bisect_right
from operator import itemgetter

from msgspec import Struct

from findings.anchors.code.files import File
from findings.model.ids import digest
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol
from findings.syntax.tokens import JOINED, Tokens

_OWN_NAME = "\n="
_SELF = ("self", "this", "cls", "Self")


class Unit(Struct, frozen=True, gc=False):
    start: int
    end: int
    symbol: Symbol | None = None
    """The symbol that the unit is."""
    owner: Symbol | None = None
    """The type that a statement stands in."""

    @classmethod
    def of(cls, symbol: Symbol) -> "Unit":
        return cls(symbol.start, symbol.end, symbol)

    @property
    def name(self) -> str | None:
        named = self.symbol or self.owner
        return named.name if named else None


def unit_at(file: File, start: int, end: int) -> Unit:
    owner = file.symbol_around(start, end)
    while True:
        inner = _symbols_across(file, owner, start, end)
        if len(inner) != 1 or _has_code(file, start, inner[0].start) or _has_code(file, inner[0].end, end):
            break
        # Only comments and blank lines stick out of this one.
        start, end = max(start, inner[0].start), min(end, inner[0].end)
        deepest = file.symbol_around(start, end)
        if deepest is None or deepest == owner:
            break
        owner = deepest
    if owner and owner.kind is not SymbolKind.TYPE:
        return Unit.of(owner)
    parts = [(symbol.start, symbol.end) for symbol in inner] + _across(file.structure.statements, start, end)
    parts = [part for part in parts if not owner or (owner.start <= part[0] and part[1] <= owner.end)]
    parts += _across(file.structure.comments, start, end)
    first = min((part[0] for part in parts), default=start)
    last = max((part[1] for part in parts), default=end)
    if owner and (not parts or _has_code(file, start, first) or _has_code(file, last, end)):
        return Unit.of(owner)
    return Unit(min(first, start), max(last, end), owner=owner)


def _symbols_across(file: File, owner: Symbol | None, start: int, end: int) -> list[Symbol]:
    """The owner's own symbols that overlap the range."""
    first = max(bisect_right(file.symbol_starts, start) - 1, 0)
    found: list[Symbol] = []
    for symbol in file.symbols[first : bisect_left(file.symbol_starts, end)]:
        while (parent := file.parent_of(symbol)) and parent is not owner:
            symbol = parent
        if parent is owner and symbol.end > start and not (found and found[-1] is symbol):
            found.append(symbol)
    return found


def _across(ranges: list[tuple[int, int]], start: int, end: int) -> list[tuple[int, int]]:
    first = max(bisect_right(ranges, start, key=itemgetter(0)) - 1, 0)
    return [part for part in ranges[first : bisect_left(ranges, end, key=itemgetter(0))] if part[1] > start]


def _has_code(file: File, start: int, end: int) -> bool:
    return start < end and any(word.strip(",;\n") for word in file.tokens(start, end).words)


def nameless_words(file: File, unit: Unit) -> list[str]:
    """The unit's tokens with its own name blanked: where it is declared, and where it calls itself."""
    tokens, symbol = file.tokens(unit.start, unit.end), unit.symbol
    if symbol is None or symbol.kind is SymbolKind.KEY:
        return tokens.words
    words = tokens.words.copy()
    last = tokens.span(*symbol.name_range)[1] - 1
    if last < 0:
        return words
    own, words[last] = words[last], _OWN_NAME
    # In Python, a bare call inside a method is never a call of that method.
    bare = not (file.lexicon.python and symbol.parent is not None)
    index = last
    for _ in range(words[last:].count(own)):
        index = words.index(own, index + 1)
        member = words[index - 1] in (".", "->", "::")
        if words[index + 1 : index + 2] == ["("] and (words[index - 2] in _SELF if member else bare):
            words[index] = _OWN_NAME
    return words


def fingerprint_of(words: list[str]) -> str:
    return digest("\x1f".join(words).replace(f"\x1f{JOINED}", ""))


def flagged_range(file: File, unit: Unit, tokens: Tokens, span: tuple[int, int]) -> tuple[int, int]:
    """The characters of a span, with the optional brackets that open or close inside it."""
    first, last = span
    if first >= last or (unit.symbol and span == tokens.trimmed(0, len(tokens))):
        return unit.start, unit.end
    start, end = tokens.starts[first], tokens.ends[last - 1]
    following = (
        tokens.starts[after] if (after := tokens.trimmed(last, len(tokens))[0]) < len(tokens) else unit.end
    )
    for opener, closer in file.lexed(unit.start, unit.end).dropped:
        if start <= opener < end <= closer < following:
            end = closer + 1
    return start, end
