"""Java."""

from findings.syntax.languages.language import Language, RuleSyntax, each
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
    rules=RuleSyntax(
        assignments="variable_declarator assignment_expression",
        method_holder="class C { %s\n}",
        statements_have_keywords=True,
    ),
)
