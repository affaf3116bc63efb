"""Finds a flagged expression that has moved, unchanged, into another clause."""

from findings.anchors.compare.align_clauses import Alignment
from findings.anchors.compare.similarity import occurrences, terms
from findings.syntax.clauses import Span
from findings.syntax.punctuation import CLOSERS, OPENERS

_KEYWORDS = frozenset(
    {"if", "elif", "elseif", "while", "unless", "return", "yield", "assert", "raise", "throw"}
)
_LEAST_TERMS = 2
_LEAST_TERMS_OF_VALUE = 3


def value_of(words: list[str], clause: Span) -> Span | None:
    """A clause's condition, returned value or assigned value. None if it has none that is distinctive."""
    first, last = clause
    if words[first] in _KEYWORDS:
        first += 1
    elif "=" in words[first:last] and "(" not in words[first : words.index("=", first)]:
        first = words.index("=", first) + 1
    else:
        return None
    if first < last and words[last - 1] == ":":
        last -= 1
    if _is_bracketed(words[first:last]):
        first, last = first + 1, last - 1
    return (first, last) if len(terms(words[first:last])) >= _LEAST_TERMS_OF_VALUE else None


def _is_bracketed(words: list[str]) -> bool:
    depth = 0
    for index, word in enumerate(words):
        depth += (word in OPENERS) - (word in CLOSERS)
        if depth == 0:
            return words[0] == "(" and index == len(words) - 1
    return False


def moved_expression(clauses: Alignment, span: Span) -> Span | None:
    """The one place that newly has the span's tokens, as when an expression is given a variable."""
    old, new = clauses.old, clauses.new
    part = old.words[slice(*span)]
    if len(terms(part)) < _LEAST_TERMS:
        return None
    now = new.occurrences(part)
    if not now or len(now) < len(old.occurrences(part)):
        return None
    own = old.across(*span)[0]
    # `host` is not the same expression as the end of `url.host`.
    is_member = old.words[span[0] - 1] == "."
    now = [start for start in now if (new.words[start - 1] == ".") == is_member]
    fresh = [start for start in now if not _was_there(clauses, start, part, own)]
    return (fresh[0], fresh[0] + len(part)) if len(fresh) == 1 else None


def _was_there(clauses: Alignment, start: int, part: list[str], own: int) -> bool:
    """Whether the clause around some new tokens already contained them, and is not the flagged one."""
    around = clauses.new.across(start, start + len(part))
    origin = clauses.origins.get(around[0]) if around else None
    if origin is None or origin == own:
        return False
    first, last = clauses.old.clauses[origin]
    return bool(occurrences(part, clauses.old.words[first : last + len(part) - 1]))
