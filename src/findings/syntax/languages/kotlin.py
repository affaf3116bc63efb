"""Kotlin."""

from findings.syntax import naming
from findings.syntax.languages.language import (
    FIRST_CHILD,
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
from findings.syntax.lexicon import CHARACTER, DOUBLE, RAW_TRIPLE, SLASHES, Lexicon
from findings.syntax.naming import function, type_

KOTLIN = Language(
    name="kotlin",
    files=".kt .kts .ktm",
    wheel="tree_sitter_kotlin.language",
    lexicon=Lexicon(comment=SLASHES, string=rf"{RAW_TRIPLE}|{DOUBLE}|{CHARACTER}", optional_semicolons=True),
    symbols={
        "function_declaration": function,
        "secondary_constructor": naming.keyword("constructor"),
        "anonymous_initializer": naming.keyword("init"),
        **each(type_, "class_declaration object_declaration"),
    },
    nests=r"(?:fun|class|object|interface|constructor|init)\b",
    groups="companion_object class_body",
    flow=Flow(
        names=kinds("identifier this_expression super_expression"),
        blocks=kinds("source_file block lambda_literal class_body enum_class_body"),
        choices=kinds("if_expression when_expression"),
        cases=kinds("when_entry"),
        loops=kinds("for_statement while_statement do_while_statement"),
        handlers=kinds("catch_block finally_block"),
        closures=kinds("anonymous_function function_declaration"),
        inline_closures=kinds("lambda_literal"),
        calls=kinds("call_expression infix_expression"),
        parameters=kinds("function_value_parameters class_parameters"),
        declarations={
            **each(FIRST_CHILD, "variable_declaration catch_block enum_entry"),
            "function_declaration": "name",
        },
        assignments={"assignment": "left", "unary_expression": "argument"},
        labelled=kinds("value_argument"),
        embedded_names={
            "string_literal": r"\$(?P<name>[a-zA-Z_]\w*)",
            "multiline_string_literal": r"\$(?P<name>[a-zA-Z_]\w*)",
        },
        imports=kinds("import"),
        access=kinds(". ?. ::"),
        constructors=kinds("constructor init"),
        implicit_self=True,
    ),
    rules=RuleSyntax(),
)
