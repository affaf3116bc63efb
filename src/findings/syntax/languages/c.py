"""C and C++."""

from dataclasses import replace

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
from findings.syntax.naming import function, type_

C = Language(
    name="c",
    files=".c .h",
    aliases="h",
    family="c",
    wheel="tree_sitter_c.language",
    lexicon=Lexicon(
        comment=SLASHES, string=rf'R"(?P<fence>\w{{0,16}})\([\s\S]*?\)(?P=fence)"|{DOUBLE}|{CHARACTER}'
    ),
    symbols={
        "function_definition": naming.c_function,
        **each(naming.type_with_body, "struct_specifier union_specifier enum_specifier class_specifier"),
        "namespace_definition": type_,
        "preproc_function_def": function,
    },
    nests=r"\{|define",
    groups="preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification declaration_list",
    flow=Flow(
        names=kinds("identifier field_identifier type_identifier namespace_identifier this"),
        blocks=kinds(
            "translation_unit compound_statement declaration_list field_declaration_list preproc_if "
            "preproc_ifdef preproc_elif preproc_else"
        ),
        choices=kinds("if_statement switch_statement preproc_if preproc_ifdef preproc_elif"),
        branches=kinds("else_clause preproc_elif preproc_else"),
        cases=kinds("case_statement"),
        open_cases=kinds("case_statement"),
        loops=kinds("for_statement for_range_loop while_statement do_statement"),
        handlers=kinds("catch_clause"),
        closures=kinds("lambda_expression"),
        # A C++ declaration with arguments, such as a lock guard, calls a constructor.
        calls=kinds("call_expression new_expression argument_list function_declarator co_await_expression"),
        parameters=kinds("parameter_list preproc_params"),
        declarations={
            **each("declarator", "declaration field_declaration for_range_loop type_definition"),
            **each("name", "preproc_def enumerator"),
        },
        assignments={
            "assignment_expression": "left",
            "update_expression": "argument",
            "field_initializer": FIRST_CHILD,
        },
        embedded_names={"preproc_arg": r"\b(?P<name>[a-zA-Z_]\w*)"},
        access=kinds(". -> ::"),
        exits=kinds("return throw co_return"),
        implicit_self=True,
    ),
    # On its own, a call parses as a macro or a declaration.
    rules=RuleSyntax(call_holder="void f() { %s; }"),
)
CPP = replace(
    C,
    name="cpp",
    files=".h .cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .cu .ino",
    aliases="",
    wheel="tree_sitter_cpp.language",
    wrappers="template_declaration",
    groups=f"{C.groups} namespace_definition",
)
