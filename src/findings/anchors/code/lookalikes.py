"""Notes which other files already hold something like an anchor's code.

Without old commits, this is what tells code that moved into a file from a twin that was there all along.
A file is judged by how many of the code's longest pairs of adjacent words it lacks, which needs no parse
and does not depend on layout.
"""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise

from findings.anchors.code.files import Files, family_of
from findings.anchors.stored.bodies import Twins
from findings.anchors.stored.file_index import path_key
from findings.anchors.stored.outline import words_of
from findings.workers import spread

Phrases = tuple[int, ...]
"""Hashes of pairs of words. They hold within one process and its forks, and are never stored."""

_PHRASES = 8
_LISTED = 6
_MAX_SEARCHED = 5000
"""In a larger tree, only the widest folder around the file that has no more is searched."""
_MANY_FILES = 400


def phrases_of(text: str, comments: Iterable[tuple[int, int]]) -> Phrases:
    pairs: set[tuple[bytes, bytes]] = set()
    start = 0
    for end, following in [*comments, (len(text), 0)]:
        pairs.update(pairwise(words_of(text[start:end])))
        start = following
    # The longest pairs tend to share one long name, and renaming that must not take them all.
    distinct: dict[bytes, tuple[bytes, bytes]] = {}
    spare = []
    for _, first, second in sorted([(len(a) + len(b), a, b) for a, b in pairs], reverse=True):
        longer = first if len(first) > len(second) else second
        if longer in distinct:
            spare.append((first, second))
        else:
            distinct[longer] = first, second
        if len(distinct) == _PHRASES:
            break
    return tuple(map(hash, [*distinct.values(), *spare][:_PHRASES]))


def _far(phrases: Phrases) -> int:
    """A file that lacks this many is no look-alike, and is not listed."""
    return (len(phrases) + 1) // 2


def _ordinary(phrases: Phrases) -> int:
    """Some file is likely to have one phrase of any code, so that goes without saying."""
    return max(len(phrases) - 1, 1)


class TwinFinder:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._scopes: dict[tuple[object, str], frozenset[str]] = {}

    @cached_property
    def _families(self) -> dict[object, list[str]]:
        families: dict[object, list[str]] = {}
        for path in self._files.tree.blobs:
            families.setdefault(family_of(path), []).append(path)
        return families

    def scope(self, path: str) -> frozenset[str]:
        """The files in which twins of this file's code are looked for."""
        family, folder = family_of(path), ""
        while True:
            if (family, folder) not in self._scopes:
                paths = self._families.get(family, [])
                self._scopes[family, folder] = frozenset(p for p in paths if p.startswith(folder))
            scope, cut = self._scopes[family, folder], path.find("/", len(folder))
            if len(scope) <= _MAX_SEARCHED:
                return scope
            if cut < 0:
                return frozenset()
            folder = path[: cut + 1]

    def survey(self, phrases: set[int], paths: Collection[str]) -> "PhraseIndex":
        ordered = sorted(paths)
        holders: dict[int, int] = {}
        found = spread(lambda path: self._held(phrases, path), ordered, worthwhile=len(ordered) > _MANY_FILES)
        for position, held in enumerate(found):
            bit = 1 << position
            for phrase in held:
                holders[phrase] = holders.get(phrase, 0) | bit
        return PhraseIndex(ordered, holders)

    def _held(self, phrases: set[int], path: str) -> set[int]:
        return phrases.intersection(map(hash, pairwise(self._files.words(path))))

    def has_gained(self, path: str, code: str, phrases: Phrases, then: Twins, origin: str) -> bool:
        """Whether some code has more of the phrases than its whole file had when the twins were noted."""
        if path not in self.scope(origin):
            return False
        lacked = then.files.get(path_key(path), _ordinary(phrases) if then.others is None else then.others)
        return len(set(phrases).difference(map(hash, pairwise(words_of(code))))) < lacked


class PhraseIndex:
    """Which files hold each phrase, as the bits of a number."""

    def __init__(self, paths: list[str], holders: dict[int, int]) -> None:
        self._bits = {path: 1 << position for position, path in enumerate(paths)}
        self._keys = [path_key(path) for path in paths]
        self._holders = holders
        self._masks: dict[frozenset[str], int] = {}

    def twins(self, phrases: Phrases, origin: str, among: frozenset[str], known: Twins) -> Twins:
        """The twins among some of the surveyed files, added to those that are known in the others."""
        if among not in self._masks:
            self._masks[among] = sum(self._bits[path] for path in among)
        # The files that lack at most none, one, two… of the phrases.
        lacking = [self._masks[among] & ~self._bits.get(origin, 0)] * _ordinary(phrases)
        for phrase in phrases:
            held = self._holders.get(phrase, 0)
            lacking = [now & held | fewer for now, fewer in zip(lacking, [0, *lacking], strict=False)]
        files, others, listed = dict(known.files), known.others, 0
        for lacked, bits in enumerate(lacking):
            bits, listed = bits & ~listed, bits
            if bits and (lacked >= _far(phrases) or len(files) + bits.bit_count() > _LISTED):
                others = lacked if others is None else min(others, lacked)
                break
            while bits:
                position = bits.bit_length() - 1
                files[self._keys[position]] = lacked
                bits ^= 1 << position
        return Twins(files, others)
