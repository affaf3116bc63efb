"""Looks for an anchor's code, from the strongest evidence to the weakest."""

from msgspec.structs import replace

from findings.anchors.code.enclosing import Unit
from findings.anchors.code.files import File, Files
from findings.anchors.code.lookalikes import TwinFinder
from findings.anchors.code.old_code import OldCode
from findings.anchors.compare.map_range import VersionPair
from findings.anchors.search.by_symbol import HomeSearch
from findings.anchors.search.by_text import follow_stretch
from findings.anchors.search.extracted import Departures
from findings.anchors.search.preexisting import Novelty
from findings.anchors.search.result import Lost, Spot
from findings.anchors.search.tree_diff import Changes
from findings.anchors.search.unchanged import flagged_in
from findings.syntax.naming import SymbolKind


class AnchorSearch:
    """For the anchors of one version of one file. Those in one symbol share the search for it."""

    def __init__(self, changes: Changes, files: Files, twins: TwinFinder) -> None:
        self._changes = changes
        self._files = files
        self._twins = twins
        self._homes: dict[object, Spot | Lost] = {}
        self._comparisons: dict[object, VersionPair] = {}

    def run(self, trail: OldCode) -> Spot | Lost:
        novelty = Novelty(trail, self._changes, self._twins)
        departures = Departures(trail, self._changes, self._files, novelty)
        if not trail.has_code:
            return self._by_hashes(trail, novelty)
        if trail.code.kind is None:
            return self._unnamed(trail, departures)
        home = self._home(trail, novelty)
        if isinstance(home, Lost):
            return departures.from_lost_symbol() or home
        if trail.is_whole:
            return home
        here = self._within(trail, home)
        return (
            departures.from_symbol(home, here)
            or (here and here[0])
            or Lost(f"the flagged code is no longer in {home.location.symbol}", departures.considered, home)
        )

    def in_place(self, trail: OldCode, file: File) -> Spot | None:
        """The range where it was: in the symbol of the same name, or among the same neighbours."""
        novelty = Novelty(trail, self._changes, self._twins)
        if trail.has_code and trail.code.kind is None:
            return self._stretch(trail, Departures(trail, self._changes, self._files, novelty))
        home = HomeSearch(trail, self._changes, self._files, novelty).namesake()
        if home is None:
            return None
        if not trail.has_code:
            return flagged_in(trail, file, Unit.of(home.symbol))
        here = (home.spot(), 1.0) if trail.is_whole else self._within(trail, home.spot())
        return here and here[0]

    def _home(self, trail: OldCode, novelty: Novelty) -> Spot | Lost:
        anchor = trail.anchor
        key = anchor.symbol, anchor.code, anchor.fingerprint, trail.context.copy
        if key not in self._homes:
            self._homes[key] = HomeSearch(trail, self._changes, self._files, novelty).run()
        return self._homes[key]

    def _within(self, trail: OldCode, home: Spot) -> tuple[Spot, float] | None:
        """The flagged range inside its symbol, and how surely it is still that code."""
        file = home.file
        if trail.code.partial:
            spot = follow_stretch(trail, file, home.start, home.end)
            if spot is None:
                return None
            return replace(spot, how=home.how, confidence=spot.confidence * home.confidence), 1.0
        new = file.passage(home.start, home.end, trail.code.comments)
        key = trail.anchor.code, file.path, home.start, home.end
        if key not in self._comparisons:
            symbol = file.symbol_around(home.start, home.end)
            renamed = (
                {trail.own_name: symbol.own_name} if symbol and trail.own_name not in new.words else None
            )
            self._comparisons[key] = VersionPair(trail.passage, new, renamed)
        image = self._comparisons[key].image(trail.span)
        if image is None:
            return None
        start, end = new.tokens.starts[image.span[0]], new.tokens.ends[image.span[1] - 1]
        edited = "" if image.likeness == 1 else f"; the flagged code is {image.likeness:.0%} like what it was"
        confidence = home.confidence * (0.6 + 0.4 * image.likeness)
        return Spot(file, start, end, home.how + edited, confidence), max(
            image.likeness, 0.89 * image.in_place
        )

    def _stretch(self, trail: OldCode, departures: Departures) -> Spot | None:
        file = self._changes.successor
        if file and not file.is_opaque:
            for start, end in self._scopes(trail, file):
                spot = follow_stretch(trail, file, start, end)
                if spot and not departures.was_already_there(spot):
                    return replace(
                        spot, how=spot.how + " in the moved file" * (file.path != trail.anchor.path)
                    )
        return None

    def _unnamed(self, trail: OldCode, departures: Departures) -> Spot | Lost:
        file, here = self._changes.successor, self._stretch(trail, departures)
        if here and here.confidence == 1:
            return here
        gone = "the flagged code is gone" if file else "the file is gone"
        return departures.from_statement(here) or here or Lost(gone, departures.considered)

    @staticmethod
    def _scopes(trail: OldCode, file: File) -> list[tuple[int, int]]:
        owners = [file.symbols[position] for position in file.named.get(trail.anchor.symbol or "", [])]
        return [(o.start, o.end) for o in owners if o.kind is SymbolKind.TYPE] or [(0, len(file.text))]

    def _by_hashes(self, trail: OldCode, novelty: Novelty) -> Spot | Lost:
        """Without the stored code, only what is unchanged can be recognised."""
        anchor = trail.anchor
        home = self._home(trail, novelty) if anchor.symbol else Lost("")
        if isinstance(home, Lost):
            return Lost("the stored code was erased, and nothing has its fingerprint", home.candidates)
        symbol = home.file.symbol_around(home.start, home.end)
        spots = flagged_in(trail, home.file, Unit.of(symbol)) if symbol else None
        return (
            replace(spots, how=home.how)
            if spots
            else Lost("the stored code was erased, and the symbol has changed", (), home)
        )
