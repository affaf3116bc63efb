"""Python."""

from findings.syntax.languages.language import Language, RuleSyntax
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
    rules=RuleSyntax(
        assignments="assignment augmented_assignment named_expression default_parameter "
        "typed_default_parameter",
        statements_have_keywords=True,
    ),
)
