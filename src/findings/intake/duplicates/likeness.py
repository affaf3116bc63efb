"""Scores how much two reviewers' texts sound like one problem.

The score is a logistic model. `python -m tests.bench.rewording --fit` derives its weights and thresholds.
"""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from findings.intake.duplicates.gist import Gist


class Likeness(IntEnum):
    DIFFERENT = 0
    PERHAPS = 1
    SAME = 2


class Evidence(NamedTuple):
    """Each value is between 0 and 1."""

    shared_words: float
    contained: float
    """The share of one text that the other has too. It is high for a summary of a long comment."""
    shared_claim: float
    """The likeness of what they say about the code, without the names of that code."""
    shared_names: float
    other_names: float
    """1 if both name code, and no name is in both."""
    shared_kind: float
    """Whether they name the same kinds of problem. It counts less in longer texts."""


WEIGHTS = Evidence(
    shared_words=3.7, contained=2.5, shared_claim=4.4, shared_names=2.2, other_names=-1.1, shared_kind=4.0
)
SAME_FROM = 6.4
"""A little above the fitted threshold, because a false merge costs more than a duplicate."""
PERHAPS_FROM = 4.0
_SHORT_PERHAPS_FROM = 2.5
"""Two short remarks have few words to share, so less is enough to link them."""
_SHORT_REMARK = 12
"""The most words of a short remark, without fillers."""


def evidence(one: Gist, other: Gist, code: frozenset[str] = frozenset()) -> Evidence:
    """`code` has the words of the flagged code, which any remark on it may use."""
    subject = code | (one.name_words & other.name_words)
    claims = [
        {word: weight for word, weight in each.words.items() if word not in subject} for each in (one, other)
    ]
    names = math.sqrt(len(one.names) * len(other.names))
    shared_names = len(one.names & other.names)
    kinds = len(one.kinds & other.kinds) / max(1, len(one.kinds | other.kinds))
    return Evidence(
        shared_words=_cosine(one.words, other.words),
        contained=max(_share_in(one.words, other.words), _share_in(other.words, one.words)),
        shared_claim=math.sqrt(_cosine(*claims)),
        shared_names=shared_names / max(1, names),
        other_names=float(names > 0 and not shared_names),
        shared_kind=kinds * _SHORT_REMARK / max(_SHORT_REMARK, len(one.words), len(other.words)),
    )


def score(one: Gist, other: Gist, code: frozenset[str] = frozenset()) -> float:
    if one.words.keys().isdisjoint(other.words):
        return 0
    return sum(weight * value for weight, value in zip(WEIGHTS, evidence(one, other, code), strict=True))


def score_elsewhere(one: Gist, other: Gist) -> float:
    """For texts about different code, where it means nothing that they name different things."""
    found = evidence(one, other)._replace(other_names=0)
    return sum(weight * value for weight, value in zip(WEIGHTS, found, strict=True))


def likeness(one: Gist, other: Gist, code: frozenset[str] = frozenset()) -> tuple[Likeness, float]:
    """The outcome for a known text and a report about the same code, and their score."""
    points = score(one, other, code)
    are_short = max(len(one.words), len(other.words)) <= _SHORT_REMARK
    share_only_names = one.rare & other.rare <= one.name_words & other.name_words
    if points < (_SHORT_PERHAPS_FROM if are_short and not share_only_names else PERHAPS_FROM):
        return Likeness.DIFFERENT, points
    if points < SAME_FROM or may_be_another_problem(one, other, code):
        return Likeness.PERHAPS, points
    return Likeness.SAME, points


def may_be_another_problem(known: Gist, report: Gist, code: frozenset[str] = frozenset()) -> bool:
    """Whether a report must not be taken for the known text, however high their score."""
    return differ_in_a_detail(known, report, code) or _raises_more(known, report)


def _raises_more(known: Gist, report: Gist) -> bool:
    """Whether the report may raise a second problem, which would disappear with the known one."""
    if known.kinds and report.kinds - known.kinds:
        return True
    return any(2 * len(words - known.words.keys()) > len(words) for words in report.additions)


def differ_in_a_detail(one: Gist, other: Gist, code: frozenset[str] = frozenset()) -> bool:
    """Whether they are one sentence with a word, a name, a number or a negation exchanged.

    Such texts have a high score, but a reviewer who rewords a remark changes more than that. It is more
    likely another instance of the problem, or the opposite claim.
    """
    only_one, only_other = one.words.keys() - other.words, other.words.keys() - one.words
    if len(only_one) == len(only_other) == 1:
        return True
    if not only_one and not only_other:
        return one.negated != other.negated and not one.kinds

    pairs = ((one, only_one), (other, only_other))
    if one.names.isdisjoint(other.names) and all(own & text.name_words & code for text, own in pairs):
        return True  # Each names another part of the flagged code.
    return all(len(own & text.rare) <= 2 and _has_a_subject(own, text, code) for text, own in pairs)


def _has_a_subject(words: set[str], text: Gist, code: frozenset[str]) -> bool:
    return any(word in text.name_words or word in code or word.isdigit() for word in words)


def _cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The added half keeps two texts of a word or two from being alike by chance."""
    shared = sum(weight * other[word] for word, weight in one.items() if word in other)
    return shared / (math.hypot(*one.values()) * math.hypot(*other.values()) + 0.5)


def _share_in(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The added 1 keeps a very short text from being found in every long one."""
    shared = sum(weight * weight for word, weight in one.items() if word in other)
    return shared / (math.hypot(*one.values()) ** 2 + 1)
