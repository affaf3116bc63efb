"""Pairs the blocks of two versions of some code by their header, their body and their place."""

from bisect import bisect_left
from collections import Counter

from findings.anchors.compare.align_clauses import Alignment
from findings.anchors.compare.blocks import Block, Blocks, blocks_of
from findings.anchors.compare.similarity import coverage, overlap, ratio
from findings.syntax.clauses import Passage

_PAIRED = 0.5
"""The least score at which two blocks are paired."""
_SURE = 0.75
"""A pair with this score is evidence for the other branches of its statement."""
_DISTINCTIVE_BODY = 8
"""A body with fewer terms, such as `continue`, also occurs in unrelated blocks."""
_MAX_CELLS = 40_000
"""With more pairs of blocks than this, only those whose headers are paired are scored."""

# The parts of a pair's score.
_HEADER = 0.55
_SAME_HEADER = 0.1
_CONTAINED_HEADER = 0.75
_BODY = 0.55
_BODY_ALONE = 0.85
_CONTAINED_BODY = 0.7
_KEPT_BODY = 0.6
_SAME_NEIGHBOURS = 0.2
_SAME_STATEMENT = 0.35
_NO_RIVAL = 0.12
_OUT_OF_ORDER = 0.2
_OTHER_KIND = 0.3


class BlockPairs:
    """`pairs` maps old blocks to new ones. It is one to one, except where conditions were merged."""

    def __init__(self, old: Passage, new: Passage, clauses: Alignment) -> None:
        self.old = Blocks(old, clauses.old)
        self.new = blocks_of(new)
        self.pairs: dict[int, int] = {}
        self.origins: dict[int, int] = {}
        self._statements: set[tuple[int, int]] = set()
        """The old and new statements that have a pair of branches."""
        self._clauses = clauses
        self._ordered_pairs = clauses.ordered_pairs()
        self._pair_unchanged()
        self._pair_best_first(rewritten=False)
        self._pair_best_first(rewritten=True)
        self._pair_merged()

    def _pair(self, old: Block, new: Block, score: float = 1.0) -> None:
        self.pairs[old.head], self.origins[new.head] = new.head, old.head
        if score >= _SURE:
            self._statements.add((old.statement, new.statement))

    def _pair_unchanged(self) -> None:
        """Pairs equal blocks that have the same neighbours, or that are long and occur once on each side."""
        olds, news = self.old.by_head, self.new.by_head
        counts = Counter(block.code for block in (*olds.values(), *news.values()))
        by_code = {block.code: block for block in news.values()}
        for old in olds.values():
            new = news.get(self._clauses.pairs.get(old.head, -1))
            if new and new.code == old.code and self._same_neighbours(old, new) == 1:
                self._pair(old, new)
            elif counts[old.code] == 2 and old.code in by_code and len(old.body) >= _DISTINCTIVE_BODY:
                self._pair(old, by_code[old.code])

    def _pair_best_first(self, rewritten: bool) -> None:
        """The second round, for `rewritten` blocks, accepts weaker evidence for the blocks that are left."""
        olds = [block for head, block in self.old.by_head.items() if head not in self.pairs]
        news = {head: block for head, block in self.new.by_head.items() if head not in self.origins}
        if len(olds) * len(news) <= _MAX_CELLS:
            candidates = [(old, new) for old in olds for new in news.values()]
        else:
            partners = ((old, news.get(self._clauses.pairs.get(old.head, -1))) for old in olds)
            candidates = [(old, new) for old, new in partners if new]
        offers = [(self._score(old, new, rewritten), old, new) for old, new in candidates]
        if rewritten:
            alone = self._without_rivals(candidates)
            offers = [(score + _NO_RIVAL * ((old, new) in alone), old, new) for score, old, new in offers]
        for score, old, new in sorted(offers, key=lambda offer: -offer[0]):
            if score >= _PAIRED and old.head not in self.pairs and new.head not in self.origins:
                self._pair(old, new, score)

    def _without_rivals(self, candidates: list[tuple[Block, Block]]) -> set[tuple[Block, Block]]:
        """The pairs in which each block is the other's only candidate of its kind in its place."""
        in_place = [
            (old, new) for old, new in candidates if old.kind == new.kind and self._keeps_order(old, new)
        ]
        olds, news = Counter(old.head for old, _ in in_place), Counter(new.head for _, new in in_place)
        return {(old, new) for old, new in in_place if olds[old.head] == news[new.head] == 1}

    def _pair_merged(self) -> None:
        """When `if a: if b:` becomes `if a and b:`, both old blocks go to the new one."""
        merged = {}
        for inner in self.old.by_head.values():
            outer = next((block for block in self.old.around(inner.head) if block.kind == "branch"), None)
            if outer is None or inner.kind != "branch":
                continue
            for left_over, paired in ((inner, outer), (outer, inner)):
                if left_over.head not in self.pairs and paired.head in self.pairs:
                    new = self.new.by_head[self.pairs[paired.head]]
                    gained = len(new.header) - len(paired.header)
                    if gained >= len(left_over.header) >= 2 and coverage(left_over.header, new.header) == 1:
                        merged[left_over.head] = new.head
        self.pairs |= merged

    def _score(self, old: Block, new: Block, rewritten: bool) -> float:
        shorter, longer = sorted((old.body, new.body), key=len)
        contained = _CONTAINED_BODY * coverage(shorter, longer) * min(len(shorter) / 16, 1)
        body = max(ratio(shorter, longer), contained)
        if rewritten:
            body = max(body, _KEPT_BODY * self._kept_body(old, new))
        if old.header or new.header:
            header = _header_similarity(old, new, rewritten)
            distinctive = min(0.5 + len(shorter) / (2 * _DISTINCTIVE_BODY), 1)
            # Long headers are seldom similar by chance, but `x == null` resembles many others.
            weight = _HEADER * min(0.85 + min(len(old.header), len(new.header)) / 30, 1.25)
            score = weight * header + _BODY * body * distinctive + _SAME_HEADER * (header == 1)
        else:
            score = _BODY_ALONE * body
        if old.kind != new.kind:
            score -= _OTHER_KIND
        elif rewritten and (old.statement, new.statement) in self._statements and self._keeps_order(old, new):
            score += _SAME_STATEMENT
        if score < 0.2:
            return score
        if not self._keeps_order(old, new):
            score -= _OUT_OF_ORDER
        return score + _SAME_NEIGHBOURS * self._same_neighbours(old, new)

    def _kept_body(self, old: Block, new: Block) -> float:
        """The share of the shorter body's terms that are in clauses paired with the other body's."""
        clauses, inside = self._clauses, range(new.head + 1, new.after)
        kept = sum(
            len(clauses.old.terms[clause]) * clauses.similarity(clause, clauses.pairs[clause])
            for clause in range(old.head + 1, old.after)
            if clauses.pairs.get(clause) in inside
        )
        return min(kept / max(min(len(old.body), len(new.body)), 3), 1)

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


def _header_similarity(old: Block, new: Block, rewritten: bool) -> float:
    similarity = ratio(old.header, new.header)
    if 0.3 < similarity < 1:
        similarity = max(similarity, 0.95 * overlap(old.header, new.header))
    shorter, longer = sorted((old.header, new.header), key=len)
    if rewritten and len(shorter) >= 2:
        # A condition that gained or lost a part still contains the rest.
        similarity = max(similarity, _CONTAINED_HEADER * coverage(shorter, longer) ** 2)
    return similarity
