"""A file's symbols and top-level statements, from its tree-sitter parse."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from findings.syntax.languages.language import Language
from findings.syntax.naming import Named, SymbolKind

if TYPE_CHECKING:
    from tree_sitter import Node

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CONFLICT = re.compile(r"^<{7}(?: [^\n]*)?\n[\s\S]*?^={7}\n[\s\S]*?^>{7}(?: [^\n]*)?$", re.MULTILINE)
_OURS = re.compile(r"\n([\s\S]*?)^(?:={7}$|\|{7})", re.MULTILINE)
_GENERICS = re.compile(r"<[^<>]*>(?=::)")
_RECEIVERS = re.compile(r"^(?:this|module\.exports|exports)\.|\.prototype(?=\.)")
_MAX_NAME = 200


class Symbol(Struct, frozen=True, gc=False):
    name: str
    """With the names of the symbols around it: `Cart.save`."""
    own_name: str
    kind: SymbolKind
    start_line: int
    end_line: int
    start: int
    """Characters from the start of the file. Decorators and attributes are included."""
    end: int
    name_range: tuple[int, int]
    parameters: tuple[int, int]
    parent: int | None
    """An index into the file's symbols."""


class Structure(Struct, frozen=True):
    symbols: list[Symbol] = []
    """In order of their starts, so a symbol comes before those inside it."""
    statements: list[tuple[int, int]] = []
    """The statements at the top level or directly in a type, other than symbols."""
    comments: list[tuple[int, int]] = []
    """The comments between those statements."""
    errors: list[tuple[int, int]] = []
    """Syntax errors and merge conflicts."""


def parse(text: str, language: Language) -> Structure:
    """The text must be within the limits of `findings.syntax.limits`."""
    conflicts = [conflict.span() for conflict in _CONFLICT.finditer(text)] if "<<<<<<<" in text else []
    data = _parser_input(text)
    root = _root(data, language)
    walk = _Walk(text, data, language)
    walk.run(root)
    return Structure(walk.symbols, sorted(walk.statements), walk.comments, sorted(conflicts + _errors(root)))


def syntax_tree(text: str, language: Language) -> Node:
    """The root of the tree that `parse` reads. Its byte offsets are offsets into the text."""
    return _root(_parser_input(text), language)


def _parser_input(text: str) -> bytes:
    """One byte for each character, so that the tree's offsets are the text's."""
    readable = _CONFLICT.sub(_our_side, text) if "<<<<<<<" in text else text
    return (readable if readable.isascii() else _NOT_ASCII.sub("z", readable)).encode()


@lru_cache(maxsize=1)
def _root(data: bytes, language: Language) -> Node:
    """The last tree is kept, because a caller that has read the symbols often wants the tree next."""
    from tree_sitter import Parser

    return Parser(language.grammar).parse(data).root_node


def _our_side(conflict: re.Match[str]) -> str:
    """Blanks a merge conflict except for our side, so that the symbols around a conflict keep their shape."""
    ours = _OURS.search(conflict[0])
    start, end = ours.span(1) if ours else (0, 0)
    blank = re.sub(r"[^\n]", " ", conflict[0])
    return blank[:start] + conflict[0][start:end] + blank[end:]


def _errors(root: Node) -> list[tuple[int, int]]:
    found, stack = [], [root] if root.has_error else []
    while stack:
        node = stack.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error:
            # One error node can hold many valid definitions. Only the loose tokens between them are broken.
            loose = [child for child in node.children if not child.named_child_count and not child.is_extra]
            found += [(child.start_byte, child.end_byte) for child in loose or [node]]
        elif not broken:
            at = node.start_byte if node.is_missing else node.end_byte
            found.append((max(at - 1, 0), at))
        stack += broken
    return found


class _Walk:
    def __init__(self, text: str, data: bytes, language: Language) -> None:
        self.text = text
        self.data = data
        self.language = language
        self.wrappers = language.wrappers.split()
        self.prefixes = language.prefixes.split()
        self.groups = [*language.groups.split(), "ERROR"]
        self.lists = language.lists.split()
        self.symbols: list[Symbol] = []
        self.statements: list[tuple[int, int]] = []
        self.comments: list[tuple[int, int]] = []
        self.line, self.counted = 1, 0

    def run(self, root: Node) -> None:
        namers, nests = self.language.symbols, self.language.nesting.search
        # A node, the symbol around it, the name that its symbols start with, and whether it is a statement.
        stack: list[tuple[Node, int | None, str, bool]] = [
            (child, None, "", True) for child in reversed(root.named_children)
        ]
        while stack:
            node, parent, path, is_statement = stack.pop()
            kind = node.type
            if (namer := namers.get(kind)) and (named := namer(node)):
                symbol = self._add(node, named, parent, path)
                stack += [
                    (inner, len(self.symbols) - 1, symbol.name, member)
                    for inner, member in self._inside(node, named)
                ]
                continue
            is_group = is_statement and kind in self.groups
            if is_statement and not is_group:
                found = self.comments if "comment" in kind else self.statements
                found.append((node.start_byte, node.end_byte))
            if not (is_group or nests(self.data, node.start_byte, node.end_byte)):
                continue
            children = node.named_children
            if kind in self.lists:
                items = [child for child in children if child.type != "comment"]
                stack += reversed([(item, parent, f"{path}[{n}]", is_group) for n, item in enumerate(items)])
            else:
                stack += [(child, parent, path, is_group) for child in reversed(children)]

    def _inside(self, node: Node, named: Named) -> list[tuple[Node, bool]]:
        """The nodes to walk in a definition, in reverse order, and whether each is a member."""
        holder = named.definition or node
        body = holder.child_by_field_name("body") or node.child_by_field_name("body")
        if named.kind is SymbolKind.TYPE:
            body = body or next(
                (child for child in holder.named_children if child.type.endswith("body")), None
            )
            members = body or (holder if holder.type == "object" else None)
            return [(member, True) for member in reversed(members.named_children)] if members else []
        if body:
            return [(body, False)]
        return [(child, False) for child in reversed(holder.named_children) if child != named.name]

    def _add(self, node: Node, named: Named, parent: int | None, path: str) -> Symbol:
        start, end = self._extent(node)
        own = self._spelling(named.name)
        owner = self._spelling(named.owner) if named.owner else ""
        if start >= self.counted:
            self.line += self.text.count("\n", self.counted, start)
        else:
            self.line -= self.text.count("\n", start, self.counted)
        self.counted = start
        holder = named.definition or node
        parameters = holder.child_by_field_name("parameters") or holder.child_by_field_name("trait")
        symbol = Symbol(
            name=".".join(part for part in (path, owner, own) if part),
            own_name=own if "string" in named.name.type else own.rpartition(".")[2],
            kind=named.kind,
            start_line=self.line,
            end_line=self.line + self.text.count("\n", start, end),
            start=start,
            end=end,
            name_range=(named.name.start_byte, named.name.end_byte),
            parameters=(parameters.start_byte, parameters.end_byte) if parameters else (start, start),
            parent=parent,
        )
        self.symbols.append(symbol)
        if self.statements and self.statements[-1][0] >= start:
            self._forget_statements(start, end)
        return symbol

    def _forget_statements(self, start: int, end: int) -> None:
        """Drops the symbol's wrapper and prefixes, which the walk had taken for statements."""
        while self.statements and start <= self.statements[-1][0] and self.statements[-1][1] <= end + 1:
            self.statements.pop()

    def _extent(self, node: Node) -> tuple[int, int]:
        while self.wrappers and (outer := node.parent) and outer.type in self.wrappers:
            if outer.named_child_count > 1 and sum(c.type == node.type for c in outer.named_children) > 1:
                break
            node = outer
        start, end = node.start_byte, node.end_byte
        earlier = node.prev_named_sibling if self.prefixes else None
        while earlier and (earlier.type in self.prefixes or "comment" in earlier.type):
            if earlier.type in self.prefixes:
                start = earlier.start_byte
            earlier = earlier.prev_named_sibling
        while end > start + 1 and self.text[end - 1].isspace():
            end -= 1
        return start, end

    def _spelling(self, name: Node) -> str:
        text = self.text[name.start_byte : min(name.end_byte, name.start_byte + _MAX_NAME)]
        if text.isidentifier():
            return text
        if len(text) > 1 and text[0] in "\"'`" and text[-1] == text[0]:
            return " ".join(text[1:-1].replace(f"\\{text[0]}", text[0]).split())
        return _RECEIVERS.sub("", " ".join(_GENERICS.sub("", text).replace("::", ".").split()))
