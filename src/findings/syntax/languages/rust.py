"""Rust."""

from findings.syntax import naming
from findings.syntax.languages.language import (
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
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
    flow=Flow(
        names=kinds("identifier field_identifier type_identifier shorthand_field_identifier self"),
        blocks=kinds("source_file block match_block declaration_list field_declaration_list"),
        choices=kinds("if_expression match_expression"),
        branches=kinds("else_clause"),
        cases=kinds("match_arm"),
        loops=kinds("for_expression while_expression loop_expression"),
        closures=kinds("closure_expression function_item async_block"),
        calls=kinds("call_expression macro_invocation try_expression await_expression"),
        parameters=kinds("parameters closure_parameters"),
        declarations={
            **each("pattern", "let_declaration let_condition for_expression match_arm"),
            **each("name", "const_item static_item function_item field_declaration"),
        },
        assignments=each("left", "assignment_expression compound_assignment_expr"),
        labelled=kinds("field_initializer field_pattern"),
        shorthands=kinds("shorthand_field_initializer shorthand_field_identifier"),
        embedded_names={"string_literal": r"\{(?P<name>[a-zA-Z_]\w*)[:}]"},
        imports=kinds("use_declaration"),
        access=kinds(". ::"),
        selves=kinds("self Self"),
        exits=kinds("return panic"),
    ),
    rules=RuleSyntax(),
)
