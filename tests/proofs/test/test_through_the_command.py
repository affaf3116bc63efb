"""Test proofs as a user meets them: through `findings`, with its store."""

import os
import signal
import subprocess
import time

import pytest

from tests.support.project import FINDINGS

CHECK = {"tests/check.sh": "grep -q 'a + b' cart.py\n"}
BUG = {"cart.py": "def total(a, b):\n    return a - b\n"}
FIX = {"cart.py": "def total(a, b):\n    return a + b\n"}


def add(project, files):
    project.commit(files)
    return project.add("cart.py::total", "--test", "sh tests/check.sh")


def test_a_fix_that_brings_its_test_resolves_and_its_revert_reappears(project):
    finding = add(project, BUG)
    assert project.show(finding)["state"] == "pending-revalidation"
    project.commit(FIX | CHECK)
    assert project.state_after_run(finding) == "resolved"
    project.git("revert", "--no-edit", "HEAD")
    assert project.state_after_run(finding) == "reappeared"


def test_what_failed_is_remembered_across_a_pending_run(project):
    finding = add(project, BUG | CHECK)
    project.commit({"tests/check.sh": "true\n"})
    assert project.state_after_run(finding) == "pending-revalidation"
    project.commit(FIX)
    assert project.state_after_run(finding) == "pending-revalidation"
    project.commit(CHECK)
    assert project.state_after_run(finding) == "resolved"


def test_a_result_that_stays_the_same_adds_no_history(project):
    finding = add(project, BUG | {"tests/check.sh": "echo $$; exit 1\n"})
    before = project.show(finding)["history"]
    project.commit({"tests/data": "new"})
    project.revalidate()
    assert project.show(finding)["history"] == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_during_the_backwards_check_leaves_nothing_behind(project, tmp_path, number):
    finding = add(project, BUG)
    started, temporary = tmp_path / "started", tmp_path / "temporary"
    temporary.mkdir()
    hangs = f"echo $$ > '{started}.new'; mv '{started}.new' '{started}'; exec sleep 60"
    project.write(FIX | {"tests/check.sh": f"grep -q 'a + b' cart.py || {{ {hangs}; }}\n"})
    status = project.git("status", "--porcelain")

    with subprocess.Popen(
        [*FINDINGS, "revalidate"],
        cwd=project.path,
        env=os.environ | {"TMPDIR": str(temporary)},
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not started.exists():
            assert run.poll() is None
            time.sleep(0.02)
        run.send_signal(number)
        _, complaints = run.communicate(timeout=30)

    assert run.returncode == 128 + number
    assert b"Traceback" not in complaints
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)
    assert not list(temporary.iterdir())
    assert project.git("status", "--porcelain") == status
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert project.show(finding)["state"] == "pending-revalidation"


def test_without_the_old_commit_changed_test_data_alone_resolves_nothing(project):
    project.write(BUG | {"tests/check.sh": "grep -qf tests/wanted cart.py\n", "tests/wanted": "a + b\n"})
    finding = project.add("cart.py::total", "--test", "sh tests/check.sh")
    project.write({"tests/wanted": "a - b\n"})
    assert project.state_after_run(finding) == "pending-revalidation"
    project.write(FIX | {"tests/wanted": "a + b\n"})
    assert project.state_after_run(finding) == "resolved"


def test_a_stray_file_does_not_keep_a_committed_fix_out_of_the_log(project):
    finding = add(project, BUG | CHECK | {"README.md": "Write scratch.py to try it.\n"})
    project.commit(FIX)
    project.write({"scratch.py": "print(1)\n", "README.md": "See scratch.py.\n"})
    assert not project.revalidate()[finding]["provisional"]
    project.git("revert", "--no-edit", "HEAD")
    assert project.state_after_run(finding) == "reappeared"


@pytest.mark.parametrize("path", ["rates.py", "rates/__init__.py", "conftest.py", "extra.go"])
def test_a_new_file_that_the_test_can_reach_makes_the_result_provisional(project, path):
    finding = add(project, BUG | CHECK)
    project.commit({"cart.py": f"from . import (\n    rates,\n)\n{FIX['cart.py']}"})
    project.write({path: "\n"})
    assert project.revalidate()[finding]["provisional"]
