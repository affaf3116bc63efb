"""Tells symbols apart that have the same name and the same text, when some of them were edited or deleted."""

from collections import Counter
from functools import lru_cache

from findings.anchors.code.files import File
from findings.anchors.code.old_code import OldCode
from findings.anchors.stored.outline import Outline, OutlineEntry


def is_other_twin(old: OldCode, file: File, position: int) -> bool:
    """Whether a symbol equals the anchor's only because the old file had it more than once."""
    if old.context.copy[1] == 1 or old.outline is None or file.outline.entries[position] != old.entry:
        return False
    fewer, origins = _compare(old.outline, file.outline)
    return old.entry in fewer and origins.get(position) != old.position


@lru_cache(maxsize=4)
def _compare(then: Outline, now: Outline) -> tuple[Counter[OutlineEntry], dict[int, int]]:
    """The entries that have become fewer, and the old position of each entry that kept its order."""
    from rapidfuzz.distance import Indel

    blocks = Indel.opcodes(then.entries, now.entries).as_matching_blocks()
    origins = {block.b + step: block.a + step for block in blocks for step in range(block.size)}
    return Counter(then.entries) - Counter(now.entries), origins
