"""Corrects the alignment of a single clause with what is known about the blocks around it.

Tokens alone cannot place a short line such as `return null`, or a line that was mostly rewritten. Its
*guard*, the innermost block that contains it, usually can.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cached_property

from findings.anchors.compare.align_blocks import BlockPairs
from findings.anchors.compare.align_clauses import Alignment
from findings.anchors.compare.clause_list import ClauseList
from findings.anchors.compare.similarity import terms
from findings.syntax.clauses import Passage

_SHORT = 3
"""A clause with fewer terms, or an edited one with this many, needs its guard or a neighbour to agree."""
_CLEARLY_EDITED = 0.6
"""A neighbour that is less similar says nothing for a short clause."""
_SETTLED = 0.9
"""A pair that is less similar may give way to a clause with the same role."""
_SAME_ROLE = 0.2
"""What having the same role adds to a clause's similarity in that contest."""
_GUARD_IS_GONE = -1
_MAX_CONSIDERED = 100
"""Among more equal clauses than this, the alignment is left as it is."""
_EXITS = frozenset({"return", "raise", "throw", "yield", "assert"})
_ASSIGNMENTS = frozenset({"=", ":=", ":", "+=", "-="})


class ClausePlacer:
    def __init__(self, old: Passage, new: Passage, clauses: Alignment) -> None:
        self._old = old
        self._new = new
        self._clauses = clauses

    @cached_property
    def blocks(self) -> BlockPairs:
        return BlockPairs(self._old, self._new, self._clauses)

    def partner(self, clause: int) -> int | None:
        """The new clause that an old one became."""
        clauses = self._clauses
        aligned = clauses.pairs.get(clause)
        if self._old.opens_block(self._old.clauses[clause][0]):
            # A header goes with its block, whose body tells equal headers apart.
            return self.blocks.pairs.get(clause, None if aligned in self.blocks.origins else aligned)
        key, size = clauses.old.keys[clause], len(clauses.old.terms[clause])
        if size >= _SHORT and len(clauses.old.by_key[key]) == len(clauses.new.by_key.get(key, ())) == 1:
            return aligned
        if (same := self._equal_under_same_guard(clause, aligned)) is not None:
            return same
        similarity = 0.0 if aligned is None else clauses.similarity(clause, aligned)
        is_short = size < _SHORT or (size == _SHORT and similarity < 1)
        if aligned is not None and is_short and not self._is_supported(clause, aligned):
            aligned, similarity = None, 0.0
        if similarity < 1:
            if clause in self._by_role:
                return self._by_role[clause]
            if aligned is not None and not self._shares_a_word(clause, aligned):
                return None
        return aligned

    def kept_its_role(self, old: int, new: int) -> bool:
        """Whether a pair is right however little text it shares: two headers of one block, or two
        statements with the same role under the same guard."""
        if old in self.blocks.old.by_head:
            return self.blocks.pairs.get(old) == new
        if self._by_role.get(old) == new:
            return True
        role = _role(self._clauses.old, old)
        return bool(role) and role == _role(self._clauses.new, new) and self._has_same_guard(old, new)

    @cached_property
    def _by_role(self) -> dict[int, int]:
        """Pairs edited clauses with the same role, where the value or the guard leaves one on each side."""
        clauses, blocks = self._clauses, self.blocks
        settled = {old: new for old, new in clauses.pairs.items() if clauses.similarity(old, new) >= _SETTLED}
        olds = _roles(clauses.old, {*settled, *blocks.old.by_head})
        news = _roles(clauses.new, {*settled.values(), *blocks.new.by_head})

        def guard_now(old: int) -> int | None:
            guard = blocks.old.parents[old]
            return None if guard is None else blocks.pairs.get(guard, _GUARD_IS_GONE)

        pairs = _one_to_one(
            {old: (name, _value(clauses.old, old)) for old, name in olds.items()},
            {new: (name, _value(clauses.new, new)) for new, name in news.items()},
        )
        taken = set(pairs.values())
        pairs |= _one_to_one(
            {old: (name, guard_now(old)) for old, name in olds.items() if old not in pairs},
            {new: (name, blocks.new.parents[new]) for new, name in news.items() if new not in taken},
        )
        return {old: new for old, new in pairs.items() if self._beats_the_alignment(old, new)}

    def _beats_the_alignment(self, old: int, new: int) -> bool:
        """Whether two clauses with the same role fit better than the partners that their tokens gave them."""
        clauses = self._clauses
        rivals = (old, clauses.pairs.get(old, new)), (clauses.origins.get(new, old), new)
        return all(clauses.similarity(old, new) + _SAME_ROLE >= clauses.similarity(*each) for each in rivals)

    def _shares_a_word(self, old: int, new: int) -> bool:
        """Operators and brackets alone can make two short clauses look similar."""
        then, now = self._clauses.old.words_of(old), self._clauses.new.words_of(new)
        words = [word for word in then if any(map(str.isalnum, word))]
        return not words or not set(terms(words)).isdisjoint(terms(now))

    def _has_same_guard(self, old: int, new: int) -> bool:
        then, now = self.blocks.old.parents[old], self.blocks.new.parents[new]
        if then is None or now is None:
            return then is None and now is None
        return self.blocks.pairs.get(then) == now

    def _equal_under_same_guard(self, clause: int, aligned: int | None) -> int | None:
        """An unchanged line stays with its guard, even if a copy of it has appeared elsewhere."""
        clauses = self._clauses
        copies = clauses.new.by_key.get(clauses.old.keys[clause], [])
        if not 0 < len(copies) <= _MAX_CONSIDERED:
            return None
        if aligned is not None and self._has_same_guard(clause, aligned):
            return aligned if clauses.similarity(clause, aligned) == 1 else None
        equal = [
            new for new in copies if self._has_same_guard(clause, new) and not self._belongs_to_another(new)
        ]
        return equal[0] if len(equal) == 1 else None

    def _belongs_to_another(self, new: int) -> bool:
        origin = self._clauses.origins.get(new)
        if origin is None or self._clauses.similarity(origin, new) < 1:
            return False
        return self._has_same_guard(origin, new) or self.blocks.old.parents[origin] not in self.blocks.pairs

    def _is_supported(self, old: int, new: int) -> bool:
        """Whether the surroundings agree that a short clause is the old one."""
        clauses = self._clauses
        for step in (-1, 1):
            is_beside = clauses.pairs.get(old + step) == new + step
            if is_beside and clauses.similarity(old + step, new + step) >= _CLEARLY_EDITED:
                return True
        blocks = self.blocks
        guard = blocks.old.parents[old]
        if guard is None or any(block.head == blocks.pairs.get(guard) for block in blocks.new.around(new)):
            return True
        # The guard was removed, and the line stayed behind in the block around it.
        return guard not in blocks.pairs and self._has_same_guard(guard, new)


def _one_to_one(olds: Mapping[int, Hashable], news: Mapping[int, Hashable]) -> dict[int, int]:
    """Pairs the clauses whose key occurs once on each side."""
    old_counts, new_counts = Counter(olds.values()), Counter(news.values())
    places = {key: new for new, key in news.items() if old_counts[key] == new_counts[key] == 1}
    return {old: places[key] for old, key in olds.items() if key in places}


def _roles(clauses: ClauseList, skipped: set[int]) -> dict[int, str]:
    """The role of each clause that has one and is not skipped."""
    roles = {clause: _role(clauses, clause) for clause in range(len(clauses.keys)) if clause not in skipped}
    names = {clause: role[0] for clause, role in roles.items() if role}
    return {clause: name for clause, name in names.items() if name.isidentifier()}


def _value(clauses: ClauseList, clause: int) -> tuple[str, ...]:
    words = clauses.words_of(clause)
    start = next((index + 1 for index, word in enumerate(words) if word in ("=", ":=")), 0)
    return tuple(words[start:])


def _role(clauses: ClauseList, clause: int) -> list[str]:
    """The keyword of a `return` or the like, or the target of an assignment. Empty for other clauses."""
    words = clauses.words_of(clause)
    if words[0] in _EXITS:
        return words[:1]
    for index, word in enumerate(words):
        if word == "(":
            break
        if word in _ASSIGNMENTS:
            # Only the name counts, because a declaration may change its type or its keyword.
            return words[index - 1 : index]
    return []
