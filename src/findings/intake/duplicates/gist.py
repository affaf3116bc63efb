"""Reduces a reviewer's text to what is compared: its words, the code that it names, and kinds of problem."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from findings.text.safe_yaml import load_documents
from findings.text.unwrap import statement
from findings.text.words import FILLERS, compounds, parts, stem

_LONGEST = 700
"""So many characters are compared. A reviewer states the problem first, and argues after that."""
_COMMON_WEIGHT = 0.4
_HALF_WEIGHT_AFTER = 25
"""The weight of a word falls with the number of words before it, to a half after so many."""

_QUOTED = re.compile(r"`([^`]+)`")
_CALLED_OR_DOTTED = re.compile(r"\b\w+(?=[(\[]|\.[A-Za-z_]{2})|(?<=\w\w\.)[A-Za-z_]\w+")
_IDENTIFIER = re.compile(r"[a-z\d][A-Z]|_")
_LINE_NUMBERS = re.compile(r"\blines? \d+(?: ?(?:[-–,]|and|to) ?\d+)*|(?<=\w):\d+\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:no|not|never|without|cannot|nothing|missing|lacks?)\b|n['’]t\b", re.IGNORECASE)
_ADDITION = re.compile(
    r"(?:[.;!\n]\W{0,5}(?:also|additionally|in addition|further(?:more)?|moreover|second(?:ly)?|separately"
    r"|besides|plus|another)|\b(?:and|it|this) also)\b((?:[^.\n]|\.\S){0,300})",
    re.IGNORECASE,
)


class Gist(Struct, frozen=True):
    words: Mapping[str, float]
    """The stems of its words and of the parts of its identifiers, and its kinds, each with a weight."""
    rare: frozenset[str]
    """Those of `words` that are not common in reviews."""
    names: frozenset[str]
    """The identifiers that it mentions, as `name_key` spells them."""
    name_words: frozenset[str]
    """Those of `words` that come from identifiers."""
    plain_words: frozenset[str]
    """Its other words in lower case, any of which may be an identifier that is not marked as one."""
    kinds: frozenset[str]
    negated: bool
    additions: tuple[frozenset[str], ...]
    """The rare words of each sentence that starts like a further point, as with "Also"."""


class _Vocabulary(Struct, frozen=True):
    empty: frozenset[str]
    common: frozenset[str]
    synonyms: Mapping[str, str]
    kinds: Sequence[tuple[str, Sequence[str]]]
    """Each name of a kind of problem: the kind, and the phrases that a text must have."""


@cache
def _vocabulary() -> _Vocabulary:
    file = Path(__file__).with_name("vocabulary.yaml")
    [table] = load_documents(file.read_text(encoding="utf-8"), file.name)
    groups = [_stems(line) for line in table["synonyms"]]
    return _Vocabulary(
        empty=frozenset(_stems(table["empty"])),
        common=frozenset(_stems(table["common"])),
        synonyms={word: group[0] for group in groups for word in group},
        kinds=[
            (kind, [_phrase(part) for part in name.split("&")])
            for kind, names in table["kinds"].items()
            for name in names.split(",")
        ],
    )


def _stems(text: str) -> tuple[str, ...]:
    return tuple(stem(part) for compound in compounds(text) for part in parts(compound))


def _phrase(text: str) -> str:
    return f" {' '.join(_stems(text))} "


def name_key(identifier: str) -> str:
    """One spelling for `getUser`, `get_user` and `GET_USER`."""
    return "".join(parts(identifier))


@lru_cache(maxsize=20_000)
def gist(condition: str) -> Gist:
    whole = statement(condition)
    text = _LINE_NUMBERS.sub(" ", whole[:_LONGEST])
    marked = {*compounds(" ".join(_QUOTED.findall(text))), *_CALLED_OR_DOTTED.findall(text)}
    common = _vocabulary().common
    words: dict[str, float] = {}
    names, plain_words = set(), set()
    name_words: set[str] = set()
    for compound in compounds(text):
        terms = terms_of(compound)
        for term in terms:
            weight = _COMMON_WEIGHT if term in common else 1
            words.setdefault(term, weight / (1 + len(words) / _HALF_WEIGHT_AFTER))
        is_name = compound in marked or _IDENTIFIER.search(compound)
        if is_name and name_key(compound) not in _vocabulary().synonyms:
            names.add(name_key(compound))
            name_words.update(terms)
        elif terms:
            plain_words.add(name_key(compound))
    kinds = _kinds(text)
    words |= {f"#{kind}": 1 for kind in kinds}
    return Gist(
        words=words,
        rare=frozenset(words.keys() - common),
        names=frozenset(names),
        name_words=frozenset(name_words),
        plain_words=frozenset(plain_words),
        kinds=kinds,
        negated=_NEGATION.search(text) is not None,
        additions=tuple(code_words(each) - common for each in _ADDITION.findall(whole)),
    )


@lru_cache(maxsize=100_000)
def terms_of(compound: str) -> tuple[str, ...]:
    """The stems in a word or an identifier that carry meaning."""
    vocabulary = _vocabulary()
    if synonym := vocabulary.synonyms.get(stem(name_key(compound))):
        return (synonym,)
    stems = [stem(part) for part in parts(compound) if part not in FILLERS]
    return tuple(vocabulary.synonyms.get(each, each) for each in stems if each not in vocabulary.empty)


def _kinds(text: str) -> frozenset[str]:
    stems = _phrase(text)
    return frozenset(
        kind for kind, phrases in _vocabulary().kinds if phrases[0] in stems and phrases[-1] in stems
    )


@lru_cache(maxsize=256)
def code_words(code: str) -> frozenset[str]:
    return frozenset(term for compound in compounds(code) for term in terms_of(compound))
