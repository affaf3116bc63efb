"""Follows a flagged range out of its symbol or statement: into a helper, a caller or another file."""

from functools import cached_property

from msgspec import Struct

from findings.anchors.code.enclosing import Unit, unit_at
from findings.anchors.code.files import File, Files
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.map_range import VersionPair
from findings.anchors.compare.similarity import Terms, coverage, occurrences, terms
from findings.anchors.search.by_symbol import likely_files
from findings.anchors.search.by_text import follow_stretch
from findings.anchors.search.preexisting import Novelty
from findings.anchors.search.result import Spot
from findings.anchors.search.tree_diff import Changes
from findings.anchors.stored.outline import Outline, squeeze, statement_entry, symbol_entry, words_of
from findings.model.anchor import Location
from findings.syntax.clauses import Span
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol

_CALLED = 0.65
"""The least likeness in a new function that the old symbol has begun to call."""
_UNRELATED = 0.9
_DISTINCTIVE = 8
"""Terms. Shorter code turns up anywhere, so it needs other evidence than its own tokens."""
_CLEAR_LEAD = 0.05
_GROWN_BY = 0.6
"""The share of an inlined body by which its caller must have grown. A twin that was edited grows less."""


class Arrival(Struct, frozen=True):
    spot: Spot
    likeness: float
    unit: Unit


class Departures:
    def __init__(self, trail: OldCode, changes: Changes, files: Files, novelty: Novelty) -> None:
        self._trail = trail
        self._changes = changes
        self._files = files
        self._novelty = novelty
        self._considered: list[Arrival] = []

    @property
    def considered(self) -> tuple[Location, ...]:
        """The places that were like the code, best first."""
        ranked = sorted(self._considered, key=lambda arrival: -arrival.likeness)
        return tuple(dict.fromkeys(arrival.spot.location for arrival in ranked))[:5]

    def from_symbol(self, home: Spot, here: tuple[Spot, float] | None) -> Spot | None:
        """Where the range went, if that fits better than what its symbol has in its place."""
        if here and here[1] >= 0.9:
            return None
        called = self._new_calls(home)
        if here and not called:
            return None
        accepted = []
        for arrival in self._arrivals(called if here else None, home):
            symbol = arrival.unit.symbol
            if symbol and symbol.own_name in called and self._has_room(arrival, called=True):
                if arrival.likeness >= max(_CALLED, here[1] + 0.05 if here else 0):
                    accepted.append(self._explained(arrival, f"extracted into {symbol.name}", 0.1))
            elif not here and self._is_convincing(arrival, self._is_new(arrival)) and self._has_room(arrival):
                accepted.append(self._explained(arrival, f"moved to {arrival.unit.name or 'the top level'}"))
        return _clear_best(accepted)

    def from_lost_symbol(self) -> Spot | None:
        """A function that is gone may live on inside its caller."""
        if self._trail.code.kind is not SymbolKind.FUNCTION:
            return None
        accepted = []
        for arrival in self._arrivals(None, None):
            if self._is_convincing(arrival, True) and self._has_room(arrival, inlined=True):
                accepted.append(
                    self._explained(arrival, f"inlined into {arrival.unit.name or 'the top level'}")
                )
        return _clear_best(accepted)

    def from_statement(self, here: Spot | None) -> Spot | None:
        """Top-level code that left its neighbours."""
        accepted = []
        for arrival in self._arrivals(None, None):
            whole = self._came_along(arrival) if len(self._body) >= 3 else 0
            convincing = (arrival.likeness == 1 and whole > 0.9) or (
                not here and self._is_convincing(arrival, False)
            )
            if convincing and self._has_room(arrival):
                elsewhere = arrival.spot.file.path != self._trail.anchor.path
                accepted.append(
                    self._explained(arrival, "moved to another file" if elsewhere else "moved", whole)
                )
        return _clear_best(accepted)

    def was_already_there(self, spot: Spot) -> bool:
        """Whether a place that the neighbours led to is other old code that is still itself."""
        trail, file = self._trail, spot.file
        unit = unit_at(file, spot.start, spot.end)
        if unit.symbol and unit.symbol.kind is SymbolKind.KEY:
            return False
        if unit.symbol:
            return not self._has_room(Arrival(spot, spot.confidence, unit))
        entry = statement_entry(unit.name, file.text[unit.start : unit.end])
        own = statement_entry(trail.anchor.symbol, trail.code.text)
        if (
            trail.outline is None
            or entry == own
            or trail.code.partial
            or (spot.confidence == 1 and unit.name == trail.anchor.symbol)
        ):
            return False
        return 0 < file.outline.identities[entry.identity] <= trail.outline.identities[entry.identity]

    @cached_property
    def _body_span(self) -> Span:
        """All of the old code but a function's header, which cannot be inlined."""
        trail, words = self._trail, self._trail.tokens.words
        first, last = trail.tokens.trimmed(0, len(words))
        clauses = trail.passage.clauses if trail.code.kind is SymbolKind.FUNCTION else []
        header = next((n for n, (a, b) in enumerate(clauses) if trail.own_name in words[a:b]), 0)
        return (
            (clauses[header + 1][0], last - (words[last - 1] == "}"))
            if header + 1 < len(clauses)
            else (first, last)
        )

    @cached_property
    def _body(self) -> Terms:
        return terms(self._trail.tokens.words[slice(*self._body_span)])

    @property
    def _span(self) -> Span:
        return self._body_span if self._trail.is_whole else self._trail.span

    @property
    def _wanted(self) -> list[str]:
        return self._trail.tokens.words[slice(*self._span)]

    def _new_calls(self, home: Spot) -> set[str]:
        words = home.file.tokens(home.start, home.end).words
        return {word for word in set(words) - set(self._trail.tokens.words) if word.isidentifier()}

    def _arrivals(self, names: set[str] | None, home: Spot | None) -> list[Arrival]:
        """The range's likes in today's changed code; with names, only in the functions of those."""
        trail, successor = self._trail, self._changes.successor
        vocabulary = frozenset(word.removeprefix(b"#") for word in words_of(" ".join(self._wanted)))
        if not vocabulary or trail.code.cut_lines:
            return []
        files = {file.path: file for file in likely_files(trail, vocabulary, self._changes, self._files)}
        files |= {file.path: file for file in (successor, home and home.file) if file and not file.is_opaque}
        wanted, found = terms(self._wanted), []
        for file in files.values():
            for unit in self._units(file, names):
                if home and file.path == home.file.path and (unit.start, unit.end) == (home.start, home.end):
                    continue
                shared = vocabulary.intersection(words_of(file.text[unit.start : unit.end]))
                if 2 * len(shared) >= len(vocabulary) and (
                    arrival := self._arrival(file, unit, wanted, home)
                ):
                    found.append(arrival)
        found = list({(a.spot.file.path, a.spot.start, a.spot.end): a for a in found}.values())
        self._considered += found
        return found

    def _units(self, file: File, names: set[str] | None) -> list[Unit]:
        functions = [
            s
            for s in file.symbols
            if s.kind is SymbolKind.FUNCTION and (names is None or s.own_name in names)
        ]
        units = [Unit.of(symbol) for symbol in functions]
        if names is not None:
            return units
        if self._trail.code.kind is None and (
            self._trail.code.comments or not file.structure.statements or len(self._trail.passage.clauses) > 1
        ):
            return [*units, Unit(0, len(file.text))]
        return units + [Unit(start, end) for start, end in file.structure.statements]

    def _arrival(self, file: File, unit: Unit, wanted: Terms, home: Spot | None) -> Arrival | None:
        trail = self._trail
        new = file.passage(unit.start, unit.end, trail.code.comments)
        if len(new.words) > 5000:
            starts = occurrences(self._wanted, new.words)
            span, likeness = (starts[0], starts[0] + len(self._wanted)) if len(starts) == 1 else None, 1.0
        elif coverage(wanted, terms(new.words)) >= 0.5 and (
            image := VersionPair(trail.passage, new).image(self._span)
        ):
            span, likeness = image.span, image.likeness
        else:
            return None
        if span is None or likeness < 0.5:
            return None
        spot = Spot(file, new.tokens.starts[span[0]], new.tokens.ends[span[1] - 1])
        if trail.code.kind is None and len(occurrences(self._wanted, new.words)) > 1:
            # Only the neighbours can tell equal lines apart.
            if (among := follow_stretch(trail, file, unit.start, unit.end)) is None:
                return None
            spot = Spot(file, among.start, among.end)
        holder = unit_at(file, spot.start, spot.end)
        if home and file.path == home.file.path and (holder.start, holder.end) == (home.start, home.end):
            return None
        return Arrival(spot, likeness, holder)

    def _is_new(self, arrival: Arrival) -> bool:
        file, symbol = arrival.spot.file, arrival.unit.symbol
        return symbol is not None and self._novelty.is_new_symbol(file, file.symbols.index(symbol))

    def _terms_at(self, arrival: Arrival) -> Terms:
        unit = arrival.unit
        return terms(arrival.spot.file.tokens(unit.start, unit.end, self._trail.code.comments).words)

    def _came_along(self, arrival: Arrival) -> float:
        """The share of the old symbol's body, or of the old statement, that is around the arrival."""
        return 1.0 if self._trail.is_whole else coverage(self._body, self._terms_at(arrival))

    def _is_convincing(self, arrival: Arrival, restructured: bool) -> bool:
        """Whether the tokens alone make the case; less will do where a function came or went."""
        trail, likeness, size = self._trail, arrival.likeness, len(terms(self._wanted))
        if likeness >= _UNRELATED and size >= _DISTINCTIVE * (1 if likeness == 1 else 2):
            return True
        if likeness < (_CALLED if restructured and not trail.is_whole else _UNRELATED) or not trail.code.kind:
            return False
        if likeness >= 0.7 and size >= 2 * _DISTINCTIVE:
            return True
        share = self._came_along(arrival)
        if likeness == share == 1 and restructured and size >= 2:
            return True
        shared = share * len(self._body)
        return shared >= max(0.6 * len(self._body), _DISTINCTIVE) or shared >= max(
            0.6 * len(self._terms_at(arrival)), 3 * size
        )

    def _has_room(self, arrival: Arrival, called: bool = False, inlined: bool = False) -> bool:
        """Whether the code can have arrived there, and is not a twin that was there before."""
        file, unit, novelty = arrival.spot.file, arrival.unit, self._novelty
        past = novelty.past(file)
        if past is None:
            return called or novelty.has_gained(file, unit.start, unit.end)
        if arrival.likeness == 1 and self._was_absent(arrival):
            return True
        if unit.symbol is None:
            entry = statement_entry(unit.name, file.text[unit.start : unit.end])
            if entry.identity not in file.outline.identities:
                return not past.entries and not novelty.is_successor(file)
            if novelty.is_successor(file) and self._trail.context.echoes:
                return False
            return past.identities[entry.identity] < file.outline.identities[entry.identity]
        if self._is_new(arrival):
            return called or not novelty.was_renamed(file, file.symbols.index(unit.symbol))
        return not self._is_an_echo(arrival) and self._has_grown(arrival, unit.symbol, past, inlined)

    def _is_an_echo(self, arrival: Arrival) -> bool:
        """Whether the file has the flagged text no more often than it had it in other places."""
        spot = arrival.spot
        if arrival.likeness < 1 or not self._novelty.is_successor(spot.file):
            return False
        text = squeeze(spot.file.text[spot.start : spot.end])
        return not self._trail.is_whole and spot.file.squeezed.count(text) <= self._trail.context.echoes

    def _has_grown(self, arrival: Arrival, symbol: Symbol, past: Outline, inlined: bool) -> bool:
        """Whether an old symbol is larger by as much as is said to have come into it."""
        file = arrival.spot.file
        entry = symbol_entry(file, symbol)
        namesakes = [past.entries[position] for position in past.by_name.get(entry[:2], [])]
        before = min(
            namesakes,
            key=lambda old: (old.signature != entry.signature, abs(old.size - entry.size)),
            default=entry,
        )
        size = len(squeeze(file.text[arrival.spot.start : arrival.spot.end]))
        needed, growth = size * (1 if arrival.likeness == 1 else 0.4), entry.size - before.size
        if inlined and growth > 0:
            # The rest of the body came too, in the place of a call that had at least the old name.
            body = "".join(self._trail.tokens.words[slice(*self._body_span)])
            needed = max(needed, _GROWN_BY * self._came_along(arrival) * len(squeeze(body)))
            growth += len(self._trail.own_name)
        return growth >= needed

    def _was_absent(self, arrival: Arrival) -> bool:
        """Whether the file is known not to have had this very text, outside the flagged code."""
        file, context = arrival.spot.file, self._trail.context
        if self._novelty.is_successor(file):
            # Of a whole symbol it was noted whether its header was echoed too, which says nothing here.
            noted = not (self._trail.is_whole and self._trail.code.kind)
            return noted and not context.echoes and (bool(self._trail.code.kind) or context.copy[1] == 1)
        earlier = self._changes.earlier(file.path)
        return (
            earlier is not None
            and squeeze(file.text[arrival.spot.start : arrival.spot.end]) not in earlier.squeezed
        )

    def _explained(self, arrival: Arrival, what: str, bonus: float = 0) -> tuple[float, Spot]:
        spot, likeness = arrival.spot, arrival.likeness
        tokens = "the same tokens" if likeness == 1 else f"similar tokens ({likeness:.0%} alike)"
        return likeness + bonus, Spot(
            spot.file, spot.start, spot.end, f"{tokens}, {what}", 0.4 + 0.5 * likeness
        )


def _clear_best(scored: list[tuple[float, Spot]]) -> Spot | None:
    scored = sorted(scored, key=lambda pair: -pair[0])
    if not scored or (scored[1:] and scored[0][0] - scored[1][0] < _CLEAR_LEAD):
        return None
    return scored[0][1]
