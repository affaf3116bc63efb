"""Finds the *unit* around a range, and computes its fingerprint.

A unit is the enclosing symbol or, outside any function, the statements that the range overlaps.
"""

from bisect import bisect_left, bisect_right
from operator import itemgetter

from msgspec import Struct

from findings.anchors.code.files import File
from findings.model.ids import digest
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol
from findings.syntax.tokens import JOINED, Tokens

_BLANKED_NAME = "\n="
_SELF = ("self", "this", "cls", "Self")


class Unit(Struct, frozen=True, gc=False):
    start: int
    end: int
    symbol: Symbol | None = None
    """Set if the unit is a symbol."""
    owner: Symbol | None = None
    """For statements: the class or other type that contains them."""

    @classmethod
    def of(cls, symbol: Symbol) -> "Unit":
        return cls(symbol.start, symbol.end, symbol)

    @property
    def name(self) -> str | None:
        named = self.symbol or self.owner
        return named.name if named else None


def unit_at(file: File, start: int, end: int) -> Unit:
    """The unit around a range of characters."""
    owner = file.symbol_around(start, end)
    while True:
        members = _overlapping_members(file, owner, start, end)
        if (
            len(members) != 1
            or _has_code(file, start, members[0].start)
            or _has_code(file, members[0].end, end)
        ):
            break
        # Outside this one symbol, the range has only comments and blank lines. Narrow it to the symbol.
        start, end = max(start, members[0].start), min(end, members[0].end)
        deepest = file.symbol_around(start, end)
        if deepest is None or deepest == owner:
            break
        owner = deepest
    if owner and owner.kind is not SymbolKind.TYPE:
        return Unit.of(owner)
    parts = [(symbol.start, symbol.end) for symbol in members] + _overlapping(
        file.structure.statements, start, end
    )
    parts = [part for part in parts if not owner or (owner.start <= part[0] and part[1] <= owner.end)]
    parts += _overlapping(file.structure.comments, start, end)
    first = min((part[0] for part in parts), default=start)
    last = max((part[1] for part in parts), default=end)
    if owner and (not parts or _has_code(file, start, first) or _has_code(file, last, end)):
        return Unit.of(owner)
    return Unit(min(first, start), max(last, end), owner=owner)


def _overlapping_members(file: File, owner: Symbol | None, start: int, end: int) -> list[Symbol]:
    """The symbols directly inside the owner that overlap the range."""
    first = max(bisect_right(file.symbol_starts, start) - 1, 0)
    found: list[Symbol] = []
    for symbol in file.symbols[first : bisect_left(file.symbol_starts, end)]:
        while (parent := file.parent_of(symbol)) and parent is not owner:
            symbol = parent
        if parent is owner and symbol.end > start and not (found and found[-1] is symbol):
            found.append(symbol)
    return found


def _overlapping(ranges: list[tuple[int, int]], start: int, end: int) -> list[tuple[int, int]]:
    first = max(bisect_right(ranges, start, key=itemgetter(0)) - 1, 0)
    return [part for part in ranges[first : bisect_left(ranges, end, key=itemgetter(0))] if part[1] > start]


def _has_code(file: File, start: int, end: int) -> bool:
    return start < end and any(word.strip(",;\n") for word in file.tokens(start, end).words)


def fingerprinted(file: File, unit: Unit) -> tuple[list[str], str]:
    """The unit's `nameless_words` and their fingerprint, computed once for all the findings in it."""
    key = unit.start, unit.end, unit.symbol is None
    if key not in file.fingerprints:
        words = nameless_words(file, unit)
        file.fingerprints[key] = words, fingerprint_of(words)
    return file.fingerprints[key]


def nameless_words(file: File, unit: Unit) -> list[str]:
    """The unit's tokens, with its own name blanked in its declaration and in its recursive calls.

    Renaming a symbol therefore does not change its fingerprint.
    """
    tokens, symbol = file.tokens(unit.start, unit.end), unit.symbol
    if symbol is None or symbol.kind is SymbolKind.KEY:
        return tokens.words
    words = tokens.words.copy()
    last = tokens.span(*symbol.name_range)[1] - 1
    if last < 0:
        return words
    own, words[last] = words[last], _BLANKED_NAME
    # In Python, a bare call inside a method is never a call of that method.
    bare_calls_recurse = not (file.lexicon.python and symbol.parent is not None)
    index = last
    for _ in range(words[last:].count(own)):
        index = words.index(own, index + 1)
        is_member = words[index - 1] in (".", "->", "::")
        names_itself = words[index - 2] in _SELF if is_member else bare_calls_recurse
        if names_itself and words[index + 1 : index + 2] == ["("]:
            words[index] = _BLANKED_NAME
    return words


def fingerprint_of(words: list[str]) -> str:
    return digest("\x1f".join(words).replace(f"\x1f{JOINED}", ""))


def flagged_range(file: File, unit: Unit, tokens: Tokens, span: tuple[int, int]) -> tuple[int, int]:
    """The characters of a span of tokens, extended to close any optional bracket that opens inside it."""
    first, last = span
    if first >= last or (unit.symbol and span == tokens.trimmed(0, len(tokens))):
        return unit.start, unit.end
    start, end = tokens.starts[first], tokens.ends[last - 1]
    next_token = tokens.trimmed(last, len(tokens))[0]
    following = tokens.starts[next_token] if next_token < len(tokens) else unit.end
    brackets, by_closer = file.lexed(unit.start, unit.end).dropped, itemgetter(1)
    low, high = bisect_left(brackets, end, key=by_closer), bisect_left(brackets, following, key=by_closer)
    for opener, closer in brackets[low:high]:
        if start <= opener < end:
            end = closer + 1
    return start, end
