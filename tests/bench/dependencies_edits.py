"""Seeded edits to Python functions. They are made with `ast`, and share nothing with the analysis."""

import ast
import copy
from dataclasses import dataclass

SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Raise, ast.Expr, ast.Assert, ast.Delete)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
OPPOSITES = [
    (ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
    (ast.And, ast.Or),
    (ast.Add, ast.Sub),
]
OPPOSITE = {a: b for pair in OPPOSITES for a, b in (pair, pair[::-1])}


@dataclass(frozen=True)
class Edit:
    kind: str
    text: str
    """The whole file after the edit."""
    first: int
    last: int
    """The lines that were replaced."""
    growth: int

    def moved(self, line):
        """Where a line is after the edit, or None if the edit touched it."""
        if self.first <= line <= self.last:
            return None
        return line + self.growth if line > self.last else line


def own_nodes(function):
    """The nodes that run as part of the function itself: no annotations, and no nested functions."""
    stack = [*function.body[bool(ast.get_docstring(function)) :]]
    while stack:
        node = stack.pop()
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.JoinedStr)):
            stack += [
                each for each in ast.iter_child_nodes(node) if each is not getattr(node, "annotation", 0)
            ]


def statements(function):
    simple = (node for node in own_nodes(function) if isinstance(node, SIMPLE))
    return sorted(simple, key=lambda node: node.lineno)


def edits_of(function, random):
    """Every edit that is tried on a function, as a kind, a node and what replaces the node."""
    nodes = sorted(
        (node for node in own_nodes(function) if hasattr(node, "lineno")),
        key=lambda node: (node.lineno, node.col_offset),
    )
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names = sorted(names | {each.arg for each in function.args.args} - {"self", "cls"})
    for default in (*function.args.defaults, *filter(None, function.args.kw_defaults)):
        if isinstance(default, ast.Constant):
            yield "default", default, _other_constant(default.value)
    for node in nodes:
        if isinstance(node, ast.Constant):
            yield "constant", node, _other_constant(node.value)
        elif isinstance(node, ast.Compare | ast.BoolOp | ast.BinOp) and (flipped := _flipped(node)):
            yield "operator", node, flipped
        elif isinstance(node, ast.If | ast.While | ast.IfExp):
            yield "condition", node.test, f"(not ({ast.unparse(node.test)}))"
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names:
            yield "variable", node, random.choice(names)
        elif isinstance(node, SIMPLE):
            yield from _statement_edits(node, names, random)


def _statement_edits(node, names, random):
    original = ast.unparse(node)
    margin = "\n" + " " * node.col_offset
    yield "deletion", node, "pass"
    if names:
        name = random.choice(names)
        yield "early exit", node, f"if {name}:{margin}    return None{margin}{original}"
        yield "assignment", node, f"{name} = {random.choice(['None', '0', repr('x')])}{margin}{original}"
    if isinstance(node, ast.Expr | ast.AugAssign):
        yield "repetition", node, f"{original}{margin}{original}"
    if isinstance(node, ast.Assign | ast.Return) and node.value:
        yield "new call", node.value, f"str({ast.unparse(node.value)})"


def _other_constant(value):
    if isinstance(value, bool) or value is None:
        return repr(not value)
    if isinstance(value, str | bytes):
        return repr(value + type(value)(*(["x"] if isinstance(value, str) else [b"x"])))
    return repr(value + 1) if isinstance(value, int | float) else "None"


def _flipped(node):
    node = copy.deepcopy(node)
    operator = type(node.ops[0] if isinstance(node, ast.Compare) else node.op)
    if operator not in OPPOSITE:
        return None
    if isinstance(node, ast.Compare):
        node.ops[0] = OPPOSITE[operator]()
    else:
        node.op = OPPOSITE[operator]()
    return f"({ast.unparse(node)})"


def applied(text, kind, node, replacement):
    lines = text.encode().split(b"\n")
    head, tail = lines[node.lineno - 1][: node.col_offset], lines[node.end_lineno - 1][node.end_col_offset :]
    lines[node.lineno - 1 : node.end_lineno] = [head + replacement.encode() + tail]
    growth = replacement.count("\n") - (node.end_lineno - node.lineno)
    return Edit(kind, b"\n".join(lines).decode(), node.lineno, node.end_lineno, growth)
