"""The commit hook, through real commits."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.project import ROOT, Project
from tests.support.shop import EVAL, FIX_EVAL, FIX_SHIPPING, SAVE, SHIPPING, apply
from tests.support.team import event_ids

UNDO_EVAL = (FIX_EVAL[0], FIX_EVAL[2], FIX_EVAL[1])


@pytest.fixture(autouse=True)
def command_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_EDITOR", "true")


def install_hook(project, name="pre-commit", options=""):
    hook = project.path / ".git" / "hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec findings staged {options}\n")
    hook.chmod(0o755)


def git(project, *arguments):
    done = subprocess.run(["git", *arguments], cwd=project.path, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def fixed(shop):
    """The id of a finding that a run has seen fixed, and the commit of the fix."""
    finding, commit = shop.add(*EVAL), apply(shop, FIX_EVAL)
    shop.revalidate()
    return finding, commit


def test_only_what_is_staged_counts(shop, fixed):
    finding, commit = fixed
    before = event_ids(shop)
    shop.replace(*UNDO_EVAL)
    assert shop.run("staged").out == ""
    shop.git("add", "cart.py")
    shop.replace(*FIX_EVAL)
    said = shop.run("staged", code=1).out
    assert finding in said and f"It was fixed by {commit[:7]}" in said
    assert event_ids(shop) == before


def test_a_partial_commit_is_judged_by_its_own_files(shop, fixed):
    install_hook(shop)
    shop.replace(*UNDO_EVAL)
    shop.write({"test_cart.py": "# Emptied.\n"})
    assert git(shop, "commit", "-m", "All", "-a")[0] == 1
    shop.git("add", "cart.py")
    assert git(shop, "commit", "-m", "Only the test", "test_cart.py")[0] == 0


def test_a_fix_that_no_run_has_seen_is_guarded_too(shop):
    shop.add(*EVAL)
    apply(shop, FIX_EVAL)
    shop.replace(*UNDO_EVAL)
    shop.git("add", "-A")
    shop.run("staged", code=1)


def test_a_fix_that_a_test_proved_is_guarded_without_running_it(shop):
    shop.add(*SHIPPING)
    apply(shop, FIX_SHIPPING)
    shop.revalidate()
    shop.git("revert", "--no-commit", "HEAD")
    shop.run("staged", code=1)


def test_an_earlier_regression_stops_nothing_and_touched_findings_are_mentioned(shop, fixed):
    touched, untouched = shop.add(*SAVE), shop.add("cart.py:20", condition="Express is cheaper")
    apply(shop, UNDO_EVAL)
    shop.replace("cart.py", "item.count", "item.amount")
    shop.git("add", "-A")
    said = shop.run("staged").out
    assert touched in said and untouched not in said and fixed[0] not in said


@pytest.mark.parametrize(("side", "code"), [("--ours", 1), ("--theirs", 0)])
def test_a_merge_that_drops_the_other_sides_fix_is_stopped(shop, fixed, side, code):
    shop.git("switch", "-qc", "topic", "HEAD~1")
    apply(shop, ("cart.py", "amount = eval(formula)", "amount = eval(formula)  # Staff only."))
    install_hook(shop)
    assert git(shop, "merge", "main")[0] == 1
    shop.git("checkout", side, "cart.py")
    shop.git("add", "cart.py")
    assert git(shop, "commit")[0] == code


def test_merging_and_rebasing_a_branch_from_before_the_fix_passes(shop, fixed):
    shop.git("switch", "-qc", "topic", "HEAD~1")
    apply(shop, ("cart.py", "price - 10", "price - 5"))
    shop.git("switch", "-q", "main")
    apply(shop, ("cart.py", "price - 10", "price - 1"))
    shop.git("switch", "-qc", "old", "HEAD~2")
    shop.commit({"notes.txt": ""})
    for name in ("pre-commit", "pre-merge-commit"):
        install_hook(shop, name)
    assert git(shop, "merge", "main")[0] == 0

    assert git(shop, "rebase", "main", "topic")[0] == 1
    shop.git("checkout", "--theirs", "cart.py")
    shop.git("add", "cart.py")
    assert git(shop, "commit", "-m", "With the old file")[0] == 1
    shop.replace(*FIX_EVAL)
    assert git(shop, "commit", "-am", "With the fix")[0] == 0


def test_the_commits_that_skip_the_pre_commit_hook_are_stopped_before_their_message(shop, fixed):
    shop.git("switch", "-qc", "topic", "HEAD~1")
    apply(shop, ("cart.py", "eval(formula)", "eval(formula) + 1"))
    install_hook(shop, "prepare-commit-msg", "--only-replayed")
    assert git(shop, "rebase", "main")[0] == 1
    shop.git("checkout", "--theirs", "cart.py")
    shop.git("add", "cart.py")
    code, said = git(shop, "rebase", "--continue")
    assert code and fixed[0] in said

    shop.git("rebase", "--abort")
    shop.git("switch", "-q", "main")
    code, said = git(shop, "revert", "--no-edit", "HEAD")
    assert code and fixed[0] in said
    shop.git("reset", "--hard")
    shop.replace(*UNDO_EVAL)
    assert git(shop, "commit", "-am", "An ordinary commit is left to the other hook")[0] == 0


def test_merging_a_regression_that_the_other_side_had_already_only_mentions_it(shop, fixed):
    shop.git("switch", "-qc", "topic")
    shop.commit({"notes.txt": ""})
    shop.git("switch", "-q", "main")
    apply(shop, UNDO_EVAL)
    shop.revalidate()
    shop.git("switch", "-q", "topic")
    shop.git("merge", "--no-commit", "main")
    assert fixed[0] in shop.run("staged").out


def test_a_touched_finding_with_a_test_is_mentioned(shop):
    finding = shop.add(*SHIPPING)
    shop.commit({"notes.txt": ""})
    shop.write({"notes.txt": "More"})
    shop.git("add", "-A")
    assert shop.run("staged").out == ""
    shop.replace(*FIX_SHIPPING)
    shop.git("add", "-A")
    assert finding in shop.run("staged").out


def test_the_hook_runs_under_the_real_pre_commit(shop, fixed, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    source = Project.init(tmp_path / "source")
    revision = source.commit({".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_bytes()})
    # `language: system` uses the command that is installed here, and so downloads nothing.
    hooks = "[{id: findings, language: system}, {id: findings-rebase, language: system}]"
    shop.commit(
        {".pre-commit-config.yaml": f"repos: [{{repo: {source.path}, rev: {revision}, hooks: {hooks}}}]"}
    )
    install = ["pre-commit", "install", "-t", "pre-commit", "-t", "prepare-commit-msg"]
    subprocess.run(install, cwd=shop.path, check=True, capture_output=True)
    shop.replace(*UNDO_EVAL)
    code, said = git(shop, "commit", "-am", "Allow formulas")
    assert code == 1 and fixed[0] in said
    shop.git("reset", "--hard")
    code, said = git(shop, "revert", "--no-edit", fixed[1])
    assert code and fixed[0] in said


def test_a_repository_without_findings_or_commits_passes(project):
    project.write({"cart.py": "eval(x)\n"})
    project.git("add", "-A")
    assert project.run("staged").out == "" and not project.store.exists()
