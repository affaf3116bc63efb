"""A finding that somebody reports, before it is recorded or recognised."""

from msgspec import Struct

from findings.model.proof import Proof
from findings.model.vocabulary import Severity


class Place(Struct, frozen=True, gc=False):
    """A whole file, lines, or a symbol. The path is from the repository's root, with `/`."""

    path: str
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None
    start_column: int | None = None
    """Columns narrow the lines. They count characters from 0, and the end is excluded."""
    end_column: int | None = None


class ReportEntry(Struct, frozen=True, gc=False):
    """What tells a scanner's result from the others in its report, besides its words and its anchor."""

    category: str = ""
    """The category of the run."""
    position: tuple[int | None, ...] = ()
    """Its lines and columns. Two results in one token have the same anchor."""
    text: str = ""
    """A digest of the text between its columns."""
    is_about_file: bool = False
    """It is about a package or the whole file, so its lines do not identify it."""
    has_severity: bool = False


class Draft(Struct, frozen=True, kw_only=True, gc=False):
    condition: str
    place: Place | None = None
    also: tuple[Place, ...] = ()
    """Further places that belong to the finding. The draft is refused if one cannot be anchored."""
    related: tuple[Place, ...] = ()
    """Further places that a scanner points to. One that cannot be anchored is left out."""
    proof: Proof | None = None
    """None means a manual review."""
    title: str | None = None
    evidence: str = ""
    quote: str | None = None
    """The flagged code, which corrects line numbers that are a little off."""
    severity: Severity | None = None
    category: str | None = None
    tags: tuple[str, ...] = ()
    track: str | None = None
    """The line of work, for the `track:` tag."""
    agent: str | None = None
    watch: tuple[str, ...] = ()
    review_every: str | None = None
    baseline: bool = False
    source: str | None = None
    """Names the outside thing that this came from, such as a review comment, so it is taken once."""
    same_as: str | None = None
    """The id of the known finding that the reporter says this is."""
    entry: ReportEntry | None = None
    """Set for a scanner's result."""
    silenced: bool = False
    """The scanner reported it as suppressed in the source."""
