"""Measures how the cost of following code grows with the number of findings.

    python -m tests.bench.relocation_growth [--count 200] [--command [--prose]] [--only WORD]

Each kind puts `count` findings into many files, one file, one function or the top level of a script,
changes them all at once, and measures the CPU time. It then does the same with ten times as many. By default
only the matcher is timed, and its answers are checked. With --command, `findings revalidate` is timed in a
real repository. Exits 1 if the time grows more than twelvefold, or if an answer is wrong.
"""

import argparse
import gc
import json
import re
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
from collections import Counter
from functools import partial
from pathlib import Path

from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.trees import MemoryHistory, MemoryTree

MOST_GROWTH = 12
FINDINGS = Path(sys.executable).parent / "findings"


def _statements(number):
    return f"    t = g(a, {number})\n    r{number} = eval(t)\n"


def _function(number):
    return f"def f{number}(a):\n{_statements(number)}\n"


LAYOUTS = {
    "many files": lambda count: {f"app/m{number}.py": _function(number) for number in range(count)},
    "one file": lambda count: {"app/m.py": "".join(map(_function, range(count)))},
    "one function": lambda count: {"app/m.py": "def f(a):\n" + "".join(map(_statements, range(count)))},
    "one script": lambda count: {"app/m.py": textwrap.dedent("".join(map(_statements, range(count))))},
}


def _replacing(*pairs):
    def change(files):
        for pattern, replacement in pairs:
            files = {path: re.sub(pattern, replacement, text) for path, text in files.items()}
        return files

    return change


def _move(files):
    return {path.replace("app/m", "lib/part"): f"import os\n\n{text}" for path, text in files.items()}


CHANGES = {
    "moved": _move,
    "renamed": _replacing((r"\bt\b", "text"), ("def f", "def h")),
    "edited": _replacing((r"eval\(t\)", "eval(t, {})")),
    "fixed": _replacing(("eval", "float")),
    "deleted": _replacing((r".*eval.*\n", "")),
}


def flagged_lines(files):
    """The path and line of each flagged statement, by the number in its variable's name."""
    return {
        int(match[1]): (path, line)
        for path, text in files.items()
        for line, row in enumerate(text.split("\n"), 1)
        if (match := re.match(r"\s*r(\d+) =", row))
    }


def follow_all(before, after):
    """The CPU seconds of the search, and how many of its answers are right, wrong and lost."""
    places, expected = flagged_lines(before), flagged_lines(after)
    old, new, bodies = MemoryTree(before), MemoryTree(after), MemoryBodies()
    anchors = Locator(old, bodies).anchors([Place(path, line, line) for path, line in places.values()])
    gc.collect()
    started = _cpu_seconds()
    sightings = Locator(new, bodies, MemoryHistory(old)).locate([(anchor, "old") for anchor in anchors])
    seconds = _cpu_seconds() - started
    outcomes = Counter()
    for number, sighting in zip(places, sightings, strict=True):
        found = sighting.anchor and (sighting.anchor.path, sighting.anchor.start_line)
        if sighting.gave_up:
            outcomes["gave up"] += 1
        elif found == expected.get(number):
            outcomes["right"] += 1
        else:
            outcomes["wrong" if found else "lost"] += 1
    return seconds, outcomes


def revalidate_all(before, after, prose):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        _run(root, "git", "init", "-q")
        _commit(root, before)
        if prose:
            places = flagged_lines(before).items()
            report = [
                {"condition": f"Remark {n}", "location": f"{path}:{line}"} for n, (path, line) in places
            ]
            _run(root, FINDINGS, "import", "-", stdin=json.dumps(report).encode())
        else:
            _run(root, FINDINGS, "scan")
        for path in before:
            (root / path).unlink()
        _commit(root, after)
        started = _cpu_seconds()
        _run(root, FINDINGS, "revalidate", "--fail-on", "none")
        return _cpu_seconds() - started, Counter()


def _commit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text)
    _run(root, "git", "add", "-A")
    _run(
        root, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Change"
    )


def _run(root, *command, stdin=None):
    subprocess.run(command, cwd=root, input=stdin, check=True, capture_output=True)


def _cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=200, help="the smaller number of findings")
    parser.add_argument("--command", action="store_true", help="time `findings revalidate`")
    parser.add_argument("--prose", action="store_true", help="with --command: manual findings, not a rule's")
    parser.add_argument("--only", default="", help="run only the kinds whose name has this text")
    options = parser.parse_args()

    measure = partial(revalidate_all, prose=options.prose) if options.command else follow_all
    reached = True
    print(f"| Findings | {options.count} | {10 * options.count} | Growth | Answers |\n|---|---|---|---|---|")
    for layout, make in LAYOUTS.items():
        for change, apply in CHANGES.items():
            if options.only not in (name := f"{change} in {layout}"):
                continue
            trees = make(options.count), make(10 * options.count)
            (small, few), (large, many) = (measure(tree, apply(tree)) for tree in trees)
            answers = ", ".join(f"{count} {outcome}" for outcome, count in (few + many).items())
            print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.1f} | {answers} |", flush=True)
            reached &= large <= MOST_GROWTH * small and not (few + many)["wrong"]
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
