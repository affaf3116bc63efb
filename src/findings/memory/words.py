"""Turns text into search terms: without accents, with identifiers split, and with endings cut off.

The index holds the result, so a change here needs a migration that calls `forget_index`.
"""

import re
import unicodedata
from functools import lru_cache

from msgspec import Struct

ANY = "_"
"""A term of every entry, by which they are counted."""
COLD = "_c_"
"""Starts each term of a cold entry. So a default search never meets one, and noise changes no weight."""

_LONGEST = 64
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no spaces between words."""
_COMPOUND = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_JOINT = re.compile(r"[_-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLURAL = re.compile(r"(?<=...)(?<![su])s$")
_TENSE = re.compile(r"(?<=...)(?:ing|ed)$")
_ENDING = re.compile(r"(?<=....)(?:ation|ate?|acione?|amiento|ando|iendo|[ai]d[ao]|mente?|ione?|[aei]r|ly)$")
_TAIL = re.compile(r"(?<=...)(?:[aeoiy]+|(?<=([b-df-hj-np-tv-z]))\1e?)$")

# English and Spanish. They are indexed, but count in a query only when it has nothing else.
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """a about after all an and any anything are as at be been before but by can could did do does for
        from had has have how i if in into is it its me my near no not of on or our s should so some t than
        that the their them then there these they this to too us was we were what when where which while who
        why will with would you
        al algo como con cual cuando de del donde el en es esta este hay la las le lo los mas nos o para pero
        por porque que quien se ser si sin sobre son su sus un una uno y ya""",
    )
)


class Term(Struct, frozen=True):
    """One word of a query."""

    stem: str
    whole: str
    """The identifier that it is a part of, joined, so that `GitHub` finds `github`."""


def index_words(text: str, *, cold: bool) -> str:
    found = {ANY: None}
    for compound in _COMPOUND.findall(_without_marks(text)):
        found.update(dict.fromkeys(_indexed(compound)))
    gap = " " + COLD if cold else " "
    return gap + gap.join(found) + " "


def query_terms(query: str) -> list[Term]:
    """Any text will do: nothing in it is an operator."""
    words = [
        (part, _stem("".join(parts)) if len(parts) > 1 and not _IS_UNSPACED(compound) else _stem(part))
        for compound in _COMPOUND.findall(_without_marks(query))
        for parts in [_parts(compound)]
        for part in parts
    ]
    telling = [word for word in words if word[0] not in _FILLERS] or words
    return list({_stem(part): Term(_stem(part), whole) for part, whole in telling}.values())


def _without_marks(text: str) -> str:
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize("NFC", "".join(c for c in decomposed if unicodedata.category(c)[0] != "M"))


@lru_cache(maxsize=100_000)
def _indexed(compound: str) -> tuple[str, ...]:
    parts = _parts(compound)
    others = compound if _IS_UNSPACED(compound) else ["".join(parts)]
    return tuple(_stem(word) for word in (*parts, *others) if word)


def _parts(compound: str) -> list[str]:
    if _IS_UNSPACED(compound):
        return [compound[at : at + 2] for at in range(max(1, len(compound) - 1))]
    return [part.casefold() for part in _JOINT.split(compound) if part]


def _stem(word: str) -> str:
    """Crude, but the same for English and Spanish: `validates`, `validation` and `validar` meet."""
    stem = word[:_LONGEST]
    for ending in (_PLURAL, _TENSE, _ENDING, _TAIL) if stem.isalpha() else ():
        stem = ending.sub("", stem)
    return stem
