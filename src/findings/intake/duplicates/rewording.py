"""Whether two conditions about the same code state one problem. In doubt they don't: a lost finding costs
more than a duplicate."""

import re
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from findings.intake.duplicates.problem_kinds import CONSEQUENCES, GENERAL, named_kinds

_LONGEST = 600
"""Characters that are compared. A reviewer states the problem first, and argues after that."""
_WORD = re.compile(r"[^\W_]\w*")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ates?|ated|ating|ions?|ing|ies|ied|ed|es|ly|(?<!s)s|e|y)$")
_NEGATIONS = frozenset({"no", "not", "never", "without", "missing", "lacks", "lack", "nothing", "nor"})
_FILLERS = frozenset(
    _WORD.findall(
        """a an the this that these those it its is are was were be been being has have had do does did to
        of in on at by for from with into onto as and or but so if when then than there here which who
        what can could may might will would should must shall also just very any some all we you they
        please consider possible possibly potential potentially likely directly simply use used uses
        using call called calls calling code line function method value variable argument parameter
        issue problem bug risk gets get via because since lead leads cause causes allow allows make
        makes passed pass s instead self run runs true false"""
    )
)
_ABOUT_A_CALL = GENERAL | {"swallowed", "status", "unclosed", "null", "not-awaited", "deprecated", "timeout"}
_CALL_OR_KEYWORD = re.compile(r"\w+(?=\()|\b(?:async|await|const|def|func|go|let|new|return|var)\b")
_LEAST_SHARED = 3
_LEAST_OVERLAP = 0.75


class _Gist(Struct, frozen=True):
    kinds: frozenset[str]
    words: frozenset[str]
    """All that carry meaning, as stems."""
    rest: frozenset[str]
    """Those that name no kind of problem."""
    numbers: frozenset[str]
    negated: bool


def _stems(text: str) -> frozenset[str]:
    words = (word for word in _WORD.findall(text) if word not in _FILLERS and word not in _NEGATIONS)
    return frozenset(word if "_" in word or not word.isalpha() else _ENDING.sub("", word) for word in words)


@lru_cache(maxsize=4096)
def _gist(condition: str) -> _Gist:
    text = " ".join(condition[:_LONGEST].lower().replace("’", "'").replace("n't", " not").split())
    text = text.replace("cannot", "can not").replace("`", "")
    kinds, rest = named_kinds(text)
    kinds -= {each for kind in kinds for each in CONSEQUENCES.get(kind, ())}
    words = _stems(text)
    return _Gist(
        kinds=frozenset(kinds - GENERAL or kinds),
        words=words,
        rest=_stems(rest),
        numbers=frozenset(word for word in _stems(rest) if word.isdigit()),
        negated=not _NEGATIONS.isdisjoint(_WORD.findall(text)),
    )


def likeness(known: str, reported: str, code: Callable[[], str]) -> float:
    """Above 0 if `reported` says nothing that `known` doesn't; higher for closer words.

    `code` gives the flagged source. Its names tell what each condition is about, not what it claims.
    """
    old, new = _gist(known), _gist(reported)
    if _differ(old.numbers, new.numbers) or not new.kinds <= old.kinds:
        return 0
    overlap = len(old.words & new.words) / (len(old.words | new.words) or 1)
    if not new.kinds and not overlap:
        return 0
    source = code().lower()
    names = _stems(source)
    # A remark may name the call or its argument, unless it is about how a call fails.
    subjects = names if new.kinds <= _ABOUT_A_CALL else _stems(_CALL_OR_KEYWORD.sub(" ", source))
    if _differ(old.rest & subjects, new.rest & subjects):
        return 0
    same = _same_instance(old, new, names) if new.kinds else _same_words(old, new, names)
    return 1 + overlap if same else 0


def _differ(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other and other - one)


def _same_instance(old: _Gist, new: _Gist, names: frozenset[str]) -> bool:
    """One kind of problem can strike twice on a line. Like sentences with one word exchanged say so."""
    exchanged = len(old.rest - new.rest) == len(new.rest - old.rest) == 1
    if exchanged and old.words - old.rest == new.words - new.rest:
        return False
    if new.kinds <= GENERAL:
        shared = old.rest & new.rest
        return bool(shared & names) and len(new.rest - old.rest - names) <= 2
    return True


def _same_words(old: _Gist, new: _Gist, names: frozenset[str]) -> bool:
    """For a problem of no known kind, only the same words in another order or with a few left out."""
    shared = old.words & new.words
    if old.negated != new.negated or _differ(old.words - names, new.words - names):
        return False
    claims = len(shared - names) / (len((old.words | new.words) - names) or 1)
    return len(shared) >= _LEAST_SHARED and claims >= _LEAST_OVERLAP
