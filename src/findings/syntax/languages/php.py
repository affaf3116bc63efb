"""PHP."""

from findings.syntax.languages.language import Language, RuleSyntax, each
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
    rules=RuleSyntax(
        assignments="assignment_expression augmented_assignment_expression",
        file_start="<?php ",
        method_holder="<?php class C { %s\n}",
        ignores_case=True,
    ),
)
