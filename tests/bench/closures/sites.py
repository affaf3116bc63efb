"""The calls in a program on which a finding can be recorded."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ast_grep_py import SgRoot

from findings.syntax.naming import SymbolKind
from findings.syntax.source import Source
from tests.bench.closures.dialects import Dialect

_CALL = re.compile(r"([A-Za-z]\w{2,}(?:(?:\.|::)\w+)?)\(([^()]+(?:\([^()]*\)[^()]*)*)\)")
_COMMAND = re.compile(r"([a-z]+_\w+) (.+)")


@dataclass(frozen=True)
class Site:
    """A call that is the only one of its callee in its statement. Ranges are offsets into `text`."""

    dialect: Dialect
    text: str
    callee: str
    call: tuple[int, int]
    arguments: tuple[int, int]
    """Without the brackets."""
    statement: tuple[int, int]
    """Whole lines, as is `function`."""
    function: tuple[int, int]
    name: tuple[int, int]
    """Of the function."""
    is_only_statement: bool

    @property
    def lines(self):
        return tuple(self.text.count("\n", 0, offset) + 1 for offset in self.call)

    @property
    def indent(self):
        return re.match(r"[ \t]*", self.text[self.statement[0] :])[0]

    @property
    def owner(self):
        return re.sub(r"(?:\.|::)?\w+$", "", self.callee)

    @property
    def member(self):
        return re.search(r"\w+$", self.callee)[0]

    def part(self, extent):
        return self.text[extent[0] : extent[1]]


def parses(text, dialect):
    is_sound = not Source(f"a{dialect.suffix}", text).structure.errors
    return is_sound and SgRoot(text, dialect.name).root().find(kind="ERROR") is None


@lru_cache(maxsize=64)
def sites_in(text, dialect):
    root, source = SgRoot(text, dialect.name).root(), Source(f"a{dialect.suffix}", text)
    calls = root.find_all(any=[{"kind": kind} for kind in dialect.calls.split()])
    return [site for call in calls if (site := _site(source, dialect, call))]


def _site(source, dialect, call):
    text, (start, end) = source.text, _extent(call)
    parts = (_CALL if "(" in dialect.call else _COMMAND).fullmatch(call.text())
    function = source.symbol_around(start, end)
    if not parts or function is None or function.kind is not SymbolKind.FUNCTION:
        return None
    chain = [call, *call.ancestors()]
    statement = next((node for node in chain[:-1] if node.parent().kind() in dialect.blocks.split()), None)
    lines = statement and _whole_lines(text, *_extent(statement))
    function_lines = _whole_lines(text, function.start, function.end)
    if not lines or not function_lines or lines[0] <= function_lines[0]:
        return None
    code, callee = text[lines[0] : lines[1]], parts[1]
    member = re.search(r"\w+$", callee)[0]
    is_plain = code.count("\n") <= 4 and code.count(member) == 1 and not re.search(r"#|//|/\*", code)
    is_named = function.own_name == text[slice(*function.name_range)] != member
    if not is_plain or not is_named or re.search(r",\s*$|\*|\.\.\.|\bfor\b|^\s*$", parts[2]):
        return None
    siblings = [node for node in statement.parent().named_children() if "comment" not in node.kind()]
    return Site(
        dialect,
        text,
        callee,
        (start, end),
        (start + parts.start(2), start + parts.end(2)),
        lines,
        function_lines,
        function.name_range,
        len(siblings) == 1,
    )


def _extent(node):
    return node.range().start.index, node.range().end.index


def _whole_lines(text, start, end):
    first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end - 1) + 1
    return (first, last) if last and not text[first:start].strip() and not text[end:last].strip() else None
