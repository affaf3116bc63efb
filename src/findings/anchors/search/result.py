"""What a search comes to, before it is an anchor again."""

from msgspec import Struct

from findings.anchors.code.files import File
from findings.model.anchor import Location


class Spot(Struct, frozen=True):
    """A range of characters in one of today's files, and the evidence that led there."""

    file: File
    start: int
    end: int
    how: str = ""
    confidence: float = 1.0

    @property
    def location(self) -> Location:
        file = self.file
        symbol = file.symbol_around(self.start, self.end)
        lines = file.line_of(self.start), file.line_of(max(self.end - 1, self.start))
        return Location(file.path, *lines, symbol.name if symbol else None)


class Lost(Struct, frozen=True):
    why: str
    candidates: tuple[Location, ...] = ()
    remains: Spot | None = None
    """The symbol that held the flagged range."""
