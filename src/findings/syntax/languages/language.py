"""The columns of the language table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from findings.syntax.lexicon import TEXT, Lexicon
from findings.syntax.naming import Namer

if TYPE_CHECKING:
    import tree_sitter

T = TypeVar("T")


def each(value: T, node_types: str) -> dict[str, T]:
    return dict.fromkeys(node_types.split(), value)


@dataclass(frozen=True, kw_only=True)
class RuleSyntax:
    """What rules need to know of a language. Its node types are those of ast-grep's grammar."""

    assignments: str = ""
    """Node types that give a name a value."""
    file_start: str = ""
    """What must stand before a piece of code for it to parse."""
    method_holder: str = ""
    """What must stand around a method, `%s`, for it to parse. It adds no line before the method."""
    call_holder: str = ""
    """What must stand around a call, `%s`, where a call on its own parses as something else."""
    statements_have_keywords: bool = False
    """A node type such as `try_statement` occurs only where its keyword does."""
    ignores_case: bool = False
    unpaired_brackets: bool = False
    """A bracket may lack a partner, as in a `case` label or in plain text."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    name: str
    """As ast-grep spells it."""
    files: str
    """Extensions with their dot, and whole file names."""
    rules: RuleSyntax | None
    """None when ast-grep cannot parse the language."""
    aliases: str = ""
    """Other names by which a rule may ask for the language, besides its extensions."""
    family: str = ""
    """Shared by languages between which code can move unchanged."""
    folder_modules: str = ""
    """Files that other code refers to by their folder's name: names without extension, or `*` for all."""
    wheel: str = ""
    """`module.function` of the tree-sitter grammar. Without one, only rules can parse the language."""
    lexicon: Lexicon = TEXT
    symbols: Mapping[str, Namer] = field(default_factory=dict)
    """By node type."""
    nests: str = ""
    """Code in which this pattern is not found defines no symbol, and is not walked. Empty: always walk."""
    wrappers: str = ""
    """Node types that belong to the one definition inside them, such as an `export`."""
    prefixes: str = ""
    """Node types that belong to the definition after them, such as an attribute."""
    groups: str = ""
    """Node types that hold top-level statements and add nothing to their names."""
    lists: str = ""
    """Node types whose items are numbered in a key path."""
    is_data: bool = False
    """Files hold keys and values, and no code that runs."""

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        import tree_sitter

        module, _, factory = self.wheel.partition(".")
        return tree_sitter.Language(getattr(import_module(module), factory)())

    @cached_property
    def nesting(self) -> re.Pattern[bytes]:
        return re.compile(self.nests.encode())
