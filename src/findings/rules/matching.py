"""Runs rules on one text."""

import json
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from findings.rules.definition import METAVARIABLE, Query, Rule
from findings.rules.embedded import embedded_code, is_embedded
from findings.rules.prefilter import may_match
from findings.syntax.limits import limit_passed
from findings.syntax.suppressions import silenced
from findings.text.printable import one_line
from findings.text.secrets import mask

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_SEARCHED_CHARACTERS = 50_000_000
REGEX_SECONDS = 2
SYNTAX_ERRORS = "it has syntax errors"
RUNAWAY = f"the regular expression ran for more than {REGEX_SECONDS} s on it"

_DEFINITION = re.compile(
    r"(?:generator_)?(?:function|method|constructor|class|interface|enum|record|object|struct|trait)"
    r"(?:_definition|_declaration|_item|_specifier)|(?:singleton_)?method|class"
)
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "func_literal", "lambda"})
_CALL = re.compile(r"(?:new |await )?[\w$.:]+\(")
_NAME = re.compile(r"[\w$]+")
_ONE_QUOTE = bytes.maketrans(b"'", b'"')
_NEARBY_CHARACTERS = 400
_LONGEST_VARIABLE = 80
"""Of the code that a metavariable puts into a condition."""


class Hit(Struct, frozen=True, array_like=True, gc=False):
    """A match in one text, with checksums by which it is recognised in another version."""

    start_line: int
    end_line: int
    start_column: int
    end_column: int
    silenced: bool
    scope: tuple[str, ...]
    """The names of the definitions around it, outermost first."""
    text: str
    """The checksum of the matched text."""
    around: str
    """The checksum of its lines, with the line before and the line after."""
    body: str
    """The checksum of the innermost definition, without its name. Empty at top level."""
    is_call: bool
    condition: str = ""
    """The rule's condition with its metavariables filled in. Empty if it has none."""


class Reading(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """What one rule found in one text."""

    hits: tuple[Hit, ...] = ()
    trouble: str | None = None
    """Why there may be more matches than these."""


NOTHING = Reading()


def squeezed(text: str) -> str:
    """The text without white space, commas and semicolons, and with one kind of quote."""
    return _squeezed(text.encode("utf-8", "surrogatepass")).decode("utf-8", "surrogatepass")


def checksum(text: str) -> str:
    """Memos store it, so it must never change."""
    return f"{zlib.crc32(_squeezed(text.encode('utf-8', 'replace'))):08x}"


def _squeezed(data: bytes) -> bytes:
    """Bytes are translated many times as fast as text is."""
    return data.translate(_ONE_QUOTE, b" \t\n,;")


@cache
def _config(config: str) -> Any:
    return json.loads(config)


@cache
def _is_definition(kind: str) -> bool:
    return _DEFINITION.fullmatch(kind) is not None


class Searchable:
    """A text in one language ("" for plain text). It is parsed once, and only if a rule needs that."""

    def __init__(self, text: str, language: str) -> None:
        self.text = text
        self.language = language
        self._bodies: dict[int, str] = {}

    @classmethod
    def of_file(cls, path: str, text: str, language: str) -> "Searchable":
        """The part of the file that is in that language."""
        return cls(embedded_code(text, language) if is_embedded(path, language) else text, language)

    def read(self, rule: Rule) -> Reading:
        query = rule.query
        if query.regex:
            if len(self.text) > MAX_SEARCHED_CHARACTERS:
                return Reading(trouble=f"it has more than {MAX_SEARCHED_CHARACTERS:,} characters")
            try:
                return Reading(tuple(self._regex_hits(rule)))
            except (TimeoutError, MemoryError):
                return Reading(trouble=RUNAWAY)
        if not self.may_match(query):
            return NOTHING
        if self.root is None:
            return Reading(trouble=self.trouble)
        nodes = self.nodes(query)
        # A statement and its only expression may both match: that is one place.
        hits = dict.fromkeys(self._node_hit(rule, node) for node in nodes)
        return Reading(tuple(hits), self.trouble)

    def nodes(self, query: Query) -> list["SgNode"]:
        """What an ast-grep rule matches."""
        return self.root.find_all(_config(query.config)) if self.root else []

    def spans(self, query: Query) -> list[tuple[int, int]]:
        """What a regular expression matches. It raises `TimeoutError` if that takes too long."""
        import regex

        found = regex.finditer(query.regex, self.text, regex.MULTILINE, timeout=REGEX_SECONDS)
        return [match.span() for match in found if match.end() > match.start()]

    def may_match(self, query: Query) -> bool:
        return may_match(query.config, self.language, self.text)

    @cached_property
    def root(self) -> "SgNode | None":
        from ast_grep_py import SgRoot

        return None if self._past_limit else SgRoot(self.text, self.language).root()

    @cached_property
    def trouble(self) -> str | None:
        if self.root is None:
            return self._past_limit
        return SYNTAX_ERRORS if self.root.find(kind="ERROR") else None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _past_limit(self) -> str | None:
        limit = limit_passed(self.text)
        return limit and f"it {limit}"

    def _node_hit(self, rule: Rule, node: "SgNode") -> Hit:
        extent = node.range()
        start, end = extent.start, extent.end
        hit = self._hit(
            rule, (start.line, start.column), (end.line, end.column), node.text(), *self._scope(node)
        )
        if not rule.variables:
            return hit
        return replace(hit, condition=METAVARIABLE.sub(partial(self._filled_in, rule, node), rule.condition))

    def _filled_in(self, rule: Rule, node: "SgNode", variable: re.Match[str]) -> str:
        name = variable[1]
        if name not in rule.variables:
            return variable[0]
        single = node.get_match(name)
        nodes = [single] if single else node.get_multiple_matches(name)
        text = self.text[nodes[0].range().start.index : nodes[-1].range().end.index] if nodes else ""
        return one_line(mask(node.get_transformed(name) or text), _LONGEST_VARIABLE)

    def _regex_hits(self, rule: Rule) -> Iterator[Hit]:
        spans = self.spans(rule.query)
        starts = [0, *accumulate(len(line) + 1 for line in self.lines)] if spans else []
        for span in spans:
            start, end = ((line := bisect_right(starts, at) - 1, at - starts[line]) for at in span)
            yield self._hit(rule, start, end, self.text[span[0] : span[1]], (), "")

    def _hit(
        self,
        rule: Rule,
        start: tuple[int, int],
        end: tuple[int, int],
        text: str,
        scope: tuple[str, ...],
        body: str,
    ) -> Hit:
        (first, start_column), (last, end_column) = start, end
        if end_column == 0 and last > first:
            last, end_column = last - 1, len(self.lines[last - 1])
        before = self.lines[first][max(0, start_column - _NEARBY_CHARACTERS) : start_column]
        after = self.lines[last][end_column : end_column + _NEARBY_CHARACTERS]
        around = self._neighbour(first, -1) + before + text + after + self._neighbour(last, 1)
        names = (rule.id, *rule.former_ids)
        is_silenced = any(silenced(self.text, first + 1, last + 1, name, None) for name in names)
        return Hit(
            start_line=first + 1,
            end_line=last + 1,
            start_column=start_column,
            end_column=end_column,
            silenced=is_silenced,
            scope=scope,
            text=checksum(text),
            around=checksum(around),
            body=body,
            is_call=text.endswith(")") and _CALL.match(text) is not None,
        )

    def _neighbour(self, line: int, step: int) -> str:
        line += step
        while 0 <= line < len(self.lines):
            if text := self.lines[line][:_NEARBY_CHARACTERS].strip():
                return text
            line += step
        return ""

    def _scope(self, node: "SgNode") -> tuple[tuple[str, ...], str]:
        names: list[str] = []
        body = ""
        for outer in (node, *node.ancestors()):
            if name := _defined_name(outer):
                if not names:
                    body = self._body(outer, name)
                names.append(name)
                if receiver := outer.field("receiver"):
                    names += _NAME.findall(receiver.text().partition("[")[0])[-1:]
        return tuple(reversed(names)), body

    def _body(self, definition: "SgNode", name: str) -> str:
        start = definition.range().start.index
        if start not in self._bodies:
            self._bodies[start] = checksum((definition.field("body") or definition).text().replace(name, ""))
        return self._bodies[start]


def _defined_name(node: "SgNode") -> str | None:
    kind = node.kind()
    if _is_definition(kind):
        name = node.field("name") or node.field("declarator")
        name = name or next((child for child in node.children() if "identifier" in child.kind()), None)
    elif kind in _FUNCTION_VALUES and (holder := node.parent()):
        name = holder.field("key") or holder.field("left") or holder.field("name") or holder.field("property")
        if holder.kind() == "keyword_argument":
            return None
    else:
        return None
    words = _NAME.findall(name.text().partition("(")[0]) if name else []
    return words[-1] if words else None
