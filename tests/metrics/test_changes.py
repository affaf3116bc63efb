"""What counts as one change, across branches, clones and work trees."""

import pytest

from tests.support.timeline import Timeline


def tally(team):
    """Closures, recurrences, and changes by proofs."""
    overall = team.metrics()["overall"]
    keys = ("premature_closures", "n"), ("recurrence", "count"), ("revalidation_accuracy", "n")
    return tuple(overall[figure][key] for figure, key in keys)


def land(team, how):
    """Brings the branch `work` to main, and runs there."""
    if how == "rebase":
        team.git("rebase", "-q", "main")
        team.revalidate()
    team.git("switch", "-q", "main")
    team.git("merge", "-q", "--squash" if how == "squash" else "--no-edit", "work")
    team.commit()
    team.git("branch", "-q", "-D", "work")
    return team.revalidate()


def branch_off_while_main_moves(team):
    team.git("branch", "work")
    team.commit({"a.py": team.read("a.py") + "\n\nLIMIT = 3\n" * 3})
    team.revalidate()
    team.git("switch", "-q", "work")


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_fix_and_its_recurrence_count_once_on_a_branch_and_on_main(team, how):
    finding = team.plant("a")["a"]
    branch_off_while_main_moves(team)
    team.fix("a")
    assert land(team, how)[finding]["state"] == "resolved"
    assert tally(team) == (1, 0, 1)

    team.git("switch", "-q", "-c", "work")
    team.break_again("a")
    assert land(team, how)[finding]["state"] == "reappeared"
    assert tally(team) == (1, 1, 2)


def test_a_fix_that_two_clones_saw_apart_counts_once(team, tmp_path):
    team.plant("a")
    other = Timeline(team.clone(tmp_path / "other").path)
    other.add("a.py:3", "--pattern", "eval($X)")
    team.fix("a")
    other.git("pull", "-q")
    other.revalidate()
    team.git("init", "-q", "--bare", tmp_path / "log.git")
    for clone in (team, other, team):
        clone.git("config", "remote.log.url", tmp_path / "log.git")
        clone.run("sync", "--remote", "log")
    assert tally(team) == tally(other) == (1, 0, 1)


def test_checking_out_old_code_is_no_recurrence(team):
    team.plant("a")
    team.fix("a")
    team.git("switch", "-q", "--detach", "HEAD~")
    team.revalidate()
    assert tally(team) == (1, 0, 1)
    assert team.metrics()["overall"]["time_to_resolution"]["open_age"]["n"] == 0


def test_an_uncommitted_fix_counts_in_nothing(team):
    finding = team.plant("a")["a"]
    team.replace("a.py", "eval", "float")
    assert team.state_after_run(finding) == "resolved"
    assert tally(team) == (0, 0, 0)
    assert team.findings("review", "--audit", 5) == []


def test_reopening_counts_although_the_file_has_uncommitted_edits(team):
    finding = team.plant("a")["a"]
    team.fix("a")
    team.write({"a.py": team.read("a.py") + "# A remark.\n"})
    team.run("reopen", finding)
    assert team.metrics()["overall"]["premature_closures"]["value"] == 1


def test_the_real_fix_after_a_wrong_closure_is_a_new_closure(team):
    finding = team.plant("a")["a"]
    team.fix("a")
    team.run("reopen", finding)
    team.day = 3
    team.write({"a.py": None})
    team.commit()
    assert team.state_after_run(finding) == "resolved"
    overall = team.metrics()["overall"]
    assert (overall["premature_closures"]["value"], overall["recurrence"]["value"]) == (0.5, 0)
    assert overall["time_to_resolution"]["value"] == 3 * 86400


def test_a_person_can_overturn_a_recurrence_but_fixing_it_is_no_correction(team):
    ids = team.plant("ab")
    team.fix("a", "b")
    team.break_again("a", "b")
    team.replace("b.py", "eval(b_text)", "eval(checked(b_text))")
    team.commit()
    team.run("review", ids["a"], ids["b"], "--verdict", "gone")
    accuracy = team.metrics()["overall"]["revalidation_accuracy"]
    assert (accuracy["count"], accuracy["n"], accuracy["checked"]["count"]) == (3, 4, 1)


def test_a_dismissal_that_ended_refutes_nothing(team):
    ids = team.plant("abc")
    team.run("dismiss", ids["a"], "--reason", "false-positive", "--until", "2d")
    team.run("dismiss", ids["b"], "--reason", "misread-rule")
    team.run("dismiss", ids["c"], "--reason", "accepted-risk", "--until", "2d")
    assert team.metrics()["overall"]["precision"]["refuted"] == 2
    team.run("reopen", ids["b"])
    team.day = 3
    precision = team.metrics()["overall"]["precision"]
    assert (precision["refuted"], precision["confirmed"], precision["untriaged"]) == (0, 1, 2)


def test_a_silencing_comment_is_neither_a_fix_nor_a_refutation(team):
    team.plant("a", "--rule", "python-eval")
    team.replace("a.py", "eval(a_text)", "eval(a_text)  # ast-grep-ignore")
    team.commit()
    team.revalidate()
    overall = team.metrics()["overall"]
    assert (overall["dismissals"]["silenced"], overall["precision"]["n"], tally(team)) == (1, 0, (0, 0, 0))


def test_what_undo_retracts_counts_in_nothing(team):
    finding = team.plant("a")["a"]
    team.fix("a")
    batch = team.run("review", finding, "--verdict", "holds", "--json").json["batch"]
    assert team.metrics()["overall"]["premature_closures"]["value"] == 1
    team.run("undo", batch)
    assert team.metrics()["overall"]["premature_closures"]["value"] == 0


def test_merged_duplicates_are_one_finding_with_two_reporters(team):
    kept = team.plant("a", "--agent", "one")["a"]
    duplicate = team.add("a.py:2", "--agent", "two", condition="Input is not checked")
    team.run("merge", duplicate, "--into", kept)
    metrics = team.metrics()
    assert metrics["overall"]["findings"] == 1
    assert [(each["found"], each["alone"]) for each in metrics["reporters"]] == [(1, 0), (1, 0)]


def test_an_undone_import_leaves_the_metrics_the_search_and_the_brief(team):
    team.plant("a")
    before = team.metrics()["overall"]
    drafts = (
        '{"condition": "Junk about zebras", "agent": "noisy", "location": {"path": "a.py", "start_line": 1}}'
    )
    imported = team.run("import", "-", "--json", stdin=drafts).json
    team.run("dismiss", *imported["created"], "--reason", "false-positive")

    def seen():
        shown = (
            team.run(*command).out for command in (("recall",), ("brief",), ("metrics", "--by", "agent"))
        )
        return ["zebras" in each or "noisy" in each for each in shown]

    assert seen() == [True] * 3
    team.run("undo", imported["batch"])
    assert seen() == [False] * 3
    after = team.metrics()
    assert (after["overall"]["precision"], after["recall"]["captures"]) == (before["precision"], 1)
