"""C#."""

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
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
    rules=RuleSyntax(
        assignments="variable_declarator assignment_expression", method_holder="class C { %s\n}"
    ),
)
