"""A shallow clone gives the state that a full clone would, or says that it cannot tell."""

import time

import pytest

from tests.support.shop import EVAL, FIX_EVAL, apply, undo
from tests.support.team import Team, branch, run, squash, switch, sync

PENDING = "pending-revalidation"


@pytest.fixture
def team(tmp_path, shop):
    team = Team(tmp_path, shop)
    team.remote.git("config", "uploadpack.allowFilter", "true")
    return team


def job_after(team, author, name="main"):
    """A depth-1 clone, three commits after whatever the author did last."""
    for _ in range(3):
        author.commit()
    author.git("push", "-q", "origin", name)
    sync(author)
    return team.clone("job", "--depth", "1", "-b", name)


@pytest.mark.parametrize("landed_by", ["commit", "squash"])
def test_neither_a_fast_clock_nor_a_renamed_default_branch_hides_a_regression(team, landed_by, monkeypatch):
    author = team.clone("author")
    finding = author.add(*EVAL)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", f"@{int(time.time()) + 600} +0000")
        if landed_by == "squash":
            branch(author)
        apply(author, FIX_EVAL)
        run(author)
        if landed_by == "squash":
            squash(author)
    undo(author, FIX_EVAL)
    author.git("branch", "-m", "trunk")
    job = job_after(team, author, "trunk")
    job.run("sync", "--pull-only")
    assert run(job) == {finding: "reappeared"}
    assert job.git("rev-list", "--count", "--all") == "1"


def test_a_fix_on_an_unmerged_branch_is_no_regression(team):
    author = team.clone("author")
    finding = author.add(*EVAL)
    branch(author)
    apply(author, FIX_EVAL)
    run(author)
    switch(author, "main")
    job = job_after(team, author)
    sync(job)
    assert run(job) == {finding: "open"}


@pytest.mark.parametrize("reason", ["switched off", "origin is gone"])
def test_without_its_history_it_says_pending(team, reason):
    author = team.clone("author")
    finding = author.add(*EVAL)
    apply(author, FIX_EVAL)
    run(author)
    undo(author, FIX_EVAL)
    job = job_after(team, author)
    if reason == "switched off":
        job.write({".findings/config.yaml": "sync:\n  history: false\n"})
    else:
        job.git("remote", "set-url", "origin", team.folder / "nowhere")
    warning = job.run("sync", "--remote", team.remote.path.as_uri()).err
    assert ("could not be fetched" in warning) == (reason == "origin is gone")
    result = job.revalidate()[finding]
    assert (result["state"], result["provisional"], "--unshallow" in result["why"]) == (PENDING, True, True)
    job.git("fetch", "-q", "--unshallow", team.remote.path.as_uri(), "main")
    assert run(job) == {finding: "reappeared"}


def test_a_reused_clone_follows_its_remote_at_depth_one(team):
    author = team.clone("author")
    finding = author.add(*EVAL)
    job = job_after(team, author)
    sync(job)
    for change in (apply, undo):
        change(author, FIX_EVAL)
        run(author)
        author.commit()
    author.git("push", "-q")
    sync(author)
    job.git("fetch", "-q", "--depth", "1")
    job.git("reset", "-q", "--hard", "origin/main")
    sync(job)
    assert run(job) == {finding: "reappeared"}
