"""Splits text into words and stems them, for the search index and for comparing findings."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer  # type: ignore[import-untyped]

_LONGEST_WORD = 64
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no spaces between words: Thai, Lao, Japanese and Chinese."""
_COMPOUND = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*")
_JOINT = re.compile(r"[_-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_STARTS_UNSPACED = re.compile(f"[{_UNSPACED}]")

FILLERS = frozenset(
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
"""English and Spanish words that say nothing about the topic of a text."""


def compounds(text: str) -> list[str]:
    """The words of the text, without accents. `getUser`, `get_user` and `time-out` are one each."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        unaccented = "".join(each for each in decomposed if not unicodedata.category(each).startswith("M"))
        text = unicodedata.normalize("NFC", unaccented)
    return _COMPOUND.findall(text)


def is_unspaced(compound: str) -> bool:
    return _STARTS_UNSPACED.match(compound) is not None


def parts(compound: str) -> list[str]:
    """The parts of an identifier in lower case. Text without spaces gives each pair of characters."""
    if is_unspaced(compound):
        return [compound[at : at + 2] for at in range(max(1, len(compound) - 1))]
    return [part.casefold() for part in _JOINT.split(compound) if part]


@lru_cache(maxsize=100_000)
def stem(word: str, language: str = "english") -> str:
    word = word[:_LONGEST_WORD]
    if not word.isalpha():
        return word
    # A stemmer has state, so threads cannot share one.
    return str(snowballstemmer.stemmer(language).stemWord(word))
