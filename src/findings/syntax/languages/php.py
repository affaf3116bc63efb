"""PHP."""

from findings.syntax.languages.language import (
    EVERY_CHILD,
    FIRST_CHILD,
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
from findings.syntax.lexicon import HEREDOC, LONG_DOUBLE, LONG_SINGLE, SLASHES, Lexicon
from findings.syntax.naming import function, type_

PHP = Language(
    name="php",
    files=".php .phtml",
    wheel="tree_sitter_php.language_php",
    lexicon=Lexicon(
        comment=rf"{SLASHES}|\#(?!\[)[^\n]*",
        string=rf"{HEREDOC}|{LONG_DOUBLE}|{LONG_SINGLE}",
        either_quote=True,
    ),
    symbols={
        **each(function, "function_definition method_declaration"),
        **each(type_, "class_declaration interface_declaration trait_declaration enum_declaration"),
    },
    nests=r"(?i:function|class|interface|trait|enum)\b",
    groups="namespace_definition compound_statement",
    flow=Flow(
        names=kinds("variable_name name relative_scope"),
        blocks=kinds("program compound_statement colon_block switch_block declaration_list"),
        choices=kinds("if_statement switch_statement"),
        branches=kinds("else_if_clause else_clause"),
        cases=kinds("case_statement default_statement"),
        open_cases=kinds("case_statement default_statement"),
        loops=kinds("for_statement foreach_statement while_statement do_statement"),
        handlers=kinds("catch_clause finally_clause"),
        closures=kinds("anonymous_function arrow_function function_definition method_declaration"),
        calls=kinds(
            "function_call_expression member_call_expression nullsafe_member_call_expression "
            "scoped_call_expression object_creation_expression yield_expression "
            "require_expression require_once_expression include_expression include_once_expression"
        ),
        parameters=kinds("formal_parameters"),
        declarations={
            **each("left", "assignment_expression reference_assignment_expression"),
            **each("name", "catch_clause property_element static_variable_declaration"),
            "const_element": FIRST_CHILD,
        },
        assignments={
            "augmented_assignment_expression": "left",
            "update_expression": "argument",
            "unset_statement": EVERY_CHILD,
        },
        outer_names=kinds("global_declaration anonymous_function_use_clause"),
        labelled=kinds("argument"),
        embedded_names={"function_call_expression": r"""^(?P<declares>define)\(\s*["'](?P<name>\w+)"""},
        imports=kinds("namespace_use_declaration"),
        access=kinds("-> ?-> ::"),
        selves=kinds("$this self static"),
        exits=kinds("return throw exit die"),
        constructors=kinds("__construct"),
        missing_members=kinds("__get __call"),
        reflections=kinds("compact get_defined_vars"),
        modes=kinds("declare ini_set"),
    ),
    rules=RuleSyntax(
        file_start="<?php ",
        method_holder="<?php class C { %s\n}",
        ignores_case=True,
    ),
)
