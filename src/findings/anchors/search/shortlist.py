"""Picks the files, symbols and statements that are worth comparing with some old code."""

from collections.abc import Set
from functools import cached_property

from findings.anchors.code.cache import once_per_object
from findings.anchors.code.enclosing import Unit
from findings.anchors.code.files import File, family_of
from findings.anchors.compare.word_index import WordIndex
from findings.anchors.search.file_change import FileChange
from findings.anchors.stored.outline import words_of
from findings.syntax.naming import SymbolKind

MAX_FILES = 24
MAX_IN_FILE = 32
_SHARED_WITH_FILE = 0.35
"""The share of the old code's words that a file must contain."""


def likely_files(vocabulary: frozenset[bytes], change: FileChange) -> list[File]:
    """The other changed files that contain the most of these words. Only these files are parsed."""
    paths = changed_paths(vocabulary, change, 4 * MAX_FILES)
    shared = {path: len(vocabulary & change.files.vocabulary(path)) for path in paths}
    best = sorted(paths, key=lambda path: (-shared[path], path))[:MAX_FILES]
    files = [change.files.get(path) for path in best if shared[path] >= _SHARED_WITH_FILE * len(vocabulary)]
    return [file for file in files if file and not file.is_opaque]


def changed_paths(vocabulary: frozenset[bytes] | None, change: FileChange, count: int) -> list[str]:
    """Other files that code can have moved to: those with new content, and copies of its own file."""
    family = family_of(change.path)
    index = change.tree.rewritten(family)
    paths = index.items[:count] if vocabulary is None else index.shortlist(vocabulary, count)
    copies = change.tree.changed_with_blob(change.blob).like(change.path)
    return sorted({*paths, *(path for path in copies if family_of(path) == family)} - {change.path})


class FileContents:
    """A file's symbols and statements, indexed by the words in them."""

    def __init__(self, file: File) -> None:
        self._text = file.text
        self._symbols = file.symbols
        self._vocabularies: dict[tuple[int, int], frozenset[bytes]] = {}
        self._by_kind: dict[SymbolKind | None, WordIndex[int]] = {}
        self._statements = WordIndex(file.structure.statements, lambda range_: self.vocabulary(*range_))

    def vocabulary(self, start: int, end: int) -> frozenset[bytes]:
        if (start, end) not in self._vocabularies:
            self._vocabularies[start, end] = frozenset(words_of(self._text[start:end]))
        return self._vocabularies[start, end]

    def symbol_vocabulary(self, position: int) -> frozenset[bytes]:
        return self.vocabulary(self._symbols[position].start, self._symbols[position].end)

    def symbols_like(self, vocabulary: frozenset[bytes], kind: SymbolKind | None) -> list[int]:
        """Positions of the symbols of one kind."""
        if kind not in self._by_kind:
            positions = [position for position, symbol in enumerate(self._symbols) if symbol.kind is kind]
            self._by_kind[kind] = WordIndex(positions, self.symbol_vocabulary)
        return self._by_kind[kind].shortlist(vocabulary, MAX_IN_FILE)

    @cached_property
    def _functions(self) -> dict[str, list[Unit]]:
        functions: dict[str, list[Unit]] = {}
        for symbol in self._symbols:
            if symbol.kind is SymbolKind.FUNCTION:
                functions.setdefault(symbol.own_name, []).append(Unit.of(symbol))
        return functions

    def functions_named(self, names: Set[str]) -> list[Unit]:
        units = [unit for name in self._functions.keys() & names for unit in self._functions[name]]
        return sorted(units, key=lambda unit: unit.start)

    def statements_like(self, vocabulary: frozenset[bytes]) -> list[Unit]:
        return [Unit(start, end) for start, end in self._statements.shortlist(vocabulary, MAX_IN_FILE)]


contents_of = once_per_object(FileContents)
