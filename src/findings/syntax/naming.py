"""How a definition's node gets the name that the language's users would give it."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node


class SymbolKind(StrEnum):
    FUNCTION = "function"
    TYPE = "type"
    """A class, interface, module or impl: its body is a list of members."""
    KEY = "key"
    """A key of a mapping in a data file."""


class Named(NamedTuple):
    kind: SymbolKind
    name: Node
    """Holds the symbol's own name."""
    owner: Node | None = None
    """A Go method's receiver type."""
    definition: Node | None = None
    """Holds the parameters and the body, when the named node does not."""


Namer = Callable[["Node"], Named | None]

_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function", "func_literal"}
_TEST_CALL = re.compile(
    rb"(?:[fx]?(?:describe|it|test)|context|suite|specify|feature|scenario|bench|\w+\.(?:Run|test|describe))"
    rb"(?:\.\w+)*(?:[(`][\s\S]*)?"
)
_C_NAMES = {
    "identifier",
    "field_identifier",
    "qualified_identifier",
    "destructor_name",
    "operator_name",
    "operator_cast",
    "template_function",
}


def _named(kind: SymbolKind, name: Node | None, definition: Node | None = None) -> Named | None:
    return Named(kind, name, definition=definition) if name else None


def function(node: Node) -> Named | None:
    return _named(SymbolKind.FUNCTION, node.child_by_field_name("name"))


def type_(node: Node) -> Named | None:
    return _named(SymbolKind.TYPE, node.child_by_field_name("name"))


def type_with_body(node: Node) -> Named | None:
    """Needs a body, because in C `struct point` can also refer to a type that is defined elsewhere."""
    return type_(node) if node.child_by_field_name("body") else None


def operator(node: Node) -> Named | None:
    return _named(SymbolKind.FUNCTION, node.child_by_field_name("operator"))


def keyword(word: str) -> Namer:
    """For members that have only a keyword for a name, such as Kotlin's `constructor`."""
    return lambda node: _named(SymbolKind.FUNCTION, next((c for c in node.children if c.type == word), None))


def bound(name_field: str, value_field: str) -> Namer:
    """Names a function or class expression after the variable or key that it is assigned to."""

    def name(node: Node) -> Named | None:
        value = _unwrapped(node.child_by_field_name(value_field))
        target = node.child_by_field_name(name_field)
        if value is None or target is None or target.type.endswith("pattern"):
            return None
        if value.type in _FUNCTION_VALUES:
            return Named(SymbolKind.FUNCTION, target, definition=value)
        if value.type == "class" or (value.type == "object" and _has_methods(value)):
            return Named(SymbolKind.TYPE, target, definition=value)
        return None

    return name


def _unwrapped(value: Node | None) -> Node | None:
    """The function in `(f)`, `f as T` and `memo(f)`."""
    while value and value.named_child_count:
        if value.type in (
            "parenthesized_expression",
            "as_expression",
            "satisfies_expression",
            "expression_list",
        ):
            value = value.named_child(0)
        elif value.type == "call_expression":
            callee, arguments = value.child_by_field_name("function"), value.child_by_field_name("arguments")
            wraps = callee and (callee.type == "identifier" or (callee.text or b"").startswith(b"React."))
            inner = arguments.named_child(0) if wraps and arguments and arguments.named_child_count else None
            return inner if inner and inner.type in _FUNCTION_VALUES else None
        else:
            break
    return value


def _has_methods(value: Node) -> bool:
    for member in value.named_children:
        inner = member.child_by_field_name("value")
        if member.type == "method_definition" or (inner and inner.type in _FUNCTION_VALUES):
            return True
    return False


def default_export(node: Node) -> Named | None:
    value = node.child_by_field_name("value")
    if value is None or value.type not in {*_FUNCTION_VALUES, "class"}:
        return None
    word = next((child for child in node.children if child.type == "default"), None)
    return _named(SymbolKind.TYPE if value.type == "class" else SymbolKind.FUNCTION, word, value)


def titled_callback(node: Node) -> Named | None:
    """Names a test after its title: `it("saves", …)`, `t.Run("saves", …)` or `it "saves" do`."""
    callee = node.child_by_field_name("function") or node.child_by_field_name("method")
    arguments = node.child_by_field_name("arguments")
    if not (
        callee and arguments and arguments.named_child_count and callee.end_byte - callee.start_byte < 2000
    ):
        return None
    if not _TEST_CALL.fullmatch(callee.text or b""):
        return None
    title, *rest = arguments.named_children
    callback = node.child_by_field_name("block") or next(
        (n for n in rest if n.type in _FUNCTION_VALUES), None
    )
    is_title = "string" in title.type or title.type in ("constant", "scope_resolution")
    return Named(SymbolKind.FUNCTION, title, definition=callback) if callback and is_title else None


def go_method(node: Node) -> Named | None:
    name, owner = node.child_by_field_name("name"), node.child_by_field_name("receiver")
    while owner and owner.type != "type_identifier" and owner.named_child_count:
        owner = owner.child_by_field_name("type") or owner.named_child(0)
    return Named(SymbolKind.FUNCTION, name, owner) if name else None


def rust_impl(node: Node) -> Named | None:
    target = node.child_by_field_name("type")
    while target and (inner := target.child_by_field_name("type") or target.child_by_field_name("name")):
        target = inner
    return _named(SymbolKind.TYPE, target)


def c_function(node: Node) -> Named | None:
    name, declarator = node.child_by_field_name("declarator"), None
    while name and name.type not in _C_NAMES and name.named_child_count:
        if name.type == "function_declarator":
            declarator = name
        name = name.child_by_field_name("declarator") or name.named_child(name.named_child_count - 1)
    return _named(SymbolKind.FUNCTION, name, declarator)


def key(node: Node) -> Named | None:
    name = node.child_by_field_name("key") or (node.named_child(0) if node.named_child_count else None)
    return _named(SymbolKind.KEY, name)
