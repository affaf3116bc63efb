"""Does an edit that changes what happens at a line make a finding on that line ask for a review?

    python -m tests.bench.dependencies PROJECT --source src --edits 300 --seed 1

PROJECT is a Python project whose pytest suite runs here; other options go to pytest.
Each round picks a function that the tests call, and edits it or a function that it was seen to call.
Some of its tests run under a tracer, before and after.
A statement is affected if it is reached a different number of times, or reads, assigns, returns or raises
something else, in a call that got the same arguments. Every affected statement is then flagged in turn.
"""

import argparse
import ast
import gc
import json
import os
import pickle
import signal
import sys
import time
import types
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import pytest
from _pytest.runner import runtestprotocol

from findings.anchors.dependencies.reader import DependencyReader
from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.trees import MemoryTree
from tests.bench.dependencies_edits import FUNCTIONS, applied, edits_of, statements
from tests.bench.dependencies_tracer import Coverage, Tracer, key_of, traced

TESTS_A_ROUND = 2


def in_child(task, seconds):
    """The task's result from a forked process, so that nothing it does lasts. None if it fails or hangs."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            signal.alarm(5 * seconds)
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(task(), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        data = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(data) if data else None


def first_line(function):
    return min(node.lineno for node in (function, *function.decorator_list))


def functions_in(text):
    return {first_line(node): node for node in ast.walk(ast.parse(text)) if isinstance(node, FUNCTIONS)}


def codes_in(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def affected_lines(before, after, moved, any_arguments):
    """The lines that differ in the first call that differs at all. Later calls may differ by its results."""
    found = set()
    for old_calls, new_calls in zip(before, after, strict=True):
        for old, new in zip(old_calls, new_calls, strict=False):
            if old.arguments != new.arguments and not any_arguments:
                break
            lines = {line for line in moved if old.lines.get(line) != new.lines.get(moved[line])}
            found |= lines
            if lines or old.result != new.result:
                break
    return found


class Oracle:
    """A pytest plugin that takes the place of the usual run."""

    def __init__(self, root, source, wanted, seed, seconds):
        self.root, self.wanted, self.random = root, wanted, Random(seed)
        self.texts = {str(path): path.read_text() for path in sorted((root / source).rglob("*.py"))}
        self.nodes = {path: functions_in(text) for path, text in self.texts.items()}
        self.deadline = time.monotonic() + seconds
        self.cases = []
        # A second run of the unedited code shows whether its trace is repeatable.
        self.unedited = cache(lambda key, tests, run: in_child(lambda: self.trace(key, tests), 1))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Describing a failure takes far longer than running the test, and nobody reads it."""
        outcome = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def pytest_runtestloop(self, session):
        self.items = session.items
        self.functions = {
            key_of(each.__code__): each
            for each in gc.get_objects()
            if type(each) is types.FunctionType and "<locals>" not in each.__code__.co_qualname
        }
        gc.disable()
        gc.freeze()
        tests, callees = in_child(self.coverage, 120)
        known = [key for key in sorted(tests) if self.is_editable(key) and statements(self.node(key))]
        tried = set()
        for _ in range(30 * self.wanted):
            flagged = edited = self.random.choice(known)
            covering = tests[flagged]
            if len(self.cases) % 2:
                called = sorted(filter(self.is_editable, callees.get(flagged, ())))
                if not called:
                    continue
                edited = self.random.choice(called)
                covering = callees[flagged][edited]
            text = self.texts[edited[0]]
            if options := list(edits_of(self.node(edited), self.random)):
                edit = applied(text, *self.random.choice(options))
                if edit.text not in tried and edit.text != text:
                    tried.add(edit.text)
                    self.try_edit(flagged, edited, edit, list(covering))
            if len(self.cases) >= self.wanted or time.monotonic() > self.deadline:
                break
        return True

    def node(self, key):
        return self.nodes[key[0]][key[1]]

    def is_editable(self, key):
        return key in self.functions and key[1] in self.nodes[key[0]]

    def coverage(self):
        coverage = Coverage(set(self.texts))
        for coverage.test, item in enumerate(self.items):
            traced(coverage, lambda item=item: runtestprotocol(item, log=False))
        return dict(coverage.tests), dict(coverage.callees)

    def try_edit(self, flagged, edited, edit, covering):
        tests = tuple(Random(len(covering)).sample(covering, min(TESTS_A_ROUND, len(covering))))
        before = self.unedited(flagged, tests, 1)
        after = before and in_child(lambda: self.trace(flagged, tests, edited, edit), 1)
        if not after:
            return
        moved = {}
        for node in statements(self.node(flagged)):
            span = range(node.lineno, node.end_lineno + 1)
            places = [edit.moved(line) for line in span] if flagged == edited else span
            # An edit of the flagged statement itself always asks.
            if None not in places:
                moved[node.lineno] = places[0]
        lines = affected_lines(before, after, moved, edit.kind == "default" and flagged == edited)
        again = lines and self.unedited(flagged, tests, 2)
        if again and not affected_lines(before, again, {line: line for line in moved}, True):
            ends = {node.lineno: node.end_lineno for node in statements(self.node(flagged))}
            case = {
                "where": "function" if flagged == edited else "callee",
                "kind": edit.kind,
                "flagged": [(self.relative(flagged[0]), line, ends[line]) for line in sorted(lines)],
                "edited": (self.relative(edited[0]), edit.first),
                "text": edit.text,
            }
            self.cases.append(case)

    def relative(self, path):
        return Path(path).relative_to(self.root).as_posix()

    def trace(self, flagged, tests, edited=None, edit=None):
        """For each test, the calls of the flagged function."""
        function, node = self.functions[flagged], self.node(flagged)
        if edit:
            new_node = self.swap(edited, edit)
            node = new_node if flagged == edited else node
        calls = []
        for test in tests:
            tracer = Tracer(function.__code__, node)
            traced(tracer, lambda test=test: runtestprotocol(self.items[test], log=False))
            calls.append(tracer.calls)
        return calls

    def swap(self, key, edit):
        """Gives the loaded function the edited code and defaults."""
        function, first = self.functions[key], key[1]
        lines = edit.text.split("\n")[first - 1 : self.node(key).end_lineno + edit.growth]
        # Only the function is compiled, on its own lines, and in its class or another block if it has one.
        owner = function.__code__.co_qualname.split(".")[-2:-1]
        header = f"class {owner[0]}:" if owner else "if True:" if lines[0].startswith(" ") else ""
        text = "from __future__ import annotations\n" + header + "\n" * (first - 2) + "\n".join(lines)
        node, codes = functions_in(text)[first], codes_in(compile(text, key[0], "exec"))
        name = function.__code__.co_name
        function.__code__ = next(each for each in codes if (key_of(each), each.co_name) == (key, name))
        defaults = zip(node.args.defaults, function.__defaults__ or (), strict=True)
        function.__defaults__ = tuple(
            new.value if isinstance(new, ast.Constant) else old for new, old in defaults
        )
        for argument, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
            if isinstance(default, ast.Constant):
                function.__kwdefaults__[argument.arg] = default.value
        return node


def missed_places(files, cases):
    """For each case, the affected statements on which a finding would not have asked for a review."""
    bodies, old = MemoryBodies(), MemoryTree(files)
    old_locator, old_reader = Locator(old, bodies), DependencyReader(old, bodies)
    for case in cases:
        new = MemoryTree({**files, case["edited"][0]: case["text"]})
        locator, reader = Locator(new, bodies), DependencyReader(new, bodies)
        anchors = old_locator.anchors([Place(*place) for place in case["flagged"]])
        missed = []
        for anchor, sighting in zip(anchors, locator.locate([(each, None) for each in anchors]), strict=True):
            before = old_reader.read(anchor, callers=False)
            if sighting.anchor and not before.is_current(new):
                changes = reader.changes(before, reader.read(sighting.anchor, callers=False))
                asks = any(change.counts for change in changes)
            else:
                asks = sighting.anchor is None
            missed += [] if asks else [str(anchor.location)]
        yield missed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--source", default="src", help="the folder whose functions are edited")
    parser.add_argument("--edits", type=int, default=300, help="how many edits that affect a statement")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=3600, help="stop making edits after so long")
    parser.add_argument("--cases", type=Path, help="keep the traced edits here, or score those kept before")
    arguments, for_pytest = parser.parse_known_args()
    root = arguments.project.resolve()
    oracle = Oracle(root, arguments.source, arguments.edits, arguments.seed, arguments.seconds)
    if arguments.cases and arguments.cases.exists():
        oracle.cases = json.loads(arguments.cases.read_text())
    else:
        kept = arguments.cases and arguments.cases.resolve()
        os.chdir(root)
        sys.path[:0] = [str(root / "src"), str(root)]
        sys.modules.pop("tests")
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        options = ["-q", "-p", "no:cacheprovider", "--assert=plain", "--continue-on-collection-errors"]
        pytest.main([*options, *for_pytest], plugins=[oracle])
        if kept:
            kept.write_text(json.dumps(oracle.cases))
    files = {oracle.relative(path): text for path, text in oracle.texts.items()}
    counts = Counter()
    for case, missed in zip(oracle.cases, missed_places(files, oracle.cases), strict=True):
        counts.update({f"{case['where']} edits": 1, f"{case['where']} edits with a miss": bool(missed)})
        counts.update({"affected statements": len(case["flagged"]), "missed statements": len(missed)})
        if missed:
            path, line = case["edited"]
            shown = case["text"].split("\n")[line - 1].strip()
            print(f"missed {' '.join(missed)}: {case['kind']} in the {case['where']}, {path}:{line} {shown}")
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
