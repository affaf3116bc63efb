"""Compares the code of anchors with each other, and finds it in single versions of a file."""

from collections.abc import Mapping
from functools import lru_cache

from findings.anchors.code.old_code import OldCode, StoredText
from findings.anchors.locator import Locator
from findings.anchors.stored.bodies import Code
from findings.anchors.stored.outline import words_of
from findings.model.anchor import Anchor, Sighting
from findings.model.bodies import Bodies
from findings.repo.objects import Objects
from findings.text.decoding import decode

_KEPT = 64
_SHARED_WORDS = 0.5
"""A file with a smaller share of some code's words is not searched for that code."""
_NOT_FOUND = Sighting(anchor=None)


def may_contain(file_words: frozenset[bytes], code_words: frozenset[bytes]) -> bool:
    return len(code_words & file_words) >= _SHARED_WORDS * len(code_words)


def words_in(data: bytes | None) -> frozenset[bytes]:
    return frozenset(words_of(decode(data or b"")))


class _OneFile:
    """A tree that holds one version of one file."""

    def __init__(self, path: str, blob: str, objects: Objects) -> None:
        self.blobs: Mapping[str, str] = {path: blob}
        self._objects = objects

    def read(self, path: str) -> bytes | None:
        return self._objects.read(self.blobs[path]) if path in self.blobs else None


class CodeComparer:
    def __init__(self, bodies: Bodies, objects: Objects) -> None:
        self._bodies = bodies
        self._objects = objects
        self._code = lru_cache(_KEPT)(self._read_code)
        self._file_words = lru_cache(_KEPT)(lambda blob: words_in(objects.read(blob)))
        self._locator = lru_cache(_KEPT)(lambda path, blob: Locator(_OneFile(path, blob, objects), bodies))
        self.find = lru_cache(_KEPT)(self._find)

    def _read_code(self, anchor: Anchor) -> OldCode:
        return OldCode(anchor, None, StoredText(self._bodies.get(anchor.code, Code), anchor.path), None, None)

    def words(self, anchor: Anchor) -> frozenset[bytes]:
        return self._code(anchor).stored.vocabulary

    def _find(self, anchor: Anchor, blob: str) -> Sighting:
        """Looks for the anchor's code in a version of a file, as if that were the anchor's own file."""
        if blob == anchor.blob:
            return Sighting(anchor=anchor)
        words = self._file_words(blob)
        own_name = words_in((anchor.symbol or "").rpartition(".")[2].encode())
        if not (may_contain(words, self.words(anchor)) or own_name <= words):
            return _NOT_FOUND
        return self._locator(anchor.path, blob).locate([(anchor, None)])[0]

    def is_same(self, anchor: Anchor, other: Anchor | None) -> bool:
        """Whether the flagged code is the same, apart from the names of variables."""
        if other is None or anchor.flagged == other.flagged:
            return other is not None
        mine, theirs = self._flagged_words(anchor, other)
        return bool(mine) and mine == theirs

    def is_same_symbol(self, anchor: Anchor, other: Anchor | None) -> bool:
        """Whether all of the enclosing code is the same, apart from the names of variables."""
        if other is None or anchor.fingerprint == other.fingerprint:
            return other is not None
        mine, theirs = self._words_with_same_names(anchor, other)
        return bool(mine) and mine == theirs

    def likeness(self, anchor: Anchor, other: Anchor) -> float:
        """How alike the flagged code is, from 0 to 1."""
        from findings.anchors.compare.similarity import ratio, terms

        if anchor.flagged == other.flagged:
            return 1.0
        return ratio(*map(terms, self._flagged_words(anchor, other)))

    def share_kept(self, anchor: Anchor, other: Anchor) -> float:
        """How much of the anchor's flagged code the other's contains, from 0 to 1."""
        from findings.anchors.compare.similarity import coverage, terms

        return coverage(*map(terms, self._flagged_words(anchor, other)))

    def _flagged_words(self, anchor: Anchor, other: Anchor) -> tuple[list[str], list[str]]:
        mine, theirs = self._words_with_same_names(anchor, other)
        return mine[slice(*self._code(anchor).span)], theirs[slice(*self._code(other).span)]

    def _words_with_same_names(self, anchor: Anchor, other: Anchor) -> tuple[list[str], list[str]]:
        from findings.anchors.compare.similarity import with_new_names

        theirs = self._code(other).tokens.words
        return with_new_names(self._code(anchor).tokens.words, theirs), theirs
