"""Where a finding's code is, in a form that can be found again."""

from collections.abc import Mapping

from msgspec import Struct

from findings.model.bodies import Ref


class Location(Struct, frozen=True, gc=False):
    """Lines count from 1 and include both ends."""

    path: str
    start_line: int
    end_line: int
    symbol: str | None = None

    def __str__(self) -> str:
        last = f"-{self.end_line}" if self.end_line != self.start_line else ""
        return f"{self.path}:{self.start_line}{last}"


class Anchor(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The flagged code in one version of one file. The source text itself is in the bodies that it names."""

    path: str
    blob: str
    start_line: int
    end_line: int
    symbol: str | None = None
    fingerprint: str
    """A digest of the tokens of the enclosing symbol, or at top level of the statement."""
    flagged: str
    """A digest of the flagged tokens alone."""
    span: tuple[int, int]
    """The flagged tokens among those of the enclosing symbol: the first, and one past the last."""
    code: Ref
    """The enclosing symbol's source, shared by the findings in it."""
    context: Ref
    """What else existed in that version: the sibling symbols, look-alikes and the other files."""

    @property
    def location(self) -> Location:
        return Location(self.path, self.start_line, self.end_line, self.symbol)


class Sighting(Struct, frozen=True, kw_only=True):
    """The result of looking for an anchor's code in another version."""

    anchor: Anchor | None
    """The renewed anchor, or None when the code is lost."""
    remains: Anchor | None = None
    """When only the flagged range is lost: the whole symbol that held it, as it is now."""
    how: str = ""
    """How the code was found, such as "the same tokens in another file", or why it is lost."""
    confidence: float = 1.0
    candidates: tuple[Location, ...] = ()
    """When lost: places that were too weak or too alike to choose."""
    readable: bool = True
    """False when the place where the code was, or is, has syntax errors or is past a limit."""
    gave_up: bool = False
    """The search reached its work limit, so the code may well exist. `how` says so."""


class FurtherPlace(Struct, frozen=True, omit_defaults=True, gc=False):
    """One of a finding's places besides the first."""

    anchor: Anchor
    """Its code in this version or, if that is lost, in the last version that had it."""
    lost: bool = False
    blob: str | None = None
    """If it is lost: the file that is at its path in this version, if any."""

    def is_in(self, blobs: Mapping[str, str]) -> bool:
        """Whether its file is as it was when the place was last looked for."""
        return blobs.get(self.anchor.path) == (self.blob if self.lost else self.anchor.blob)


class Excerpt(Struct, frozen=True):
    """Source to show to a person."""

    path: str
    text: str
    first_line: int
    start_line: int
    end_line: int
