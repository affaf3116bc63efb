"""Finds the places in changed code that resemble a flagged range, outside its own symbol."""

from collections.abc import Iterable, Set
from functools import cached_property

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, fingerprint_of, unit_at
from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.clause_list import clauses_of, occurrences_in, terms_of
from findings.anchors.compare.similarity import Terms, coverage, ratio, terms
from findings.anchors.search.by_text import find_by_text
from findings.anchors.search.preexisting import Preexisting
from findings.anchors.search.result import Found
from findings.anchors.search.shared import SharedWork
from findings.anchors.search.shortlist import contents_of, likely_files
from findings.anchors.stored.outline import words_of
from findings.syntax.clauses import Passage, Span
from findings.syntax.naming import SymbolKind
from findings.text.secrets import MASK

_LEAST_SIMILARITY = 0.5
_MAX_UNITS = 10
"""How many symbols and statements are aligned with the old code in one search."""
_MAX_ALIGNED = 5000
"""In a unit with more tokens, only an exact copy of the range is looked for."""


class Destination(Struct, frozen=True):
    """A place to which the flagged code may have moved."""

    found: Found
    similarity: float
    unit: Unit
    """The symbol or statement around the place."""
    company: int = 0
    """How many terms around the flagged code are there too, unchanged, such as those of its guard."""

    @property
    def name(self) -> str:
        return self.unit.name or "the top level"


class DestinationFinder:
    def __init__(self, old: OldCode, shared: SharedWork) -> None:
        self._old = old
        self._shared = shared
        self._preexisting = Preexisting(old, shared)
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

    @cached_property
    def _clues(self) -> list[str]:
        """The tokens that pick where to look. For a masked secret, these are the rest of its clause."""
        if not any(MASK in word for word in self.wanted):
            return self.wanted
        old = clauses_of(self._old.passage)
        words = [word for clause in old.across(*self._wanted_span) for word in old.words_of(clause)]
        return [word for word in words if MASK not in word]

    def terms_around(self, destination: Destination) -> Terms:
        unit = destination.unit
        return terms_of(destination.found.file.passage(unit.start, unit.end, self._old.code.comments))

    def is_whole_statement(self, destination: Destination) -> bool:
        """Whether the destination consists of whole clauses, and is not just a part of a longer one."""
        found, unit = destination.found, destination.unit
        passage = found.file.passage(unit.start, unit.end, self._old.code.comments)
        first, last = passage.tokens.span(found.start, found.end)
        clauses = [passage.clauses[clause] for clause in clauses_of(passage).across(first, last)]
        return bool(clauses) and first <= clauses[0][0] and clauses[-1][1] <= last

    def share_of_body(self, destination: Destination) -> float:
        """The share of the old symbol's body, or of the old statement, that is in the destination's unit."""
        return 1.0 if self._old.is_whole else coverage(self.body, self.terms_around(destination))

    def find(
        self, names: Set[str] | None = None, outside: Found | None = None, exact: bool = False
    ) -> list[Destination]:
        """With `names`, only the functions of those names are searched. `outside` is a symbol to skip."""
        vocabulary = frozenset(words_of(" ".join(self._clues)))
        if not vocabulary or self._old.code.cut_lines:
            return []
        hinted = [
            (self._hint(file, unit, exact), file, unit)
            for file in self._files(vocabulary, outside)
            for unit in self._units(file, vocabulary, names)
            if 2 * len(vocabulary & contents_of(file).vocabulary(unit.start, unit.end)) >= len(vocabulary)
            and not _is_same(file, unit, outside)
            and not self._is_unchanged(file, unit)
        ]
        found: dict[Found, Destination] = {}
        for hint, file, unit in sorted(hinted, key=lambda each: -each[0])[:_MAX_UNITS]:
            destination = self._destination(file, unit) if hint >= _LEAST_SIMILARITY else None
            if destination and not _is_same(file, destination.unit, outside):
                found[destination.found] = destination
        self.seen += found.values()
        return list(found.values())

    def _files(self, vocabulary: frozenset[bytes], outside: Found | None) -> Iterable[File]:
        change = self._shared.change
        files = {file.path: file for file in likely_files(vocabulary, change)}
        for file in (change.current, outside.file if outside else None):
            if file and not file.is_opaque:
                files[file.path] = file
        return files.values()

    def _is_unchanged(self, file: File, unit: Unit) -> bool:
        """Whether a symbol is as it was. Nothing can have moved into it then."""
        earlier = self._preexisting.earlier_outline(file)
        if unit.symbol is None or earlier is None:
            return False
        entry = file.outline.entries[file.position_of(unit.symbol)]
        return earlier.named(entry) == [entry]

    def _hint(self, file: File, unit: Unit, exact: bool) -> float:
        """A quick estimate of how well a unit contains the wanted code. Only the best units are aligned."""
        new = file.passage(unit.start, unit.end, self._old.code.comments)
        self._shared.budget.spend(len(self.wanted))
        if occurrences_in(self.wanted, new):
            return 2.0
        if exact or len(new.words) > _MAX_ALIGNED:
            return 0.0
        wanted = terms(self._clues)
        if len(clauses_of(self._old.passage).across(*self._wanted_span)) > 1:
            return coverage(wanted, terms_of(new))
        clauses = clauses_of(new).terms
        return max(((coverage(wanted, each) + ratio(wanted, each)) / 2 for each in clauses), default=0.0)

    def _units(self, file: File, vocabulary: frozenset[bytes], names: Set[str] | None) -> list[Unit]:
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
        (first, last), similarity, company = match
        found = Found(file, new.tokens.starts[first], new.tokens.ends[last - 1])
        if old.code.kind is None and len(occurrences_in(self.wanted, new)) > 1:
            # Only the neighbours can tell equal lines apart.
            by_text = find_by_text(old, file, unit.start, unit.end, self._shared.budget)
            if by_text is None:
                return None
            found = Found(file, by_text.start, by_text.end)
        return Destination(found, similarity, unit_at(file, found.start, found.end), company)

    def _match(self, new: Passage) -> tuple[Span, float, int] | None:
        """Where the wanted tokens are in a passage, how similar they are, and `Destination.company`."""
        if len(new.words) > _MAX_ALIGNED:
            starts = occurrences_in(self.wanted, new)
            return ((starts[0], starts[0] + len(self.wanted)), 1.0, 0) if len(starts) == 1 else None
        pair = self._shared.pair(self._old.passage, new)
        mapped = pair.map(self._wanted_span)
        if mapped is None or mapped.similarity < _LEAST_SIMILARITY:
            return None
        # The stored text lacks any secret, but the anchor's hash covers it.
        is_same = fingerprint_of(new.words[slice(*mapped.span)]) == self._old.anchor.flagged
        return (
            mapped.span,
            1.0 if is_same else mapped.similarity,
            pair.company(self._wanted_span, mapped.span),
        )


def _is_same(file: File, unit: Unit, symbol: Found | None) -> bool:
    if symbol is None:
        return False
    return (file.path, unit.start, unit.end) == (symbol.file.path, symbol.start, symbol.end)
