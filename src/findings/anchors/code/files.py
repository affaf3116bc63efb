"""A tree's files as text, each read and parsed when it is first needed."""

from collections import OrderedDict
from functools import cached_property

from findings.anchors.stored.outline import Outline, squeeze, words_of
from findings.model.tree import Tree
from findings.syntax.clauses import Passage
from findings.syntax.languages import language_of
from findings.syntax.limits import MAX_PARSED_CHARACTERS
from findings.syntax.source import Source
from findings.text.decoding import decode, is_binary

_KEPT_CHARACTERS = 3_000_000
"""Parsed text that stays in memory. Its tokens take some tens of bytes a character."""


class File(Source):
    """A source with what matching asks of it more than once."""

    def __init__(self, path: str, blob: str, data: bytes) -> None:
        self.blob = blob
        self.is_binary = is_binary(data)
        super().__init__(path, "" if self.is_binary else decode(data))
        self._passages: dict[tuple[int, int, bool], Passage] = {}
        self.is_opaque = self.is_binary or len(self.text) > MAX_PARSED_CHARACTERS
        """Followed only as a whole."""

    @cached_property
    def outline(self) -> Outline:
        return Outline([], frozenset()) if self.is_opaque else Outline.of(self)

    @cached_property
    def squeezed(self) -> bytes:
        return squeeze(self.text)

    def passage(self, start: int, end: int, comments: bool) -> Passage:
        if (start, end, comments) not in self._passages:
            self._passages[start, end, comments] = Passage(
                self.text, self.tokens(start, end, comments), self.lexicon
            )
        return self._passages[start, end, comments]

    @cached_property
    def named(self) -> dict[str, list[int]]:
        """Positions among the symbols, by name."""
        positions: dict[str, list[int]] = {}
        for position, symbol in enumerate(self.symbols):
            positions.setdefault(symbol.name, []).append(position)
        return positions


def family_of(path: str) -> object:
    """Code moves only between files of one family: C and its headers, JavaScript and TypeScript."""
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

    def words(self, path: str) -> list[bytes]:
        """Without parsing. None are found in a file that is binary or too large."""
        data = self.tree.read(path) or b""
        if len(data) > 2 * MAX_PARSED_CHARACTERS or is_binary(data):
            return []
        return words_of(data if data.isascii() and b"\0" not in data else decode(data))

    def vocabulary(self, path: str) -> frozenset[bytes]:
        if path not in self._vocabularies:
            self._vocabularies[path] = frozenset(self.words(path))
        return self._vocabularies[path]
