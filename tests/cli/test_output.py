import os
import pty
import select
import subprocess
import sys
from contextlib import suppress

import pytest

from findings.cli.app import COMMANDS
from tests.support.project import FINDINGS, PYTHON, run_findings
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply, undo

HOSTILE = "[bold red]markup[/] \x1b]0;title\x07 \x1b[2J ##[error]x\n::add-mask::y"


def test_list_puts_what_needs_action_first_and_says_when_the_code_has_changed(shop):
    still_open = shop.add("cart.py:18", "--severity", "critical", condition="Open")
    pending, back = shop.add(*SAVE, condition="Pending"), shop.add(*EVAL, condition="Back")
    shop.replace(*FIX_SAVE)
    apply(shop, FIX_EVAL)
    assert "has changed since the last run" in shop.run("list").out
    shop.revalidate()
    undo(shop, FIX_EVAL)
    shop.revalidate()
    assert [each["id"] for each in shop.findings("list")] == [back, pending, still_open]
    assert "3 findings: 1 reappeared, 1 pending-revalidation, 1 open." in shop.run("list").out
    assert "has changed since the last run" not in shop.run("list").out


def test_revalidate_prints_only_what_changed(shop):
    fixed, same = shop.add(*EVAL), shop.add(*SAVE)
    apply(shop, FIX_EVAL)
    out = shop.run("revalidate").out
    assert f"{fixed}  open -> resolved" in out
    assert same not in out


def test_show_has_the_code_the_reason_the_way_on_and_each_move(shop):
    finding = shop.add(*EVAL, "--evidence", "It is a form field", condition="Input reaches eval")
    shop.commit({"cart.py": None, "basket.py": shop.read("cart.py")})
    shop.revalidate()
    out = " ".join(shop.run("show", finding).out.split())
    for expected in ("amount = eval(formula)", "It is a form field", "no longer matches", "Recorded by"):
        assert expected in out
    assert "Moved from cart.py:8 (Cart.discount) to basket.py:8 (Cart.discount)" in out
    assert [entry["kind"] for entry in shop.show(finding)["history"]] == ["recorded", "observed", "moved"]


def test_review_walks_through_what_is_pending_with_the_code_then_and_now(shop):
    first, second = shop.add(*SAVE, "--severity", "high"), shop.add("cart.py:12", condition="Too many rows")
    apply(shop, FIX_SAVE)
    shop.revalidate()
    out = shop.run("review", stdin="what?\ng\nChecked it\nd\nacc\n\n").out
    assert "Are the rows validated first?" in out
    assert any(
        "rows)" in line and "validated(rows))" in line and line.count("insert_many") == 2
        for line in out.split("\n")
    )
    assert [shop.show(each)["state"] for each in (first, second)] == ["resolved", "dismissed"]


def test_review_without_input_only_shows(shop):
    finding = shop.add(*SAVE)
    shop.run("address", finding)
    assert "Settled 0 of 1" in shop.run("review").out
    assert [each["id"] for each in shop.findings("review")] == [finding]


@pytest.mark.parametrize(
    "selection",
    [
        ("--path", "app"),
        ("--path", "app/*.py"),
        ("--rule", "python-eval"),
        ("--agent", "bot"),
        ("--tag", "api"),
        ("--severity", "critical,high"),
        ("--min-severity", "high", "--newer-than", "1d"),
    ],
)
def test_bulk_selection_and_dry_runs(shop, selection):
    shop.commit({"app/views.py": "def view(text):\n    return eval(text)\n"})
    shop.add(*SAVE)
    wanted = shop.add(
        "app/views.py:2", "--rule", "python-eval", "--agent", "bot", "--tag", "api", "--severity", "high"
    )
    dismiss = ("dismiss", *selection, "--reason", "false-positive")
    review = ("review", *selection, "--state", "open", "--verdict", "gone")
    for command in (("list", *selection), (*dismiss, "--dry-run"), (*review, "--dry-run")):
        assert [each["id"] for each in shop.findings(*command)] == [wanted]
    assert shop.findings("list", *selection, "--older-than", "1d") == []
    assert len(shop.findings("list")) == 2
    shop.run(*dismiss)
    assert shop.show(wanted)["state"] == "dismissed"


def test_users_text_is_never_markup_an_escape_code_or_a_workflow_command(shop):
    shop.commit({"odd.py": f"x = 1  # {HOSTILE.splitlines()[0]}\n"})
    finding = shop.add("odd.py:1", "--evidence", HOSTILE, "--agent", HOSTILE, condition=HOSTILE)
    shop.run("dismiss", finding, "--reason", "accepted-risk", "--note", HOSTILE)
    for command in (("list", "--all"), ("show", finding), ("show", finding, "--json")):
        out = shop.run(*command).out
        assert "[bold red]markup[/]" in out
        assert "\x1b" not in out and "\x07" not in out and "##[" not in out
        assert not any(line.lstrip().startswith("::") for line in out.splitlines())
    assert shop.show(finding)["condition"] == HOSTILE


def test_a_terminal_gets_a_progress_bar_while_work_goes_on(shop, tmp_path):
    seen = tmp_path / "seen"
    shop.commit(
        {"waits.py": f"import os, time\nwhile not os.path.exists({str(seen)!r}):\n    time.sleep(0.05)\n"}
    )
    reader, writer = pty.openpty()
    command = [*FINDINGS, "add", "--condition", "Slow", "--test", f"{PYTHON} waits.py"]
    with subprocess.Popen(command, cwd=shop.path, stderr=writer, env=os.environ | {"TERM": "xterm"}):
        shown = b""
        while b"Running tests" not in shown and select.select([reader], [], [], 60)[0]:
            shown += os.read(reader, 65536)
        seen.touch()
    os.close(reader)
    os.close(writer)
    assert b"Running tests" in shown


@pytest.mark.parametrize("name", [name for names in COMMANDS.values() for name in names])
def test_every_command_has_an_example_in_its_help(name):
    result = run_findings(name, "--help")
    assert (result.code, f"Example: findings {name}" in " ".join(result.out.split())) == (0, True)


def test_the_shell_completes_commands_and_ids(shop):
    finding = shop.add(*EVAL)
    for words, expected in (("findings rev", "revalidate"), ("findings show F-", finding)):
        asked = {
            "_FINDINGS_COMPLETE": "complete_bash",
            "COMP_WORDS": words,
            "COMP_CWORD": str(words.count(" ")),
        }
        done = subprocess.run(FINDINGS, cwd=shop.path, env=os.environ | asked, capture_output=True, text=True)
        assert expected in done.stdout.split()


@pytest.mark.parametrize("argument", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(argument):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *FINDINGS[1:], argument], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in imported) == (0, True)
    heavy = {"sqlmodel", "sqlalchemy", "git", "ast_grep_py", "httpx", "mcp"}
    assert {name for name in imported if name in heavy or name.startswith("tree_sitter_")} == set()


def test_one_key_clears_each_item_of_a_review(shop):
    findings = [shop.add(*SAVE, "--severity", "high"), shop.add("cart.py:12", condition="Too many rows")]
    apply(shop, FIX_SAVE)
    shop.revalidate()
    assert (
        '+        database.insert_many("cart_items", validated(rows))'
        in shop.run("review", stdin="g\nh\n").out
    )
    assert [shop.show(each)["state"] for each in findings] == ["resolved", "open"]


def test_on_a_terminal_one_key_needs_no_enter(shop):
    finding = shop.add(*SAVE)
    apply(shop, FIX_SAVE)
    shop.revalidate()
    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [*FINDINGS, "review"], cwd=shop.path, stdin=terminal, stderr=subprocess.PIPE
    ) as walk:
        os.close(terminal)
        while b"[q]uit" not in walk.stderr.read1():
            assert walk.poll() is None
        # A key that comes before the terminal is in raw mode is discarded, so it is typed until it counts.
        for _ in range(300):
            os.write(keyboard, b"g")
            with suppress(subprocess.TimeoutExpired):
                walk.wait(0.2)
                break
        walk.kill()
    os.close(keyboard)
    assert shop.show(finding)["state"] == "resolved"
