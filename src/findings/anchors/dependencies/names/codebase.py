"""The source files of a tree, and which of them mention a word."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from findings.anchors.code.files import File, Files
from findings.anchors.dependencies.names.module import Module
from findings.anchors.dependencies.names.vocabulary import Vocabulary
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
        self._vocabularies: dict[str, Vocabulary] = {}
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
        return sorted(paths, key=_distances_from(seen_from.rpartition("/")[0]))

    def having(self, word: str, seen_from: str, *, tests: bool = False) -> list[str]:
        """The files in the same family of languages that have the word.

        Tests are left out, unless they are asked for or the file that asks is a test itself.
        """
        language, parts = language_of(seen_from), words_of(word)
        if language is None or not parts:
            return []
        key = family, _, with_tests = _family(language), word, tests or is_test(seen_from)
        if key not in self._having:
            paths = self._vocabulary_of(family).having(max(parts, key=len))
            self._having[key] = sorted(path for path in paths if with_tests or not is_test(path))
        return self._having[key]

    def prepare(self, paths: Iterable[str]) -> None:
        """Reads what workers that analyse these files should not each have to read."""
        for language in {language for path in paths if (language := language_of(path)) and language.flow}:
            self._vocabulary_of(_family(language))

    def _vocabulary_of(self, family: str) -> Vocabulary:
        if family not in self._vocabularies:
            self._vocabularies[family] = Vocabulary(self.files, self._paths_of(family), self._cache)
        return self._vocabularies[family]

    def _paths_of(self, family: str) -> Iterable[str]:
        for path in self.tree.blobs:
            if (language := language_of(path)) and _family(language) == family:
                yield path


def _family(language: Language) -> str:
    return language.family or language.name


@lru_cache(maxsize=16_384)
def is_test(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def distance(path: str, other: str) -> int:
    """How many folders lie between two files."""
    return _distances_from(path.rpartition("/")[0])(other)


@lru_cache(maxsize=64)
def _distances_from(folder: str) -> Callable[[str], int]:
    return cache(lambda path: _folder_distance(folder, path.rpartition("/")[0]))


@lru_cache(maxsize=8192)
def _folder_distance(folder: str, other: str) -> int:
    first, second = (each.split("/") if each else [] for each in (folder, other))
    shared = 0
    while shared < min(len(first), len(second)) and first[shared] == second[shared]:
        shared += 1
    return len(first) + len(second) - 2 * shared
