"""The results of a search."""

from msgspec import Struct

from findings.anchors.code.files import File
from findings.model.anchor import Location


class Found(Struct, frozen=True):
    """A range of characters in a current file, and the evidence that led there."""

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


class InSymbol(Struct, frozen=True):
    """What became of the flagged range inside its own symbol."""

    found: Found
    similarity: float = 1.0
    kept_header_or_body: bool = False

    @property
    def strength(self) -> float:
        """How surely this is still the flagged code, and not something that replaced it."""
        return max(self.similarity, 0.89) if self.kept_header_or_body else self.similarity


class Lost(Struct, frozen=True):
    why: str
    candidates: tuple[Location, ...] = ()
    remains: Found | None = None
    """The symbol that held the flagged range, if that symbol still exists."""


def describe_tokens(similarity: float) -> str:
    return "the same tokens" if similarity == 1 else f"similar tokens ({similarity:.0%} alike)"
