"""JavaScript, TypeScript and TSX."""

from dataclasses import replace

from findings.syntax import naming
from findings.syntax.languages.language import (
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
from findings.syntax.lexicon import DOUBLE, REGEX, SINGLE, SLASHES, Lexicon
from findings.syntax.naming import bound, function, type_

_PLAIN_TEMPLATE = r"`(?:[^`\\]|\\[\s\S])*+`"
_TEMPLATE = rf"`(?:\$\{{(?:[^`{{}}]|\{{[^`{{}}]*+\}}|{_PLAIN_TEMPLATE})*+\}}|[^`\\]|\\[\s\S])*+`"
_LOOSEST_FIRST = "?? , || , && , | , ^ , & , == != === !== , < > <= >= in instanceof as , + - , * / % , **"
_BINDING = {
    operator: strength
    for strength, operators in enumerate(_LOOSEST_FIRST.split(","), 3)
    for operator in operators.split()
} | {"!": 14, "~": 14, "typeof": 14, "void": 14, "delete": 14, "await": 14, "new": 15}

_RULES = RuleSyntax(
    method_holder="class C { %s\n}",
    statements_have_keywords=True,
)

JAVASCRIPT = Language(
    name="javascript",
    files=".js .jsx .mjs .cjs",
    family="javascript",
    folder_modules="index mod",
    wheel="tree_sitter_javascript.language",
    lexicon=Lexicon(
        # The slashes of a URL in JSX text start no comment.
        comment=rf"(?<!\w:)(?:{SLASHES})|(?<=:)/\*[\s\S]*?\*/|\A\#![^\n]*",
        string=rf"(?<!\w')(?:{DOUBLE}|{SINGLE})|{_TEMPLATE}|{REGEX}",
        optional_semicolons=True,
        either_quote=True,
        loose_braces=True,
        binding=_BINDING,
    ),
    symbols={
        **each(function, "function_declaration generator_function_declaration method_definition"),
        **each(function, "function_expression"),
        **each(type_, "class_declaration abstract_class_declaration interface_declaration enum_declaration"),
        **each(type_, "type_alias_declaration internal_module"),
        **each(bound("name", "value"), "variable_declarator public_field_definition"),
        "field_definition": bound("property", "value"),
        "assignment_expression": bound("left", "right"),
        "pair": bound("key", "value"),
        "export_statement": naming.default_export,
        "call_expression": naming.titled_callback,
    },
    nests=r"\{|=>|type ",
    wrappers="export_statement lexical_declaration variable_declaration expression_statement",
    prefixes="decorator",
    flow=Flow(
        names=kinds(
            "identifier property_identifier private_property_identifier this super "
            "shorthand_property_identifier shorthand_property_identifier_pattern"
        ),
        blocks=kinds("program statement_block switch_body class_body"),
        choices=kinds("if_statement switch_statement"),
        branches=kinds("else_clause"),
        cases=kinds("switch_case switch_default"),
        open_cases=kinds("switch_case switch_default"),
        loops=kinds("for_statement for_in_statement while_statement do_statement"),
        handlers=kinds("catch_clause finally_clause"),
        closures=kinds(
            "arrow_function function_expression function_declaration generator_function "
            "generator_function_declaration method_definition class class_declaration"
        ),
        calls=kinds("call_expression new_expression await_expression yield_expression"),
        parameters=kinds("formal_parameters"),
        declarations={
            **each("name", "variable_declarator function_declaration generator_function_declaration"),
            **each("name", "class_declaration public_field_definition"),
            **each("parameter", "arrow_function catch_clause"),
            "for_in_statement": "left",
            "field_definition": "property",
        },
        assignments={
            **each("left", "assignment_expression augmented_assignment_expression"),
            "update_expression": "argument",
        },
        labelled=kinds("pair pair_pattern jsx_attribute"),
        shorthands=kinds("shorthand_property_identifier shorthand_property_identifier_pattern"),
        annotations=kinds(
            "type_annotation type_arguments type_parameters type_predicate_annotation asserts_annotation "
            "type_alias_declaration interface_declaration implements_clause"
        ),
        assertions={"as_expression": "as", "satisfies_expression": "satisfies", "non_null_expression": "!"},
        imports=kinds("import_statement"),
        access=kinds(". ?. optional_chain"),
        constructors=kinds("constructor"),
        needs_imports=True,
    ),
    rules=_RULES,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    files=".ts .mts .cts",
    wheel="tree_sitter_typescript.language_typescript",
)
TSX = replace(TYPESCRIPT, name="tsx", files=".tsx", wheel="tree_sitter_typescript.language_tsx")
