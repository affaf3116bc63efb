"""Pairs the blocks of two versions of some code, one to one, by header, body and place."""

from bisect import bisect_left
from typing import NamedTuple

from findings.anchors.compare.align_clauses import Alignment, Side
from findings.anchors.compare.similarity import Terms, coverage, overlap, ratio, terms
from findings.syntax.clauses import Passage

_PAIRED = 0.5
_TELLING_BODY = 8
"""Terms. A shorter body, such as `continue`, is shared by unrelated blocks."""
_MAX_CELLS = 40_000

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
    """One header and its own body: an `if` without its `else`."""

    head: int
    after: int
    """The first clause past the body."""
    kind: str
    header: Terms
    body: Terms


def blocks_of(passage: Passage, side: Side) -> dict[int, Block]:
    """By the clause that is their header."""
    blocks = {}
    for head, (first, last) in enumerate(side.clauses):
        if passage.opens_block(first):
            end, kind = passage.statement_ends(first)[0], _KINDS.get(side.words[first], "")
            header = terms(side.words[first + bool(kind) : last])
            blocks[head] = Block(
                head, side.across(first, end).stop, kind, header, terms(side.words[last:end])
            )
    return blocks


class BlockPairs:
    def __init__(self, old: Passage, new: Passage, clauses: Alignment) -> None:
        self.old = blocks_of(old, clauses.old)
        self.new = blocks_of(new, clauses.new)
        self.pairs: dict[int, int] = {}
        self._clauses = clauses
        self._backbone = clauses.backbone()
        for head, block in self.old.items():
            partner = self.new.get(clauses.pairs.get(head, -1))
            if partner and partner[2:] == block[2:] and self._place(block, partner) == 1:
                self.pairs[head] = partner.head
        self._pair_best_first()

    def _pair_best_first(self) -> None:
        taken = set(self.pairs.values())
        olds = [block for head, block in self.old.items() if head not in self.pairs]
        news = [block for head, block in self.new.items() if head not in taken]
        if len(olds) * len(news) > _MAX_CELLS:
            couples = [
                (old, self.new[head])
                for old in olds
                if (head := self._clauses.pairs.get(old.head, -1)) in self.new
            ]
        else:
            couples = [(old, new) for old in olds for new in news]
        offers = [(-self._score(old, new), old.head, new.head) for old, new in couples]
        for _, old, new in sorted(offer for offer in offers if -offer[0] >= _PAIRED):
            if old not in self.pairs and new not in taken:
                self.pairs[old] = new
                taken.add(new)

    def _score(self, old: Block, new: Block) -> float:
        shorter, longer = sorted((old.body, new.body), key=len)
        body = max(
            ratio(shorter, longer), _CONTAINED_BODY * coverage(shorter, longer) * min(len(shorter) / 16, 1)
        )
        if old.header or new.header:
            header = ratio(old.header, new.header)
            if 0.3 < header < 1:
                header = max(header, 0.95 * overlap(old.header, new.header))
            telling = min(0.5 + len(shorter) / (2 * _TELLING_BODY), 1)
            # Two long headers are seldom alike by chance; `x == null` is like many.
            weight = _HEADER * min(0.85 + min(len(old.header), len(new.header)) / 30, 1.25)
            score = weight * header + _BODY * body * telling + _SAME_HEADER * (header == 1)
        else:
            score = _BODY_ALONE * body
        score -= _OTHER_KIND * (old.kind != new.kind)
        if score < 0.2:
            return score
        order = 0 if self._keeps_order(old, new) else _OUT_OF_ORDER
        return score + _SAME_NEIGHBOURS * self._place(old, new) - order

    def _place(self, old: Block, new: Block) -> float:
        """The share of the clauses just before and just after that are each other's."""
        pairs, clauses = self._clauses.pairs, self._clauses
        before = old.head == new.head == 0 or pairs.get(old.head - 1) == new.head - 1
        at_end = old.after == len(clauses.old.clauses) and new.after == len(clauses.new.clauses)
        return (before + (at_end or pairs.get(old.after) == new.after)) / 2

    def _keeps_order(self, old: Block, new: Block) -> bool:
        """Whether the new block stands between the same surviving clauses as the old one did."""
        low, high = bisect_left(self._backbone, (old.head, 0)), bisect_left(self._backbone, (old.after, 0))
        return (not low or self._backbone[low - 1][1] < new.after) and (
            high == len(self._backbone) or new.head < self._backbone[high][1]
        )
