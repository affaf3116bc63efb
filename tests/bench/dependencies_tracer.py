"""Records what happens at each statement of a function while tests run."""

import ast
import re
import sys
from collections import defaultdict

from tests.bench.dependencies_edits import statements

MAX_CALLS = 40
MAX_VISITS = 20
_ADDRESS = re.compile(r"0x[0-9a-f]+")


def snapshot(value, depth=2):
    """A comparable picture of a value. It runs none of the project's code."""
    if value is None or type(value) in (bool, int, float, str, bytes):
        return _ADDRESS.sub("", repr(value)[:200])
    name = type(value).__name__
    if depth == 0:
        return name
    if type(value) in (list, tuple):
        return name, [snapshot(each, depth - 1) for each in value[:20]]
    if type(value) in (set, frozenset):
        return name, sorted(str(snapshot(each, 0)) for each in value)
    if type(value) is dict:
        return name, [(snapshot(key, 0), snapshot(each, depth - 1)) for key, each in list(value.items())[:40]]
    return name


def _chain(node):
    """`a.b.c` as its names, or None for any other expression."""
    if isinstance(node, ast.Attribute):
        head = _chain(node.value)
        return head and (*head, node.attr)
    return (node.id,) if isinstance(node, ast.Name) else None


def _variables(statement, context):
    inner = {id(node.value) for node in ast.walk(statement) if isinstance(node, ast.Attribute)}
    nodes = (node for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), context))
    chains = {chain for node in nodes if id(node) not in inner and (chain := _chain(node))}
    # The variables of a comprehension or a lambda are not those of the function.
    targets = (each.target for each in ast.walk(statement) if isinstance(each, ast.comprehension))
    hidden = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    hidden |= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
    return sorted(chain for chain in chains if chain[0] not in hidden)


def _values(frame, chains):
    """The stored value of each chain, as far as it can be followed without running a property."""
    found, local = [], frame.f_locals
    for head, *attributes in chains:
        value = local.get(head)
        for attribute in attributes:
            try:
                value = object.__getattribute__(value, "__dict__")[attribute]
            except (AttributeError, KeyError, TypeError):
                break
        found.append(snapshot(value))
    return found


class Call:
    """One call of the traced function."""

    def __init__(self, arguments):
        self.arguments = arguments
        self.lines = defaultdict(list)
        """For each statement's line: the values that it read, and what it assigned or returned."""
        self.result = None


class Tracer:
    def __init__(self, code, function):
        """`function` is the `ast` node of the code object."""
        self.calls = []
        self._code = code
        self._frames = {}
        self._statements = {line: node for node in statements(function) for line in _lines(node)}
        self._read = {node: _variables(node, ast.Load) for node in self._statements.values()}
        self._assigned = {node: _variables(node, ast.Store) for node in self._statements.values()}

    def __call__(self, frame, event, argument):
        if frame.f_code is not self._code:
            return None
        # A generator's frame is entered again at each turn.
        if frame not in self._frames:
            if len(self.calls) >= MAX_CALLS:
                return None
            call = Call({name: _state(value) for name, value in frame.f_locals.items()})
            self.calls.append(call)
            self._frames[frame] = self._follower(call)
        return self._frames[frame]

    def _follower(self, call):
        running = None

        def note(statement, values):
            if len(call.lines[statement.lineno]) < 2 * MAX_VISITS:
                call.lines[statement.lineno].append(values)

        def follow(frame, event, argument):
            nonlocal running
            statement = self._statements.get(frame.f_lineno) if event == "line" else None
            if running and (event != "line" or statement is not running):
                outcome = argument[0].__name__ if event == "exception" else None
                if event == "return" and isinstance(running, ast.Return):
                    outcome = snapshot(argument)
                note(running, (outcome, _values(frame, self._assigned[running])))
                running = None
            if statement and not running:
                note(statement, _values(frame, self._read[statement]))
                running = statement
            if event == "return":
                call.result = _state(argument), [_state(value) for value in frame.f_locals.values()]
            return follow

        return follow


def _lines(node):
    return range(node.lineno, node.end_lineno + 1)


def _state(value):
    """A deeper picture, with an object's fields."""
    try:
        fields = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        fields = None
    return snapshot(value), snapshot(fields, 3) if type(fields) is dict else None


class Coverage:
    """Which tests call each function of the project, and which functions each calls directly."""

    def __init__(self, files):
        self.test = None
        self.tests = defaultdict(dict)
        self.callees = defaultdict(dict)
        self._files = files

    def __call__(self, frame, event, argument):
        code, caller = frame.f_code, frame.f_back.f_code if frame.f_back else None
        if code.co_filename in self._files and not code.co_name.startswith("<"):
            self.tests[key_of(code)][self.test] = None
            if caller and caller.co_filename in self._files and caller is not code:
                self.callees[key_of(caller)].setdefault(key_of(code), {})[self.test] = None


def key_of(code):
    return code.co_filename, code.co_firstlineno


def traced(tracer, run):
    sys.settrace(tracer)
    try:
        run()
    finally:
        sys.settrace(None)
