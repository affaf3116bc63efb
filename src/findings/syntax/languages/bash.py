"""Bash, and the shells that are near enough to it."""

from findings.syntax.languages.language import EVERY_CHILD, Flow, Language, RuleSyntax, kinds
from findings.syntax.lexicon import HEREDOC, LONG_DOUBLE, SPACED_HASH, Lexicon
from findings.syntax.naming import function

BASH = Language(
    name="bash",
    files=".sh .bash .bats .bashrc .ksh .zsh",
    aliases="shell",
    wheel="tree_sitter_bash.language",
    lexicon=Lexicon(
        word=r"""[^\s#;|&()<>{}"'\\][^\s;|&()<>{}"'\\]*+""",
        comment=SPACED_HASH,
        string=rf"{HEREDOC}|\\.|{LONG_DOUBLE}|'[^']*'",
        commands=True,
        verbatim=True,
    ),
    symbols={"function_definition": function},
    flow=Flow(
        names=kinds("variable_name command_name"),
        blocks=kinds("program compound_statement do_group"),
        choices=kinds("if_statement case_statement"),
        branches=kinds("elif_clause else_clause"),
        cases=kinds("case_item"),
        loops=kinds("for_statement c_style_for_statement while_statement"),
        closures=kinds("function_definition"),
        calls=kinds("command"),
        declarations={"declaration_command": EVERY_CHILD, "for_statement": "variable"},
        assignments={"variable_assignment": "name"},
        shorthands=kinds("command_name"),
        modes=kinds("export set shopt trap umask"),
        bare_calls=True,
        access=frozenset(),
        selves=frozenset(),
        exits=kinds("return exit"),
        jumps=kinds("break continue"),
    ),
    rules=RuleSyntax(unpaired_brackets=True),
)
