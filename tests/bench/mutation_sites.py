"""Real calls in real source, and the rules that flag them, for the mutation benchmark."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ast_grep_py import SgRoot

RULE_FILE = ".findings/rules/flagged.yml"
SHAPES = ("forbidden call", "missing argument", "missing check")


@dataclass(frozen=True)
class Dialect:
    """Just enough of a language to write small changes in it."""

    name: str
    suffix: str
    call: str
    arguments: str
    functions: tuple[str, ...]
    blocks: tuple[str, ...]
    end: str
    comment: str
    variable: str
    helper: str
    new_file: str


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            name="python",
            suffix=".py",
            call="call",
            arguments="argument_list",
            functions=("function_definition",),
            blocks=("block",),
            end="",
            comment="#",
            variable="{name} = {value}",
            helper="def {name}({parameter}):\n    return {value}\n",
            new_file="{code}",
        ),
        Dialect(
            name="javascript",
            suffix=".js",
            call="call_expression",
            arguments="arguments",
            functions=("function_declaration",),
            blocks=("statement_block",),
            end=";",
            comment="//",
            variable="const {name} = {value};",
            helper="function {name}({parameter}) {{\n  return {value};\n}}\n",
            new_file="{code}",
        ),
        Dialect(
            name="go",
            suffix=".go",
            call="call_expression",
            arguments="argument_list",
            functions=("function_declaration", "method_declaration"),
            blocks=("block", "statement_list"),
            end="",
            comment="//",
            variable="{name} := {value}",
            helper="func {name}({parameter} any) any {{\n\treturn {value}\n}}\n",
            new_file="package app\n\n{code}",
        ),
        Dialect(
            name="java",
            suffix=".java",
            call="method_invocation",
            arguments="argument_list",
            functions=("method_declaration",),
            blocks=("block",),
            end=";",
            comment="//",
            variable="var {name} = {value};",
            helper="static Object {name}(Object {parameter}) {{\n    return {value};\n}}\n",
            new_file="class {stem} {{\n{code}}}\n",
        ),
    )
}


@dataclass(frozen=True)
class Site:
    """A call that is the only one of its callee on its lines. Ranges are offsets into `text`."""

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
    is_only_statement: bool

    @property
    def lines(self):
        return tuple(self.text.count("\n", 0, offset) + 1 for offset in self.call)

    @property
    def indent(self):
        return re.match(r"[ \t]*", self.text[self.statement[0] :])[0]

    def part(self, extent):
        return self.text[extent[0] : extent[1]]


def parses(text, dialect):
    return SgRoot(text, dialect.name).root().find(kind="ERROR") is None


def source_files(folder, dialect):
    """Files of ordinary size, without tests: those repeat a few calls endlessly."""
    return [
        file
        for file in sorted(Path(folder).rglob(f"*{dialect.suffix}"))
        if file.is_file()
        and 2_000 < file.stat().st_size < 40_000
        and not re.search(r"test|tst|vendor|\.min\.", str(file.relative_to(folder)), re.I)
    ]


def sites_in(text, dialect):
    root = SgRoot(text, dialect.name).root()
    found = (_site(text, dialect, call) for call in root.find_all(kind=dialect.call))
    return [site for site in found if site]


def _site(text, dialect, call):
    arguments = call.field("arguments")
    if arguments is None or arguments.kind() != dialect.arguments or not arguments.named_children():
        return None
    callee = text[_extent(call)[0] : _extent(arguments)[0]]
    chain = [call, *call.ancestors()]
    function = next((node for node in chain if node.kind() in dialect.functions), None)
    statement = next((node for node in chain[:-1] if node.parent().kind() in dialect.blocks), None)
    if not re.fullmatch(r"[A-Za-z]\w{2,}(\.\w+)?", callee) or function is None or statement is None:
        return None
    whole = function.parent() if function.parent().kind() == "decorated_definition" else function
    lines, function_lines = _whole_lines(text, statement), _whole_lines(text, whole)
    if not lines or not function_lines or lines[0] <= function_lines[0]:
        return None
    code = text[lines[0] : lines[1]]
    is_plain = code.count("\n") <= 4 and code.count(f"{callee}(") == 1 and not re.search(r"#|//|/\*", code)
    name = function.field("name")
    if not is_plain or name.text() == callee.split(".")[-1] or re.search(r",\s*\)$|\*", arguments.text()):
        return None
    start, end = _extent(arguments)
    alone = sum("comment" not in node.kind() for node in statement.parent().named_children()) == 1
    return Site(
        dialect,
        text,
        callee,
        _extent(call),
        (start + 1, end - 1),
        lines,
        function_lines,
        _extent(name),
        alone,
    )


def _extent(node):
    return node.range().start.index, node.range().end.index


def _whole_lines(text, node):
    start, end = _extent(node)
    first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end - 1) + 1
    return (first, last) if last and not text[first:start].strip() and not text[end:last].strip() else None


def rule_text(site, shape, **more):
    """YAML, in its JSON form."""
    dialect = site.dialect
    pattern = f"{site.callee}($$$)"
    if dialect.name == "go":
        pattern = {"context": f"func f() {{ {pattern} }}", "selector": dialect.call}
    rule = {"pattern": pattern}
    if shape == "missing argument":
        rule["not"] = {"has": {"field": "arguments", "has": {"regex": "time_limit$"}}}
    elif shape == "missing check":
        checked = {"follows": {"regex": r"^check_input\("}}
        rule["not"] = {"inside": {"stopBy": {"any": [{"kind": kind} for kind in dialect.blocks]}, **checked}}
    return json.dumps(
        {"id": "flagged", "language": dialect.name, "rule": rule, "ignores": ["legacy/**"], **more}
    )
