import json

import pytest

from findings.config.autonomy import AutonomyConfig
from findings.metrics.frontier import Closure, class_record
from findings.metrics.grouping import Names

RULE = ("--rule", "python-eval")
PENDING = "pending-revalidation"


def in_turn(outcomes):
    """`+` stood and `-` did not; each in a run of its own."""
    return [Closure(clock, outcome == "+") for clock, outcome in enumerate(outcomes)]


@pytest.mark.parametrize(
    ("closures", "status"),
    [
        ([], "probation"),
        (in_turn("-" * 9), "probation"),
        (in_turn("-" + "+" * 9), "earned"),
        (in_turn("--" + "+" * 8), "withheld"),
        (in_turn("--" + "+" * 17), "withheld"),
        (in_turn("--" + "+" * 18), "earned"),
        (in_turn("-" * 50 + "+" * 18), "earned"),
        (in_turn("+" * 500 + "---"), "withheld"),
        ([Closure(1, True)] * 44 + [Closure(1, False)] * 6, "withheld"),
        ([Closure(1, True)] * 47 + [Closure(1, False)] * 3, "earned"),
    ],
)
def test_the_default_thresholds(closures, status):
    assert class_record("rule", closures, Names(None, {}), AutonomyConfig()).status == status


def record_of(team, name):
    return next(each for each in team.metrics()["frontier"] if each["class"] == name)


def test_by_default_a_class_with_two_of_ten_reopened_must_ask(team):
    ids = team.plant("abcdefghijk", *RULE) | team.plant("z")
    team.fix(*"abcdefghij")
    team.run("reopen", ids["a"], ids["b"])
    after = team.fix("k", "z")

    assert after[ids["k"]]["state"] == PENDING
    assert "8 of its last 10 closures stood (80%)" in after[ids["k"]]["why"]
    assert [after[ids[name]]["state"] for name in "cdefghijz"] == ["resolved"] * 9
    assert not record_of(team, "python-eval")["may_close"]

    team.commit({"c.py": "import os\n\n\n" + team.read("c.py")})
    again = team.revalidate()
    assert (again[ids["k"]]["state"], again[ids["c"]]["state"]) == (PENDING, "resolved")


def test_confirmations_earn_the_right_back_and_rejections_count_against_it(team):
    team.configure(min_closures=2, min_stood=0.6, window=3)
    ids = team.plant("abcdef", *RULE)
    team.fix("a", "b")
    team.run("reopen", ids["a"])

    for name, verdict, state in (
        ("c", "holds", "open"),
        ("d", "gone", "resolved"),
        ("e", "gone", "resolved"),
    ):
        assert team.fix(name)[ids[name]]["state"] == PENDING
        assert team.findings("review", ids[name], "--verdict", verdict)[0]["state"] == state

    record = record_of(team, "python-eval")
    assert (record["status"], record["closures"], record["overturned"]) == ("earned", 5, 2)
    assert team.fix("f")[ids["f"]]["state"] == "resolved"


def test_a_confirmed_closure_that_is_reopened_later_did_not_stand(team):
    team.configure(review_classes=["python-eval"])
    finding = team.plant("a", *RULE)["a"]
    team.fix("a")
    assert record_of(team, "python-eval")["closures"] == 0
    team.run("review", finding, "--verdict", "gone")
    assert record_of(team, "python-eval")["stood"]["value"] == 1
    team.run("reopen", finding)
    assert record_of(team, "python-eval")["stood"]["value"] == 0


def test_a_class_without_a_rule_is_its_kind_and_category(team):
    team.configure(review_classes=["rule:security"])
    pinned = team.plant("a", "--pattern", "eval($X)", "--category", "security")["a"]
    free = team.plant("b", "--pattern", "eval($X)", "--category", "style")["b"]
    after = team.fix("a", "b")
    assert (after[pinned]["state"], after[free]["state"]) == (PENDING, "resolved")
    assert "The config requires a review" in after[pinned]["why"]


def test_a_trusted_class_closes_whatever_its_record_but_not_at_a_reviewed_severity(team):
    team.configure(min_closures=1, trusted_classes=["python-eval"], review_severities=["critical"])
    ids = team.plant("ab", *RULE) | team.plant("c", *RULE, "--severity", "critical")
    team.fix("a")
    team.run("reopen", ids["a"])
    after = team.fix("b", "c")
    assert (after[ids["b"]]["state"], after[ids["c"]]["state"]) == ("resolved", PENDING)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"min_stood": 90}, "autonomy.min_stood"),
        ({"window": 0}, "autonomy.window"),
        ({"review_classes": ["test"], "trusted_classes": ["test"]}, "both name test"),
    ],
)
def test_senseless_thresholds_are_refused(team, keys, named):
    team.configure(**keys)
    assert named in team.run("metrics", code=2).err


def test_a_scanners_withheld_closure_keeps_its_reason_until_it_is_reviewed(team):
    def sarif(*results):
        return json.dumps(
            {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]}
        )

    team.configure(review_classes=["S307"])
    team.commit({"a.py": "def read(text):\n    return eval(text)\n"})
    place = {"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": 2}}}
    result = {"ruleId": "S307", "message": {"text": "Use of eval"}, "locations": [place]}
    finding = team.findings("import", "-", stdin=sarif(result))[0]["id"]
    team.commit({"a.py": "def read(text):\n    return float(text)\n"})
    team.run("import", "-", "--scope", ".", stdin=sarif())

    waiting = team.revalidate()[finding]
    assert waiting["state"] == PENDING
    assert "The config requires a review" in waiting["why"]
    team.run("review", finding, "--verdict", "gone")
    assert record_of(team, "S307")["closures"] == 1
