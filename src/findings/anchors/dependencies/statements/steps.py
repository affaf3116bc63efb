"""Code as a tree of steps. A step is a simple statement, a parameter, or the header of a block."""

from collections.abc import Iterator
from enum import Enum, auto

Range = tuple[int, int]


class Use(Enum):
    READ = auto()
    DECLARE = auto()
    ASSIGN = auto()
    MUTATE = auto()
    """A member or an element of the variable is assigned."""


class Shape(Enum):
    PLAIN = auto()
    PARAMETER = auto()
    RESULT = auto()
    """The declared type of a function's result."""
    CHOICE = auto()
    BRANCH = auto()
    CASE = auto()
    LOOP = auto()
    HANDLER = auto()


class Mention:
    """One occurrence of a name."""

    __slots__ = ("called", "closure", "end", "is_key", "name", "receiver", "start", "use")

    def __init__(self, name: str, start: int, use: Use) -> None:
        self.name = name
        self.start = start
        self.end = start + len(name)
        self.use = use
        self.receiver: tuple[str, ...] = ()
        """The names before it in a chain such as `a.b.c`. An empty name stands for any other expression."""
        self.closure: Range | None = None
        self.called = False
        self.is_key = False
        """It is also the key of an entry, so another name would mean something else."""


class Step:
    def __init__(self, node_type: str, shape: Shape, start: int, end: int, parent: "Step | None") -> None:
        self.node_type = node_type
        self.shape = shape
        self.start = start
        self.end = end
        self.parent = parent
        self.children: list[Step] = []
        self.block = 0
        """Equal for the children of one parent that run one after another."""
        self.embedded = False
        """It is part of an expression of its parent, as the body of a callback is."""
        self.closure: Range | None = None
        """The range of the innermost nested function that it stands in."""
        self.repeats = False
        """Its block can run more than once."""
        self.holes: list[Range] = []
        """The parts of its range that are not its own text."""
        self.annotations: list[Range] = []
        self.mentions: list[Mention] = []
        self.first_word = ""
        self.last_word = ""
        self.exit_words: set[str] = set()
        """The words in its own text that leave the function or jump."""
        self.calls = False
        self.assigns = False
        self.is_import = False

    def ancestors(self) -> Iterator["Step"]:
        step = self.parent
        while step:
            yield step
            step = step.parent

    def subtree(self) -> Iterator["Step"]:
        """The step and all below it, in the order of the source."""
        stack = [self]
        while stack:
            step = stack.pop()
            yield step
            stack += reversed(step.children)

    def own_ranges(self) -> Iterator[Range]:
        position = self.start
        for start, end in sorted(self.holes):
            if position < start:
                yield position, start
            position = max(position, end)
        if position < self.end:
            yield position, self.end
