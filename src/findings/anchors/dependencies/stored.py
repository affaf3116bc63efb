"""What flagged code depended on in one version. It is stored for ever: add fields, and change none."""

from enum import StrEnum

from msgspec import Struct

from findings.model.bodies import Ref
from findings.model.tree import Tree


class Role(StrEnum):
    """What a piece of code has to do with the flagged code."""

    FLAGGED = "flagged"
    FEEDS = "feeds"
    GUARDS = "guards"
    USES = "uses"
    """It uses the result of the flagged code."""
    CALLEE = "callee"
    NAMED = "named"
    """The finding's condition names it."""
    CALLER = "caller"
    WATCHED = "watched"
    """A whole file that `--watch` names."""


class Digests(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Hashes of a part, from the one that any edit changes to the one that the fewest edits change."""

    text: str
    tokens: str
    """Of all its tokens, so that layout and comments do not matter."""
    relevant: str
    """Of the statements that matter, without annotations and without the names of local variables."""
    renamed: str = ""
    """The same without the names of parameters and callees."""
    roles: dict[str, str] = {}
    """Of the relevant statements in each role. They only tell which kind of change there was."""
    parameters: tuple[str, ...] = ()
    """Of each parameter's name, in order."""


class Part(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A function, a statement or an import."""

    role: Role
    path: str
    name: str = ""
    """The symbol, or the variable that a statement defines. Empty for flagged code outside any symbol."""
    line: int
    """The first line of the stored source."""
    code: Ref
    """The source, as a `Code` body: its secrets are masked, and a redaction scrubs it."""
    digests: Digests | None = None
    """None in a baseline that cannot tell what the part was like."""
    is_cut: bool = False
    """The source was too long to be stored whole."""
    guessed: bool = False
    """It is a method with the right name, but the type of the object that it is called on is not known."""


class Dependencies(Struct, frozen=True, kw_only=True, omit_defaults=True):
    parts: tuple[Part, ...]
    """The first is the symbol or statement that holds the flagged code."""
    files: dict[str, str]
    """The blob of each file that the parts were read from, by its path."""
    condition: str = ""
    """A digest of the condition that they were read for."""

    def is_current(self, tree: Tree) -> bool:
        """Whether every file that the parts came from is unchanged."""
        return all(tree.blobs.get(path) == blob for path, blob in self.files.items())
