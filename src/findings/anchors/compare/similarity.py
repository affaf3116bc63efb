"""Measures how similar two runs of tokens are."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel, Levenshtein

Terms = str
"""A sequence of terms, with one character for each. Strings are compared several times faster than lists."""

_NUMBERS: dict[str, int] = {}
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_FILLER = frozenset({"(", ")", "{", "}", ",", ";", ".", ":", "final", "this", "self"})
_MAX_COMPARED = 20_000


@lru_cache(maxsize=65_536)
def _parts(word: str) -> Terms:
    if word in _FILLER or word.startswith("\n"):
        return ""
    parts = [part.lower() for part in _PARTS.findall(word[:400])] or [word]
    return "".join(chr(_NUMBERS.setdefault(part, len(_NUMBERS)) % 0x110000) for part in parts)


def terms(words: Sequence[str]) -> Terms:
    """The units that are compared: operators, and the words inside names and strings.

    `getUrl` gives two terms, one of which it shares with `url`. Punctuation gives none.
    """
    return "".join(map(_parts, words[:_MAX_COMPARED]))


def ratio(old: Terms, new: Terms) -> float:
    """The share of both sequences that is in their longest common subsequence, from 0 to 1."""
    return Indel.normalized_similarity(old, new)


def overlap(old: Terms, new: Terms) -> float:
    """Like `ratio`, but ignores the order of the terms."""
    return ratio("".join(sorted(old)), "".join(sorted(new)))


def coverage(old: Terms, new: Terms) -> float:
    """The share of the old terms that the new ones contain in the same order."""
    return Indel.similarity(old, new) / (2 * len(old)) if old else 0.0


def with_new_names(old: list[str], new: list[str]) -> list[str]:
    """The old tokens, in which each variable that seems to have been renamed has its new name."""
    if max(len(old), len(new)) > _MAX_COMPARED:
        return old
    old_words, new_words = set(old), set(new)
    removed = _variables(old, old_words - new_words)
    added = _variables(new, new_words - old_words) if removed else set()
    if not added:
        return old
    votes: Counter[tuple[str, str]] = Counter()
    # With these names blanked, a renamed variable lines up with its new name.
    old_blanked = ["" if word in removed else word for word in old]
    new_blanked = ["" if word in added else word for word in new]
    for block in Levenshtein.opcodes(old_blanked, new_blanked).as_matching_blocks():
        if block.size > 2:
            pairs = zip(old[block.a : block.a + block.size], new[block.b : block.b + block.size], strict=True)
            votes.update(pair for pair in pairs if pair[0] != pair[1])
    names: dict[str, str] = {}
    for (before, after), count in votes.most_common():
        is_consistent = count > 1 and 2 * count >= old.count(before)
        if is_consistent and before not in names and after not in names.values():
            names[before] = after
    return [names.get(word, word) for word in old] if names else old


def _variables(words: list[str], among: set[str]) -> set[str]:
    """The given words that are used as variables: neither called, nor members of something else."""
    names = {word for word in among if word.isidentifier()}
    if not names:
        return names
    triples = zip(["", *words], words, [*words[1:], ""], strict=False)
    return {word for before, word, after in triples if word in names and before != "." and after != "("}


def occurrences(needle: list[str], words: list[str]) -> list[int]:
    """Where a run of tokens starts in a short list of tokens."""
    found: list[int] = []
    index = -1
    for _ in range(words.count(needle[0]) if needle else 0):
        index = words.index(needle[0], index + 1)
        if words[index : index + len(needle)] == needle:
            found.append(index)
    return found
