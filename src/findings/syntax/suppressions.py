"""Comments that switch a rule off. They silence a finding; they never fix it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

_SHORT_RANGE = 5
"""Deeper inside a long range, a comment that names no rule is taken to be about something else."""


class _Reach(Enum):
    LINE = auto()
    NEXT_LINE = auto()
    LINE_OR_NEXT = auto()
    """The comment's own line if it follows code, and otherwise the next line of code."""
    LINE_OR_REST = auto()
    """The comment's own line if it follows code, and otherwise all lines up to a `RESUME`."""
    REST = auto()
    RESUME = auto()
    FILE = auto()


class _Form(Struct, frozen=True):
    family: str
    reach: _Reach
    marker: str
    """A pattern in lower case. A file in which it does not occur needs no closer look."""
    names: str = ""

    @property
    def pattern(self) -> str:
        # A directive opens its comment, or follows another one: prose that mentions it silences nothing.
        return rf"(?:^|#|//|;|/\*|<!--|--)[ \t*!/]*(?:{self.marker})(?![\w-]){self.names}"


_ID = r"[\w@][\w@./-]*"
_LIST = rf"{_ID}(?:[ \t]*,[ \t]*{_ID})*"
_AFTER_COLON = rf"(?:[ \t]*[:=][ \t]*(?P<names>{_LIST}))?"
_AFTER_SPACE = rf"(?:[ \t]+(?P<names>{_LIST}))?"
_BRACKETED = r"(?:[ \t]*[\[(](?P<names>[^\])\n]*)[\])])?"
_CODE = r"[A-Z]+\d*(?![\w-])"
_CODES = rf"(?:[ \t]*:[ \t]*(?P<names>{_CODE}(?:[ \t,]+{_CODE})*|{_LIST}))?"
_SECURITY_IDS = r"(?:[ \t:]+(?P<names>(?:(?:[BG]\d+|[a-z]+(?:_[a-z0-9]+)+)[ \t,]*)+))?"
_OUR_NAMES = rf"(?:(?:[ \t]*[:=\[(][ \t]*|[ \t]+)(?P<names>{_LIST}))?"

_FORMS = (
    _Form("findings", _Reach.FILE, r"findings:[ \t]*ignore-file", _OUR_NAMES),
    _Form("findings", _Reach.LINE_OR_NEXT, r"findings:[ \t]*ignore", _OUR_NAMES),
    _Form("ast-grep", _Reach.LINE_OR_NEXT, "ast-grep-ignore", _AFTER_COLON),
    _Form("noqa", _Reach.LINE, "noqa", _CODES),
    _Form("noqa", _Reach.FILE, r"ruff[ \t]*:[ \t]*noqa", _CODES),
    _Form("noqa", _Reach.FILE, r"flake8[ \t]*:[ \t]*noqa", _CODES),
    _Form("noqa", _Reach.LINE_OR_NEXT, r"ruff:[ \t]*ignore", _BRACKETED),
    _Form("noqa", _Reach.FILE, r"ruff:[ \t]*file-ignore", _BRACKETED),
    _Form("noqa", _Reach.REST, r"ruff:[ \t]*disable", _BRACKETED),
    _Form("noqa", _Reach.RESUME, r"ruff:[ \t]*enable", _BRACKETED),
    _Form("nosec", _Reach.LINE_OR_NEXT, "nosec|gosec:disable", _SECURITY_IDS),
    _Form("semgrep", _Reach.LINE_OR_NEXT, "nosem(?:grep)?", _AFTER_COLON),
    _Form("eslint", _Reach.LINE, "(?:es|ox|style)lint-disable-line", _AFTER_SPACE),
    _Form("eslint", _Reach.NEXT_LINE, "(?:es|ox|style)lint-disable-next-line", _AFTER_SPACE),
    _Form("eslint", _Reach.REST, "(?:es|ox|style)lint-disable", _AFTER_SPACE),
    _Form("eslint", _Reach.RESUME, "(?:es|ox|style)lint-enable", _AFTER_SPACE),
    _Form(
        "eslint", _Reach.FILE, "eslint", rf"""[ \t]+["']?(?P<names>{_ID})["']?[ \t]*:[ \t\["']*(?:off|0)"""
    ),
    _Form("biome", _Reach.LINE_OR_NEXT, "biome-ignore", _AFTER_SPACE),
    _Form("biome", _Reach.FILE, "biome-ignore-all", _AFTER_SPACE),
    _Form("tsc", _Reach.NEXT_LINE, "@ts-(?:ignore|expect-error)"),
    _Form("tsc", _Reach.FILE, "@ts-nocheck"),
    _Form("nolint", _Reach.LINE_OR_NEXT, "nolint", rf"(?:[:(](?P<names>{_LIST}))?"),
    _Form("nolint", _Reach.NEXT_LINE, "nolintnextline", _BRACKETED),
    _Form("nolint", _Reach.REST, "nolintbegin", _BRACKETED),
    _Form("nolint", _Reach.RESUME, "nolintend", _BRACKETED),
    _Form("nolint", _Reach.LINE_OR_NEXT, "lint:ignore", _AFTER_SPACE),
    _Form("nolint", _Reach.FILE, "lint:file-ignore", _AFTER_SPACE),
    _Form("typing", _Reach.LINE, r"(?:type|pyright|ty):[ \t]*ignore", _BRACKETED),
    _Form("typing", _Reach.FILE, r"mypy:[ \t]*ignore-errors"),
    _Form("typing", _Reach.FILE, r"mypy:[ \t]*disable-error-code", rf"""[ \t="']+(?P<names>{_LIST})"""),
    _Form("pylint", _Reach.LINE_OR_REST, r"pylint:[ \t]*disable", _AFTER_COLON),
    _Form("pylint", _Reach.NEXT_LINE, r"pylint:[ \t]*disable-next", _AFTER_COLON),
    _Form("pylint", _Reach.RESUME, r"pylint:[ \t]*enable", _AFTER_COLON),
    _Form("pylint", _Reach.FILE, r"pylint:[ \t]*skip-file"),
    _Form("rubocop", _Reach.LINE_OR_REST, "rubocop:(?:disable|todo)", _AFTER_SPACE),
    _Form("rubocop", _Reach.RESUME, "rubocop:enable", _AFTER_SPACE),
    _Form("shellcheck", _Reach.LINE_OR_NEXT, r"shellcheck[ \t]+disable", _AFTER_COLON),
    _Form("sonar", _Reach.LINE, "nosonar", _BRACKETED),
    _Form("pmd", _Reach.LINE, "nopmd"),
    _Form("codeql", _Reach.LINE_OR_NEXT, "codeql|lgtm", r"[ \t]*\[(?P<names>[^\]\n]*)\]"),
)

# A word of a tool's name, and the comments that it obeys. A tool that isn't here may obey any.
_OBEYS = {
    "ruff": {"noqa"},
    "flake8": {"noqa"},
    "bandit": {"nosec"},
    "gosec": {"nosec", "nolint"},
    "golangci": {"nosec", "nolint"},
    "staticcheck": {"nolint"},
    "clang": {"nolint"},
    "semgrep": {"semgrep"},
    "opengrep": {"semgrep"},
    "ast-grep": {"ast-grep"},
    "eslint": {"eslint"},
    "oxlint": {"eslint"},
    "stylelint": {"eslint"},
    "biome": {"biome"},
    "tsc": {"tsc"},
    "mypy": {"typing"},
    "pyright": {"typing"},
    "pylint": {"pylint"},
    "rubocop": {"rubocop"},
    "shellcheck": {"shellcheck"},
    "sonar": {"sonar"},
    "pmd": {"pmd"},
    "codeql": {"codeql"},
}

# The language is not known here, so this matches the strings and comments of most languages.
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""'''
    r"""|'''(?:[^'\\]|\\.|'(?!''))*+'''"""
    r"""|"(?:[^"\\\n]|\\.)*+"|(?<![^\Wbfru])'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
    r"|(?P<comment>(?<![.$])#[^\n]*|(?<![:\\])//[^\n]*|(?<!\S)-- [^\n]*"
    r"|/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/|<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->)",
    re.S | re.I,
)
_COMMENT_LINE = re.compile(r"\s*(?:#|//|/\*|\*|<!--|-- |\{/\*)")


class _Directive(Struct, frozen=True):
    family: str
    names: tuple[str, ...]
    reach: _Reach
    """`LINE`, `REST`, `RESUME` or `FILE`: the others are settled by where the comment stands."""
    line: int


def silenced(source: str, start_line: int, end_line: int, rule: str, tool: str | None) -> bool:
    """Whether a comment silences `rule` on those lines. `tool` is a scanner, or None for our own rules."""
    switched_off = False
    for directive in _directives(source, tool):
        if not _covers(directive, rule, tool):
            continue
        if directive.reach is _Reach.FILE:
            return True
        if directive.reach is _Reach.LINE:
            anywhere = directive.names or end_line - start_line < _SHORT_RANGE
            if start_line <= directive.line <= (end_line if anywhere else start_line):
                return True
        elif directive.line <= start_line:
            switched_off = directive.reach is _Reach.REST
    return switched_off


def silencing_comments(source: str, tool: str) -> list[tuple[int, tuple[str, ...]]]:
    """For each comment that silences that scanner: the line from which it applies, and the rules it names."""
    found = _directives(source, tool)
    return [(each.line, each.names) for each in found if each.reach is not _Reach.RESUME]


def _obeys(tool: str | None, family: str) -> bool:
    if family == "findings":
        return True
    if tool is None:
        return family == "ast-grep"
    known = [families for word, families in _OBEYS.items() if word in tool.lower()]
    return not known or any(family in families for families in known)


def _covers(directive: _Directive, rule: str, tool: str | None) -> bool:
    rule = rule.lower()
    for name in directive.names:
        if name in (rule, "all", "*"):
            return True
        if directive.family == "noqa" and tool != "ruff" and re.fullmatch(rf"{re.escape(name)}\d+", rule):
            return True  # flake8 takes the start of a code
        if directive.family == "semgrep" and rule.endswith(f".{name}"):
            return True  # semgrep puts the config's folder before an id
        if directive.family == "nolint" and name == (tool or "").lower():
            return True
    return not directive.names


@lru_cache(maxsize=8)
def _directives(source: str, tool: str | None) -> tuple[_Directive, ...]:
    lowered = source.lower()
    forms = [form for form in _FORMS if _obeys(tool, form.family) and re.search(form.marker, lowered)]
    if not forms:
        return ()
    lines = source.split("\n")
    patterns = [(form, re.compile(form.pattern, re.I | re.M)) for form in forms]
    found = []
    for line, alone, comment in _comments(source):
        for form, pattern in patterns:
            for match in pattern.finditer(comment):
                names = tuple(re.findall(r"[^\s,]+", (match.groupdict().get("names") or "").lower()))
                reach, target = _settle(form, lines, line, line + comment.count("\n"), alone)
                found.append(_Directive(form.family, names, reach, target))
    return tuple(found)


def _comments(source: str) -> Iterator[tuple[int, bool, str]]:
    """Each comment's line, whether no code precedes it there, and its text."""
    line, counted_to = 1, 0
    for match in _STRING_OR_COMMENT.finditer(source):
        if match["comment"]:
            line += source.count("\n", counted_to, match.start())
            counted_to = match.start()
            before = source[source.rfind("\n", 0, counted_to) + 1 : counted_to].strip()
            yield line, not before or (before == "{" and match[0].startswith("/*")), match[0]


def _settle(form: _Form, lines: list[str], first: int, last: int, alone: bool) -> tuple[_Reach, int]:
    if form.reach is _Reach.NEXT_LINE:
        return _Reach.LINE, last + 1
    if form.reach is _Reach.LINE_OR_REST:
        return _Reach.REST if alone else _Reach.LINE, first
    if form.reach is not _Reach.LINE_OR_NEXT:
        return form.reach, first
    if not alone:
        return _Reach.LINE, first
    if form.family == "ast-grep" and first == 1 and not "".join(lines[1:2]).strip():
        return _Reach.FILE, first  # ast-grep's own form for a whole file
    while last < len(lines) and _COMMENT_LINE.match(lines[last]):
        last += 1
    return _Reach.LINE, last + 1
