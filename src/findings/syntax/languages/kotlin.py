"""Kotlin."""

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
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
    rules=RuleSyntax(assignments="property_declaration assignment"),
)
