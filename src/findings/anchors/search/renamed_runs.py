"""Pairs a run of neighbouring symbols that were all renamed at once, by their order.

Look-alikes cannot be told apart by their tokens, and comparing each with all the others is slow.
"""

from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from findings.anchors.stored.outline import Outline

_SYMBOLS_FOR_A_COLLISION = 20
"""Names are known by short hashes. In a run, one name in this many may seem to be old by chance."""


@lru_cache(maxsize=4)
def successors(then: Outline, now: Outline) -> dict[int, int]:
    """The new position of each symbol in such a run. The caller must still compare the two."""
    pairs: dict[int, int] = {}
    for olds, news in _changed_runs(then, now):
        known = sum(now.entries[new].full_name in then.by_name for new in news)
        if min(len(olds), len(news)) < 2 or known > len(news) // _SYMBOLS_FOR_A_COLLISION:
            continue
        if len(olds) == len(news):
            edited = (old for old in olds if then.entries[old].content not in now.by_content)
            pairs |= {old: news[old - olds.start] for old in edited}
        by_body = _by_body(now, news)
        for body, group in _by_body(then, olds).items():
            if len(group) == len(by_body.get(body, ())) > 1:
                pairs.update(zip(group, by_body[body], strict=True))
    return pairs


def _changed_runs(then: Outline, now: Outline) -> Iterator[tuple[range, range]]:
    """The old and the new positions between each two symbols that kept their names and their order."""
    before, after = ([entry.full_name for entry in each.entries if entry.name] for each in (then, now))
    old = new = 0
    for block in Levenshtein.opcodes(before, after).as_matching_blocks():
        yield range(old, block.a), range(new, block.b)
        old, new = block.a + block.size, block.b + block.size


def _by_body(outline: Outline, positions: range) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for position in positions:
        groups.setdefault(outline.entries[position].content, []).append(position)
    return groups
