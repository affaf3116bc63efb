"""The names that a file gives to other things: variables, constants and imports."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct

from findings.rules.matching import Searchable
from findings.syntax.languages import rule_syntax

_LONGEST_VALUE = 2_000
_TARGET_FIELDS = ("left", "name", "pattern", "declarator")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+)*")
_REQUIRE = re.compile(r"""require\(\s*["'](?:node:)?(?:[^"']*/)?([\w$]+)["']\s*\)""")
_LISTED = re.compile(r"([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?")
_MODULE = r"""["'](?:node:)?(?:[^"'\n]*/)?(?P<module>[\w$]+)[^"'\n/]*["']"""

# Each gives a `module`, with the `name` that stands for it or the `members` taken from it.
_IMPORTS = tuple(
    re.compile(pattern, re.M)
    for pattern in (
        r"^[ \t]*from[ \t]+\.*(?P<module>[\w.]*)[ \t]+import[ \t]*(?P<members>\([^()]*\)|[^\n#;]*)",
        r"(?:^[ \t]*import|,)[ \t]+(?P<module>[\w.]+)[ \t]+as[ \t]+(?P<name>\w+)",
        rf"^[ \t]*import[ \t]+(?:\*[ \t]*as[ \t]+)?(?P<name>[\w$]+)"
        rf"(?:,\s*\{{[^{{}}]*\}})?\s+from\s+{_MODULE}",
        rf"^[ \t]*import[ \t]+(?:[\w$]+,\s*)?\{{(?P<members>[^{{}}]*)\}}\s*from\s+{_MODULE}",
        rf"^[ \t]*(?:import[ \t]+)?(?!import|return)(?P<name>\w+|\.)[ \t]+{_MODULE}[ \t]*$",
        r"^[ \t]*import[ \t]+static[ \t]+[\w.]*?(?P<module>\w+)\.(?P<members>\w+|\*)[ \t]*;",
        r"^[ \t]*use[ \t]+(?P<module>[\w:]+)[ \t]+as[ \t]+(?P<name>\w+)",
    )
)

EVERY_NAME = "*"


class Binding(Struct, frozen=True):
    name: str
    """`EVERY_NAME` for an import of all that a module has."""
    value: str
    start_line: int
    end_line: int
    imported: bool = False

    @property
    def lines(self) -> range:
        return range(self.start_line, self.end_line + 1)


def bindings(source: Searchable) -> list[Binding]:
    return [*_assignments(source), *_imports(source.text)]


@cache
def _assignment_rule(language: str) -> Any:
    return {"rule": {"any": [{"kind": kind} for kind in rule_syntax(language).assignments.split()]}}


def _assignments(source: Searchable) -> Iterator[Binding]:
    if not rule_syntax(source.language).assignments or source.root is None:
        return
    latest: dict[str, str] = {}
    for node in source.root.find_all(_assignment_rule(source.language)):
        target = next(filter(None, map(node.field, _TARGET_FIELDS)), None)
        value = node.field("right") or node.field("value") or node.children()[-1]
        if target is None or value.range().start.index <= target.range().start.index:
            continue
        extent = node.range()
        first, last = extent.start.line + 1, extent.end.line + 1
        name, text = target.text().lstrip("*& "), value.text()
        if _DOTTED.fullmatch(name):
            operator = node.field("operator")
            if operator and operator.text() == "+=":
                text = f"{name} + {text}"
            # A string that is put together in steps stands for all of them.
            if text.startswith(f"{name} ") and len(latest.get(name, "")) < _LONGEST_VALUE:
                text = latest.get(name, name) + text.removeprefix(name)
            latest[name] = text
            yield Binding(name, text, first, last)
            if module := _REQUIRE.match(text):
                yield Binding(name, module[1] + text[module.end() :], first, last, imported=True)
        elif name.startswith("{"):
            for owner in {text, _REQUIRE.sub(r"\1", text)}:
                yield from _members(owner, name, first, last)


def _imports(text: str) -> Iterator[Binding]:
    for pattern in _IMPORTS:
        line, counted_to = 1, 0
        for found in pattern.finditer(text):
            line += text.count("\n", counted_to, found.start())
            counted_to = found.start()
            last = line + found[0].count("\n")
            if name := found.groupdict().get("name"):
                yield Binding(EVERY_NAME if name == "." else name, found["module"], line, last, imported=True)
            else:
                yield from _members(found["module"], found["members"], line, last)


def _members(module: str, listed: str, first: int, last: int) -> Iterator[Binding]:
    if listed.strip() == "*":
        yield Binding(EVERY_NAME, module, first, last, imported=True)
    for member, alias in _LISTED.findall(listed):
        yield Binding(alias or member, f"{module}.{member}".lstrip("."), first, last, imported=True)
        if alias:
            yield Binding(alias, member, first, last, imported=True)
