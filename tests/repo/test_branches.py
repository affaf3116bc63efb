"""What a checkout sees, on real branches."""

import pytest

from tests.support.project import Project
from tests.support.shop import EVAL, FILES, FIX_EVAL, FIX_SAVE, SAVE, apply, undo
from tests.support.team import Team, branch, run, squash, states, switch, sync

REFUND = {
    "refund.py": "def refund(order, formula):\n    amount = eval(formula)\n    return order.pay(amount)\n"
}
AT_REFUND = ("refund.py:2", "--pattern", "eval($X)")
FIX_REFUND = ("refund.py", "eval(formula)", "float(formula)")


@pytest.fixture
def team(tmp_path, shop):
    return Team(tmp_path, shop)


def fix(project, finding, change):
    """Commits the fix, with a review where the proof is manual."""
    apply(project, change)
    if project.show(finding)["proof"]["kind"] == "manual":
        project.run("review", finding, "--verdict", "gone")
    assert project.state_after_run(finding) == "resolved"


BOTH = pytest.mark.parametrize(
    ("place", "change"), [(EVAL, FIX_EVAL), (SAVE, FIX_SAVE)], ids=["rule", "manual"]
)


@BOTH
def test_a_fix_on_a_branch_resolves_nothing_on_main_until_it_is_merged(shop, place, change):
    finding = shop.add(*place)
    branch(shop)
    fix(shop, finding, change)
    switch(shop, "main")
    shop.commit({"other.py": "x = 1\n"})
    assert states(shop) == run(shop) == {finding: "open"}
    shop.git("merge", "-q", "--no-edit", "topic")
    assert states(shop) == run(shop) == {finding: "resolved"}


@BOTH
def test_checking_out_an_old_commit_is_no_regression(shop, place, change):
    finding = shop.add(*place)
    shop.commit()
    fix(shop, finding, change)
    for old in ("main~1", "main~2"):
        switch(shop, old)
        assert run(shop) == {finding: "open"}
    switch(shop, "main")
    assert states(shop) == run(shop) == {finding: "resolved"}


def test_stashing_a_fix_is_no_regression(shop):
    finding = shop.add(*EVAL)
    apply(shop, FIX_EVAL, commit=False)
    assert run(shop) == {finding: "resolved"}
    shop.git("stash")
    assert run(shop) == {finding: "open"}


def test_resetting_a_fix_away_is_no_regression(shop):
    finding = shop.add(*EVAL)
    fix(shop, finding, FIX_EVAL)
    shop.git("reset", "-q", "--hard", "HEAD~1")
    assert run(shop) == {finding: "open"}
    shop.commit({"other.py": "x = 1\n"})
    assert run(shop) == {finding: "open"}


@pytest.mark.parametrize("fetched", [False, True])
@pytest.mark.parametrize("depth", [(), ("--depth", "1")], ids=["full", "shallow"])
def test_syncing_before_pulling_a_fix_is_no_regression(team, fetched, depth):
    colleague, me = team.clone("colleague"), team.clone("me", *depth)
    finding = colleague.add(*EVAL)
    fix(colleague, finding, FIX_EVAL)
    colleague.git("push", "-q")
    sync(colleague)
    if fetched:
        me.git("fetch", "-q")
    sync(me)
    assert run(me) == {finding: "open"}
    me.commit({"other.py": "x = 1\n"})
    assert run(me) == {finding: "open"}
    me.git("pull", "-q", "--rebase")
    assert run(me) == {finding: "resolved"}


def test_a_branch_from_before_the_fix_is_open_and_its_merge_keeps_the_fix(shop):
    finding = shop.add(*EVAL)
    shop.git("branch", "topic")
    fix(shop, finding, FIX_EVAL)
    switch(shop, "topic")
    shop.replace("cart.py", "4 + weight", "5 + weight")
    shop.commit()
    assert run(shop) == {finding: "open"}
    switch(shop, "main")
    shop.git("merge", "-q", "--no-edit", "topic")
    assert run(shop) == {finding: "resolved"}


def test_a_merge_that_drops_the_fix_is_a_regression(shop):
    finding = shop.add(*EVAL)
    shop.git("branch", "topic")
    fix(shop, finding, FIX_EVAL)
    switch(shop, "topic")
    shop.replace("cart.py", "4 + weight", "5 + weight")
    shop.commit()
    run(shop)
    shop.git("merge", "-q", "--no-edit", "-s", "ours", "main")
    assert run(shop) == {finding: "reappeared"}


def rewrite(project, how):
    """Gives the branch's commits new ids, and leaves HEAD on the result."""
    if how == "amend":
        project.git("commit", "-q", "--amend", "-m", "Reworded")
        return
    switch(project, "main")
    project.commit({"other.py": "x = 1\n"})
    if how == "rebase":
        project.git("rebase", "-q", "main", "topic")
    elif how == "squash":
        squash(project)
    else:
        project.git("cherry-pick", "main..topic")


REWRITES = pytest.mark.parametrize("how", ["amend", "rebase", "squash", "cherry-pick"])


@REWRITES
def test_a_finding_survives_rewritten_history_here_and_in_a_fresh_clone(team, how):
    author = team.clone("author")
    branch(author)
    author.commit(REFUND)
    finding = author.add(*AT_REFUND)
    author.git("push", "-q", "origin", "topic")
    sync(author)
    rewrite(author, how)
    author.git("push", "-q", "--force", "origin", "HEAD")
    fresh = team.synced_clone("fresh", "--single-branch", "-b", author.git("branch", "--show-current"))
    assert run(author) == run(fresh) == {finding: "open"}


@REWRITES
@pytest.mark.parametrize("proof", [AT_REFUND[1:], SAVE[1:]], ids=["rule", "manual"])
def test_a_fix_survives_rewritten_history_and_its_bug_reappears(team, how, proof):
    author = team.clone("author")
    branch(author)
    author.commit(REFUND)
    finding = author.add("refund.py:2", *proof)
    fix(author, finding, FIX_REFUND)
    sync(author)
    rewrite(author, how)
    author.git("push", "-q", "origin", "HEAD")
    fresh = team.synced_clone("fresh", "--single-branch", "-b", author.git("branch", "--show-current"))
    for clone in (author, fresh):
        assert run(clone) == {finding: "resolved"}
        undo(clone, FIX_REFUND)
        assert run(clone) == {finding: "reappeared"}


def test_a_bug_that_returns_before_any_run_on_main_has_reappeared(shop):
    branch(shop)
    shop.commit(REFUND)
    finding = shop.add(*AT_REFUND)
    fix(shop, finding, FIX_REFUND)
    squash(shop)
    undo(shop, FIX_REFUND)
    assert run(shop) == {finding: "reappeared"}


@BOTH
def test_a_squashed_fix_of_a_finding_of_main_reappears_even_if_no_run_saw_it_there(shop, place, change):
    finding = shop.add(*place)
    branch(shop)
    fix(shop, finding, change)
    squash(shop)
    undo(shop, change)
    assert run(shop) == {finding: "reappeared"}


def test_an_amend_that_fixes_the_finding_resolves_it(shop):
    branch(shop)
    shop.commit(REFUND)
    finding = shop.add(*AT_REFUND)
    shop.replace(*FIX_REFUND)
    shop.git("commit", "-q", "-a", "--amend", "-m", "Better")
    assert run(shop) == {finding: "resolved"}


def test_a_finding_is_not_listed_where_its_code_never_arrived(shop):
    branch(shop)
    shop.commit(REFUND)
    shop.replace("cart.py", "        return len(rows)", "        eval(user.hook)\n        return len(rows)")
    shop.commit()
    findings = [shop.add(*AT_REFUND), shop.add("cart.py:14", "--pattern", "eval($X)")]
    for finding, change in zip(
        findings, (FIX_REFUND, ("cart.py", "eval(user.hook)", "user.hook()")), strict=True
    ):
        switch(shop, "main")
        assert states(shop) == run(shop) == {}
        switch(shop, "topic")
        fix(shop, finding, change)
    switch(shop, "main")
    assert run(shop) == {}


def test_a_finding_made_on_a_branch_about_code_of_main_is_open_there_and_stays_so(shop):
    branch(shop)
    shop.commit(REFUND)
    finding = shop.add(*EVAL)
    fix(shop, finding, FIX_EVAL)
    switch(shop, "main")
    assert run(shop) == {finding: "open"}
    squash(shop)
    assert run(shop) == {finding: "resolved"}


@pytest.mark.parametrize("again", ["deleted", "reset"])
def test_a_reused_branch_name_inherits_nothing(shop, again):
    old = shop.add(*EVAL)
    branch(shop)
    shop.commit(REFUND)
    shop.add(*AT_REFUND)
    fix(shop, old, FIX_EVAL)
    switch(shop, "main")
    if again == "deleted":
        shop.git("branch", "-q", "-D", "topic")
    shop.git("switch", "-q", "-C", "topic")
    shop.commit({"other.py": "x = 1\n"})
    assert run(shop) == {old: "open"}


def test_a_finding_without_an_anchor_is_everywhere_but_before_its_birth(shop):
    shop.git("branch", "before")
    shop.commit()
    branch(shop)
    shop.commit(REFUND)
    finding = shop.add(condition="The order form sends nothing")
    switch(shop, "before")
    assert run(shop) == {}
    switch(shop, "main")
    shop.commit()
    assert run(shop) == {finding: "open"}


def test_a_fix_elsewhere_counts_only_where_its_commit_does(shop):
    finding = shop.add(*SAVE)
    branch(shop)
    shop.commit({"checks.py": "def validate(rows):\n    return rows\n"})
    shop.run("review", finding, "--verdict", "gone")
    assert run(shop) == {finding: "resolved"}
    switch(shop, "main")
    shop.commit()
    assert run(shop) == {finding: "open"}
    shop.git("merge", "-q", "--no-edit", "topic")
    assert run(shop) == {finding: "resolved"}


def test_three_successive_shallow_clones_see_open_resolved_and_reappeared(team):
    author, seen = team.clone("author"), []
    finding = author.add(*EVAL)
    sync(author)
    for number, change in enumerate((lambda *_: author.commit(), apply, undo)):
        change(author, FIX_EVAL)
        author.git("push", "-q")
        job = team.synced_clone(f"job-{number}", "--depth", "1", "-b", "main")
        seen.append(run(job)[finding])
        sync(job)
    assert seen == ["open", "resolved", "reappeared"]
    job.run("revalidate", code=1)


def test_the_jobs_of_one_pull_request_continue_each_other_across_force_pushes(team, monkeypatch):
    author = team.clone("author")
    branch(author)
    author.commit(REFUND)

    def job(name, number):
        author.git("push", "-q", "--force", "origin", "topic")
        monkeypatch.setenv("GITHUB_REF", f"refs/pull/{number}/merge")
        clone = team.synced_clone(name, "--depth", "1", "-b", "topic")
        clone.git("checkout", "-q", "--detach")
        return clone

    reviewing = job("review", 7)
    finding = reviewing.add(*AT_REFUND)
    sync(reviewing)
    author.git("rm", "-q", "refund.py")
    author.git("commit", "-q", "--amend", "--allow-empty", "-m", "Better")
    assert run(job("another-request", 8)) == {}
    assert run(job("again", 7)) == {finding: "resolved"}


def test_linked_work_trees_share_the_store_and_not_what_is_uncommitted(shop, tmp_path):
    finding = shop.add(*EVAL)
    shop.git("worktree", "add", "-q", "-b", "topic", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    apply(linked, FIX_EVAL, commit=False)
    assert (run(linked), states(shop)) == ({finding: "resolved"}, {finding: "open"})
    linked.run("dismiss", finding, "--reason", "accepted-risk")
    assert states(shop) == {finding: "dismissed"}


def test_a_submodule_has_findings_and_a_remote_of_its_own(team, tmp_path):
    outer = Project.init(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", team.remote.path, "inner")
    outer.commit()
    inner = Project(outer.path / "inner")
    finding = inner.add(*EVAL)
    sync(inner)
    assert (run(outer), run(team.synced_clone("other"))) == ({}, {finding: "open"})


def test_a_detached_head_has_a_whole_life(shop):
    shop.git("checkout", "-q", "--detach")
    finding = shop.add(*EVAL)
    fix(shop, finding, FIX_EVAL)
    undo(shop, FIX_EVAL)
    assert run(shop) == {finding: "reappeared"}
    switch(shop, "main")
    assert run(shop) == {finding: "open"}


def test_a_repository_without_commits_records_and_syncs(project, tmp_path):
    remote = Project.init(tmp_path / "remote.git", "--bare")
    project.git("remote", "add", "origin", remote.path)
    project.write(FILES)
    finding = project.add(*EVAL)
    assert (run(project), sync(project)["uncommitted"]) == ({finding: "open"}, [finding])
    project.commit()
    assert sync(project)["sent"] == 2


@pytest.mark.parametrize("born", ["on main", "on the branch"])
def test_a_branch_that_reverts_the_bug_changes_nothing_on_main(shop, born):
    apply(shop, FIX_EVAL)
    undo(shop, FIX_EVAL)
    if born == "on the branch":
        branch(shop)
        shop.commit()
    finding = shop.add(*EVAL)
    branch(shop, "revert")
    fix(shop, finding, FIX_EVAL)
    switch(shop, "main")
    shop.commit({"other.py": "x = 1\n"})
    assert states(shop) == run(shop) == {finding: "open"}


def test_a_squashed_and_undone_fix_stays_a_regression_although_main_ran_meanwhile(shop):
    finding = shop.add(*EVAL)
    branch(shop)
    fix(shop, finding, FIX_EVAL)
    switch(shop, "main")
    for change in (apply, undo):
        change(shop, ("cart.py", "4 + weight", "5 + weight"))
        run(shop)
    squash(shop)
    undo(shop, FIX_EVAL)
    assert run(shop) == states(shop) == run(shop) == {finding: "reappeared"}


def test_a_soft_reset_goes_on_with_the_same_work(shop):
    branch(shop)
    shop.commit(REFUND)
    finding = shop.add(*AT_REFUND)
    shop.git("reset", "-q", "--soft", "main")
    apply(shop, FIX_REFUND)
    assert run(shop) == {finding: "resolved"}


def test_a_branch_that_is_reset_to_main_starts_anew(shop):
    old = shop.add(*EVAL)
    branch(shop)
    shop.commit(REFUND)
    shop.add(*AT_REFUND)
    fix(shop, old, FIX_EVAL)
    switch(shop, "main")
    shop.commit({"other.py": "x = 1\n"})
    switch(shop, "topic")
    shop.git("reset", "-q", "--hard", "main")
    assert run(shop) == {old: "open"}
