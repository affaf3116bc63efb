"""Lets stored code, whose secrets are masked, be compared with current code, whose secrets are not."""

from findings.anchors.compare.clause_list import ClauseList
from findings.text.secrets import MASK


def unmasked(old: ClauseList, new: ClauseList) -> list[str]:
    """The old tokens, with each masked secret replaced by what an otherwise equal new clause has there."""
    words = old.words.copy()
    used: set[int] = set()
    for clause, (first, last) in enumerate(old.clauses):
        then = old.words_of(clause)
        visible = [word for word in then if MASK not in word]
        if len(visible) == len(then):
            continue
        for other in min((new.by_word.get(word, []) for word in visible), key=len, default=[]):
            if other not in used and _fits(then, new.words_of(other)):
                words[first:last] = new.words_of(other)
                used.add(other)
                break
    return words


def _fits(masked: list[str], words: list[str]) -> bool:
    if len(masked) != len(words):
        return False
    # A secret is a literal, so a name in its place is different code.
    pairs = zip(masked, words, strict=True)
    return all(was == now or (MASK in was and was.isidentifier() == now.isidentifier()) for was, now in pairs)
