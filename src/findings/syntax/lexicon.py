"""How a language writes comments and strings, and what its formatters may change.

Tokens come from these patterns and not from a grammar, so a stored fingerprint outlives grammar releases
and a stored fragment can be read without the file around it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

_NEVER = r"(?!)"

# Forms of comments and strings that several languages share.
SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
HASH = r"\#[^\n]*"
SPACED_HASH = r"(?<!\S)\#[^\n]*"
DOUBLE = r'"(?:[^"\\\n]++|\\[\s\S])*+"'
SINGLE = r"'(?:[^'\\\n]++|\\[\s\S])*+'"
LONG_DOUBLE = r'"(?:[^"\\]++|\\[\s\S])*+"'
LONG_SINGLE = r"'(?:[^'\\]++|\\[\s\S])*+'"
TRIPLE_DOUBLE = r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"""'
TRIPLE_SINGLE = r"'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'''"
RAW_TRIPLE = r'"""[\s\S]*?"{3,}'
CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
HEREDOC = r"""<<[<~-]? ?['"]?(?P<tag>[A-Z_][A-Z_0-9]*)\b[^\n]*\n(?:[^\n]*\n){0,2000}?[ \t]*(?P=tag)\b"""
# A slash starts a regular expression only where no operand ends before it.
_BEFORE_OPERAND = r"(?:(?<=[(,=:\[!&|?;{~])|(?<=[(,=:\[!&|?;{~>\s]\s)|(?<=return\s))"
REGEX = rf"(?=/){_BEFORE_OPERAND}/(?![\s*/>])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"

_OPERATOR = r"===|!==|\.\.\.|=>|->|::|&&|\|\||\?\?|\?\.|\*\*|\+\+|--|[-+*/%&|^<>=!:]=|\S"
_NUMBER = r"0[xX]\w+|(?:\d\w*(?:\.(?![.A-Za-z_])\w*)?|(?<![\w.)\]])\.\d\w*)"


@dataclass(frozen=True, kw_only=True)
class Lexicon:
    word: str = r"[^\W\d]\w*+(?![\"'#])"
    """A plain word, which is tried first. One before a quote is left out, as it may be a string's prefix."""
    comment: str = _NEVER
    string: str = _NEVER
    indented: bool = False
    """Indentation is block structure."""
    commands: bool = False
    """A line end closes a command, as a semicolon does."""
    python: bool = False
    """It has docstrings, tuples without brackets, one-line blocks, and adjacent strings that join."""
    optional_semicolons: bool = False
    either_quote: bool = False
    """Single and double quotes mean the same."""
    loose_braces: bool = False
    """Directly inside braces, formatters add and drop commas and the quotes around keys."""
    expression_braces: bool = False
    """Braces around the one expression of a closure or a match arm are optional."""
    verbatim: bool = False
    """No formatter is known, so every comma, bracket and digit counts."""
    binding: Mapping[str, int] = field(default_factory=dict)
    """How tightly operators bind, where formatters add and drop parentheses inside an expression."""

    @property
    def has_lines(self) -> bool:
        return self.indented or self.commands

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        space, line_end = (r"[^\S\n]*+", r"\n") if self.has_lines else (r"\s*+", _NEVER)
        gap = rf"{space}(?:\\\n{space})*+"
        return re.compile(
            rf"{gap}(?:(?P<word>{self.word})|(?P<bracket>[()\[\]{{}},;])|(?P<line>{line_end})"
            rf"|(?P<comment>{self.comment})|(?P<string>{self.string})|(?P<number>{_NUMBER})"
            rf"|(?P<other>\w+|{_OPERATOR})|\Z)"
        )


TEXT = Lexicon(verbatim=True)
"""For a file that has no grammar."""
