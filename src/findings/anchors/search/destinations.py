"""Finds the places in changed code that resemble a flagged range, outside its own symbol."""

from collections.abc import Collection
from functools import cached_property

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, unit_at
from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.clause_list import occurrences_in, terms_of
from findings.anchors.compare.similarity import Terms, coverage, terms
from findings.anchors.search.by_text import find_by_text
from findings.anchors.search.result import Found
from findings.anchors.search.shared import SharedWork
from findings.anchors.search.shortlist import contents_of, likely_files
from findings.anchors.stored.outline import words_of
from findings.syntax.clauses import Passage, Span
from findings.syntax.naming import SymbolKind

_LEAST_SIMILARITY = 0.5
_MAX_ALIGNED = 5000
"""In a unit with more tokens, only an exact copy of the range is looked for."""


class Destination(Struct, frozen=True):
    """A place to which the flagged code may have moved."""

    found: Found
    similarity: float
    unit: Unit
    """The symbol or statement around the place."""

    @property
    def name(self) -> str:
        return self.unit.name or "the top level"


class DestinationFinder:
    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._shared = shared
        self.seen: list[Destination] = []
        """Every destination that was found so far."""

    @cached_property
    def body_span(self) -> Span:
        """All of the old code except a function's header, which is not inlined with the rest."""
        old, words = self._old, self._old.tokens.words
        first, last = old.tokens.trimmed(0, len(words))
        clauses = old.passage.clauses if old.code.kind is SymbolKind.FUNCTION else []
        header = next((n for n, (start, end) in enumerate(clauses) if old.own_name in words[start:end]), 0)
        if header + 1 >= len(clauses):
            return first, last
        return clauses[header + 1][0], last - 1 if words[last - 1] == "}" else last

    @cached_property
    def body(self) -> Terms:
        return terms(self._old.tokens.words[slice(*self.body_span)])

    @property
    def _wanted_span(self) -> Span:
        return self.body_span if self._old.is_whole else self._old.span

    @cached_property
    def wanted(self) -> list[str]:
        """The tokens that are looked for."""
        return self._old.tokens.words[slice(*self._wanted_span)]

    def terms_around(self, destination: Destination) -> Terms:
        unit = destination.unit
        return terms_of(destination.found.file.passage(unit.start, unit.end, self._old.code.comments))

    def share_of_body(self, destination: Destination) -> float:
        """The share of the old symbol's body, or of the old statement, that is in the destination's unit."""
        return 1.0 if self._old.is_whole else coverage(self.body, self.terms_around(destination))

    def find(self, names: Collection[str] | None = None, outside: Found | None = None) -> list[Destination]:
        """With `names`, only the functions of those names are searched. `outside` is a symbol to skip."""
        vocabulary = frozenset(words_of(" ".join(self.wanted)))
        if not vocabulary or self._old.code.cut_lines:
            return []
        change = self._shared.change
        files = {file.path: file for file in likely_files(vocabulary, change)}
        for file in (change.current, outside.file if outside else None):
            if file and not file.is_opaque:
                files[file.path] = file
        found: dict[tuple[str, int, int], Destination] = {}
        for file in files.values():
            for unit in self._units(file, vocabulary, names):
                shared_words = vocabulary & contents_of(file).vocabulary(unit.start, unit.end)
                if _is_same(file, unit, outside) or 2 * len(shared_words) < len(vocabulary):
                    continue
                destination = self._destination(file, unit)
                if destination and not _is_same(file, destination.unit, outside):
                    found[file.path, destination.found.start, destination.found.end] = destination
        self.seen += found.values()
        return list(found.values())

    def _units(self, file: File, vocabulary: frozenset[bytes], names: Collection[str] | None) -> list[Unit]:
        old, contents = self._old, contents_of(file)
        if names is not None:
            return contents.functions_named(names)
        positions = contents.symbols_like(vocabulary, SymbolKind.FUNCTION)
        functions = [Unit.of(file.symbols[position]) for position in positions]
        fits_no_statement = old.code.comments or len(old.passage.clauses) > 1 or not file.structure.statements
        if old.code.kind is None and fits_no_statement:
            return [*functions, Unit(0, len(file.text))]
        return functions + contents.statements_like(vocabulary)

    def _destination(self, file: File, unit: Unit) -> Destination | None:
        old = self._old
        new = file.passage(unit.start, unit.end, old.code.comments)
        match = self._match(new)
        if match is None:
            return None
        (first, last), similarity = match
        found = Found(file, new.tokens.starts[first], new.tokens.ends[last - 1])
        if old.code.kind is None and len(occurrences_in(self.wanted, new)) > 1:
            # Only the neighbours can tell equal lines apart.
            by_text = find_by_text(old, file, unit.start, unit.end, self._shared.budget)
            if by_text is None:
                return None
            found = Found(file, by_text.start, by_text.end)
        return Destination(found, similarity, unit_at(file, found.start, found.end))

    def _match(self, new: Passage) -> tuple[Span, float] | None:
        """Where the wanted tokens are in a passage, and how similar they are there."""
        if len(new.words) > _MAX_ALIGNED:
            starts = occurrences_in(self.wanted, new)
            return ((starts[0], starts[0] + len(self.wanted)), 1.0) if len(starts) == 1 else None
        if coverage(terms(self.wanted), terms_of(new)) < _LEAST_SIMILARITY:
            return None
        mapped = self._shared.pair(self._old.passage, new).map(self._wanted_span)
        if mapped is None or mapped.similarity < _LEAST_SIMILARITY:
            return None
        return mapped.span, mapped.similarity


def _is_same(file: File, unit: Unit, symbol: Found | None) -> bool:
    if symbol is None:
        return False
    return (file.path, unit.start, unit.end) == (symbol.file.path, symbol.start, symbol.end)
