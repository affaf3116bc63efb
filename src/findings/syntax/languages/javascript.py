"""JavaScript, TypeScript and TSX."""

from dataclasses import replace

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
from findings.syntax.lexicon import DOUBLE, REGEX, SINGLE, SLASHES, Lexicon
from findings.syntax.naming import bound, function, type_

_PLAIN_TEMPLATE = r"`(?:[^`\\]|\\[\s\S])*+`"
_TEMPLATE = rf"`(?:\$\{{(?:[^`{{}}]|\{{[^`{{}}]*+\}}|{_PLAIN_TEMPLATE})*+\}}|[^`\\]|\\[\s\S])*+`"
_LOOSEST_FIRST = "?? , || , && , | , ^ , & , == != === !== , < > <= >= in instanceof as , + - , * / % , **"
_BINDING = {
    operator: strength
    for strength, operators in enumerate(_LOOSEST_FIRST.split(","), 3)
    for operator in operators.split()
} | {"!": 14, "~": 14, "typeof": 14, "void": 14, "delete": 14, "await": 14, "new": 15}

_ASSIGNMENTS = "variable_declarator assignment_expression augmented_assignment_expression"
_RULES = RuleSyntax(
    assignments=f"{_ASSIGNMENTS} assignment_pattern field_definition",
    method_holder="class C { %s\n}",
    statements_have_keywords=True,
)

JAVASCRIPT = Language(
    name="javascript",
    files=".js .jsx .mjs .cjs",
    family="javascript",
    folder_modules="index mod",
    wheel="tree_sitter_javascript.language",
    lexicon=Lexicon(
        # The slashes of a URL in JSX text start no comment.
        comment=rf"(?<!\w:)(?:{SLASHES})|(?<=:)/\*[\s\S]*?\*/|\A\#![^\n]*",
        string=rf"(?<!\w')(?:{DOUBLE}|{SINGLE})|{_TEMPLATE}|{REGEX}",
        optional_semicolons=True,
        either_quote=True,
        loose_braces=True,
        binding=_BINDING,
    ),
    symbols={
        **each(function, "function_declaration generator_function_declaration method_definition"),
        **each(function, "function_expression"),
        **each(type_, "class_declaration abstract_class_declaration interface_declaration enum_declaration"),
        **each(type_, "type_alias_declaration internal_module"),
        **each(bound("name", "value"), "variable_declarator public_field_definition"),
        "field_definition": bound("property", "value"),
        "assignment_expression": bound("left", "right"),
        "pair": bound("key", "value"),
        "export_statement": naming.default_export,
        "call_expression": naming.titled_callback,
    },
    nests=r"\{|=>|type ",
    wrappers="export_statement lexical_declaration variable_declaration expression_statement",
    prefixes="decorator",
    rules=_RULES,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    files=".ts .mts .cts",
    wheel="tree_sitter_typescript.language_typescript",
    rules=replace(_RULES, assignments=f"{_ASSIGNMENTS} public_field_definition required_parameter"),
)
TSX = replace(TYPESCRIPT, name="tsx", files=".tsx", wheel="tree_sitter_typescript.language_tsx")
