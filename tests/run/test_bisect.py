"""`changed_by` names the commit that gave a finding its state."""

import pytest

from tests.support.project import PYTHON
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply, undo


def pass_time(project, commits=5):
    """Commits that touch the finding's file, but not its code."""
    for _ in range(commits):
        project.commit({"cart.py": "# A remark.\n" + project.read("cart.py")})


def head(project):
    return project.git("rev-parse", "HEAD")


def culprit(project, finding, *options):
    project.revalidate()
    changed_by = project.findings("show", finding, *options)[0]["changed_by"]
    return changed_by and changed_by["commit"]


def test_the_fix_and_the_regression_are_named_many_commits_later(shop):
    finding = shop.add(*EVAL)
    assert culprit(shop, finding) is None
    for step in (apply, undo):
        pass_time(shop)
        step(shop, FIX_EVAL)
        responsible = head(shop)
        pass_time(shop)
        assert culprit(shop, finding) == responsible
    assert shop.show(finding)["changed_by"] == {
        "commit": responsible,
        "author": "Developer",
        "subject": "Change",
    }
    assert f"{responsible[:7]} Change (Developer)" in shop.run("show", finding).out


def test_a_prose_finding_names_the_change_before_and_after_its_review(shop):
    finding = shop.add(*SAVE)
    pass_time(shop)
    apply(shop, FIX_SAVE)
    fix = head(shop)
    pass_time(shop)
    assert culprit(shop, finding) == fix
    assert shop.findings("review")[0]["changed_by"]["commit"] == fix
    shop.run("review", finding, "--verdict", "gone")
    assert culprit(shop, finding) == fix


def test_the_commit_on_a_merged_branch_is_named_and_not_the_merge(shop):
    shop.git("branch", "topic")
    shop.commit({"notes.txt": "Recorded after the branch began.\n"})
    finding = shop.add(*EVAL)
    shop.git("switch", "-q", "topic")
    shop.commit({"before.txt": ""})
    apply(shop, FIX_EVAL)
    fix = head(shop)
    shop.commit({"after.txt": ""})
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    pass_time(shop, 2)
    assert culprit(shop, finding) == fix


def test_a_fix_that_was_squashed_is_named_by_its_commit_here(shop):
    finding = shop.add(*EVAL)
    shop.git("switch", "-qc", "topic")
    apply(shop, FIX_EVAL)
    shop.revalidate()
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--squash", "topic")
    squashed = shop.commit(message="Squashed")
    shop.commit({"later.txt": ""})
    assert culprit(shop, finding) == squashed


@pytest.mark.parametrize("cause", ["an uncommitted fix", "address"])
def test_no_commit_is_named_where_none_did_it(shop, cause):
    finding = shop.add(*SAVE)
    pass_time(shop, 2)
    if cause == "address":
        shop.run("address", finding)
    else:
        shop.replace(*FIX_SAVE)
    assert culprit(shop, finding) is None
    assert shop.show(finding)["state"] == "pending-revalidation"


def test_a_shallow_clone_names_no_commit(shop, tmp_path):
    clone = shop.clone(tmp_path / "shallow", "--depth", "1")
    finding = clone.add(*EVAL)
    apply(clone, FIX_EVAL)
    assert culprit(clone, finding) is None
    assert clone.show(finding)["state"] == "resolved"


def test_a_test_is_run_on_old_commits_only_when_asked(project):
    check = (
        "import unittest, cart\nclass T(unittest.TestCase):\n    def test(self): assert cart.total() == 2\n"
    )
    project.commit(
        {"cart.py": "def total():\n    return 1\n", "test_cart.py": check, ".gitignore": "*.pyc\n"}
    )
    finding = project.add("cart.py:2", "--test", f"{PYTHON} -B -m unittest test_cart")
    pass_time(project, 2)
    project.replace("cart.py", "return 1", "return 2")
    fix = project.commit()
    pass_time(project, 2)
    assert culprit(project, finding) is None
    assert f"findings show {finding} --bisect" in project.run("show", finding).out
    assert culprit(project, finding, "--bisect") == fix
