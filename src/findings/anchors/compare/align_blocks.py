"""Pairs the blocks of two versions of some code, one to one, by header, body and place."""

from bisect import bisect_left
from typing import NamedTuple

from findings.anchors.compare.align_clauses import Alignment
from findings.anchors.compare.clause_list import ClauseList
from findings.anchors.compare.similarity import Terms, coverage, overlap, ratio, terms
from findings.syntax.clauses import Passage

_PAIRED = 0.5
"""The least score at which two blocks are paired."""
_DISTINCTIVE_BODY = 8
"""A body with fewer terms, such as `continue`, also occurs in unrelated blocks."""
_MAX_CELLS = 40_000
"""With more pairs of blocks than this, only those whose headers are paired are scored."""

# The parts of a pair's score.
_HEADER = 0.55
_SAME_HEADER = 0.1
_BODY = 0.55
_BODY_ALONE = 0.85
_CONTAINED_BODY = 0.7
_SAME_NEIGHBOURS = 0.2
_OUT_OF_ORDER = 0.2
_OTHER_KIND = 0.3

_KINDS = {
    **dict.fromkeys(("for", "foreach", "while", "do", "loop"), "loop"),
    **dict.fromkeys(("if", "elif", "elseif"), "branch"),
    **dict.fromkeys(("switch", "match", "when"), "switch"),
    **dict.fromkeys(("catch", "except"), "handler"),
    **{word: word for word in ("else", "try", "finally", "with", "synchronized")},
}


class Block(NamedTuple):
    """One header and its own body, such as an `if` without its `else`."""

    head: int
    """The clause that is the header."""
    after: int
    """The first clause past the body."""
    kind: str
    header: Terms
    body: Terms

    def has_same_code(self, other: "Block") -> bool:
        return (self.kind, self.header, self.body) == (other.kind, other.header, other.body)


def blocks_of(passage: Passage, clauses: ClauseList) -> dict[int, Block]:
    """The passage's blocks, by their header's clause."""
    blocks = {}
    for head, (first, last) in enumerate(clauses.clauses):
        if passage.opens_block(first):
            end, kind = passage.statement_ends(first)[0], _KINDS.get(clauses.words[first], "")
            header = terms(clauses.words[first + bool(kind) : last])
            blocks[head] = Block(
                head, clauses.across(first, end).stop, kind, header, terms(clauses.words[last:end])
            )
    return blocks


class BlockPairs:
    """`pairs` maps the headers of old blocks to those of new blocks."""

    def __init__(self, old: Passage, new: Passage, clauses: Alignment) -> None:
        self.old = blocks_of(old, clauses.old)
        self.new = blocks_of(new, clauses.new)
        self.pairs: dict[int, int] = {}
        self._clauses = clauses
        self._ordered_pairs = clauses.ordered_pairs()
        for head, block in self.old.items():
            partner = self.new.get(clauses.pairs.get(head, -1))
            if partner and partner.has_same_code(block) and self._same_neighbours(block, partner) == 1:
                self.pairs[head] = partner.head
        self._pair_best_first()

    def _pair_best_first(self) -> None:
        taken = set(self.pairs.values())
        olds = [block for head, block in self.old.items() if head not in self.pairs]
        news = [block for head, block in self.new.items() if head not in taken]
        if len(olds) * len(news) > _MAX_CELLS:
            candidates = [
                (old, self.new[head])
                for old in olds
                if (head := self._clauses.pairs.get(old.head, -1)) in self.new
            ]
        else:
            candidates = [(old, new) for old in olds for new in news]
        offers = [(-self._score(old, new), old.head, new.head) for old, new in candidates]
        for _, old, new in sorted(offer for offer in offers if -offer[0] >= _PAIRED):
            if old not in self.pairs and new not in taken:
                self.pairs[old] = new
                taken.add(new)

    def _score(self, old: Block, new: Block) -> float:
        shorter, longer = sorted((old.body, new.body), key=len)
        contained = _CONTAINED_BODY * coverage(shorter, longer) * min(len(shorter) / 16, 1)
        body = max(ratio(shorter, longer), contained)
        if old.header or new.header:
            header = ratio(old.header, new.header)
            if 0.3 < header < 1:
                header = max(header, 0.95 * overlap(old.header, new.header))
            distinctive = min(0.5 + len(shorter) / (2 * _DISTINCTIVE_BODY), 1)
            # Long headers are seldom similar by chance, but `x == null` resembles many others.
            weight = _HEADER * min(0.85 + min(len(old.header), len(new.header)) / 30, 1.25)
            score = weight * header + _BODY * body * distinctive + _SAME_HEADER * (header == 1)
        else:
            score = _BODY_ALONE * body
        score -= _OTHER_KIND * (old.kind != new.kind)
        if score < 0.2:
            return score
        order = 0 if self._keeps_order(old, new) else _OUT_OF_ORDER
        return score + _SAME_NEIGHBOURS * self._same_neighbours(old, new) - order

    def _same_neighbours(self, old: Block, new: Block) -> float:
        """The share of the two clauses around the old block that are paired with those around the new."""
        pairs, clauses = self._clauses.pairs, self._clauses
        before = old.head == new.head == 0 or pairs.get(old.head - 1) == new.head - 1
        at_end = old.after == len(clauses.old.clauses) and new.after == len(clauses.new.clauses)
        return (before + (at_end or pairs.get(old.after) == new.after)) / 2

    def _keeps_order(self, old: Block, new: Block) -> bool:
        """Whether the new block stands between the same surviving clauses as the old one did."""
        pairs = self._ordered_pairs
        low, high = bisect_left(pairs, (old.head, 0)), bisect_left(pairs, (old.after, 0))
        follows_previous = low == 0 or pairs[low - 1][1] < new.after
        precedes_next = high == len(pairs) or new.head < pairs[high][1]
        return follows_previous and precedes_next
