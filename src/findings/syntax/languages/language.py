"""The columns of the language table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from findings.syntax.lexicon import TEXT, Lexicon
from findings.syntax.naming import Namer

if TYPE_CHECKING:
    import tree_sitter

T = TypeVar("T")


def each(value: T, node_types: str) -> dict[str, T]:
    return dict.fromkeys(node_types.split(), value)


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


FIRST_CHILD, EVERY_CHILD = "<first>", "<every>"
"""Stand in for a field's name, where a grammar gives an assignment's target no field."""


class Flow(Struct, frozen=True, kw_only=True):
    """How values and control pass through code. The sets hold node types, unless they say otherwise."""

    names: frozenset[str]
    blocks: frozenset[str]
    """Their children are statements."""
    counter: str = ""
    """A word that numbers the constants of a declaration, so that each depends on those before it."""
    choices: frozenset[str]
    """At most one of their branches runs."""
    branches: frozenset[str] = frozenset()
    """`else` and `else if`, where they have a node of their own."""
    cases: frozenset[str]
    open_cases: frozenset[str] = frozenset()
    """The cases that run on into the next one, unless they end in a jump."""
    loops: frozenset[str]
    handlers: frozenset[str] = frozenset()
    """`catch` and `finally`."""
    closures: frozenset[str]
    """Functions and classes that can stand inside a function."""
    inline_closures: frozenset[str] = frozenset()
    """Closures that run like the body of a loop, during the call that takes them."""
    calls: frozenset[str]
    parameters: frozenset[str] = frozenset()
    """Lists of parameters."""
    declarations: Mapping[str, str]
    """Nodes that introduce a variable, each with the field that holds its name."""
    assignments: Mapping[str, str]
    """Nodes that change a variable, each with the field that holds its name."""
    outer_names: frozenset[str] = frozenset()
    """Statements such as `global`, whose names are not local although they are assigned."""
    labelled: frozenset[str] = frozenset()
    """In these, a name before `=` or `:` is the label of an argument."""
    shorthands: frozenset[str] = frozenset()
    """A name that is one of these, or directly in one, may also be a key. Renaming it changes the key."""
    embedded_names: Mapping[str, str] = {}
    """Nodes whose text holds names that the grammar does not parse, each with a pattern that finds a
    `name`, and perhaps the `object` that it is a member of. If it finds `declares`, the name is new."""
    annotations: frozenset[str] = frozenset()
    """Types that have no effect when the code runs."""
    markers: str = ""
    """A pattern for the parts of a function's or a class's header that are annotations too."""
    checked_annotations: str = ""
    """Found in an annotation, or in the header of its function or class, if a library acts on it."""
    assertions: Mapping[str, str] = {}
    """Nodes that end in such a type, each with the token at which it starts."""
    casts: frozenset[str] = frozenset()
    """The functions that take such a type and a value, and only return the value."""
    imports: frozenset[str] = frozenset()
    access: frozenset[str] = kinds(".")
    """The tokens between an object and its member."""
    selves: frozenset[str] = kinds("this")
    """The words for the object that a method belongs to."""
    exits: frozenset[str] = kinds("return throw")
    """The words that leave a function."""
    jumps: frozenset[str] = kinds("break continue goto")
    """The words that go elsewhere in a function."""
    constructors: frozenset[str] = frozenset()
    """The names of constructors, besides the name of their class."""
    special_methods: Mapping[str, str] = {}
    """Methods that run without being named, each with a pattern for the code that can run them."""
    missing_members: frozenset[str] = frozenset()
    """The methods that run in place of a member that an object lacks."""
    reflections: frozenset[str] = frozenset()
    """The functions that read local variables by their names."""
    modes: frozenset[str] = frozenset()
    """The first words of top-level statements that change how the file's functions run."""
    bare_calls: bool = False
    """A call needs no brackets."""
    implicit_self: bool = False
    """A method can name a member of its class without `this`."""
    needs_imports: bool = False
    """A name from another file is visible only if it is imported."""
    symbol_names: str = ""
    """A pattern whose group finds at least the name of every symbol."""
    sets_no_globals: str = ""
    """A pattern for imports and for definitions with their bodies. With these two patterns, most files that
    only use a name are not parsed in search of its definition."""


@dataclass(frozen=True, kw_only=True)
class RuleSyntax:
    """What rules need to know of a language."""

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
    flow: Flow | None = None
    """What the analysis of dependencies needs. Every programming language with a grammar has it."""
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
