"""Records which other files already hold code that is similar to an anchor's.

Without old commits, this record is the only way to tell code that moved into a file from a look-alike
that was there all along. A *phrase* is a pair of adjacent words. Each file is measured by how many of the
code's longest phrases it lacks, which needs no parse and does not depend on layout.
"""

from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise

from findings.anchors.code.files import Files, family_of
from findings.anchors.stored.bodies import Lookalikes
from findings.anchors.stored.file_index import path_key
from findings.anchors.stored.outline import words_of
from findings.workers import spread

Phrases = tuple[int, ...]
"""Hashes of phrases. They are valid only in one process and its forks, and are never stored."""

_PHRASES_USED = 8
_MAX_LISTED = 6
_MAX_SEARCHED = 5000
"""In a tree with more files, only the widest folder around the anchor's file that fits is searched."""
_WORTH_FORKING = 400
"""Files. Fewer are searched in less time than it takes to start workers."""


def phrases_of(text: str, comments: Iterable[tuple[int, int]]) -> Phrases:
    """The longest phrases of the text, outside its comments."""
    pairs: set[tuple[bytes, bytes]] = set()
    start = 0
    for comment_start, comment_end in [*comments, (len(text), 0)]:
        pairs.update(pairwise(words_of(text[start:comment_start])))
        start = comment_end
    # The longest pairs tend to share one long name. Prefer pairs with different names, so that renaming
    # one thing does not change them all.
    by_longer_word: dict[bytes, tuple[bytes, bytes]] = {}
    spare = []
    for _, first, second in sorted([(len(a) + len(b), a, b) for a, b in pairs], reverse=True):
        longer = first if len(first) > len(second) else second
        if longer in by_longer_word:
            spare.append((first, second))
        else:
            by_longer_word[longer] = first, second
        if len(by_longer_word) == _PHRASES_USED:
            break
    return tuple(map(hash, [*by_longer_word.values(), *spare][:_PHRASES_USED]))


def _lacked_by_unrelated_file(phrases: Phrases) -> int:
    """An unrelated file often has one phrase by chance, so that much is assumed and not recorded."""
    return max(len(phrases) - 1, 1)


class LookalikeFinder:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._scopes: dict[tuple[object, str], frozenset[str]] = {}

    @cached_property
    def _paths_by_family(self) -> dict[object, list[str]]:
        families: dict[object, list[str]] = {}
        for path in self._files.tree.blobs:
            families.setdefault(family_of(path), []).append(path)
        return families

    def scope(self, path: str) -> frozenset[str]:
        """The files that are searched for look-alikes of this file's code."""
        family, folder = family_of(path), ""
        while True:
            if (family, folder) not in self._scopes:
                paths = self._paths_by_family.get(family, [])
                self._scopes[family, folder] = frozenset(p for p in paths if p.startswith(folder))
            scope, slash = self._scopes[family, folder], path.find("/", len(folder))
            if len(scope) <= _MAX_SEARCHED:
                return scope
            if slash < 0:
                return frozenset()
            folder = path[: slash + 1]

    def index(self, phrases: set[int], paths: Collection[str]) -> "PhraseIndex":
        """Reads the files once, to learn which of them contain each phrase."""

        def phrases_in(path: str) -> set[int]:
            return phrases.intersection(map(hash, pairwise(self._files.words(path))))

        ordered = sorted(paths)
        files_by_phrase: dict[int, int] = {}
        found = spread(phrases_in, ordered, worthwhile=len(ordered) > _WORTH_FORKING)
        for position, contained in enumerate(found):
            bit = 1 << position
            for phrase in contained:
                files_by_phrase[phrase] = files_by_phrase.get(phrase, 0) | bit
        return PhraseIndex(ordered, files_by_phrase)

    def has_gained(self, path: str, code: str, phrases: Phrases, recorded: Lookalikes, origin: str) -> bool:
        """Whether `code`, a part of the file at `path`, has more phrases than the whole file was recorded to.

        `origin` is the path of the anchor that the phrases and the record belong to.
        """
        if path not in self.scope(origin):
            return False
        unlisted = _lacked_by_unrelated_file(phrases) if recorded.others is None else recorded.others
        lacked_now = len(set(phrases).difference(map(hash, pairwise(words_of(code)))))
        return lacked_now < recorded.files.get(path_key(path), unlisted)


class PhraseIndex:
    """Which files contain each phrase. A set of files is a number, with one bit for each file."""

    def __init__(self, paths: list[str], files_by_phrase: dict[int, int]) -> None:
        self._bits = {path: 1 << position for position, path in enumerate(paths)}
        self._keys = [path_key(path) for path in paths]
        self._files_by_phrase = files_by_phrase
        self._masks: dict[frozenset[str], int] = {}

    def lookalikes(
        self, phrases: Phrases, origin: str, among: frozenset[str], known: Lookalikes
    ) -> Lookalikes:
        """Adds the look-alikes `among` some indexed files to those already `known` in other files."""
        files, others, listed = dict(known.files), known.others, 0
        for lacked, at_most in enumerate(self._files_lacking(phrases, origin, among)):
            exactly, listed = at_most & ~listed, at_most
            too_different = 2 * lacked >= len(phrases)
            if exactly and (too_different or len(files) + exactly.bit_count() > _MAX_LISTED):
                others = lacked if others is None else min(others, lacked)
                break
            while exactly:
                position = exactly.bit_length() - 1
                files[self._keys[position]] = lacked
                exactly ^= 1 << position
        return Lookalikes(files, others)

    def _files_lacking(self, phrases: Phrases, origin: str, among: frozenset[str]) -> list[int]:
        """Item `n` is the set of files that lack at most `n` of the phrases."""
        if among not in self._masks:
            self._masks[among] = sum(self._bits[path] for path in among)
        lacking = [self._masks[among] & ~self._bits.get(origin, 0)] * _lacked_by_unrelated_file(phrases)
        for phrase in phrases:
            having = self._files_by_phrase.get(phrase, 0)
            # A file stays in a set if it has the phrase, or if it had one miss to spare.
            lacking = [same & having | fewer for same, fewer in zip(lacking, [0, *lacking], strict=False)]
        return lacking
