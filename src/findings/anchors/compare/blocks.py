"""The blocks of a passage, and how they nest."""

from collections.abc import Iterator
from typing import NamedTuple

from findings.anchors.code.cache import once_per_object
from findings.anchors.compare.clause_list import ClauseList, clauses_of
from findings.anchors.compare.similarity import Terms, terms
from findings.syntax.clauses import Passage

_KINDS = {
    **dict.fromkeys(("for", "foreach", "while", "do", "loop"), "loop"),
    **dict.fromkeys(("if", "elif", "elseif"), "branch"),
    **dict.fromkeys(("switch", "match", "when"), "switch"),
    **dict.fromkeys(("catch", "except"), "handler"),
    **{word: word for word in ("else", "try", "finally", "with", "synchronized")},
}
_CONTINUATIONS = frozenset({"else", "elif", "elseif", "catch", "except", "finally"})


class Block(NamedTuple):
    """One header and its own body, such as an `if` without its `else`."""

    head: int
    """The clause that is the header. It also identifies the block."""
    after: int
    """The first clause past the body."""
    kind: str
    header: Terms
    body: Terms
    statement: int
    """The first block of the same statement: the `try` of a `catch`, or the `if` of an `else`."""

    @property
    def code(self) -> tuple[str, Terms, Terms]:
        return self.kind, self.header, self.body


class Blocks:
    def __init__(self, passage: Passage, clauses: ClauseList) -> None:
        self.by_head: dict[int, Block] = {}
        self.parents: list[int | None] = []
        """For each clause: the innermost block whose body contains it."""
        open_blocks: list[Block] = []
        for clause, (first, last) in enumerate(clauses.clauses):
            previous = None
            while open_blocks and open_blocks[-1].after <= clause:
                previous = open_blocks.pop()
            self.parents.append(open_blocks[-1].head if open_blocks else None)
            if not passage.opens_block(first):
                continue
            words, end = clauses.words, passage.statement_ends(first)[0]
            kind = _KINDS.get(words[first], "")
            header = terms(words[first + 1 if kind else first : last])
            statement = previous.statement if previous and words[first] in _CONTINUATIONS else clause
            after = clauses.across(first, end).stop
            self.by_head[clause] = Block(clause, after, kind, header, terms(words[last:end]), statement)
            open_blocks.append(self.by_head[clause])

    def around(self, clause: int) -> Iterator[Block]:
        """The blocks that contain a clause, from the innermost outwards."""
        parent = self.parents[clause]
        while parent is not None:
            yield self.by_head[parent]
            parent = self.parents[parent]


@once_per_object
def blocks_of(passage: Passage) -> Blocks:
    return Blocks(passage, clauses_of(passage))
