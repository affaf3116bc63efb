"""The source files of a tree, and which of them mention a word."""

import re
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import accumulate
from zlib import crc32

from findings.anchors.code.files import File, Files
from findings.anchors.dependencies.names.module import Module
from findings.anchors.stored.outline import words_of
from findings.model.cache import Cache
from findings.model.tree import Tree
from findings.syntax.languages import language_of
from findings.syntax.languages.language import Language

_KEPT_MODULES = 1_000
_MODULES: OrderedDict[tuple[str, str | None], Module] = OrderedDict()
"""By path and blob. Versions of a repository have most files in common, and share these."""
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__|testdata)/|(?:^|/)test_|[._](?:test|spec)\.\w+$")


class Codebase:
    def __init__(self, tree: Tree, cache: Cache | None = None) -> None:
        self.tree = tree
        self.files = Files(tree)
        self._cache = cache
        self._vocabularies: dict[str, _Vocabularies] = {}
        self._having: dict[tuple[str, str, bool], list[str]] = {}

    def module(self, path: str) -> Module | None:
        """None for a file that is missing, past a limit, or in no programming language."""
        key = path, self.tree.blobs.get(path)
        if key in _MODULES:
            _MODULES.move_to_end(key)
            return _MODULES[key]
        file = self.files.get(path)
        if file is None or file.is_opaque or file.limit or not (file.language and file.language.flow):
            return None
        module = _MODULES[key] = Module(file, file.language.flow)
        if len(_MODULES) > _KEPT_MODULES:
            _MODULES.popitem(last=False)
        return module

    def file(self, path: str) -> File | None:
        module = self.module(path)
        return module.file if module else self.files.get(path)

    def mentioning(self, word: str, seen_from: str) -> list[str]:
        """The other files that have the word, the nearest first."""
        paths = (path for path in self.having(word, seen_from) if path != seen_from)
        return sorted(paths, key=partial(distance, seen_from))

    def having(self, word: str, seen_from: str, *, tests: bool = False) -> list[str]:
        """The files in the same family of languages that have the word.

        Tests are left out, unless they are asked for or the file that asks is a test itself.
        """
        language, parts = language_of(seen_from), words_of(word)
        if language is None or not parts:
            return []
        key = family, _, with_tests = _family(language), word, tests or is_test(seen_from)
        if key not in self._having:
            needle = _hash_of(max(parts, key=len))
            paths = self._vocabularies_of(family).having(needle)
            self._having[key] = sorted(path for path in paths if with_tests or not is_test(path))
        return self._having[key]

    def _vocabularies_of(self, family: str) -> "_Vocabularies":
        """Hashes of the words of each file, cached by blob. The words themselves may be secrets."""
        if family not in self._vocabularies:
            keys = {path: f"word hashes {self.tree.blobs[path]}" for path in self._paths_of(family)}
            known = self._cache.get_many(keys.values()) if self._cache else {}
            new = {
                key: b"".join(map(_hash_of, sorted(set(self.files.words(path)))))
                for path, key in keys.items()
                if key not in known
            }
            if new and self._cache:
                self._cache.put_many(new)
            known |= new
            self._vocabularies[family] = _Vocabularies({path: known[key] for path, key in keys.items()})
        return self._vocabularies[family]

    def _paths_of(self, family: str) -> Iterable[str]:
        for path in self.tree.blobs:
            if (language := language_of(path)) and _family(language) == family:
                yield path


class _Vocabularies:
    """The word hashes of many files, joined, because one search is far quicker than one for each file."""

    def __init__(self, by_path: dict[str, bytes]) -> None:
        self._paths = list(by_path)
        self._hashes = b"".join(by_path.values())
        self._ends = list(accumulate(map(len, by_path.values())))

    def having(self, needle: bytes) -> Iterator[str]:
        start = 0
        while (found := self._hashes.find(needle, start)) >= 0:
            start = found + 1
            if found % len(needle) == 0:
                index = bisect_right(self._ends, found)
                start = self._ends[index]
                yield self._paths[index]


def _hash_of(word: bytes) -> bytes:
    return crc32(word).to_bytes(4)


def _family(language: Language) -> str:
    return language.family or language.name


@lru_cache(maxsize=16_384)
def is_test(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def distance(path: str, other: str) -> int:
    """How many folders lie between two files."""
    return _folder_distance(path.rpartition("/")[0], other.rpartition("/")[0])


@lru_cache(maxsize=8192)
def _folder_distance(folder: str, other: str) -> int:
    first, second = (each.split("/") if each else [] for each in (folder, other))
    shared = 0
    while shared < min(len(first), len(second)) and first[shared] == second[shared]:
        shared += 1
    return len(first) + len(second) - 2 * shared
