"""C#."""

from findings.syntax import naming
from findings.syntax.languages.language import (
    EVERY_CHILD,
    FIRST_CHILD,
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
from findings.syntax.lexicon import CHARACTER, DOUBLE, RAW_TRIPLE, SLASHES, Lexicon
from findings.syntax.naming import function, type_

CSHARP = Language(
    name="csharp",
    files=".cs",
    aliases="c#",
    wheel="tree_sitter_c_sharp.language",
    lexicon=Lexicon(comment=SLASHES, string=rf'{RAW_TRIPLE}|@\$?"(?:[^"]|"")*+"|{DOUBLE}|{CHARACTER}'),
    symbols={
        **each(function, "method_declaration constructor_declaration destructor_declaration"),
        **each(function, "local_function_statement property_declaration"),
        **each(type_, "class_declaration struct_declaration interface_declaration enum_declaration"),
        "record_declaration": type_,
        "operator_declaration": naming.operator,
        "indexer_declaration": naming.keyword("this"),
    },
    nests=r"\{|=>",
    groups="namespace_declaration declaration_list preproc_if preproc_else",
    flow=Flow(
        names=kinds("identifier implicit_parameter this base"),
        blocks=kinds("compilation_unit block switch_body declaration_list enum_member_declaration_list"),
        choices=kinds("if_statement switch_statement"),
        cases=kinds("switch_section"),
        open_cases=kinds("switch_section"),
        loops=kinds("for_statement foreach_statement while_statement do_statement"),
        handlers=kinds("catch_clause finally_clause"),
        closures=kinds("lambda_expression anonymous_method_expression local_function_statement"),
        calls=kinds(
            "invocation_expression object_creation_expression implicit_object_creation_expression "
            "await_expression"
        ),
        parameters=kinds("parameter_list"),
        declarations={
            **each(
                "name", "variable_declarator declaration_expression declaration_pattern catch_declaration"
            ),
            **each("name", "local_function_statement enum_member_declaration"),
            "parenthesized_variable_designation": EVERY_CHILD,
            "foreach_statement": "left",
            "lambda_expression": "parameters",
        },
        assignments={
            "assignment_expression": "left",
            **each(FIRST_CHILD, "postfix_unary_expression prefix_unary_expression"),
        },
        labelled=kinds("argument attribute_argument"),
        imports=kinds("using_directive"),
        implicit_self=True,
    ),
    rules=RuleSyntax(method_holder="class C { %s\n}"),
)
