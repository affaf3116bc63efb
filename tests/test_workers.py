"""Work on other cores gives the answers that one core gives."""

import os
import subprocess
import sys

import pytest

from tests.support.project import FINDINGS

pytestmark = pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="it needs two cores")

MEANWHILE = """
import os
from findings.workers import meanwhile

with meanwhile(os.getpid, worthwhile=True) as answer:
    print(answer() not in (None, os.getpid()), answer())
with meanwhile(lambda: 1 / 0, worthwhile=True) as answer:
    print(answer())
with meanwhile(lambda: bytes(10_000_000), worthwhile=True):
    print("unasked")
"""


UNUSUAL_PROCESSES = """
import multiprocessing, os, signal
from findings.workers import meanwhile, spread

def squares(_=None):
    parent = os.getpid()
    def square(number):
        if number == 40 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2
    return list(spread(square, range(64), worthwhile=True)) == [number**2 for number in range(64)]

print(squares())
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(squares))
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
with meanwhile(lambda: 7, worthwhile=True) as answer:
    print(answer())
"""


def test_work_is_finished_if_a_worker_is_killed_or_cannot_be_started_or_is_reaped():
    done = subprocess.run(
        [sys.executable, "-c", UNUSUAL_PROCESSES], capture_output=True, text=True, timeout=60
    )
    assert done.stdout == "True\nTrue\n7\n", done.stderr


def test_a_task_beside_a_block_answers_once_and_may_fail_or_go_unasked():
    done = subprocess.run([sys.executable, "-c", MEANWHILE], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("True None\nNone\nunasked\n", "")


def test_in_a_large_tree_rules_and_dependencies_give_the_usual_verdicts(project):
    """The commands have processes of their own, since a process with other threads never forks."""

    def run(*arguments, stdin=b""):
        subprocess.run(
            [*FINDINGS, *arguments], cwd=project.path, input=stdin, check=True, capture_output=True
        )

    code = "from limits import cap_{0}\n\n\ndef run(text):\n    eval(text)\n    return cap_{0}(text)\n"
    files = {f"m{n}.py": code.format(n) for n in range(5)}
    limits = "".join(f"def cap_{n}(text):\n    return text[:1{n}]\n" for n in range(5))
    project.commit({**files, "limits.py": limits, **{f"docs/{n}.txt": "" for n in range(1_000)}})
    run("scan", "--rule", "python-eval")
    remarks = "".join(f"- {{condition: It is cut, location: '{path}:6'}}\n" for path in files)
    run("import", "-", stdin=remarks.encode())
    project.replace("m0.py", "eval(text)", "int(text)")
    project.commit({"limits.py": "import os\n" + limits.replace(":11", ":99")})
    run("revalidate")
    listed = project.findings("list", "--all")
    changed = sorted((each["location"]["path"], each["state"]) for each in listed if each["state"] != "open")
    pending = "pending-revalidation"
    assert (len(listed), changed) == (10, [("m0.py", pending), ("m0.py", "resolved"), ("m1.py", pending)])
