"""Java."""

from findings.syntax.languages.language import FIRST_CHILD, Flow, Language, RuleSyntax, each, kinds
from findings.syntax.lexicon import CHARACTER, DOUBLE, SLASHES, TRIPLE_DOUBLE, Lexicon
from findings.syntax.naming import function, type_

JAVA = Language(
    name="java",
    files=".java",
    wheel="tree_sitter_java.language",
    lexicon=Lexicon(comment=SLASHES, string=rf"{TRIPLE_DOUBLE}|{DOUBLE}|{CHARACTER}"),
    symbols={
        **each(function, "method_declaration constructor_declaration compact_constructor_declaration"),
        **each(type_, "class_declaration interface_declaration enum_declaration record_declaration"),
        "annotation_type_declaration": type_,
    },
    nests=r"\{",
    groups="enum_body_declarations",
    flow=Flow(
        names=kinds("identifier type_identifier this super"),
        blocks=kinds(
            "program block constructor_body switch_block class_body interface_body enum_body "
            "enum_body_declarations"
        ),
        choices=kinds("if_statement switch_expression"),
        cases=kinds("switch_block_statement_group switch_rule"),
        open_cases=kinds("switch_block_statement_group"),
        loops=kinds("for_statement enhanced_for_statement while_statement do_statement"),
        handlers=kinds("catch_clause finally_clause"),
        closures=kinds("lambda_expression method_declaration"),
        calls=kinds("method_invocation object_creation_expression explicit_constructor_invocation"),
        parameters=kinds("formal_parameters inferred_parameters"),
        declarations={
            **each("name", "variable_declarator enhanced_for_statement resource catch_formal_parameter"),
            **each("name", "instanceof_expression enum_constant"),
            "lambda_expression": "parameters",
        },
        assignments={"assignment_expression": "left", "update_expression": FIRST_CHILD},
        labelled=kinds("element_value_pair"),
        imports=kinds("import_declaration"),
        access=kinds(". ::"),
        implicit_self=True,
    ),
    rules=RuleSyntax(
        method_holder="class C { %s\n}",
        statements_have_keywords=True,
    ),
)
