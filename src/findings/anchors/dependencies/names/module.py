"""One file as the analysis sees it: its scopes and its imports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from findings.anchors.code.files import File
from findings.anchors.dependencies.statements.scope import Scope
from findings.anchors.dependencies.statements.step_reader import StepReader
from findings.anchors.dependencies.statements.steps import Range, Step, Use
from findings.syntax.languages.language import Flow
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol, syntax_tree

if TYPE_CHECKING:
    from tree_sitter import Node

_WORD = re.compile(r"[\w$]+|\*")
_KEYWORD = re.compile(r"(?<![\w./:\\])(?:import|from|use|using|static|pub|type|function|const)\s+(?!as\b)")
"""As part of a path, or at its end, the same word is a name: `from const import static`."""
_SOURCE_FIELDS = ("module_name", "source")
_OVERLOAD = re.compile(r"@(?:\w+\.)?overload\b")
_REEXPORT = re.compile(r"export\s*\{[^}]*\}\s*from\b")
_REQUIRE = re.compile(r"""\brequire\(\s*(["'][^"']*["'])""")


class Import(Struct, frozen=True):
    """One of the names that an import statement brings in."""

    names: tuple[str, ...]
    """The words that the file may know it by. The last is the most likely."""
    original: str
    """Its name where it is defined."""
    source: str
    """The text that says where it comes from."""
    extent: Range
    """Of the whole statement."""

    @property
    def words(self) -> list[str]:
        return _names_in(self.source)

    @property
    def is_relative(self) -> bool:
        return self.source.lstrip("\"' ").startswith((".", "@/", "~/", "crate", "super", "self"))


class Module:
    def __init__(self, file: File, flow: Flow) -> None:
        self.file = file
        self.path = file.path
        self.flow = flow
        self._scopes: dict[tuple[Symbol | None, tuple[Symbol, ...]], Scope] = {}
        self._imports_inside: dict[Scope, list[Import]] = {}
        self._defining: dict[Symbol | None, dict[str, list[Step]]] = {}

    @property
    def _tree(self) -> Node:
        return _tree_of(self.file)

    def scope(self, symbol: Symbol | None, including: Range | None = None) -> Scope:
        """A function with all that is in it; or a class or the file, without the symbols in it.

        Symbols that overlap `including` are kept.
        """
        is_function = symbol is not None and symbol.kind is SymbolKind.FUNCTION
        members = [] if is_function else self.members(symbol)
        kept: tuple[Symbol, ...] = ()
        if including:
            kept = tuple(each for each in members if including[0] < each.end and each.start < including[1])
        if (symbol, kept) not in self._scopes:
            file = self.file
            extent = (symbol.start, symbol.end) if symbol else (0, len(file.text))
            skipped = [
                (each.start, each.end) for each in members if not (each in kept or self._is_enum(each))
            ]
            reader = StepReader(file.text, self.flow, extent, skipped)
            reader.read(self._tree, symbol.name_range if symbol else None)
            self._scopes[symbol, kept] = Scope(file, self.flow, symbol, reader)
        return self._scopes[symbol, kept]

    def _is_enum(self, symbol: Symbol) -> bool:
        """The constants of a C enumeration belong to the scope around it."""
        return "enumerator" in self.flow.declarations and self.file.text.startswith("enum", symbol.start)

    @cached_property
    def _members(self) -> dict[Symbol | None, list[Symbol]]:
        members: dict[Symbol | None, list[Symbol]] = {}
        for symbol in self.file.symbols:
            members.setdefault(self.file.parent_of(symbol), []).append(symbol)
        return members

    def members(self, owner: Symbol | None) -> list[Symbol]:
        return self._members.get(owner, [])

    def symbols_named(self, own_name: str) -> Sequence[Symbol]:
        if self.flow.symbol_names and own_name not in self._possible_names:
            return ()
        return self._by_own_name.get(own_name, ())

    @cached_property
    def _possible_names(self) -> frozenset[str]:
        return frozenset(re.findall(self.flow.symbol_names, self.file.text))

    @cached_property
    def _by_own_name(self) -> dict[str, list[Symbol]]:
        _ = self._tree  # One parse then serves the symbols and the scopes.
        symbols: dict[str, list[Symbol]] = {}
        for symbol in self.file.symbols:
            # A signature under `@overload` is only an annotation.
            if not _OVERLOAD.search(self.file.text, symbol.start, symbol.name_range[0]):
                symbols.setdefault(symbol.own_name, []).append(symbol)
        return symbols

    def owner_name(self, symbol: Symbol) -> str:
        """The name of the type that a symbol is a member of, wherever that type is declared."""
        parent = self.file.parent_of(symbol)
        qualifier = symbol.name.removesuffix(symbol.own_name).removesuffix(".")
        if parent and qualifier == parent.name:
            is_namespace = self.file.text.startswith(("namespace", "mod ", "pub mod "), parent.start)
            return parent.own_name if parent.kind is SymbolKind.TYPE and not is_namespace else ""
        return qualifier.rpartition(".")[2]

    def is_constructor(self, symbol: Symbol) -> bool:
        return symbol.own_name in (*self.flow.constructors, self.owner_name(symbol))

    def defining_steps(self, owner: Symbol | None, name: str) -> list[Step]:
        """The steps directly in a file, a class or a function that give the name a value."""
        if owner not in self._defining:
            if name.lstrip("$") not in self._own_text(owner):
                return []
            scope, index = self.scope(owner), self._defining.setdefault(owner, {})
            for step in scope.steps:
                changed = set(scope.touches(step))
                if scope.only_annotates(step):
                    continue
                if (
                    owner is None
                    and scope.is_action(step)
                    and not any(each.embedded for each in step.children)
                ):
                    # `socket.setdefaulttimeout(5)` changes a module that is only imported.
                    changed |= {each.receiver[0] for each in step.mentions if each.called and each.receiver}
                for variable in changed if step.closure is None or scope.is_function else ():
                    index.setdefault(variable.lstrip("$."), []).append(step)
        return self._defining[owner].get(name.lstrip("$"), [])

    def _own_text(self, owner: Symbol | None) -> str:
        """It holds at least the statements that stand directly in the symbol or the file."""
        return self.file.text[owner.start : owner.end] if owner else self._top_level_text

    @cached_property
    def _top_level_text(self) -> str:
        pattern, text = self.flow.sets_no_globals, self.file.text
        return re.sub(pattern, "", f"\n{text}") if pattern else text

    def entry_at(self, key: int) -> Range | None:
        """The range of a literal's entry, from the position of its key."""
        node = self._tree.descendant_for_byte_range(key, key)
        while node and node.type not in self.flow.labelled | self.flow.shorthands:
            node = node.parent
        return (node.start_byte, node.end_byte) if node else None

    def methods_of(self, owner: str) -> list[Symbol]:
        return self._methods.get(owner, [])

    @cached_property
    def _methods(self) -> dict[str, list[Symbol]]:
        methods: dict[str, list[Symbol]] = {}
        for symbol in self.file.symbols:
            if symbol.kind is SymbolKind.FUNCTION:
                methods.setdefault(self.owner_name(symbol), []).append(symbol)
        return methods

    def imports_of(self, name: str) -> list[Import]:
        entries = [each for each in self.imports if name in each.names]
        return [each for each in entries if each.names[-1] == name] or entries

    @cached_property
    def imports(self) -> list[Import]:
        return self.imports_inside(self.scope(None))

    def imports_inside(self, scope: Scope) -> list[Import]:
        if scope not in self._imports_inside:
            self._imports_inside[scope] = [each for step in scope.steps for each in self.imports_in(step)]
        return self._imports_inside[scope]

    def imports_in(self, step: Step) -> Iterator[Import]:
        text, extent = self.file.text, (step.start, step.end)
        if step.is_import:
            statement = self._tree.descendant_for_byte_range(*extent)
            for node in _outermost(statement, self.flow.imports) if statement else ():
                yield from _entries(node, text)
        elif _REEXPORT.match(text, *extent):
            statement = self._tree.descendant_for_byte_range(*extent)
            yield from _entries(statement, text) if statement else ()
        elif step.assigns and (required := _REQUIRE.search(text, *extent)):
            for mention in step.mentions:
                if mention.use is Use.DECLARE:
                    yield Import((mention.name,), mention.name, required[1], extent)


@lru_cache(maxsize=96)
def _tree_of(file: File) -> Node:
    """Trees take most of the memory, so they are kept for fewer files than the scopes are."""
    assert file.language is not None
    return syntax_tree(file.text, file.language)


def _names_in(text: str) -> list[str]:
    return _WORD.findall(_KEYWORD.sub("", text))


def _outermost(node: Node, kinds: frozenset[str]) -> list[Node]:
    if node.type in kinds:
        return [node]
    return [found for child in node.named_children for found in _outermost(child, kinds)]


def _entries(statement: Node, text: str) -> Iterator[Import]:
    source = next(filter(None, map(statement.child_by_field_name, _SOURCE_FIELDS)), None)
    for spelling in _spellings(statement, source, text):
        words = _names_in(spelling)
        if statement.type == "import_spec" and not spelling.startswith(('"', "`")):
            # Go puts the alias before the path.
            words = [*words[1:], "as", *words[:1]]
        if not words:
            continue
        is_aliased = words[-2:-1] == ["as"] and len(words) > 2
        original = words[-3] if is_aliased else words[-1]
        origin = text[source.start_byte : source.end_byte] if source else spelling.removeprefix("use ")
        names = words[-1:] if is_aliased else words
        yield Import(tuple(names), original, origin, (statement.start_byte, statement.end_byte))


def _spellings(node: Node, left_out: Node | None, text: str) -> list[str]:
    """The node's text once for each item of the lists in it, without the other items."""
    if node == left_out or "comment" in node.type:
        return [""]
    if ("," not in text[node.start_byte : node.end_byte] and left_out is None) or not node.child_count:
        return [text[node.start_byte : node.end_byte]]
    children = [child for child in node.children if "comment" not in child.type]
    commas = {index for index, child in enumerate(children) if child.type == ","}
    prefixes, items = [""], []
    for index, child in enumerate(children):
        if child.is_named and commas & {index - 1, index + 1}:
            items += _spellings(child, None, text)
        elif child.is_named:
            prefixes = [f"{a} {b}".strip() for a in prefixes for b in _spellings(child, left_out, text)]
        elif child.type in ("as", "*"):
            prefixes = [f"{prefix} {child.type}" for prefix in prefixes]
    return [f"{prefix} {item}".strip() for prefix in prefixes for item in items or [""]]
