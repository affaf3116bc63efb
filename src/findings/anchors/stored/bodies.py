"""The two bodies that an anchor refers to: its code, and what surrounded that code.

They are stored for ever. Add fields with defaults, and never change a stored name or meaning.
"""

from msgspec import Struct, field

from findings.model.bodies import Ref
from findings.syntax.naming import SymbolKind


class Code(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The source around the flagged range, with its secrets masked.

    Usually this is the whole enclosing symbol. For code outside a symbol it is the statement, and
    for a very long symbol it is a window around the flagged range.
    """

    text: str
    kind: SymbolKind | None = None
    """The kind of symbol that the text comes from. None for statements and plain text."""
    at: tuple[int, int] | None = None
    """The flagged characters of the text. Set when `Anchor.span` does not apply to the text, as in a
    window or after a secret was masked."""
    before: str = ""
    after: str = ""
    """The lines before and after the text. They are stored only for code that has no name."""
    partial: bool = False
    """The text is a window on its symbol or statement."""
    whole: bool = False
    """The whole symbol is flagged, although the text is only a window on it."""
    cut_lines: int = 0
    """The number of flagged lines past the end of the text."""
    file: bool = False
    """The whole file is flagged, and the text is the start of the file."""
    comments: bool = False
    """Only comments are flagged, so the words of comments count as tokens."""
    plain: bool = False
    """The file was past a parsing limit, and was read as plain text."""


class Lookalikes(Struct, frozen=True, omit_defaults=True):
    """The other files that already held similar code. See `findings.anchors.code.lookalikes`."""

    files: dict[str, int] = {}
    """How many of the code's phrases each file lacked, by the hash of the file's path."""
    others: int | None = None
    """Every unlisted file lacked at least this many phrases. None if none of them had more than one."""


class Context(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What else existed when the anchor was made.

    Most anchors set only the first two fields, so the anchors of one file share one stored context.
    """

    outline: Ref
    file_index: Ref = field(name="inventory")
    lookalikes: Lookalikes = field(default=Lookalikes(), name="twins")
    copy: tuple[int, int] = (0, 1)
    """The index of this code among the symbols of its name, or among the equal statements of its
    scope, and the number of those."""
    repeats: int = field(default=0, name="echoes")
    """How often the flagged text also occurred in the file, outside its own symbol or statement."""
    margin: tuple[int, int] = (0, 0)
    """The number of flagged lines (comments or blanks) before and after the flagged tokens."""
