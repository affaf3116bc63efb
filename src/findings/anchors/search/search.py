"""Looks for an anchor's code, from the strongest evidence to the weakest."""

from msgspec.structs import replace

from findings.anchors.code.enclosing import Unit, fingerprinted
from findings.anchors.code.files import File
from findings.anchors.code.lookalikes import LookalikeFinder
from findings.anchors.code.old_code import OldCode, StoredText
from findings.anchors.compare.clause_list import occurrences_in
from findings.anchors.search.by_symbol import SymbolSearch
from findings.anchors.search.by_text import find_by_text
from findings.anchors.search.extracted import MovedCodeSearch
from findings.anchors.search.file_change import FileChange
from findings.anchors.search.result import Found, InSymbol, Lost
from findings.anchors.search.shared import SharedWork
from findings.anchors.search.unchanged import by_flagged_hash
from findings.anchors.stored.bodies import Code
from findings.syntax.naming import SymbolKind

_REDACTED = "the stored code was erased"


class AnchorSearch:
    """Searches for the anchors of one version of one file. Either method may raise `OutOfBudgetError`."""

    def __init__(self, change: FileChange, lookalikes: LookalikeFinder) -> None:
        self._change = change
        self._shared = SharedWork(change, lookalikes)
        self._symbols: dict[object, Found | Lost] = {}
        self._whole_symbols: dict[int, StoredText | None] = {}

    def anywhere(self, old: OldCode) -> Found | Lost:
        self._shared.budget.add_finding()
        if not old.has_code:
            return self._by_hashes(old)
        if old.code.kind is None:
            return self._without_name(old, MovedCodeSearch(old, self._shared))
        if old.code.partial:
            old = self._with_whole_symbol(old) or old
        symbol, moved = self._symbol(old), MovedCodeSearch(old, self._shared)
        if isinstance(symbol, Lost):
            return moved.into_caller() or symbol
        if old.is_whole:
            return symbol
        inside = self._in_symbol(old, symbol)
        called = self._shared.new_names(old.passage, symbol.file.passage(symbol.start, symbol.end, False))
        if elsewhere := moved.out_of_symbol(symbol, inside, called):
            return elsewhere
        if inside:
            return inside.found
        return Lost(f"the flagged code is no longer in {symbol.location.symbol}", moved.considered, symbol)

    def in_place(self, old: OldCode, file: File) -> Found | None:
        """Looks only where the range was: in the symbol of the same name, or among the same neighbours."""
        self._shared.budget.add_finding()
        if old.has_code and old.code.kind is None:
            return self._among_neighbours(old, MovedCodeSearch(old, self._shared))
        symbol = SymbolSearch(old, self._shared).with_same_name()
        if symbol is None:
            return None
        if not old.has_code:
            return by_flagged_hash(old, file, Unit.of(symbol.symbol))
        if old.is_whole:
            return symbol.found()
        inside = self._in_symbol(old, symbol.found())
        return inside.found if inside else None

    def _with_whole_symbol(self, old: OldCode) -> OldCode | None:
        """Replaces a stored window by its whole symbol, if git still has that.

        The findings in a long symbol then share one alignment, where each window needs its own.
        """
        anchor, original = old.anchor, self._change.original
        positions = original.named.get(anchor.symbol or "", []) if original else []
        if original is None or len(positions) != 1 or old.code.comments:
            return None
        unit = Unit.of(original.symbols[positions[0]])
        if fingerprinted(original, unit)[1] != anchor.fingerprint:
            return None
        if unit.start not in self._whole_symbols:
            text = original.text[original.text.rfind("\n", 0, unit.start) + 1 : unit.end]
            stored = StoredText(Code(text=text, kind=old.code.kind), anchor.path)
            is_same = stored.passage.words == original.tokens(unit.start, unit.end).words
            self._whole_symbols[unit.start] = stored if is_same else None
        stored_text = self._whole_symbols[unit.start]
        return old.sharing(stored_text) if stored_text else None

    def _symbol(self, old: OldCode) -> Found | Lost:
        """What became of the anchor's symbol. The anchors in one symbol share the answer."""
        key = old.anchor.symbol, old.code.text, old.anchor.fingerprint, old.context.copy
        if key not in self._symbols:
            self._symbols[key] = SymbolSearch(old, self._shared).run()
        return self._symbols[key]

    def _in_symbol(self, old: OldCode, symbol: Found) -> InSymbol | None:
        file = symbol.file
        if old.code.partial:
            found = find_by_text(old, file, symbol.start, symbol.end, self._shared.budget)
            if found is None:
                return None
            return InSymbol(replace(found, how=symbol.how, confidence=found.confidence * symbol.confidence))
        new = file.passage(symbol.start, symbol.end, old.code.comments)
        renamed = {}
        if (
            (now := file.symbol_around(symbol.start, symbol.end))
            and old.own_name != now.own_name
            and not occurrences_in([old.own_name], new)
        ):
            renamed[old.own_name] = now.own_name
        mapped = self._shared.pair(old.passage, new, renamed).map(old.span)
        if mapped is None:
            return None
        how, similarity = symbol.how, mapped.similarity
        if similarity < 1:
            how += f"; the flagged code is {similarity:.0%} like what it was"
        start, end = new.tokens.starts[mapped.span[0]], new.tokens.ends[mapped.span[1] - 1]
        found = Found(file, start, end, how, symbol.confidence * (0.6 + 0.4 * similarity))
        return InSymbol(found, similarity, mapped.in_place)

    def _without_name(self, old: OldCode, moved: MovedCodeSearch) -> Found | Lost:
        """For statements outside functions, and for plain text."""
        here = self._among_neighbours(old, moved)
        if here and here.confidence == 1:
            return here
        if found := moved.from_top_level(has_replacement=here is not None) or here:
            return found
        why = "the flagged code is gone" if self._change.current else "the file is gone"
        return Lost(why, moved.considered)

    def _among_neighbours(self, old: OldCode, moved: MovedCodeSearch) -> Found | None:
        file = self._change.current
        if file is None or file.is_opaque:
            return None
        owners = [file.symbols[position] for position in file.named.get(old.anchor.symbol or "", [])]
        scopes = [(owner.start, owner.end) for owner in owners if owner.kind is SymbolKind.TYPE]
        for start, end in scopes or [(0, len(file.text))]:
            found = find_by_text(old, file, start, end, self._shared.budget)
            if found and not moved.existed_before(found):
                if file.path != old.anchor.path:
                    return replace(found, how=f"{found.how} in the moved file")
                return found
        return None

    def _by_hashes(self, old: OldCode) -> Found | Lost:
        """Without the stored code, only unchanged code can be recognised."""
        symbol = self._symbol(old) if old.anchor.symbol else Lost("")
        if isinstance(symbol, Lost):
            return Lost(f"{_REDACTED}, and no code has its fingerprint", symbol.candidates)
        now = symbol.file.symbol_around(symbol.start, symbol.end)
        if now and (found := by_flagged_hash(old, symbol.file, Unit.of(now))):
            return replace(found, how=symbol.how)
        return Lost(f"{_REDACTED}, and the symbol has changed", remains=symbol)
