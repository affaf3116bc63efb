"""How each family of languages writes comments and strings, and what its formatters may change.

Tokens come from these patterns and not from a grammar, so a stored fingerprint outlives grammar releases
and a stored fragment can be read without the file around it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

_NEVER = r"(?!)"
_SLASHES = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"\#[^\n]*"
_SPACED_HASH = r"(?<!\S)\#[^\n]*"
_DOUBLE = r'"(?:[^"\\\n]|\\[\s\S])*+"'
_SINGLE = r"'(?:[^'\\\n]|\\[\s\S])*+'"
_LONG_DOUBLE = r'"(?:[^"\\]|\\[\s\S])*+"'
_LONG_SINGLE = r"'(?:[^'\\]|\\[\s\S])*+'"
_TRIPLE_DOUBLE = r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"""'
_TRIPLE_SINGLE = r"'''(?:[^'\\]|\\[\s\S]|'(?!''))*+'''"
_RAW_TRIPLE = r'"""[\s\S]*?"{3,}'
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_HEREDOC = r"""<<[<~-]? ?['"]?(?P<tag>[A-Z_][A-Z_0-9]*)\b[^\n]*\n(?:[^\n]*\n){0,2000}?[ \t]*(?P=tag)\b"""
_PLAIN_TEMPLATE = r"`(?:[^`\\]|\\[\s\S])*+`"
_TEMPLATE = rf"`(?:\$\{{(?:[^`{{}}]|\{{[^`{{}}]*+\}}|{_PLAIN_TEMPLATE})*+\}}|[^`\\]|\\[\s\S])*+`"
# A slash starts a regular expression only where no operand ends before it.
_BEFORE_OPERAND = r"(?:(?<=[(,=:\[!&|?;{~])|(?<=[(,=:\[!&|?;{~>\s]\s)|(?<=return\s))"
_REGEX = rf"(?=/){_BEFORE_OPERAND}/(?![\s*/>])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"

_OPERATOR = r"===|!==|\.\.\.|=>|->|::|&&|\|\||\?\?|\?\.|\*\*|\+\+|--|[-+*/%&|^<>=!:]=|\S"
_NUMBER = r"0[xX]\w+|(?:\d\w*(?:\.(?![.A-Za-z_])\w*)?|(?<![\w.)\]])\.\d\w*)"

_JS_BINDING = {
    operator: strength
    for strength, operators in enumerate(
        [
            "??",
            "||",
            "&&",
            "|",
            "^",
            "&",
            "== != === !==",
            "< > <= >= in instanceof as",
            "+ -",
            "* / %",
            "**",
        ],
        3,
    )
    for operator in operators.split()
} | {"!": 14, "~": 14, "typeof": 14, "void": 14, "delete": 14, "await": 14, "new": 15}


@dataclass(frozen=True, kw_only=True)
class Lexicon:
    word: str = r"[^\W\d]\w*+(?![\"'#])"
    """The common case, tried first. A word before a quote may be the prefix of a string."""
    comment: str = _NEVER
    string: str = _NEVER
    indented: bool = False
    """Indentation is block structure."""
    commands: bool = False
    """A line end closes a command, as a semicolon does."""
    python: bool = False
    """Docstrings, bare tuples, blocks on their header's line, and adjacent strings that join."""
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
        gap, line_end = (r"(?:[^\S\n]|\\\n)*+", r"\n") if self.has_lines else (r"(?:\s|\\\n)*+", _NEVER)
        return re.compile(
            rf"{gap}(?:(?P<word>{self.word})|(?P<bracket>[()\[\]{{}},;])|(?P<line>{line_end})"
            rf"|(?P<comment>{self.comment})|(?P<string>{self.string})|(?P<number>{_NUMBER})"
            rf"|(?P<other>\w+|{_OPERATOR})|\Z)"
        )


TEXT = Lexicon(verbatim=True)
PYTHON = Lexicon(
    comment=_HASH,
    string=rf"[rRbBuUfFtT]{{0,2}}(?:{_TRIPLE_DOUBLE}|{_TRIPLE_SINGLE}|{_DOUBLE}|{_SINGLE})",
    indented=True,
    python=True,
    either_quote=True,
)
JAVASCRIPT = Lexicon(
    # The slashes of a URL in JSX text start no comment.
    comment=rf"(?<!\w:)(?:{_SLASHES})|(?<=:)/\*[\s\S]*?\*/|\A\#![^\n]*",
    string=rf"(?<!\w')(?:{_DOUBLE}|{_SINGLE})|{_TEMPLATE}|{_REGEX}",
    optional_semicolons=True,
    either_quote=True,
    loose_braces=True,
    binding=_JS_BINDING,
)
GO = Lexicon(comment=_SLASHES, string=rf"{_DOUBLE}|{_CHARACTER}|`[^`]*`", optional_semicolons=True)
RUST = Lexicon(
    comment=_SLASHES,
    string=rf'[bc]?r(?P<fence>\#*)"[\s\S]*?"(?P=fence)|[bc]?{_LONG_DOUBLE}|b?{_CHARACTER}',
    loose_braces=True,
    expression_braces=True,
)
JAVA = Lexicon(comment=_SLASHES, string=rf"{_TRIPLE_DOUBLE}|{_DOUBLE}|{_CHARACTER}")
KOTLIN = Lexicon(comment=_SLASHES, string=rf"{_RAW_TRIPLE}|{_DOUBLE}|{_CHARACTER}", optional_semicolons=True)
C = Lexicon(
    comment=_SLASHES, string=rf'R"(?P<fence>\w{{0,16}})\([\s\S]*?\)(?P=fence)"|{_DOUBLE}|{_CHARACTER}'
)
CSHARP = Lexicon(comment=_SLASHES, string=rf'{_RAW_TRIPLE}|@\$?"(?:[^"]|"")*+"|{_DOUBLE}|{_CHARACTER}')
RUBY = Lexicon(
    comment=r"(?<![$?])\#(?!\{)[^\n]*|(?<![^\n])=begin[\s\S]*?(?:\n=end|\Z)",
    string=rf'{_HEREDOC}|"(?:\#\{{[^{{}}\n]*+\}}|[^"\\\n]|\\[\s\S])*+"|{_SINGLE}|{_REGEX}',
    optional_semicolons=True,
    either_quote=True,
)
PHP = Lexicon(
    comment=rf"{_SLASHES}|\#(?!\[)[^\n]*",
    string=rf"{_HEREDOC}|{_LONG_DOUBLE}|{_LONG_SINGLE}",
    either_quote=True,
)
BASH = Lexicon(
    word=r"""[^\s#;|&()<>{}"'\\][^\s;|&()<>{}"'\\]*+""",
    comment=_SPACED_HASH,
    string=rf"{_HEREDOC}|\\.|{_LONG_DOUBLE}|'[^']*'",
    commands=True,
    verbatim=True,
)
YAML = Lexicon(
    comment=_SPACED_HASH,
    string=(
        r"(?<=[:-] )[|>][-+]?\d?[ \t]*\n+(?P<margin> +)[^\n]*(?:\n+(?P=margin)[^\n]*)*+"
        rf"|(?<!\w)(?:{_DOUBLE}|'(?:[^'\n]|'')*+')"
    ),
    indented=True,
    either_quote=True,
    verbatim=True,
)
JSON = Lexicon(comment=_SLASHES, string=_DOUBLE)
TOML = Lexicon(
    comment=_HASH, string=rf"{_TRIPLE_DOUBLE}|'''[\s\S]*?'''|{_DOUBLE}|'[^'\n]*'", either_quote=True
)
