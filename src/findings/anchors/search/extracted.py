"""Follows a flagged range out of its symbol or statement: into a helper, a caller or another file."""

from collections.abc import Set
from functools import cached_property

from msgspec.structs import replace

from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.similarity import terms
from findings.anchors.search.destinations import Destination, DestinationFinder
from findings.anchors.search.newly_arrived import ArrivalCheck
from findings.anchors.search.result import Found, InSymbol, describe_tokens
from findings.anchors.search.shared import SharedWork
from findings.model.anchor import Location
from findings.syntax.naming import SymbolKind

_STILL_THERE = 0.9
"""Code in the old symbol that is this similar to the flagged range ends the search."""
_REPLACED = 0.6
"""Code in the old symbol that is less similar than this gives way to an exact copy elsewhere."""
_WHEN_CALLED = 0.65
"""The least similarity in a function that the old symbol has begun to call."""
_WHEN_UNRELATED = 0.9
"""The least similarity in code that has no other link to the old symbol."""
_DISTINCTIVE = 8
"""Code with fewer terms turns up anywhere, so it needs more evidence than its own tokens."""
_WHOLE_STATEMENT = 4
"""An unchanged statement with this many terms is followed if it occurred once, and still does.
Into another file, it needs one term more."""
_CLEAR_LEAD = 0.05
_SHOWN = 5


class MovedCodeSearch:
    """Decides which destination, if any, is the flagged code."""

    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._change = shared.change
        self._finder = DestinationFinder(old, shared)
        self._check = ArrivalCheck(old, shared, self._finder)

    @property
    def considered(self) -> tuple[Location, ...]:
        """The places that resembled the code, best first."""
        ranked = sorted(self._finder.seen, key=lambda destination: -destination.similarity)
        return tuple(dict.fromkeys(destination.found.location for destination in ranked))[:_SHOWN]

    def out_of_symbol(self, symbol: Found, inside: InSymbol | None, called: Set[str]) -> Found | None:
        """Where the range went, although its symbol still exists.

        `inside` is what the symbol has in the range's place, which a destination must beat. `called` has
        the names that the symbol has begun to use.
        """
        if inside and inside.strength >= _STILL_THERE:
            return None
        least = max(_WHEN_CALLED, inside.strength + 0.05 if inside else 0)
        accepted = []
        for destination in self._destinations(symbol, inside, called):
            target = destination.unit.symbol
            if target and target.own_name in called and self._check.is_new(destination, called=True):
                if destination.similarity >= least:
                    accepted.append(_scored(destination, f"extracted into {target.name}", bonus=0.1))
            elif inside is None or (inside.similarity < _REPLACED and self._check.is_only_copy(destination)):
                convincing = self._is_convincing(destination, self._check.is_in_new_symbol(destination))
                if convincing and self._check.is_new(destination):
                    accepted.append(_scored(destination, f"moved to {destination.name}"))
        return _clear_best(accepted)

    def _destinations(self, symbol: Found, inside: InSymbol | None, called: Set[str]) -> list[Destination]:
        """The more similar the code in the range's old place is, the fewer places can beat it."""
        if inside is None:
            return self._finder.find(outside=symbol)
        found = self._finder.find(called, outside=symbol) if called else []
        if inside.similarity < _REPLACED and self._size >= _WHOLE_STATEMENT:
            found += self._finder.find(outside=symbol, exact=True)
        return list({each.found: each for each in found}.values())

    def into_caller(self) -> Found | None:
        """Where the range went, if its function is gone because it was inlined."""
        if self._old.code.kind is not SymbolKind.FUNCTION:
            return None
        accepted = [
            self._inlined(destination)
            for destination in self._finder.find()
            if self._is_convincing(destination, True) and self._check.is_new(destination, inlined=True)
        ]
        return _clear_best(accepted)

    def _inlined(self, destination: Destination) -> tuple[float, Found]:
        """A new function that consists largely of a flagged function's body is that function, renamed."""
        unit = destination.unit
        is_large_part = 3 * len(self._finder.body) >= len(self._finder.terms_around(destination))
        if self._old.is_whole and is_large_part and self._check.is_in_new_symbol(destination):
            whole = replace(destination, found=Found(destination.found.file, unit.start, unit.end))
            return _scored(whole, f"as the body of {destination.name}")
        return _scored(destination, f"inlined into {destination.name}")

    def from_top_level(self, has_replacement: bool) -> Found | None:
        """Where code outside a function went. If similar code is in its place, only an exact move counts."""
        accepted = []
        for destination in self._finder.find():
            share = self._finder.share_of_body(destination) if len(self._finder.body) >= 3 else 0
            moved_whole = destination.similarity == 1 and share > 0.9
            convincing = moved_whole or (not has_replacement and self._is_convincing(destination, False))
            if convincing and self._check.is_new(destination):
                elsewhere = destination.found.file.path != self._old.anchor.path
                accepted.append(
                    _scored(destination, "moved to another file" if elsewhere else "moved", share)
                )
        return _clear_best(accepted)

    def existed_before(self, found: Found) -> bool:
        return self._check.is_other_old_code(found)

    @cached_property
    def _size(self) -> int:
        return len(terms(self._finder.wanted))

    def _is_convincing(self, destination: Destination, restructured: bool) -> bool:
        """Whether the tokens are evidence enough. Less will do where a function was added or removed."""
        old, similarity, size = self._old, destination.similarity, self._size
        if similarity == 1 and size + destination.company >= _DISTINCTIVE:
            return True
        same_file = self._change.is_current(destination.found.file)
        is_unique = size >= (
            _WHOLE_STATEMENT if same_file else _WHOLE_STATEMENT + 1
        ) and self._check.is_only_copy(destination)
        if is_unique and self._finder.is_whole_statement(destination):
            return True
        if similarity >= _WHEN_UNRELATED and size >= 2 * _DISTINCTIVE:
            return True
        least = _WHEN_CALLED if restructured and not old.is_whole else _WHEN_UNRELATED
        if similarity < least or not old.code.kind:
            return False
        if similarity >= 0.7 and size >= 2 * _DISTINCTIVE:
            return True
        # A short range is convincing if the code around it came too. An old function may have had its own.
        if not restructured:
            return False
        share, body = self._finder.share_of_body(destination), len(self._finder.body)
        if similarity == share == 1 and size >= (3 if old.is_whole else 2):
            return True
        most_of_old = max(0.6 * body, _DISTINCTIVE)
        most_of_new = max(0.6 * len(self._finder.terms_around(destination)), 3 * size)
        return share * body >= min(most_of_old, most_of_new)


def _scored(destination: Destination, what: str, bonus: float = 0) -> tuple[float, Found]:
    found, similarity = destination.found, destination.similarity
    how = f"{describe_tokens(similarity)}, {what}"
    return similarity + bonus, Found(found.file, found.start, found.end, how, 0.4 + 0.5 * similarity)


def _clear_best(scored: list[tuple[float, Found]]) -> Found | None:
    scored = sorted(scored, key=lambda pair: -pair[0])
    if not scored or (len(scored) > 1 and scored[0][0] - scored[1][0] < _CLEAR_LEAD):
        return None
    return scored[0][1]
