"""Python."""

from findings.syntax.languages.language import EVERY_CHILD, Flow, Language, RuleSyntax, each, kinds
from findings.syntax.lexicon import DOUBLE, HASH, SINGLE, TRIPLE_DOUBLE, TRIPLE_SINGLE, Lexicon
from findings.syntax.naming import function, type_

_TYPE_ARGUMENTS = r"\[(?:[^][]|\[[^][]*\])*\]"
_EMPTY_BASE = rf"(?:\w+\.)?(?:ABC|object|Generic{_TYPE_ARGUMENTS})"
_MARKERS = "|".join(
    [
        r"@(?:\w+\.)?(?:abstractmethod|override|final)\b",
        rf"\(\s*{_EMPTY_BASE}(?:,\s*{_EMPTY_BASE})*,?\s*\)(?=:)",
        rf",\s*{_EMPTY_BASE}(?=[^@]*:\s*\Z)",
        rf"(?<=\w){_TYPE_ARGUMENTS}(?=[^@]*\):\s*\Z)",
    ]
)
"""Decorators for type checkers, and in a list of bases, type arguments and bases that bring no behaviour."""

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
        markers=_MARKERS,
        checked_annotations=(
            r"@\w+\.\w+\(|@validate|\.register\b|Annotated\["
            r"|\bclass \w+\(.*(?:Model|Schema|Settings|Struct)\b"
        ),
        casts=kinds("cast t.cast typing.cast"),
        imports=kinds("import_statement import_from_statement"),
        selves=kinds("self cls"),
        exits=kinds("return raise"),
        jumps=kinds("break continue"),
        constructors=kinds("__init__ __new__ __post_init__"),
        special_methods={
            **each(r"\bwith\b", "__enter__ __exit__ __aenter__ __aexit__"),
            **each(r"[\w)]\[", "__getitem__ __setitem__ __delitem__"),
            **each(r"""\b(?:str|repr|format|print)\(|\bf["']|%""", "__str__ __repr__ __format__"),
            **each(r"\b(?:for|from|list|tuple|set|dict|sorted|next)\b", "__iter__ __aiter__ __next__"),
            **each(r"\b(?:if|elif|while|and|or|not|bool|len)\b", "__bool__ __len__"),
            **each(r"[=!]=", "__eq__ __ne__"),
            **each(r"[<>]|\b(?:sorted|min|max)\(", "__lt__ __le__ __gt__ __ge__"),
            "__contains__": r"\bin\b",
            "__hash__": r"\bhash\(",
            "__call__": r"\(",
        },
        missing_members=kinds("__getattr__"),
        reflections=kinds("locals vars"),
        needs_imports=True,
        symbol_names=r"(?:def|class)(?=[\s\\]+([^\s\\(:\[]+))",
        sets_no_globals=(
            r"\n(?:(?:async def|def|class) .*(?:\n[ \t)].*|\n(?=\n))*+"
            r"|(?:from|import) [\w., ]*+(?:\([^()]*\))?(?=\n))"
        ),
    ),
    rules=RuleSyntax(
        statements_have_keywords=True,
    ),
)
