"""A tree's files as text. Each is read and parsed when it is first needed."""

from bisect import bisect_left
from collections import OrderedDict
from functools import cached_property

from findings.anchors.stored.outline import Outline, squeeze, words_of
from findings.model.tree import Tree
from findings.syntax.clauses import Passage
from findings.syntax.languages import language_of
from findings.syntax.limits import MAX_PARSED_CHARACTERS
from findings.syntax.source import Source
from findings.syntax.symbols import Structure, Symbol
from findings.text.decoding import decode, is_binary

_KEPT_CHARACTERS = 3_000_000
"""How much parsed text stays in memory. Its tokens take some tens of bytes for each character."""
_KEPT_STRUCTURES = 2_000
_structures: OrderedDict[object, Structure] = OrderedDict()
"""By text and language. They are small and slow to make, so they outlive the text and the tokens."""


class File(Source):
    """A source file, with caches for what the findings in it all need."""

    def __init__(self, path: str, blob: str, data: bytes) -> None:
        self.blob = blob
        self.is_binary = is_binary(data)
        super().__init__(path, "" if self.is_binary else decode(data))
        self._passages: dict[tuple[int, int, bool], Passage] = {}
        self._counts: dict[tuple[bytes, int, int], int] = {}
        self._squeezed: dict[tuple[int, int], bytes] = {}
        self.fingerprints: dict[tuple[int, int, bool], tuple[list[str], str]] = {}
        """The cache of `findings.anchors.code.enclosing.fingerprinted`."""
        self.is_opaque = self.is_binary or len(self.text) > MAX_PARSED_CHARACTERS
        """The file is binary or too large to search, so it is followed only as a whole."""

    @cached_property
    def structure(self) -> Structure:
        key = hash(self.text), len(self.text), self.language
        if key not in _structures:
            if len(_structures) >= _KEPT_STRUCTURES:
                _structures.popitem(last=False)
            _structures[key] = super().structure
        _structures.move_to_end(key)
        return _structures[key]

    @cached_property
    def outline(self) -> Outline:
        return Outline([], frozenset()) if self.is_opaque else Outline.of(self)

    def count(self, squeezed: bytes, start: int = 0, end: int | None = None) -> int:
        """How often a text occurs in the file, or in a range of it, when layout is ignored."""
        end = len(self.text) if end is None else end
        if (squeezed, start, end) not in self._counts:
            if (start, end) not in self._squeezed:
                self._squeezed[start, end] = squeeze(self.text[start:end])
            self._counts[squeezed, start, end] = self._squeezed[start, end].count(squeezed)
        return self._counts[squeezed, start, end]

    @cached_property
    def statements_by_text(self) -> dict[bytes, list[tuple[int, int]]]:
        """The ranges of the statements outside functions, by their squeezed text."""
        ranges: dict[bytes, list[tuple[int, int]]] = {}
        for start, end in self.structure.statements:
            ranges.setdefault(squeeze(self.text[start:end]), []).append((start, end))
        return ranges

    def position_of(self, symbol: Symbol) -> int:
        """The symbol's index in `symbols`, and so in the outline."""
        return self.symbols.index(symbol, bisect_left(self.symbol_starts, symbol.start))

    def passage(self, start: int, end: int, comments: bool) -> Passage:
        if (start, end, comments) not in self._passages:
            self._passages[start, end, comments] = Passage(
                self.text, self.tokens(start, end, comments), self.lexicon
            )
        return self._passages[start, end, comments]

    @cached_property
    def named(self) -> dict[str, list[int]]:
        """Indexes into `symbols`, by the full name."""
        positions: dict[str, list[int]] = {}
        for position, symbol in enumerate(self.symbols):
            positions.setdefault(symbol.name, []).append(position)
        return positions


def family_of(path: str) -> object:
    """Code is followed only between files of one family, such as JavaScript and TypeScript."""
    if language := language_of(path):
        return id(language.lexicon)
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


class Files:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._open: OrderedDict[str, File] = OrderedDict()
        self._size = 0
        self._vocabularies: dict[str, frozenset[bytes]] = {}

    def get(self, path: str) -> File | None:
        if path in self._open:
            self._open.move_to_end(path)
            return self._open[path]
        blob = self.tree.blobs.get(path)
        data = None if blob is None else self.tree.read(path)
        if blob is None or data is None:
            return None
        file = self._open[path] = File(path, blob, data)
        self._size += len(file.text)
        while self._size > _KEPT_CHARACTERS and len(self._open) > 2:
            self._size -= len(self._open.popitem(last=False)[1].text)
        return file

    def close(self, path: str) -> None:
        """Frees a file that is not needed again soon."""
        if file := self._open.pop(path, None):
            self._size -= len(file.text)

    def words(self, path: str) -> list[bytes]:
        """The file's words, found without parsing. A file that is binary or too large has none."""
        data = self.tree.read(path) or b""
        if len(data) > 2 * MAX_PARSED_CHARACTERS or is_binary(data):
            return []
        return words_of(data if data.isascii() and b"\0" not in data else decode(data))

    def vocabulary(self, path: str) -> frozenset[bytes]:
        if path not in self._vocabularies:
            self._vocabularies[path] = frozenset(self.words(path))
        return self._vocabularies[path]
