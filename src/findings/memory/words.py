"""Turns text into the terms of the search index, and a query into the terms to look for.

The index stores the result, so a change here needs a new `INDEX_VERSION` in `store/search_index.py`.
"""

from functools import lru_cache

from msgspec import Struct

from findings.text.words import FILLERS, compounds, is_unspaced, parts, stem

ANY = "_"
"""A term that every entry has, so that the entries can be counted."""
COLD = "_c_"
"""The prefix of each term of a cold entry. It keeps such entries out of a default search and its weights."""


class Term(Struct, frozen=True):
    """One word of a query."""

    stem: str
    forms: tuple[str, ...]
    """An entry has the word if it has any of these."""


def index_words(text: str, *, cold: bool) -> str:
    found = {ANY: None}
    for compound in compounds(text):
        found.update(dict.fromkeys(_indexed(compound)))
    gap = " " + COLD if cold else " "
    return gap + gap.join(found) + " "


def query_terms(query: str) -> list[Term]:
    """Any text is a query: nothing in it is an operator. Filler words count only if there are no others."""
    terms, fillers = {}, {}
    for compound in compounds(query):
        words = parts(compound)
        # The joined identifier counts for each of its parts, so that `GitHub` finds `github`.
        joined = () if is_unspaced(compound) else _stems("".join(words))
        for word in words:
            term = Term(stem(word), tuple(dict.fromkeys(_stems(word) + joined)))
            if word in FILLERS:
                fillers[term.stem] = term
            else:
                terms[term.stem] = term
    return list((terms or fillers).values())


@lru_cache(maxsize=100_000)
def _indexed(compound: str) -> tuple[str, ...]:
    words = parts(compound)
    if is_unspaced(compound):
        words += compound  # A single character is a word too.
    else:
        words.append("".join(words))
    return tuple(each for word in words if word for each in _stems(word))


def _stems(word: str) -> tuple[str, str]:
    """A text's language is unknown, so each word counts as English and as Spanish."""
    return stem(word), stem(word, "spanish")
