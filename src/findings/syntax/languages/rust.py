"""Rust."""

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
from findings.syntax.lexicon import CHARACTER, LONG_DOUBLE, SLASHES, Lexicon
from findings.syntax.naming import function, type_

RUST = Language(
    name="rust",
    files=".rs",
    folder_modules="mod",
    wheel="tree_sitter_rust.language",
    lexicon=Lexicon(
        comment=SLASHES,
        string=rf'[bc]?r(?P<fence>\#*)"[\s\S]*?"(?P=fence)|[bc]?{LONG_DOUBLE}|b?{CHARACTER}',
        loose_braces=True,
        expression_braces=True,
    ),
    symbols={
        **each(function, "function_item function_signature_item macro_definition"),
        **each(naming.type_with_body, "mod_item"),
        **each(type_, "struct_item enum_item union_item trait_item"),
        "impl_item": naming.rust_impl,
    },
    nests=r"(?:fn|struct|enum|union|trait|impl|mod|macro_rules)\b",
    prefixes="attribute_item",
    rules=RuleSyntax(
        assignments="let_declaration const_item static_item assignment_expression compound_assignment_expr"
    ),
)
