"""C and C++."""

from dataclasses import replace

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
from findings.syntax.lexicon import CHARACTER, DOUBLE, SLASHES, Lexicon
from findings.syntax.naming import function, type_

_ASSIGNMENTS = "init_declarator assignment_expression preproc_def"

C = Language(
    name="c",
    files=".c .h",
    aliases="h",
    family="c",
    wheel="tree_sitter_c.language",
    lexicon=Lexicon(
        comment=SLASHES, string=rf'R"(?P<fence>\w{{0,16}})\([\s\S]*?\)(?P=fence)"|{DOUBLE}|{CHARACTER}'
    ),
    symbols={
        "function_definition": naming.c_function,
        **each(naming.type_with_body, "struct_specifier union_specifier enum_specifier class_specifier"),
        "namespace_definition": type_,
        "preproc_function_def": function,
    },
    nests=r"\{|define",
    groups="preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification declaration_list",
    # On its own, a call parses as a macro.
    rules=RuleSyntax(assignments=_ASSIGNMENTS, call_holder="void f() { %s; }"),
)
CPP = replace(
    C,
    name="cpp",
    files=".h .cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .cu .ino",
    aliases="",
    wheel="tree_sitter_cpp.language",
    wrappers="template_declaration",
    groups=f"{C.groups} namespace_definition",
    rules=RuleSyntax(assignments=_ASSIGNMENTS),
)
