"""The language table. A new language is one row here, and its grammar's wheel among the dependencies."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from findings.syntax import lexicon, naming
from findings.syntax.lexicon import Lexicon
from findings.syntax.naming import Namer, bound, function, type_

if TYPE_CHECKING:
    import tree_sitter


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    """As ast-grep spells it."""
    files: str
    """Extensions with their dot, and whole file names."""
    lexicon: Lexicon
    symbols: Mapping[str, Namer]
    """By node type."""
    nests: str = field(default="", kw_only=True)
    """Code in which this pattern is not found defines no symbol, and is not walked. Empty: always walk."""
    wrappers: str = field(default="", kw_only=True)
    """Node types that belong to the one definition inside them, such as an `export`."""
    prefixes: str = field(default="", kw_only=True)
    """Node types that belong to the definition after them, such as an attribute."""
    groups: str = field(default="", kw_only=True)
    """Node types that hold top-level statements and add nothing to their names."""
    lists: str = field(default="", kw_only=True)
    """Node types whose items are numbered in a key path."""
    wheel: str = field(default="", kw_only=True)
    """`module.function` of the grammar, where it is not `tree_sitter_<name>.language`."""

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        import tree_sitter

        module, _, factory = (self.wheel or f"tree_sitter_{self.name}.language").partition(".")
        return tree_sitter.Language(getattr(import_module(module), factory)())

    @cached_property
    def nesting(self) -> re.Pattern[bytes]:
        return re.compile(self.nests.encode())


def _each(namer: Namer, node_types: str) -> dict[str, Namer]:
    return dict.fromkeys(node_types.split(), namer)


_JAVASCRIPT = {
    **_each(function, "function_declaration generator_function_declaration method_definition"),
    **_each(function, "function_expression"),
    **_each(type_, "class_declaration abstract_class_declaration interface_declaration enum_declaration"),
    **_each(type_, "type_alias_declaration internal_module"),
    **_each(bound("name", "value"), "variable_declarator public_field_definition"),
    "field_definition": bound("property", "value"),
    "assignment_expression": bound("left", "right"),
    "pair": bound("key", "value"),
    "export_statement": naming.default_export,
    "call_expression": naming.titled_callback,
}
_C = {
    "function_definition": naming.c_function,
    **_each(naming.type_with_body, "struct_specifier union_specifier enum_specifier class_specifier"),
    "namespace_definition": type_,
    "preproc_function_def": function,
}
_C_GROUPS = "preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification declaration_list"


def _script(name: str, files: str, wheel: str = "") -> Language:
    return Language(
        name,
        files,
        lexicon.JAVASCRIPT,
        _JAVASCRIPT,
        nests=r"\{|=>|type ",
        wrappers="export_statement lexical_declaration variable_declaration expression_statement",
        prefixes="decorator",
        wheel=wheel,
    )


LANGUAGES = (
    Language(
        "python",
        ".py .pyi .pyw",
        lexicon.PYTHON,
        {"function_definition": function, "class_definition": type_},
        nests=r"def\s|class\s",
        wrappers="decorated_definition",
    ),
    _script("javascript", ".js .jsx .mjs .cjs"),
    _script("typescript", ".ts .mts .cts", "tree_sitter_typescript.language_typescript"),
    _script("tsx", ".tsx", "tree_sitter_typescript.language_tsx"),
    Language(
        "go",
        ".go",
        lexicon.GO,
        {
            "function_declaration": function,
            "method_declaration": naming.go_method,
            "type_spec": type_,
            "var_spec": bound("name", "value"),
            "short_var_declaration": bound("left", "right"),
            "call_expression": naming.titled_callback,
        },
        nests=r"func|type|struct|interface",
        wrappers="type_declaration var_declaration",
    ),
    Language(
        "rust",
        ".rs",
        lexicon.RUST,
        {
            **_each(function, "function_item function_signature_item macro_definition"),
            **_each(naming.type_with_body, "mod_item"),
            **_each(type_, "struct_item enum_item union_item trait_item"),
            "impl_item": naming.rust_impl,
        },
        nests=r"(?:fn|struct|enum|union|trait|impl|mod|macro_rules)\b",
        prefixes="attribute_item",
    ),
    Language(
        "java",
        ".java",
        lexicon.JAVA,
        {
            **_each(function, "method_declaration constructor_declaration compact_constructor_declaration"),
            **_each(type_, "class_declaration interface_declaration enum_declaration record_declaration"),
            "annotation_type_declaration": type_,
        },
        nests=r"\{",
        groups="enum_body_declarations",
    ),
    Language(
        "kotlin",
        ".kt .kts",
        lexicon.KOTLIN,
        {
            "function_declaration": function,
            "secondary_constructor": naming.keyword("constructor"),
            "anonymous_initializer": naming.keyword("init"),
            **_each(type_, "class_declaration object_declaration"),
        },
        nests=r"(?:fun|class|object|interface|constructor|init)\b",
        groups="companion_object class_body",
    ),
    Language("c", ".c", lexicon.C, _C, nests=r"\{|define", groups=_C_GROUPS),
    Language(
        "cpp",
        # The C++ grammar reads C headers too; the C grammar cannot read a class.
        ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .cu",
        lexicon.C,
        _C,
        nests=r"\{|define",
        wrappers="template_declaration",
        groups=f"{_C_GROUPS} namespace_definition",
    ),
    Language(
        "csharp",
        ".cs",
        lexicon.CSHARP,
        {
            **_each(function, "method_declaration constructor_declaration destructor_declaration"),
            **_each(function, "local_function_statement property_declaration"),
            **_each(type_, "class_declaration struct_declaration interface_declaration enum_declaration"),
            "record_declaration": type_,
            "operator_declaration": naming.operator,
            "indexer_declaration": naming.keyword("this"),
        },
        nests=r"\{|=>",
        groups="namespace_declaration declaration_list preproc_if preproc_else",
        wheel="tree_sitter_c_sharp.language",
    ),
    Language(
        "ruby",
        ".rb .rake .gemspec Rakefile Gemfile",
        lexicon.RUBY,
        {
            **_each(function, "method singleton_method"),
            **_each(type_, "class module"),
            "call": naming.titled_callback,
        },
        nests=r"(?:def|class|module|do)\b|\{",
        groups="singleton_class body_statement",
    ),
    Language(
        "php",
        ".php .phtml",
        lexicon.PHP,
        {
            **_each(function, "function_definition method_declaration"),
            **_each(type_, "class_declaration interface_declaration trait_declaration enum_declaration"),
        },
        nests=r"(?i:function|class|interface|trait|enum)\b",
        groups="namespace_definition compound_statement",
        wheel="tree_sitter_php.language_php",
    ),
    Language("bash", ".sh .bash .bats .bashrc", lexicon.BASH, {"function_definition": function}),
    Language(
        "yaml",
        ".yaml .yml",
        lexicon.YAML,
        _each(naming.key, "block_mapping_pair flow_pair"),
        nests=":",
        lists="block_sequence flow_sequence",
        groups="document block_node block_mapping block_sequence",
    ),
    Language(
        "json",
        ".json .jsonc",
        lexicon.JSON,
        {"pair": naming.key},
        nests=":",
        lists="array",
        groups="object array",
    ),
    Language(
        "toml", ".toml", lexicon.TOML, _each(naming.key, "pair table table_array_element"), lists="array"
    ),
)

_BY_FILE = {pattern: language for language in LANGUAGES for pattern in language.files.split()}


def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2]
    return _BY_FILE.get(name) or _BY_FILE.get(name[name.rfind(".") :].lower() if "." in name else "")
