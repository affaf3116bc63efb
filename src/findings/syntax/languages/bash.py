"""Bash, and the shells that are near enough to it."""

from findings.syntax.languages.language import Language, RuleSyntax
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
    rules=RuleSyntax(assignments="variable_assignment", unpaired_brackets=True),
)
