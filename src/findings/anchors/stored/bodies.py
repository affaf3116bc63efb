"""The two bodies of an anchor. They are stored for ever: add fields with defaults, and change none."""

from msgspec import Struct

from findings.model.bodies import Ref
from findings.syntax.naming import SymbolKind


class Code(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Source with its secrets masked: a symbol, or a window on code that has no name or is too long."""

    text: str
    kind: SymbolKind | None = None
    """Of the symbol that the text is, or is part of. None for statements and plain text."""
    at: tuple[int, int] | None = None
    """The flagged characters, where the anchor's span cannot tell: in a window, or beside a secret."""
    before: str = ""
    after: str = ""
    """The lines around code that has no name to be found by."""
    partial: bool = False
    """The text is only a part of its symbol or statement."""
    whole: bool = False
    """All of the symbol is flagged, although the text is partial."""
    cut_lines: int = 0
    """The flagged lines past the end of the text."""
    file: bool = False
    """The whole file is flagged, and the text is its start."""
    comments: bool = False
    """Only comments are flagged, so their words count as tokens."""
    plain: bool = False
    """The file was past a limit, and was read as plain text."""


class Twins(Struct, frozen=True, omit_defaults=True):
    """Other files that held something like the code, by how many of its phrases each lacked."""

    files: dict[str, int] = {}
    """By the hash of the path."""
    others: int | None = None
    """No unlisted file lacked fewer. None when none had more than one."""


class Context(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Most anchors have only the first two fields, and so share it with the others in their file."""

    outline: Ref
    inventory: Ref
    twins: Twins = Twins()
    copy: tuple[int, int] = (0, 1)
    """Which of the equal copies in its scope this is, and of how many."""
    echoes: int = 0
    """How often the flagged text also stood in the file, outside its symbol or statement."""
    margin: tuple[int, int] = (0, 0)
    """The flagged lines before and after the flagged tokens: comments and blank lines."""
