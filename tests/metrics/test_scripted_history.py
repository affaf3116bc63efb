"""Every figure, on one history that is played through the real commands.

| Finding | Agent | Severity | Recorded | Then                                                   |
|---------|-------|----------|----------|--------------------------------------------------------|
| a       | lint  | high     | day 0    | fixed on day 1; an audit confirms it                   |
| b       | lint  | high     | day 0    | fixed on day 2, back on day 5, fixed again on day 8    |
| c       | lint  | high     | day 0    | closed on day 2, and a person reopens it on day 3      |
| d       | lint  | high     | day 0    | its file is deleted on day 4                           |
| e       | lint  | high     | day 0    | false-positive on day 3; its code changes on day 8     |
| f       | model | low      | day 0    | manual; changed on day 9, and reviewed as gone, day 10 |
| g       | model | low      | day 0    | manual; accepted-risk                                  |
| h       | model | low      | day 0    | manual; missing-context                                |
| i       | model | low      | day 0    | manual; upheld by a review                             |
| j       | both  | medium   | day 12   | nothing                                                |

It is measured on day 20. The expected values were worked out from this table, not from the code.
"""

import pytest
from pytest import approx

from tests.support.timeline import Timeline

DAY = 86400
FIGURES = ("precision", "time_to_resolution", "revalidation_accuracy", "recurrence", "premature_closures")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    team = Timeline.init(tmp_path_factory.mktemp("history"))
    lint = ("--rule", "python-eval", "--agent", "lint", "--category", "security", "--severity", "high")
    ids = team.plant("fghi", "--manual", "Is it checked?", "--agent", "model", "--severity", "low")
    ids |= team.plant("abcde", *lint)
    team.day = 1
    team.fix("a")
    team.run("review", "--audit", 1, stdin="gone\n\n")
    team.day = 2
    team.fix("b", "c")
    team.day = 3
    team.run("reopen", ids["c"])
    team.run("dismiss", ids["e"], "--reason", "false-positive")
    team.run("dismiss", ids["g"], "--reason", "accepted-risk")
    team.run("dismiss", ids["h"], "--reason", "missing-context")
    team.run("review", ids["i"], "--verdict", "holds")
    team.day = 4
    team.commit({"d.py": None})
    team.revalidate()
    team.day = 5
    team.break_again("b")
    team.day = 8
    team.fix("b", "e")
    team.day = 9
    team.fix("f")
    team.day = 10
    team.run("review", ids["f"], "--verdict", "gone")
    team.day = 12
    team.plant("j", "--pattern", "eval($X)", "--agent", "lint")
    team.add("j.py:3", "--pattern", "eval($X)", "--agent", "model")
    team.day = 20
    return team


@pytest.fixture(scope="module")
def overall(played):
    return played.metrics()["overall"]


def counts(share):
    return share["count"], share["n"]


def test_precision_leaves_out_the_untriaged_and_the_deleted(overall):
    # Confirmed: a, b, c, f, g, i. Refuted: e, h.
    assert overall["precision"] == {
        "value": 0.75,
        "n": 8,
        "count": 6,
        "interval": approx([0.4093, 0.9285], abs=1e-4),
        "confirmed": 6,
        "refuted": 2,
        "untriaged": 1,
        "deleted": 1,
    }


def test_time_to_resolution_runs_to_the_first_closure_that_stood(overall):
    # a, b, d and f took 1, 2, 4 and 10 days. The 90th percentile is 0.7 of the way from 4 to 10.
    time = overall["time_to_resolution"]
    assert (time["n"], time["value"], time["p90"]) == (4, 3 * DAY, approx(8.2 * DAY))


def test_the_age_of_what_is_open_stands_beside_it(overall):
    # j, c and i are 8, 20 and 20 days old.
    age = overall["time_to_resolution"]["open_age"]
    assert (age["n"], age["value"], age["p90"]) == (3, 20 * DAY, 20 * DAY)


def test_accuracy_counts_the_changes_that_proofs_made(overall):
    # One each for a, c and d, and three for b. A person looked at a and c.
    accuracy = overall["revalidation_accuracy"]
    assert (counts(accuracy), accuracy["value"]) == ((5, 6), approx(5 / 6))
    assert counts(accuracy["checked"]) == (2, 6)
    assert counts(accuracy["audited"]) == (1, 1)


def test_a_reopened_finding_is_no_recurrence(overall):
    # Of a, b, c, d and f, only b came back.
    assert (counts(overall["recurrence"]), overall["recurrence"]["value"]) == ((1, 5), 0.2)


def test_premature_closures_are_a_share_of_all_closures(overall):
    # a, b twice, c, d and f.
    assert counts(overall["premature_closures"]) == (1, 6)


def test_dismissals_are_counted_by_reason(overall):
    assert overall["dismissals"] == {
        "false-positive": 1,
        "missing-context": 1,
        "accepted-risk": 1,
        "misread-rule": 0,
        "silenced": 0,
    }


def test_reporters_get_credit_for_what_nobody_else_found(played):
    assert played.metrics()["reporters"] == [
        {"agent": "lint", "found": 6, "alone": 5, "alone_confirmed": 3},
        {"agent": "model", "found": 5, "alone": 4, "alone_confirmed": 3},
    ]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("agent", {"lint": (6, (3, 4), (1, 5)), "model": (5, (3, 4), (0, 1))}),
        ("rule", {"python-eval": (5, (3, 4), (1, 5)), "(none)": (5, (3, 4), (0, 1))}),
        ("category", {"security": (5, (3, 4), (1, 5)), "(none)": (5, (3, 4), (0, 1))}),
        ("Proof", {"rule": (6, (3, 4), (1, 5)), "manual": (4, (3, 4), (0, 1))}),
        (
            "severity",
            {"high": (5, (3, 4), (1, 5)), "medium": (1, (0, 0), (0, 0)), "low": (4, (3, 4), (0, 1))},
        ),
    ],
)
def test_each_group_has_figures_of_its_own(played, by, expected):
    groups = played.metrics("--by", by)["groups"]
    found = {
        name: (each["findings"], counts(each["precision"]), counts(each["premature_closures"]))
        for name, each in groups.items()
    }
    assert found == expected


@pytest.mark.parametrize("since", ["8d", "2025-03-13"])
def test_since_keeps_the_findings_recorded_from_then_on(played, since):
    metrics = played.metrics("--since", since)
    assert metrics["overall"]["findings"] == 1
    assert [metrics["overall"][key]["value"] for key in FIGURES] == [None] * 5
    assert metrics["frontier"] == played.metrics()["frontier"]


def test_the_frontier_has_a_record_for_each_class(played):
    found = [
        (each["class"], each["findings"], each["closures"], each["overturned"], each["may_close"])
        for each in played.metrics()["frontier"]
    ]
    assert found == [("python-eval", 5, 5, 1, True), ("rule", 1, 0, 0, True), ("manual", 4, 0, 0, False)]


def test_the_text_gives_the_same_figures(played):
    text = " ".join(played.run("metrics", "--by", "agent").out.split())
    assert "Precision 75% 41–93% 6 confirmed, 2 refuted. Not counted: 1 untriaged, 1 deleted." in text
    assert "Time to resolution 3 d Median of 4; 90% within 8.2 d. 3 open, median age 20 d." in text
    assert "lint 6 75% (30–95%, n=4) 2 d (n=3)" in text
    assert "python-eval 5 1 80% (38–96%, n=5) yes (probation)" in text


def test_the_recall_section_is_part_of_it(team):
    team.run("recall", "time-outs")
    assert team.metrics()["recall"]["searches"] == 1
    assert "hit rate" in team.run("metrics").out


def test_without_data_every_value_is_null(team):
    overall = team.metrics()["overall"]
    assert [(overall[key]["value"], overall[key]["n"]) for key in FIGURES] == [(None, 0)] * 5
    assert overall["precision"]["interval"] is None
    assert "No finding was closed yet." in team.run("metrics", "--by", "rule").out


@pytest.mark.parametrize(
    ("arguments", "hint"), [(("--by", "colour"), "agent, rule"), (("--since", "lately"), "YYYY-MM-DD")]
)
def test_a_wrong_option_names_the_right_ones(team, arguments, hint):
    assert hint in team.run("metrics", *arguments, code=2).err
