"""The corners of SARIF that real tools use."""

import pytest

from findings.formats.read.registry import read
from findings.model.draft import Place
from tests.support.scanners import result, sarif


def only_run(*results, **run):
    [run] = read(sarif(*results, **run).encode(), "x")
    return run


def at(path, line):
    return result(path, line)["locations"][0]


@pytest.mark.parametrize(
    ("given", "severity"), [("9.8", "critical"), (5, "medium"), ("CRITICAL", "critical"), ("Low", "low")]
)
def test_security_severity_is_a_score_or_a_word(given, severity):
    rules = [{"id": "E1", "properties": {"security-severity": given}}]
    assert only_run(result("a.py", 1, level="error"), rules=rules).results[0].draft.severity == severity


def test_an_unknown_security_severity_gives_a_warning():
    run = only_run(result("a.py", 1), rules=[{"id": "E1", "properties": {"security-severity": "dire"}}])
    assert "(dire)" in run.remarks[0]


def test_the_index_chooses_between_rules_with_one_id_but_never_another_rule():
    levels = [("E1", "note"), ("E1", "error"), ("E2", "none")]
    rules = [{"id": rule, "defaultConfiguration": {"level": level}} for rule, level in levels]
    run = only_run(*(result("a.py", 1, ruleIndex=index) for index in range(3)), rules=rules)
    assert [each.level for each in run.results] == ["note", "error", "note"]


@pytest.mark.parametrize("component", [{"guid": "AB-12"}, {"name": "pack"}, {"index": 0}])
def test_a_rule_of_an_extension_is_found(component):
    tool = {
        "driver": {"name": "lint", "rules": [{"id": "own"}]},
        "extensions": [{"name": "pack", "guid": "ab-12", "rules": [{"id": "theirs"}]}],
    }
    given = result("a.py", 1, None) | {"rule": {"index": 0, "toolComponent": component}}
    assert only_run(given, tool=tool).results[0].rule == "theirs"


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("It depends on [user input](1) and [rows\\[0\\]](12).", "It depends on user input and rows[0]."),
        ("See [the docs](https://example.com).", "See [the docs](https://example.com)."),
        ("Do not call handlers[key](1).", "Do not call handlers[key](1)."),
    ],
)
def test_a_link_to_a_location_becomes_its_text(text, plain):
    assert only_run(result("a.py", 1, text=text)).results[0].draft.condition == plain


def test_related_locations_and_code_flows_are_further_places():
    flows = [{"threadFlows": [{"locations": [{"location": at("c.py", 3)}, {"location": at("b.py", 2)}]}]}]
    run = only_run(result("a.py", 1, relatedLocations=[at("b.py", 2)], codeFlows=flows))
    assert run.results[0].draft.related == (Place("b.py", 2, 2), Place("c.py", 3, 3))


def test_every_result_is_a_problem_undecided_or_skipped():
    run = only_run(*(result("a.py", 1, kind=kind) for kind in ("fail", "open", "review", "pass")))
    assert (len(run.results), len(run.undecided), run.skipped) == (1, 2, 1)


@pytest.mark.parametrize(
    ("run", "category"),
    [
        ({"automationDetails": {"id": "style/"}}, "style"),
        ({"automationDetails": {"id": "nightly/linux/2024-05-01"}}, "nightly/linux"),
        ({"automationDetails": {"id": "style"}}, "style"),
        ({"automationDetails": {"id": "build-20240501"}}, ""),
        ({"properties": {"imageName": "registry:5000/shop:1.2@sha256:ab"}}, "registry:5000/shop"),
    ],
)
def test_the_category_leaves_out_what_differs_from_run_to_run(run, category):
    assert only_run(**run).category == category
