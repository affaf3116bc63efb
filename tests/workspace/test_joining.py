"""A finding joins where its code arrives, and nowhere else."""

import textwrap

import pytest

from tests.support.project import Project
from tests.support.shop import EVAL, FIX_EVAL, apply, undo
from tests.support.team import branch, run, squash, states, switch, sync

REFUND = """
    def refund(order, formula):
        paid = order.total()
        amount = eval(formula)
        order.log("refunded")
        return min(paid, amount)
"""
RULE = ("--pattern", "eval($X)")
MANUAL = ("--manual", "Is the formula checked?")
PENDING = "pending-revalidation"


def edit(project, *pairs, path="refund.py"):
    for old, new in pairs:
        project.replace(path, old, new)
    project.commit()


def record_refund(project, proof):
    branch(project)
    project.commit({"refund.py": REFUND})
    return project.add("refund.py:3", *proof)


def here_and_in_a_fresh_clone(team, author, *options):
    """The fresh clone has none of the branch's commits."""
    author.git("push", "-q", "origin", "main")
    sync(author)
    there = run(team.synced_clone("fresh", "--single-branch", *options))
    assert run(author) == there
    return there


@pytest.mark.parametrize(
    ("proof", "change", "state", "options"),
    [
        (RULE, [("formula", "text"), ("amount", "cut"), ("refund(", "pay_back(")], "open", ()),
        (RULE, [("eval", "float")], "resolved", ()),
        (RULE, [("eval(formula)", "eval(formula.strip())")], "open", ("--depth", "1")),
        (MANUAL, [("eval(formula)", "round(eval(formula), 2)")], PENDING, ("--depth", "1")),
        (MANUAL, [("    amount = eval(formula)\n", ""), ("min(paid, amount)", "paid")], PENDING, ()),
    ],
    ids=["renamed", "fixed", "edited", "wrapped", "removed"],
)
def test_an_edit_that_no_run_saw_comes_through_a_squash(team, proof, change, state, options):
    author = team.clone("author")
    finding = record_refund(author, proof)
    edit(author, *change)
    squash(author)
    author.commit({"other.py": "x = 1\n"})
    assert here_and_in_a_fresh_clone(team, author, *options) == {finding: state}


def test_an_edit_comes_through_the_squash_of_a_long_branch(team):
    author = team.clone("author")
    branch(author, "earlier")
    for _ in range(45):
        author.git("commit", "-q", "--allow-empty", "-m", "Step")
    finding = record_refund(author, MANUAL)
    edit(author, ("eval(formula)", "round(eval(formula), 2)"))
    squash(author)
    assert here_and_in_a_fresh_clone(team, author) == {finding: PENDING}


def test_a_finding_outlives_the_replacement_of_its_branchs_whole_history(team):
    author = team.clone("author")
    author.commit({"refund.py": REFUND})
    finding = author.add("refund.py:3", *MANUAL)
    author.git("switch", "-q", "--orphan", "pages")
    author.commit({"index.html": "<p>Hello</p>"})
    assert run(author) == {}
    author.git("branch", "-M", "main")
    author.git("push", "-q", "--force", "origin", "main")
    assert here_and_in_a_fresh_clone(team, author) == {finding: PENDING}


def test_code_that_was_squashed_in_and_then_deleted_is_accounted_for(team):
    author = team.clone("author")
    finding = record_refund(author, MANUAL)
    squash(author)
    author.commit({"refund.py": None})
    assert here_and_in_a_fresh_clone(team, author) == {finding: PENDING}


@pytest.mark.parametrize("options", [(), ("--depth", "1")], ids=["full", "shallow"])
def test_a_bug_in_an_edited_line_of_an_unmerged_branch_stays_off_main(team, options):
    author = team.clone("author")
    author.commit({"refund.py": REFUND.replace("eval", "float")})
    branch(author)
    edit(author, ("float", "eval"))
    for proof in (RULE, MANUAL):
        author.add("refund.py:3", *proof, "--new")
    switch(author, "main")
    edit(author, ("formula", "text"))
    edit(author, ("float", "int"))
    assert here_and_in_a_fresh_clone(team, author, *options) == {}


def test_similar_code_that_main_adds_on_its_own_is_not_the_branchs(shop):
    shop.commit({"settings.py": "import os\n"})
    record_refund(shop, MANUAL)
    shop.commit({"settings.py": "import os\nRATE = eval(os.environ['RATE'])\n"})
    shop.add("settings.py:2", *MANUAL)
    switch(shop, "main")
    similar = REFUND.replace("refund", "charge").replace("eval(formula)", "float(formula) * 2")
    shop.commit({"charge.py": similar, "settings.py": "import os\nPORT = int(os.environ['PORT'])\n"})
    assert run(shop) == {}


def test_the_bug_of_a_stacked_branch_stays_off_main_when_its_base_is_squashed(team):
    author = team.clone("author")
    branch(author)
    author.commit({"refund.py": REFUND.replace("eval", "float")})
    branch(author, "stacked")
    edit(author, ("float", "eval"))
    author.add("refund.py:3", *RULE)
    squash(author)
    assert here_and_in_a_fresh_clone(team, author) == {}


def test_a_rule_that_also_matches_the_older_code_of_main_holds_there(shop):
    branch(shop)
    apply(shop, ("cart.py", "eval(formula)", "eval(formula.strip())"))
    finding = shop.add(*EVAL)
    switch(shop, "main")
    assert run(shop) == {finding: "open"}


def test_a_colleagues_force_push_brings_the_finding_along(team):
    author, colleague = team.clone("author"), team.clone("colleague")
    finding = record_refund(author, MANUAL)
    author.git("push", "-q", "origin", "topic")
    colleague.git("fetch", "-q")
    switch(colleague, "topic")
    colleague.replace("refund.py", "eval(formula)", "abs(eval(formula))")
    colleague.git("commit", "-q", "-a", "--amend", "-m", "Better")
    colleague.git("push", "-q", "--force")
    author.git("fetch", "-q")
    author.git("reset", "-q", "--hard", "origin/topic")
    assert run(author) == {finding: PENDING}


@pytest.mark.parametrize("move", [("branch", "-m", "renamed"), ("checkout", "-q", "--detach")])
def test_an_amend_that_deletes_the_code_needs_no_branch_name(shop, move):
    finding = record_refund(shop, MANUAL)
    shop.git(*move)
    shop.git("rm", "-q", "refund.py")
    shop.git("commit", "-q", "--amend", "--allow-empty", "-m", "Better")
    assert run(shop) == {finding: PENDING}


def test_a_squashed_fix_that_is_synced_late_makes_a_lasting_regression(team):
    author, other = team.clone("author"), team.clone("other")
    finding = author.add(*EVAL)
    sync(author)
    branch(author)
    apply(author, FIX_EVAL)
    run(author)
    switch(author, "main")
    apply(author, ("cart.py", "4 + weight", "5 + weight"))
    squash(author)
    undo(author, FIX_EVAL)
    author.git("push", "-q")
    other.git("pull", "-q")
    sync(other)
    assert run(other) == {finding: "open"}
    sync(author)
    sync(other)
    assert states(other) == run(other) == states(other) == {finding: "reappeared"}


def test_code_that_arrives_in_another_file_is_found_after_a_fruitless_search(shop):
    finding = record_refund(shop, RULE)
    switch(shop, "main")
    assert run(shop) == {}
    shop.commit({"other.py": "x = 1\n"})
    assert run(shop) == {}
    shop.write({"payments.py": REFUND.replace("formula", "text")})
    assert run(shop) == {finding: "open"}
    shop.write({"payments.py": None})
    assert run(shop) == {}


def test_code_that_is_added_to_an_old_file_is_found_after_a_fruitless_search(shop):
    finding = record_refund(shop, RULE)
    switch(shop, "main")
    assert run(shop) == {}
    shop.commit({"cart.py": shop.read("cart.py") + textwrap.dedent(REFUND)})
    assert run(shop) == {finding: "open"}


def test_a_finding_on_uncommitted_code_outlives_its_work_tree(shop, tmp_path):
    shop.git("worktree", "add", "-q", "-b", "topic", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.write({"refund.py": REFUND})
    finding = linked.add("refund.py:3", *RULE)
    edit(linked, ("formula", "text"))
    assert (run(shop), states(shop, "list", "--elsewhere")) == ({}, {finding: "open"})
    shop.git("worktree", "remove", tmp_path / "linked")
    squash(shop)
    assert run(shop) == {finding: "open"}


def test_findings_of_other_branches_are_counted_listed_and_named_once_abandoned(shop):
    here, away = shop.add(*EVAL), record_refund(shop, RULE)
    commit = shop.git("rev-parse", "--short=7", "HEAD")
    switch(shop, "main")
    for command in ("list", "revalidate"):
        assert shop.run(command).out.splitlines()[-1].startswith("Not in this checkout: 1 finding.")
        assert shop.run(command, "--json").json["elsewhere"] == 1
    assert shop.run("list", "cart.py", "--json").json["elsewhere"] == 0
    listed = shop.run("list", "--elsewhere").out
    assert away in listed and here not in listed and f"on the branch topic at {commit}" in listed

    shop.git("branch", "-m", "topic", "renamed")
    assert away not in shop.run("doctor").out
    shop.git("branch", "-D", "renamed")
    assert f"{away}: last seen on the branch topic" in shop.run("doctor").out
    shop.run("dismiss", away, "--reason", "accepted-risk")
    assert away not in shop.run("doctor").out
