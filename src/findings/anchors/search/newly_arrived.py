"""Checks that the code at a destination is new there, and is not a look-alike that existed before."""

from findings.anchors.code.enclosing import unit_at
from findings.anchors.code.old_code import OldCode
from findings.anchors.search.destinations import Destination, DestinationFinder
from findings.anchors.search.preexisting import Preexisting
from findings.anchors.search.result import Found
from findings.anchors.search.shared import SharedWork
from findings.anchors.stored.outline import Outline, squeeze, statement_entry
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_GROWN_BY = 0.6
"""The share of an inlined body by which its caller must have grown. An edited look-alike grows less."""


class ArrivalCheck:
    def __init__(self, old: OldCode, shared: SharedWork, finder: DestinationFinder) -> None:
        self._old = old
        self._change = shared.change
        self._preexisting = Preexisting(old, shared)
        self._finder = finder

    def is_in_new_symbol(self, destination: Destination) -> bool:
        file, symbol = destination.found.file, destination.unit.symbol
        return symbol is not None and self._preexisting.is_new_symbol(file, file.position_of(symbol))

    def is_new(self, destination: Destination, called: bool = False, inlined: bool = False) -> bool:
        """Whether the code can have arrived with this change.

        `called` means that the old symbol has begun to call the destination, and `inlined` that the old
        symbol is gone.
        """
        file, unit = destination.found.file, destination.unit
        earlier = self._preexisting.earlier_outline(file)
        if earlier is None:
            return called or self._preexisting.has_gained(file, unit.start, unit.end)
        if destination.similarity == 1 and self._text_was_absent(destination.found):
            return True
        if unit.symbol is None:
            return self._is_new_statement(destination, earlier)
        if self.is_in_new_symbol(destination):
            return called or not self._preexisting.was_renamed(file, file.position_of(unit.symbol))
        if self._is_old_repeat(destination):
            return False
        return self._has_grown(destination, unit.symbol, earlier, inlined)

    def is_only_copy(self, destination: Destination) -> bool:
        """Whether the flagged text occurred only once in its file, and is now only at the destination."""
        found = destination.found
        if destination.similarity < 1 or self._old.context.repeats or found.file.count(_squeezed(found)) != 1:
            return False
        earlier = None if self._change.is_current(found.file) else self._change.tree.earlier(found.file.path)
        return earlier is None or earlier.path == self._change.path or not earlier.count(_squeezed(found))

    def is_other_old_code(self, found: Found) -> bool:
        """Whether a place that was found by its neighbours is other code, which existed before."""
        old, file = self._old, found.file
        unit = unit_at(file, found.start, found.end)
        if unit.symbol:
            is_key = unit.symbol.kind is SymbolKind.KEY
            return not is_key and not self.is_new(Destination(found, found.confidence, unit))
        entry = statement_entry(unit.name, file.text[unit.start : unit.end])
        if old.outline is None or old.code.partial:
            return False
        if entry == statement_entry(old.anchor.symbol, old.code.text):
            return False
        if found.confidence == 1 and unit.name == old.anchor.symbol:
            return False
        return 0 < file.outline.identities[entry.identity] <= old.outline.identities[entry.identity]

    def _is_new_statement(self, destination: Destination, earlier: Outline) -> bool:
        file, unit = destination.found.file, destination.unit
        same_file = self._change.is_current(file)
        identity = statement_entry(unit.name, file.text[unit.start : unit.end]).identity
        if identity not in file.outline.identities:
            # Outlines list only single statements, so this unit is known to be new only in a new file.
            return not earlier.entries and not same_file
        if same_file and self._old.context.repeats:
            return False
        return earlier.identities[identity] < file.outline.identities[identity]

    def _is_old_repeat(self, destination: Destination) -> bool:
        """Whether the file has the flagged text no more often than it already had it elsewhere."""
        found = destination.found
        if destination.similarity < 1 or self._old.is_whole or not self._change.is_current(found.file):
            return False
        return found.file.count(_squeezed(found)) <= self._old.context.repeats

    def _has_grown(self, destination: Destination, symbol: Symbol, earlier: Outline, inlined: bool) -> bool:
        """Whether an existing symbol has grown by as much as supposedly moved into it."""
        file = destination.found.file
        entry = file.outline.entries[file.position_of(symbol)]
        before = min(
            earlier.named(entry),
            key=lambda old: (old.signature != entry.signature, abs(old.size - entry.size)),
            default=entry,
        )
        growth = entry.size - before.size
        needed = len(_squeezed(destination.found)) * (1 if destination.similarity == 1 else 0.4)
        if inlined and growth > 0:
            # The rest of the body came too, and replaced a call that was at least as long as the old name.
            body = squeeze("".join(self._old.tokens.words[slice(*self._finder.body_span)]))
            needed = max(needed, _GROWN_BY * self._finder.share_of_body(destination) * len(body))
            growth += len(self._old.own_name)
        return growth >= needed

    def _text_was_absent(self, found: Found) -> bool:
        """Whether the file is known not to have contained this text, outside the flagged code."""
        old = self._old
        if not self._change.is_current(found.file):
            earlier = self._change.tree.earlier(found.file.path)
            return earlier is not None and not earlier.count(_squeezed(found))
        if old.code.kind is None:
            return not old.context.repeats and old.context.copy[1] == 1
        # For a whole symbol, `repeats` counts copies with the same header, and so misses copies of the body.
        return not old.is_whole and not old.context.repeats


def _squeezed(found: Found) -> bytes:
    return squeeze(found.file.text[found.start : found.end])
