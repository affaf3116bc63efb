"""Source files whose lines keep a label while they are edited, so that the right answer is known."""

import re
import subprocess
from dataclasses import dataclass
from importlib import import_module
from itertools import count

from tree_sitter import Language, Parser

WORD = re.compile(r"[A-Za-z_]\w+")
_LABELS = count()


class UnsuitableError(Exception):
    """The change cannot be made in these files, so others are drawn."""


def require(condition):
    if not condition:
        raise UnsuitableError
    return condition


@dataclass(frozen=True)
class Dialect:
    suffix: str
    grammar: str
    functions: tuple
    formatter: tuple
    helper: tuple
    """The lines that open and close a new function."""
    call: str
    uses_rope: bool = False
    """Renames and extractions are made by rope, a refactoring tool, and not by a script."""

    def parse(self, text):
        module, factory = self.grammar.split(".")
        return Parser(Language(getattr(import_module(module), factory)())).parse(text.encode()).root_node


def _script(suffix, grammar):
    formatter = ("prettier", f"--stdin-filepath=x{suffix}", "--print-width=60", "--no-semi", "--tab-width=3")
    functions = ("function_declaration", "method_definition")
    return Dialect(suffix, grammar, functions, formatter, ("function {}() {{", "}}"), "{}();")


DIALECTS = {
    "python": Dialect(
        ".py",
        "tree_sitter_python.language",
        ("function_definition",),
        ("ruff", "format", "--isolated", "--line-length=60", "--config=format.quote-style='single'", "-"),
        ("def {}():", ""),
        "{}()",
        uses_rope=True,
    ),
    "javascript": _script(".js", "tree_sitter_javascript.language"),
    "typescript": _script(".ts", "tree_sitter_typescript.language_typescript"),
    "go": Dialect(
        ".go",
        "tree_sitter_go.language",
        ("function_declaration", "method_declaration"),
        ("gofmt", "-s"),
        ("func {}() {{", "}}"),
        "{}()",
    ),
    "rust": Dialect(
        ".rs",
        "tree_sitter_rust.language",
        ("function_item",),
        ("rustfmt", "--edition=2021", "--config=max_width=60,hard_tabs=true,reorder_imports=false"),
        ("fn {}() {{", "}}"),
        "{}();",
    ),
}


@dataclass(frozen=True)
class Line:
    text: str
    labels: frozenset = frozenset()

    def reworded(self, text):
        return Line(text, self.labels)


def labelled(text):
    return [Line(line, frozenset({next(_LABELS)})) for line in text.removesuffix("\n").split("\n")]


def copied(lines):
    """A copy of the lines, with new labels, so that it counts as different code."""
    return labelled(text_of(lines))


def text_of(lines):
    return "".join(f"{line.text}\n" for line in lines)


@dataclass(frozen=True)
class Piece:
    """Whole lines of a file, counted from 0, and the node that they hold."""

    rows: slice
    node: object

    @property
    def name(self):
        return self.node.child_by_field_name("name").text.decode()


def piece(node):
    outer = node.parent if node.parent.type in ("decorated_definition", "export_statement") else node
    first = outer
    while (earlier := first.prev_named_sibling) and earlier.type in ("attribute_item", "decorator"):
        first = earlier
    end = outer.end_point
    return Piece(slice(first.start_point.row, end.row + bool(end.column)), node)


def descendants(node):
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.named_children)


def has_own_lines(node, lines):
    before = lines[node.start_point.row].text.encode()[: node.start_point.column]
    row = min(node.end_point.row, len(lines) - 1)
    after = lines[row].text.encode()[node.end_point.column :] if node.end_point.column else b""
    return before.strip() in (b"", b"export") and not after.strip()


def functions_in(lines, dialect):
    nodes = descendants(dialect.parse(text_of(lines)))
    return [piece(node) for node in nodes if node.type in dialect.functions and has_own_lines(node, lines)]


def statements_in(node, lines):
    """The statements directly inside a file or a function."""
    body = node.child_by_field_name("body") or node
    if body.named_child_count == 1 and body.named_children[0].type == "statement_list":
        body = body.named_children[0]
    children = [child for child in body.named_children if not re.search("comment|attribute", child.type)]
    return [piece(child) for child in children if has_own_lines(child, lines)]


def run_tool(command, lines):
    done = subprocess.run(command, input=text_of(lines), capture_output=True, text=True)
    require(done.returncode == 0)
    return done.stdout


def relabelled(lines, text):
    """Labels the output of a tool that keeps the words in order. Each word brings its line's labels."""
    owners = {}
    for line in lines:
        for word in WORD.findall(line.text):
            owners.setdefault(word, []).append(line.labels)
    counts = dict.fromkeys(owners, 0)
    for word in WORD.findall(text):
        counts[word] = counts.get(word, 0) + 1
    require(all(len(owners.get(word, ())) == found for word, found in counts.items()))
    return [
        Line(line, frozenset().union(*(owners[word].pop(0) for word in WORD.findall(line))))
        for line in text.removesuffix("\n").split("\n")
    ]


def relabelled_by_text(lines, text):
    """Labels the output of a tool that moves whole lines. Lines that are not unique get no label."""
    rows = text.removesuffix("\n").split("\n")
    owners = {}
    for line in lines:
        owners.setdefault(line.text.strip(), []).append(line.labels)
    unique = {key: labels[0] for key, labels in owners.items() if len(labels) == 1}
    once = {row.strip() for row in rows if sum(other.strip() == row.strip() for other in rows) == 1}
    return [
        Line(row, unique.get(row.strip(), frozenset()) if row.strip() in once else frozenset())
        for row in rows
    ]
