"""Follows a flagged range out of its symbol or statement: into a helper, a caller or another file."""

from functools import cached_property

from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.similarity import terms
from findings.anchors.search.destinations import Destination, DestinationFinder
from findings.anchors.search.newly_arrived import ArrivalCheck
from findings.anchors.search.result import Found, describe_tokens
from findings.anchors.search.shared import SharedWork
from findings.model.anchor import Location
from findings.syntax.naming import SymbolKind

_STILL_THERE = 0.9
"""Code in the old symbol that is this similar to the flagged range ends the search."""
_WHEN_CALLED = 0.65
"""The least similarity in a function that the old symbol has begun to call."""
_WHEN_UNRELATED = 0.9
"""The least similarity in code that has no other link to the old symbol."""
_DISTINCTIVE = 8
"""Code with fewer terms turns up anywhere, so it needs more evidence than its own tokens."""
_CLEAR_LEAD = 0.05
_SHOWN = 5


class MovedCodeSearch:
    """Decides which destination, if any, is the flagged code."""

    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._finder = DestinationFinder(old, shared)
        self._check = ArrivalCheck(old, shared, self._finder)

    @property
    def considered(self) -> tuple[Location, ...]:
        """The places that resembled the code, best first."""
        ranked = sorted(self._finder.seen, key=lambda destination: -destination.similarity)
        return tuple(dict.fromkeys(destination.found.location for destination in ranked))[:_SHOWN]

    def out_of_symbol(self, symbol: Found, in_place: float | None) -> Found | None:
        """Where the range went, although its symbol still exists.

        `in_place` rates what the symbol has in the range's place, if anything. A destination must beat that.
        """
        if in_place is not None and in_place >= _STILL_THERE:
            return None
        called = self._new_names(symbol)
        if in_place is not None and not called:
            return None
        accepted = []
        for destination in self._finder.find(None if in_place is None else called, outside=symbol):
            target = destination.unit.symbol
            if target and target.own_name in called and self._check.is_new(destination, called=True):
                if destination.similarity >= max(_WHEN_CALLED, (in_place or 0) + 0.05):
                    accepted.append(_scored(destination, f"extracted into {target.name}", bonus=0.1))
            elif in_place is None:
                convincing = self._is_convincing(destination, self._check.is_in_new_symbol(destination))
                if convincing and self._check.is_new(destination):
                    accepted.append(_scored(destination, f"moved to {destination.name}"))
        return _clear_best(accepted)

    def into_caller(self) -> Found | None:
        """Where the range went, if its function is gone because it was inlined."""
        if self._old.code.kind is not SymbolKind.FUNCTION:
            return None
        accepted = [
            _scored(destination, f"inlined into {destination.name}")
            for destination in self._finder.find()
            if self._is_convincing(destination, True) and self._check.is_new(destination, inlined=True)
        ]
        return _clear_best(accepted)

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

    def _new_names(self, symbol: Found) -> set[str]:
        """The names that the symbol uses now, and did not use before."""
        words = symbol.file.tokens(symbol.start, symbol.end).words
        return {word for word in set(words) - set(self._old.tokens.words) if word.isidentifier()}

    @cached_property
    def _size(self) -> int:
        return len(terms(self._finder.wanted))

    def _is_convincing(self, destination: Destination, restructured: bool) -> bool:
        """Whether the tokens are evidence enough. Less will do where a function was added or removed."""
        old, similarity, size = self._old, destination.similarity, self._size
        if similarity >= _WHEN_UNRELATED and size >= _DISTINCTIVE * (1 if similarity == 1 else 2):
            return True
        least = _WHEN_CALLED if restructured and not old.is_whole else _WHEN_UNRELATED
        if similarity < least or not old.code.kind:
            return False
        if similarity >= 0.7 and size >= 2 * _DISTINCTIVE:
            return True
        # A short range is convincing if the code around it came too.
        share, body = self._finder.share_of_body(destination), len(self._finder.body)
        if similarity == share == 1 and restructured and size >= 2:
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
