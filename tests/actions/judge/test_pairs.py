"""The judge settles findings that are perhaps the same."""

import pytest

from tests.support.judges import CONDITION


@pytest.fixture
def pair(project):
    """An earlier finding, and a graver one in the same words, which its dismissal must not hide."""
    first = project.flag("--severity", "low")
    project.run("dismiss", first, "--reason", "accepted-risk")
    second = project.add("page.py:6", "--severity", "critical", condition=f"{CONDITION} at all")
    assert project.show(second)["perhaps"]["id"] == first
    return first, second


def test_different_problems_are_kept_apart(project, pair):
    project.use_judge('print(json.dumps({"verdict": "different", "reason": "Two sinks"}))')
    assert project.judge()["effect"] == "separated"
    assert project.show(pair[1])["perhaps"] is None
    [request] = project.requests()
    assert request["task"] == "same" and request["prompt"].count(CONDITION) == 2


def test_a_merge_that_would_hide_a_finding_is_only_proposed(project, pair):
    project.use_judge('print(json.dumps({"verdict": "same", "reason": "One sink"}))', close="always")
    assert project.judge()["effect"] == "proposed"
    shown = project.show(pair[1])
    assert (shown["state"], shown["perhaps"]["by"]) == ("open", "judge judge.py")
