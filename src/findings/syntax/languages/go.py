"""Go."""

from findings.syntax import naming
from findings.syntax.languages.language import (
    FIRST_CHILD,
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
from findings.syntax.lexicon import CHARACTER, DOUBLE, SLASHES, Lexicon
from findings.syntax.naming import bound, function, type_

GO = Language(
    name="go",
    files=".go",
    aliases="golang",
    folder_modules="*",
    wheel="tree_sitter_go.language",
    lexicon=Lexicon(comment=SLASHES, string=rf"{DOUBLE}|{CHARACTER}|`[^`]*`", optional_semicolons=True),
    symbols={
        "function_declaration": function,
        "method_declaration": naming.go_method,
        "type_spec": type_,
        "var_spec": bound("name", "value"),
        "short_var_declaration": bound("left", "right"),
        "call_expression": naming.titled_callback,
    },
    nests=r"func|type|struct|interface",
    wrappers="type_declaration var_declaration",
    flow=Flow(
        names=kinds("identifier field_identifier type_identifier package_identifier"),
        blocks=kinds(
            "source_file block statement_list field_declaration_list var_spec_list const_declaration"
        ),
        counter="iota",
        choices=kinds("if_statement expression_switch_statement type_switch_statement select_statement"),
        cases=kinds("expression_case type_case communication_case default_case"),
        loops=kinds("for_statement"),
        closures=kinds("func_literal"),
        calls=kinds("call_expression"),
        parameters=kinds("parameter_list"),
        declarations={
            **each("left", "short_var_declaration range_clause receive_statement"),
            **each("name", "var_spec const_spec field_declaration"),
            "type_switch_statement": "alias",
        },
        assignments={"assignment_statement": "left", **each(FIRST_CHILD, "inc_statement dec_statement")},
        shorthands=kinds("keyed_element"),
        imports=kinds("import_spec"),
        selves=frozenset(),
        exits=kinds("return panic"),
    ),
    rules=RuleSyntax(
        # On its own, a call parses as a conversion.
        call_holder="func f() { %s }",
        statements_have_keywords=True,
    ),
)
