import subprocess
import sys
import time

import pytest

from findings.process import run as process


def python(code, folder, **options):
    return process.run([sys.executable, "-c", code], cwd=folder, **{"timeout": 60} | options)


def has_ended(pid):
    for _ in range(100):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
        if state.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False


def test_a_time_out_ends_the_children_too_even_if_they_ignore_being_asked(tmp_path):
    ended = process.run(["sh", "-c", "trap '' TERM; sleep 60 & echo $!; wait"], cwd=tmp_path, timeout=0.5)
    assert (ended.timed_out, ended.status) == (True, None)
    assert has_ended(ended.output)


def test_a_child_that_is_left_behind_is_ended_and_not_waited_for(tmp_path):
    ended = process.run(["sh", "-c", "sleep 600 & echo $!; exit 3"], cwd=tmp_path, timeout=60)
    assert ended.status == 3
    assert has_ended(ended.output)


def test_output_keeps_its_start_and_its_end_within_the_bound(tmp_path):
    ended = python("print('first'); print('noise\\n' * 7_000_000); print('last')", tmp_path)
    assert len(ended.transcript) < 34 * 2**20
    assert len(ended.output) <= process.MAX_OUTPUT
    assert ended.output.startswith("first")
    assert ended.output.endswith("last")


def test_secrets_are_masked_even_where_the_output_is_cut(monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "correct horse")
    token = "ghp_" + "a1" * 18
    shown = process.evidence(f"correct horse\n{token}\n" * 9000)
    assert "a1a1" not in shown
    assert "horse" not in shown


def test_the_program_gets_no_forge_token_and_no_variable_of_a_hook(tmp_path, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.setenv(name, "withheld-value")
    monkeypatch.setenv("CI_REPOSITORY_URL", "https://ci:withheld-value@example.com/shop.git")
    monkeypatch.setenv("SHOP_MODE", "passed-on")
    seen = process.run(["env"], cwd=tmp_path, timeout=60).transcript
    assert "withheld" not in seen
    assert "passed-on" in seen


def test_standard_output_can_go_to_a_file(tmp_path):
    file = tmp_path / "report"
    ended = python(
        "import sys; print('result'); sys.stderr.buffer.write(b'note \\xff')", tmp_path, stdout=file
    )
    assert file.read_text() == "result\n"
    assert ended.output == "note \ufffd"


def test_standard_input_can_come_from_a_file(tmp_path):
    (tmp_path / "question").write_text("Is it fixed?")
    assert (
        process.run(["cat"], cwd=tmp_path, timeout=60, stdin=tmp_path / "question").output == "Is it fixed?"
    )


@pytest.mark.parametrize(
    "coloured",
    [
        "\x1b[32mok\x1b(B\x1b[m",
        "\x1b[32mok\x1b[m\x0f",
        "\x1b[1m$<2>ok\x1b[m\x0f$<2>",
        "\x1b[38:5:2mok\x1b[0m\x1b[K",
        "\x1b]8;;file:///cart.py\x1b\\ok\x1b]8;;\x07",
    ],
)
def test_the_colours_of_any_terminal_are_removed(coloured):
    assert process.without_colour(f"test a ... {coloured}") == "test a ... ok"


def test_a_missing_program_is_a_problem_and_no_exception(tmp_path):
    ended = process.run(["./absent"], cwd=tmp_path, timeout=60)
    assert (ended.status, ended.problem) == (None, "no such file or directory")
