"""Times the language server's answer to an edit, and watches its memory.

    python -m tests.bench.editor_speed FOLDER [--edits 10000]

The store has 10,000 findings in 200 files. The open file has 2,000 lines, with 25 findings of a rule and
25 in prose. The edits type a word, add a line, or cut a flagged function.
"""

import argparse
import asyncio
import json
import random
import statistics
import time
from pathlib import Path

from tests.support.editor import editor_in
from tests.support.project import Project

FILES, FUNCTIONS = 200, 50


def function(module, number, padding):
    steps = "".join(f"    total += weights[{step}] * {number}\n" for step in range(padding))
    call = "eval" if number % 2 else "parse"
    head = f"def step_{module}_{number}(text, weights):\n    total = {call}(text + '{number}')\n"
    return f"{head}{steps}    return total\n\n\n"


def build(folder):
    project = Project.init(folder)
    paddings = {f"module_{at}.py": 0 for at in range(1, FILES)} | {"open.py": 35}
    texts = {
        name: "".join(function(name[:-3], at, padding) for at in range(FUNCTIONS))
        for name, padding in paddings.items()
    }
    project.commit(texts)
    project.run("scan", "--rule", "python-eval")
    prose = [
        {
            "condition": f"Remark {at} on {name}",
            "location": {"path": name, "start_line": at * (5 + padding) + 2},
        }
        for name, padding in paddings.items()
        for at in range(0, FUNCTIONS, 2)
    ]
    project.run("import", "-", stdin=json.dumps(prose))


def edited(text, chance):
    lines = text.split("\n")
    at, kind = chance.randrange(len(lines) - 1), chance.random()
    if kind < 0.85:
        lines[at] += f"  # {chance.random():.5f}"
    elif kind < 0.97:
        lines.insert(at, "")
    else:
        return text.replace(function("open", chance.randrange(FUNCTIONS), 35), "")
    return "\n".join(lines)


def megabytes(process):
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1024


async def measure(folder, edits):
    text, chance, seconds = (folder / "open.py").read_text(), random.Random(1), []
    now = text
    async with editor_in(folder) as editor:
        start = time.perf_counter()
        shown = await editor.open("open.py")
        print(f"Opened, with {len(shown)} diagnostics, in {time.perf_counter() - start:.2f} s")
        for number in range(1, edits + 1):
            # Every fiftieth edit undoes the ones before it, so that the file keeps its size.
            now = text if number % 50 == 0 else edited(now, chance)
            start = time.perf_counter()
            await editor.type("open.py", now)
            seconds.append(time.perf_counter() - start)
            if number in (edits // 10, edits // 2, edits):
                print(f"After {number:,} edits: {megabytes(editor.client._server.pid):.0f} MB")
    cuts = statistics.quantiles(seconds, n=20)
    print(f"Median {1000 * cuts[9]:.0f} ms, 95th percentile {1000 * cuts[18]:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--edits", type=int, default=10_000)
    options = parser.parse_args()
    if not options.folder.exists():
        build(options.folder.resolve())
    asyncio.run(measure(options.folder.resolve(), options.edits))
