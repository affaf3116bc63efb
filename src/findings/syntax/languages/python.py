"""Python."""

from findings.syntax.languages.language import EVERY_CHILD, Flow, Language, RuleSyntax, each, kinds
from findings.syntax.lexicon import DOUBLE, HASH, SINGLE, TRIPLE_DOUBLE, TRIPLE_SINGLE, Lexicon
from findings.syntax.naming import function, type_

PYTHON = Language(
    name="python",
    files=".py .pyi .pyw .py3 .bzl",
    folder_modules="__init__",
    wheel="tree_sitter_python.language",
    lexicon=Lexicon(
        comment=HASH,
        string=rf"[rRbBuUfFtT]{{0,2}}(?:{TRIPLE_DOUBLE}|{TRIPLE_SINGLE}|{DOUBLE}|{SINGLE})",
        indented=True,
        python=True,
        either_quote=True,
    ),
    symbols={"function_definition": function, "class_definition": type_},
    nests=r"def\s|class\s",
    wrappers="decorated_definition",
    flow=Flow(
        names=kinds("identifier"),
        blocks=kinds("module block"),
        choices=kinds("if_statement match_statement"),
        branches=kinds("elif_clause else_clause"),
        cases=kinds("case_clause"),
        loops=kinds("for_statement while_statement"),
        handlers=kinds("except_clause finally_clause"),
        closures=kinds("function_definition class_definition lambda"),
        calls=kinds("call await yield"),
        parameters=kinds("parameters lambda_parameters"),
        declarations={
            **each("left", "assignment for_statement for_in_clause"),
            **each("name", "named_expression function_definition class_definition"),
            "as_pattern_target": EVERY_CHILD,
        },
        assignments={"augmented_assignment": "left", **each(EVERY_CHILD, "delete_statement case_pattern")},
        outer_names=kinds("global_statement nonlocal_statement"),
        labelled=kinds("keyword_argument"),
        embedded_names={"call": r"""^(?:get|has)attr\(\s*(?P<object>[\w.]+),\s*["'](?P<name>\w+)"""},
        annotations=kinds("type type_parameter"),
        casts=kinds("cast t.cast typing.cast"),
        imports=kinds("import_statement import_from_statement"),
        selves=kinds("self cls"),
        exits=kinds("return raise"),
        jumps=kinds("break continue"),
        constructors=kinds("__init__ __new__ __post_init__"),
        needs_imports=True,
    ),
    rules=RuleSyntax(
        statements_have_keywords=True,
    ),
)
