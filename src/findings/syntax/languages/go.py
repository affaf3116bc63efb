"""Go."""

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax
from findings.syntax.lexicon import CHARACTER, DOUBLE, SLASHES, Lexicon
from findings.syntax.naming import bound, function, type_

GO = Language(
    name="go",
    files=".go",
    aliases="golang",
    folder_modules="*",
    wheel="tree_sitter_go.language",
    lexicon=Lexicon(comment=SLASHES, string=rf"{DOUBLE}|{CHARACTER}|`[^`]*`", optional_semicolons=True),
    symbols={
        "function_declaration": function,
        "method_declaration": naming.go_method,
        "type_spec": type_,
        "var_spec": bound("name", "value"),
        "short_var_declaration": bound("left", "right"),
        "call_expression": naming.titled_callback,
    },
    nests=r"func|type|struct|interface",
    wrappers="type_declaration var_declaration",
    rules=RuleSyntax(
        assignments="short_var_declaration assignment_statement var_spec const_spec",
        # On its own, a call parses as a conversion.
        call_holder="func f() { %s }",
        statements_have_keywords=True,
    ),
)
