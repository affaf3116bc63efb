"""What the findings of abandoned branches add to a run, in CPU seconds.

    python -m tests.bench.team_speed [OTHER_FINDINGS_COMMAND]

The code is Python's standard library. Another command, such as an earlier release, is measured beside ours.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.project import FINDINGS, Project

LIBRARY = Path(os.__file__).parent
BRANCHES, PER_FILE, REPEATS = 20, 10, 3


def cpu_seconds(command, project, *arguments, stdin=b""):
    before = sum(os.times()[2:4])
    subprocess.run(
        [*command, *arguments], cwd=project.path, input=stdin, stdout=subprocess.DEVNULL, check=True
    )
    return sum(os.times()[2:4]) - before


def record(command, project, names):
    rows = []
    for name in names:
        lines = project.read(name).split("\n")
        numbers = [n for n, line in enumerate(lines, 1) if re.match(r" {8}\w+ = .*\w\(.*\)$", line)]
        rows += [
            {"condition": f"Claim {name} {n}", "location": {"path": name, "start_line": n}}
            for n in numbers[:PER_FILE]
        ]
    if rows:
        cpu_seconds(command, project, "import", "-", stdin="\n".join(map(json.dumps, rows)).encode())
    return len(rows)


def report(command, project, label):
    unchanged, edited = [], []
    first = cpu_seconds(command, project, "revalidate")
    for _ in range(REPEATS):
        unchanged.append(cpu_seconds(command, project, "revalidate"))
        project.commit({"shlex.py": project.read("shlex.py").encode() + b"# More\n"})
        edited.append(cpu_seconds(command, project, "revalidate"))
    print(
        f"  {label}: first run {first:.2f}, unchanged {min(unchanged):.2f}, one file edited {min(edited):.2f}"
    )


def measure(command, folder):
    project = Project.init(folder)
    names = sorted(file.name for file in LIBRARY.glob("[a-z]*.py"))
    project.commit({name: (LIBRARY / name).read_bytes() for name in names})
    report(command, project, f"{record(command, project, names[::2])} findings")
    abandoned = 0
    for file in sorted((LIBRARY / "asyncio").glob("*.py"), key=lambda each: -each.stat().st_size)[:BRANCHES]:
        project.git("switch", "-q", "-c", file.stem)
        shutil.copy(file, project.path / f"new_{file.name}")
        project.commit()
        abandoned += record(command, project, [f"new_{file.name}"])
        project.git("switch", "-q", "main")
    report(command, project, f"and {abandoned} abandoned")


if __name__ == "__main__":
    for each in [FINDINGS, *([other] for other in sys.argv[1:])]:
        print(" ".join(each))
        with tempfile.TemporaryDirectory() as temporary:
            measure(each, Path(temporary))
