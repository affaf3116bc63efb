"""A census is the list of a rule's matches when a proof last ran. Pairing finds them among today's."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec import Struct

from findings.model.bodies import Bodies, Ref
from findings.model.cause import Cause
from findings.rules.definition import Query, query_digest
from findings.rules.engine import Match, RuleMatches
from findings.rules.matching import checksum
from findings.text.secrets import mask

_MARKS_A_PAGE = 64
_JSON_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')


class Mark(NamedTuple):
    """A match as checksums of its path and of the `Hit` fields with the same names."""

    path: str
    scope: str
    text: str
    around: str
    body: str

    @classmethod
    def of(cls, match: Match) -> "Mark":
        hit = match.hit
        return cls(checksum(match.path), checksum(".".join(hit.scope)), hit.text, hit.around, hit.body)

    @classmethod
    def read(cls, stored: str) -> "Mark":
        return cls(*[*stored.split(" "), "", "", "", ""][:5])

    @property
    def twin_key(self) -> tuple[str, str, str]:
        """Equal for identical matches in one symbol."""
        return self.path, self.scope, self.text

    def __str__(self) -> str:
        return " ".join(self)


class RuleMemo(Struct, frozen=True, omit_defaults=True):
    """What a rule proof leaves for its next run."""

    census: Ref
    own: tuple[str, ...]
    """The finding's matches as they last held."""
    tight: bool = False
    """The finding flags its one match and no more, so its anchor follows the match's lines."""
    gone: Cause | None = None
    """`fixed` or `deleted`, if the matches were gone by the time of the census."""
    account: str = ""
    """The sentence that says why they were gone."""
    accounted: str = ""
    """The fingerprint of the symbol that the sentence is about."""

    @property
    def marks(self) -> list[Mark]:
        return [Mark.read(mark) for mark in self.own]

    def has_exactly(self, match: Match) -> bool:
        """Whether one of its matches had the same text between the same lines."""
        return any((mark.text, mark.around) == (match.hit.text, match.hit.around) for mark in self.marks)


class _Stored(Struct, frozen=True, omit_defaults=True):
    query: Ref
    meaning: str
    pages: tuple[Ref, ...]
    """The marks, split by file so that a change stores only its own pages again."""
    unreadable: tuple[str, ...] = ()


class Census(Struct, frozen=True, dict=True):
    query: Query
    """The rule's query then, with any secret in it masked."""
    meaning: str
    """The digest of the query as it really was."""
    marks: list[Mark]
    unreadable: frozenset[str]

    @cached_property
    def _twins(self) -> Counter[tuple[str, str, str]]:
        return Counter(mark.twin_key for mark in self.marks)

    def has_all(self, marks: Iterable[Mark]) -> bool:
        """Whether the census has a separate match for each of the marks."""
        return all(self._twins[key] >= n for key, n in Counter(mark.twin_key for mark in marks).items())

    def was_unreadable(self, path: str) -> bool:
        return checksum(path) in self.unreadable


def store_census(bodies: Bodies, query: Query, search: RuleMatches) -> Ref:
    count = 1
    while count * _MARKS_A_PAGE < len(search.matches):
        count *= 4
    pages: list[list[str]] = [[] for _ in range(count)]
    for mark in map(Mark.of, search.matches):
        pages[int(mark.path, 16) % count].append(str(mark))
    masked = msgspec.structs.replace(
        query, config=_JSON_TEXT.sub(_masked, query.config), regex=mask(query.regex)
    )
    refs = tuple(bodies.put(sorted(page)) for page in pages if page)
    unreadable = tuple(sorted(map(checksum, search.unreadable)))
    return bodies.put(_Stored(bodies.put(masked), query_digest(query), refs, unreadable))


def _masked(text: re.Match[str]) -> str:
    return json.dumps(mask(json.loads(text[0])))


def former_query(bodies: Bodies, census: Ref) -> Query | None:
    stored = bodies.get(census, _Stored)
    return bodies.get(stored.query, Query) if stored else None


def load_census(bodies: Bodies, ref: Ref) -> Census | None:
    """None when any part of it is missing."""
    stored = bodies.get(ref, _Stored)
    query = former_query(bodies, ref)
    if stored is None or query is None:
        return None
    marks: list[Mark] = []
    for page in stored.pages:
        lines = bodies.get(page, list[str])
        if lines is None:
            return None
        marks += map(Mark.read, lines)
    return Census(query, stored.meaning, marks, frozenset(stored.unreadable))


_Key = tuple[str, ...] | None
_LIKENESSES: tuple[Callable[[Mark], _Key], ...] = (
    lambda mark: (mark.path, mark.scope, mark.text, mark.around),
    lambda mark: mark.twin_key,
    lambda mark: (mark.body, mark.text) if mark.body else None,  # its function was moved or renamed
    lambda mark: (mark.path, mark.scope),  # rewritten in place
    lambda mark: (mark.text, mark.around),
    lambda mark: (mark.scope, mark.text),
    lambda mark: (mark.text,),
)
_FIRM = 3
"""This many of the likenesses, from the first, are enough to say that two matches are the same."""


class Group(Struct, frozen=True):
    """Earlier and present matches that are alike, and that nothing else tells apart."""

    before: int
    now: list[Match]
    firm: bool

    @property
    def lost(self) -> int:
        return max(0, self.before - len(self.now))


class Pairing:
    """Pairs a census with today's matches, one to one, from the strongest likeness to the weakest."""

    def __init__(self, before: Iterable[Mark], now: Sequence[Match]) -> None:
        self._groups: list[dict[_Key, Group]] = []
        self.new: set[Match] = set()
        """Matches that are new, or alike in a group that has grown."""
        self.firm: set[Match] = set()
        """Matches that are certainly the same as one in the census."""
        marks, matches = list(before), [(Mark.of(match), match) for match in now]
        for rank, likeness in enumerate(_LIKENESSES):
            marks, matches = self._pair(marks, matches, likeness, firm=rank < _FIRM)
        self.new.update(match for _, match in matches)

    def groups_of(self, mark: Mark) -> list[Group]:
        """Where a match of the census may be today, the likeliest first."""
        found = []
        for groups, likeness in zip(self._groups, _LIKENESSES, strict=True):
            if group := groups.get(likeness(mark)):
                found.append(group)
                if not group.lost:
                    break
        return found

    def _pair(
        self,
        marks: list[Mark],
        matches: list[tuple[Mark, Match]],
        likeness: Callable[[Mark], _Key],
        firm: bool,
    ) -> tuple[list[Mark], list[tuple[Mark, Match]]]:
        before, now = defaultdict(list), defaultdict(list)
        for mark in marks:
            before[likeness(mark)].append(mark)
        for mark, match in matches:
            now[likeness(mark)].append(match)
        shared = (before.keys() & now.keys()) - {None}
        groups: dict[_Key, Group] = {key: Group(len(before[key]), now[key], firm) for key in shared}
        for group in groups.values():
            if len(group.now) > group.before:
                self.new.update(group.now)
            elif firm:
                self.firm.update(group.now)
        self._groups.append(groups)
        left: list[Mark] = []
        for key, alike in before.items():
            left += alike[len(now[key]) :] if key in shared else alike
        return left, [pair for pair in matches if likeness(pair[0]) not in shared]
