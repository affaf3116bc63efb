"""A tree's files as the rule proof reads them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from findings.anchors.code.files import File
from findings.anchors.dependencies.names.codebase import Codebase
from findings.anchors.dependencies.names.definitions import Definitions
from findings.anchors.dependencies.names.module import Module
from findings.anchors.locator import Locator
from findings.anchors.stored.bodies import Code, Context
from findings.anchors.stored.outline import Outline
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies, Ref
from findings.model.cache import Cache
from findings.model.tree import History, Tree
from findings.proofs.code_text import Range, Token, end_of_arguments, tokens_of, words
from findings.proofs.rule.changed_code import ChangedCode
from findings.rules.definition import Query, Rule
from findings.rules.embedded import EMBEDDED_LANGUAGES, is_embedded
from findings.rules.engine import Match
from findings.rules.matching import Hit, Searchable, squeezed
from findings.syntax.languages import BY_NAME, relatives, rule_languages_of
from findings.syntax.naming import SymbolKind
from findings.syntax.source import Source
from findings.syntax.symbols import Symbol
from findings.text.decoding import decode

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_OPEN_FILES = 128
_FEW_FILES = 30
"""Asking history takes a call of git. That pays only if many files have changed, and few have findings."""
_ASSIGNED = re.compile(r"[^=\n]{0,100}?(\w+)[ \t]*(?::[^=\n]{1,80})?:?=(?!=)|#\s*define\s+(\w+)")


def node_range(node: "SgNode") -> Range:
    extent = node.range()
    return extent.start.index, extent.end.index


class CodeFile(Source):
    """A file's code in one language. Of an HTML page, that is only its scripts."""

    def __init__(self, path: str, text: str, language: str) -> None:
        self.searchable = Searchable.of_file(path, text, language)
        suffix = BY_NAME[language].files.split()[0] if is_embedded(path, language) else ""
        self.path_for_syntax = path + suffix
        """A path whose extension gives the language of the code."""
        super().__init__(self.path_for_syntax, self.searchable.text)
        self.path = path
        self.all_calls_of = cache(lambda name: list(self.calls_of(name, (0, len(self.text)))))

    def tokens_in(self, extent: Range, comments: bool = False) -> list[Token]:
        return [
            token for token in tokens_of(self.text, extent, self.lexicon) if comments or not token.is_comment
        ]

    @cached_property
    def all_tokens(self) -> list[Token]:
        return self.tokens_in((0, len(self.text)))

    def range_of_hit(self, hit: Hit) -> Range:
        first, last = (min(line, self.line_count) for line in (hit.start_line, hit.end_line))
        return self.range_of(first, first)[0] + hit.start_column, self.range_of(last, last)[
            0
        ] + hit.end_column

    def lines_around(self, extent: Range) -> Range:
        return self.range_of(self.line_of(extent[0]), self.line_of(max(extent[1] - 1, extent[0])))

    def occurrences(self, word: str, extent: Range) -> Iterator[Range]:
        pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
        return (found.span() for found in pattern.finditer(self.text, *extent))

    def calls_of(self, name: str, extent: Range) -> Iterator[Range]:
        """Each runs from the name to the closing bracket, or to the end of the line if it has no brackets."""
        for start, end in self.occurrences(name, extent):
            yield start, end_of_arguments(self.text, end) or self.lines_around((start, end))[1]

    @cached_property
    def definitions(self) -> dict[str, list[tuple[Range, Symbol | None]]]:
        """The functions and the constants, by name."""
        found: dict[str, list[tuple[Range, Symbol | None]]] = {}
        for symbol in self.symbols:
            if symbol.kind is SymbolKind.FUNCTION:
                found.setdefault(symbol.own_name, []).append(((symbol.start, symbol.end), symbol))
        for extent in self.structure.statements:
            if assigned := _ASSIGNED.match(self.text, *extent):
                found.setdefault(assigned[1] or assigned[2], []).append((extent, None))
        return found

    def nodes_in(self, extent: Range) -> Iterator[Range]:
        """The ranges of ast-grep's named nodes that lie within the range."""
        top = self._top_nodes
        first = bisect_right(top, extent[0], key=lambda node: node_range(node)[1])
        pending = top[first : bisect_right(top, extent[1], key=lambda node: node_range(node)[0])]
        while pending:
            node = pending.pop()
            start, end = node_range(node)
            if start < extent[1] and extent[0] < end:
                pending += node.named_children()
                if extent[0] <= start and end <= extent[1]:
                    yield start, end

    @cached_property
    def _top_nodes(self) -> list["SgNode"]:
        root = self.searchable.root if self.searchable.language else None
        return root.named_children() if root else []

    @cached_property
    def _statement_starts(self) -> list[int]:
        return [start for start, _ in self.structure.statements]

    def statement_around(self, offset: int) -> Range | None:
        """Among the statements at the top level or directly in a type."""
        index = bisect_right(self._statement_starts, offset) - 1
        statement = self.structure.statements[index] if index >= 0 else None
        return statement if statement and offset < statement[1] else None


class TreeFiles:
    """Remembers what it has worked out, because the findings of one run ask about the same files."""

    def __init__(self, tree: Tree, locator: Locator, history: History, bodies: Bodies, store: Cache) -> None:
        self.tree = tree
        self.locator = locator
        self.history = history
        self._bodies = bodies
        self.codebase = Codebase(tree, store)
        self.definitions = Definitions(self.codebase)
        self.excerpt = lru_cache(maxsize=16)(locator.excerpt)
        self.file = lru_cache(maxsize=_OPEN_FILES)(self._file)
        self.old_text = lru_cache(maxsize=_OPEN_FILES)(self._old_text)
        self.old_file = lru_cache(maxsize=4)(self._old_file)
        self.old_squeezed = lru_cache(maxsize=_OPEN_FILES)(self._old_squeezed)
        self.words = cache(self._words)
        self.changed_code = lru_cache(maxsize=16)(self._changed_code)
        self._outline_contents = cache(self._load_outline_contents)
        self.new_functions: dict[tuple[str, str, str], list[Symbol]] = {}
        """What `CodeDiff.new_functions` has found, for the other findings of the same file."""
        self.meanings: dict[object, list[Any]] = {}
        """What `Reach` has found names to stand for, for other findings that were fixed in the same way."""
        self._present = lru_cache(maxsize=16)(lambda paths: tuple(filter(tree.blobs.__contains__, paths)))
        self._rewritten: dict[tuple[object, ...], tuple[str, ...]] = {}
        self._matches: dict[tuple[Query, str, str], list[Match]] = {}

    def _file(self, path: str, language: str) -> CodeFile:
        return CodeFile(path, self.locator.source(path) or "", language)

    def module(self, file: CodeFile) -> Module | None:
        """The file as the analysis of dependencies sees it. None if its names cannot be followed."""
        if file.path_for_syntax == file.path:
            return self.codebase.module(file.path)
        flow = file.language and file.language.flow
        return Module(File(file.path_for_syntax, "", file.text.encode()), flow) if flow else None

    def _words(self, path: str) -> frozenset[str]:
        return frozenset(words(self.locator.source(path) or ""))

    def _old_text(self, blob: str) -> str | None:
        """None if history lacks that version."""
        data = self.history.read_blob(blob)
        return None if data is None else decode(data)

    def _old_squeezed(self, blob: str) -> str:
        return squeezed(self.old_text(blob) or "")

    def changed_since(self, held: Anchor, commit: str | None) -> tuple[str, ...]:
        """The files that are new or edited since the anchor was taken."""
        return self._present(self.locator.changed_since(held, commit))

    def rewritten_since(self, held: Anchor, changed: tuple[str, ...]) -> tuple[str, ...]:
        """The changed files, less some that history shows as they are now beside the code that held.

        An anchor may be months old, and most files that changed since did so long before its own.
        """
        key = held.path, held.blob, changed
        if key not in self._rewritten and len(changed) > _FEW_FILES and len(self._rewritten) < _FEW_FILES:
            then, now = self.history.last_with(held.path, held.blob), self.tree.blobs
            former = then.blobs if then else {}
            self._rewritten[key] = tuple(path for path in changed if former.get(path) != now[path])
        return self._rewritten.get(key, changed)

    def _old_file(self, path: str, blob: str, language: str) -> CodeFile | None:
        text = self.old_text(blob)
        return None if text is None else CodeFile(path, text, language)

    def _changed_code(self, changed: tuple[str, ...], language: str) -> ChangedCode:
        def names_defined_in(path: str) -> frozenset[str]:
            file = self.file(path, language_in(path, language) or "")
            return frozenset([*file.definitions, *(symbol.own_name for symbol in file.symbols)])

        return ChangedCode(
            [path for path in changed if language_in(path, language)], self.words, names_defined_in
        )

    def is_stored_in_part(self, anchor: Anchor) -> bool:
        code = self._bodies.get(anchor.code, Code)
        return code is not None and code.partial

    def contents_beside(self, held: Anchor) -> frozenset[int]:
        """The checksums of the symbols and statements that the anchor's file had. It takes no history."""
        context = self._bodies.get(held.context, Context)
        return self._outline_contents(context.outline) if context else frozenset()

    def _load_outline_contents(self, ref: Ref) -> frozenset[int]:
        outline = Outline.load(self._bodies, ref)
        return frozenset(entry.content for entry in outline.entries) if outline else frozenset()

    def matches(self, rule: Rule, path: str, language: str) -> list[Match]:
        """The rule's matches in the file, even if its globs leave the file out."""
        key = rule.query, path, language
        if key not in self._matches:
            source = Searchable.of_file(path, self.locator.source(path) or "", language)
            self._matches[key] = [Match(rule.id, path, hit) for hit in source.read(rule).hits]
        return self._matches[key]


@lru_cache(maxsize=16_384)
def language_in(path: str, wanted: str) -> str | None:
    """The language of the file, if code of the wanted language can stand in it unchanged."""
    family = relatives(wanted)
    own = [*rule_languages_of(path), *(one for one in EMBEDDED_LANGUAGES if is_embedded(path, one))]
    return wanted if wanted in own else next((language for language in own if language in family), None)
