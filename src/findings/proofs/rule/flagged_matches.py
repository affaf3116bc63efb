"""Which of a file's matches an anchor flags."""

from enum import Enum, auto

from findings.anchors.capture.build import Anchorer
from findings.anchors.code.enclosing import fingerprint_of
from findings.anchors.code.files import File, Files
from findings.anchors.code.resolve_place import range_of
from findings.model.anchor import Anchor
from findings.model.bodies import MemoryBodies
from findings.model.tree import Tree
from findings.rules.engine import Match


class _Fit(Enum):
    SAME = auto()
    INSIDE = auto()
    ACROSS = auto()
    APART = auto()


class Flagging:
    def __init__(self, tree: Tree) -> None:
        self._files = Files(tree)
        self._anchorer: Anchorer | None = None

    def within(self, anchor: Anchor, found: list[Match]) -> list[Match]:
        """Of the matches on the anchor's lines: those inside its range, or else the smallest across it."""
        file = self._files.get(anchor.path) if len(found) > 1 else None
        if file is None or file.is_opaque:
            return found
        # Lines cannot tell these matches apart. Their tokens mostly can, and that needs no parsing.
        equal = [match for match in found if _tokens(file, match) == anchor.flagged]
        if len(equal) == 1:
            return equal
        fits = {match: self._fit(file, match, anchor) for match in found}
        same, inside, across = (
            [match for match in found if fits[match] is fit] for fit in (_Fit.SAME, _Fit.INSIDE, _Fit.ACROSS)
        )
        return same or inside or sorted(across, key=_size)[:1]

    def _fit(self, file: File, match: Match, anchor: Anchor) -> _Fit:
        # The locator is not used, because each of its anchors costs a search of the tree for look-alikes.
        if self._anchorer is None or self._anchorer.file is not file:
            self._anchorer = Anchorer(file, MemoryBodies(), "")
        own = self._anchorer.asked(*_characters(file, match), _lines(match)).anchor
        if (own.symbol, own.fingerprint) != (anchor.symbol, anchor.fingerprint):
            inside = anchor.start_line <= own.start_line and own.end_line <= anchor.end_line
            return _Fit.INSIDE if inside else _Fit.ACROSS
        (start, end), (first, last) = own.span, anchor.span
        if own.span == anchor.span:
            return _Fit.SAME
        if end <= first or last <= start:
            return _Fit.APART
        return _Fit.INSIDE if first <= start and end <= last else _Fit.ACROSS


def _lines(match: Match) -> tuple[int, int]:
    return match.hit.start_line, match.hit.end_line


def _characters(file: File, match: Match) -> tuple[int, int]:
    return range_of(file, match.place, _lines(match))


def _tokens(file: File, match: Match) -> str:
    return fingerprint_of(file.tokens(*_characters(file, match)).words)


def _size(match: Match) -> tuple[int, int]:
    return match.hit.end_line - match.hit.start_line, match.hit.end_column - match.hit.start_column
