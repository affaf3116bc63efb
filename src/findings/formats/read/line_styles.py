"""How each compiler and linter words the part of a line that follows the place."""

import re

from msgspec import Struct

from findings.formats.read.results import Columns


class Style(Struct, frozen=True):
    tool: str
    pattern: re.Pattern[str]
    """It has the group `text`, and may have `rule` and `level`."""
    suffixes: tuple[str, ...] = ("",)
    """The endings of the files that the tool reads, where the pattern alone does not identify it."""
    columns: Columns = Columns.CHARACTERS
    first_column: int = 1
    stopping_levels: tuple[str, ...] = ()
    """After a diagnostic of these levels, the tool may not have checked the rest of the file."""


_LEVEL = r"(?P<level>(?:fatal )?error|warning|note|remark|info|style|help)"
_C_FILES = (".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".m", ".mm", ".cu", ".tcc")
_C_STYLE = re.compile(rf"{_LEVEL}: (?P<text>.*?)(?: \[(?:-Werror[=,])?(?:-W)?(?P<rule>[\w.,=+#-]+?)=?\])?")
_C_ERRORS = ("error", "fatal error")
_FLAKE8_STYLE = re.compile(
    r"\[?(?P<rule>[A-Z]{1,6}\d{2,4}|invalid-syntax(?=[]:]))[]:]? (?:\[\*\] )?(?P<text>.*)"
)
# clang-tidy's checks have a group and no `-W`, as in `bugprone-sizeof-expression`.
_TIDY_STYLE = re.compile(rf"{_LEVEL}: (?P<text>.*) \[(?P<rule>[a-z]+-[\w.,-]+?)(?:,-warnings-as-errors)?\]")
_PYLINT_LEVELS = {"F": "fatal", "E": "error", "W": "warning", "R": "refactor", "C": "convention", "I": "hint"}

MYPY = Style(
    "mypy",
    re.compile(rf"{_LEVEL}: (?P<text>.*?)(?:  \[(?P<rule>[a-z][a-z-]*)\])"),
    columns=Columns.BYTES,
)
GENERIC = Style(
    "lines",
    re.compile(
        rf"(?:{_LEVEL}(?:\[(?P<code>\w+)\]| (?P<number>[A-Z]+\d+))?: )?"
        r"(?P<text>.*?)(?: \[(?P<rule>[^\s\[\]]+)\]| \((?P<linter>[a-z][\w-]+)\))?",
        re.IGNORECASE,
    ),
)
_ALL = (
    MYPY,
    Style(
        "pylint",
        re.compile(r"\[?(?P<rule>[FEWRCI]\d{4})(?::|\([\w-]+\)[^\]]*\]) (?P<text>.*?)(?: \([a-z][\w-]+\))?"),
        columns=Columns.BYTES,
        first_column=0,
        stopping_levels=("fatal",),
    ),
    Style("flake8", _FLAKE8_STYLE),
    Style(
        "tsc", re.compile(r"(?P<level>error|warning) (?P<rule>TS\d+): (?P<text>.*)"), columns=Columns.UTF16
    ),
    Style("shellcheck", re.compile(rf"{_LEVEL}: (?P<text>.*) \[(?P<rule>SC\d+)\]")),
    Style(
        "eslint",
        re.compile(r"(?P<text>.*) \[(?P<level>Error|Warning)/(?P<rule>[^\s\]]+)\]"),
        columns=Columns.UTF16,
    ),
    Style("clang-tidy", _TIDY_STYLE, _C_FILES, Columns.BYTES, stopping_levels=_C_ERRORS),
    Style("gcc", _C_STYLE, _C_FILES, Columns.DISPLAY, stopping_levels=_C_ERRORS),
    # staticcheck and golangci-lint end a line with the name of a check in brackets, which go vet does not.
    Style("go vet", re.compile(r"(?!.* \([\w-]+\)$)(?P<text>.*)"), (".go",), Columns.BYTES),
    # These two are told from flake8 and gcc only by their banners.
    Style("ruff", _FLAKE8_STYLE),
    Style("clang", _C_STYLE, _C_FILES, Columns.BYTES, stopping_levels=_C_ERRORS),
    GENERIC,
)
STYLES = {style.tool: style for style in _ALL}
"""The first style that fits a message is its style."""

_WITHOUT_CODE = re.compile(r"(?P<level>error|note): (?P<text>.*)")


def parse_message(message: str, path: str) -> tuple[Style, str, str, str]:
    """The style, the rule, the level and the text."""
    for style in STYLES.values():
        if path.lower().endswith(style.suffixes) and (match := style.pattern.fullmatch(message)):
            break
    assert match  # The generic style fits every message.
    if style is GENERIC and path.endswith((".py", ".pyi")) and (bare := _WITHOUT_CODE.fullmatch(message)):
        style, match = MYPY, bare
    parts = match.groupdict()
    rule = next(filter(None, map(parts.get, ("rule", "code", "number", "linter"))), "")
    level = _PYLINT_LEVELS[rule[0]] if style.tool == "pylint" else (parts.get("level") or "").lower()
    return style, rule, level, match["text"]
