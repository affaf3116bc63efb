"""What a report says about known findings, by what it has and by what it lacks."""

import json
from urllib.parse import quote

import pytest

from tests.support.scanners import imported, result, sarif, states_by_line
from tests.support.shop import FIX_EVAL, apply
from tests.support.team import event_ids, states

EVAL = result("cart.py", 8)
SAVE = result("cart.py", 13, "V1", "Rows are saved unchecked")
CONFIG = ".findings/config.yaml"


@pytest.fixture
def finding(shop):
    return imported(shop, sarif(EVAL, SAVE))["created"][0]


def test_a_fix_waits_for_a_report_that_covers_the_file(shop, finding):
    apply(shop, FIX_EVAL)
    assert shop.state_after_run(finding) == "pending-revalidation"
    imported(shop, sarif())
    imported(shop, sarif(), "--scope", "test_cart.py")
    assert states(shop)[finding] == "pending-revalidation"
    assert imported(shop, sarif(SAVE))["changed"] == [finding]
    assert shop.state_after_run(finding) == "resolved"


@pytest.mark.parametrize(
    "report",
    [
        sarif(invocations=[{"executionSuccessful": False}]),
        sarif(
            invocations=[{"toolExecutionNotifications": [{"level": "error", "message": {"text": "crash"}}]}]
        ),
        sarif().replace('"results": []', '"results": null'),
        sarif(SAVE, rules=[{"id": "E1", "defaultConfiguration": {"enabled": False}}]),
        sarif(SAVE, rules=[{"id": "V1"}, {"id": "idle"}]),
        sarif(result("cart.py", 1, "invalid-syntax")),
        sarif().replace("lint", "another tool"),
    ],
    ids=["failed", "error", "no results", "disabled", "rule not listed", "syntax error", "other tool"],
)
def test_a_report_that_did_not_look_resolves_nothing(shop, finding, report):
    apply(shop, FIX_EVAL)
    imported(shop, report, "--scope", ".")
    assert states(shop)[finding] != "resolved"


def test_absence_from_an_unchanged_file_is_no_fix(shop, finding):
    imported(shop, sarif(SAVE))
    shown = shop.show(finding)
    assert shown["state"] == "pending-revalidation" and "no longer reports" in shown["why"]
    shop.commit({"cart.py": shop.read("cart.py") + "\nLIMIT = 3\n"})
    imported(shop, sarif(SAVE))
    assert states(shop)[finding] == "pending-revalidation"
    imported(shop, sarif(EVAL, SAVE))
    assert states(shop)[finding] == "open"


def test_a_rule_switched_off_in_the_same_commit_as_an_edit_is_no_fix(shop, finding):
    shop.commit({"cart.py": shop.read("cart.py") + "\nLIMIT = 3\n", ".lintrc": "ignore = E1\n"})
    imported(shop, sarif(SAVE))
    assert states(shop)[finding] == "pending-revalidation"


def test_an_alias_carries_a_finding_and_its_dismissal_to_the_rules_new_id(shop, finding):
    shop.run("dismiss", finding, "--reason", "accepted-risk")
    shop.commit({CONFIG: "rules: {aliases: {E1: no-eval}}"})
    answer = imported(shop, sarif(result("cart.py", 8, "no-eval"), SAVE))
    assert answer["created"] == []
    assert (shop.show(finding)["state"], shop.show(finding)["verdict"]) == ("dismissed", "holds")


def test_a_moved_file_and_a_renamed_function_revive_no_dismissal(shop, finding):
    shop.run("dismiss", finding, "--reason", "false-positive", "--note", "Admins only")
    shop.commit(
        {"lib/basket.py": "import os\n" + shop.read("cart.py").replace("discount", "off"), "cart.py": None}
    )
    answer = imported(shop, sarif(result("lib/basket.py", 9)))
    assert answer["created"] == []
    assert answer["findings"][0]["dismissal"]["note"] == "Admins only"


@pytest.mark.parametrize("scanning", [False, True])
def test_a_dismissal_does_not_cover_a_new_identical_line(project, scanning):
    def bring_in(*lines):
        report = sarif(*(result("a.py", line) for line in lines))
        return (project.run("scan", "--json").json if scanning else imported(project, report))["created"]

    project.commit({"a.py": "def run(x):\n    start()\n    eval(x)\n    stop()\n"})
    [old] = bring_in(3)
    project.run("dismiss", old, "--reason", "accepted-risk")
    project.commit({"a.py": "def run(x):\n    eval(x)\n    start()\n    eval(x)\n    stop()\n"})
    assert len(bring_in(2, 4)) == 1
    assert states_by_line(project) == {2: "open", 4: "dismissed"}


@pytest.mark.parametrize(
    ("spelled", "options"),
    [
        ("{root}/my app/größe.py", ()),
        ("file://{encoded}/my%20app/gr%C3%B6%C3%9Fe.py", ()),
        ("my%20app/gr%C3%B6%C3%9Fe.py", ()),
        (".\\my app\\größe.py", ()),
        ("größe.py", ()),
        ("größe.py", ("--source-root", "my app")),
        ("/builds/team/shop/my app/größe.py", ()),
        ("/builds/team/shop/my app/größe.py", ("--source-root", "/builds/team/shop")),
        ("file:///C:/agent/_work/My%20App/gr%C3%B6%C3%9Fe.py", ()),
        ("D:\\a\\shop\\my app\\größe.py", ()),
    ],
)
def test_a_path_is_found_however_it_is_spelled(project, spelled, options):
    project.commit({"my app/größe.py": "eval(x)\n"})
    path = spelled.format(root=project.path, encoded=quote(str(project.path)))
    [found] = imported(project, sarif(result(path, 1)), *options)["findings"]
    assert found["location"]["path"] == "my app/größe.py"


def test_results_without_a_place_here_are_kept_and_named(shop):
    report = sarif(EVAL, result("gone.py", 1), result("../../etc/passwd", 1), result("cart.py", 900))
    run = shop.run("import", "-", stdin=report)
    assert "4 new, 0 known." in run.out and "3 results kept without a place" in run.err
    assert all(name in run.err for name in ("gone.py", "etc/passwd", "900"))


def test_a_file_name_that_two_folders_have_is_not_guessed(project):
    project.commit({"a/x.py": "eval(x)\n", "b/x.py": "eval(x)\n"})
    run = project.run("import", "-", "--json", stdin=sarif(result("x.py", 1)))
    [kept] = run.json["findings"]
    assert kept["location"] is None and "--source-root" in run.err
    [placed] = imported(project, sarif(result("x.py", 1)), "--source-root", "b")["findings"]
    assert (placed["id"], placed["location"]["path"]) == (kept["id"], "b/x.py")


def test_severities_are_mapped_by_rule_and_then_by_level(shop):
    shop.commit({CONFIG: "scan: {severities: {Lint: {'E*': Critical, warning: low}}}"})
    findings = imported(shop, sarif(EVAL, SAVE, result("cart.py", 20, "X", level="Error")))["findings"]
    assert [each["severity"] for each in findings] == ["critical", "low", "high"]


def test_a_baseline_is_tracked_as_usual_but_only_counted(shop):
    [old] = imported(shop, sarif(EVAL), "--baseline")["created"]
    [new] = imported(shop, sarif(EVAL, SAVE))["created"]
    for command in ("list", "summary"):
        out = shop.run(command).out
        assert new in out and old not in out and "baseline" in out.lower()
    apply(shop, FIX_EVAL)
    imported(shop, sarif(SAVE))
    shop.git("revert", "--no-edit", "HEAD")
    imported(shop, sarif(EVAL, SAVE))
    assert old in shop.run("list").out and states(shop)[old] == "reappeared"


def test_a_dry_run_writes_nothing(shop, finding):
    before = event_ids(shop)
    assert len(imported(shop, sarif(result("cart.py", 20)), "--dry-run")["created"]) == 1
    assert event_ids(shop) == before


def review(line, condition, **more):
    return json.dumps({"condition": condition, "location": f"cart.py:{line}", **more})


def test_a_quote_corrects_the_line_and_invented_code_is_refused(shop):
    lines = [review(5, "Runs input", quote="amount = eval(formula)"), review(5, "Leaks", quote="open(path)")]
    answer = imported(shop, "\n".join(lines))
    assert answer["findings"][0]["location"]["start_line"] == 8
    assert "quoted code is not in cart.py" in answer["unplaced"][0]["why"]
    shop.run("import", "-", stdin=lines[1], code=2)


def test_other_words_get_the_dismissal_back_and_another_problem_is_recorded(shop):
    [first] = imported(shop, review(8, "User input reaches eval", agent="one"))["created"]
    shop.run("dismiss", first, "--reason", "missing-context", "--note", "Formulas come from admins")
    again = shop.run("import", "-", stdin=review(8, "This allows arbitrary code execution", agent="two"))
    assert "Formulas come from admins" in again.out and "0 new" in again.out
    other = imported(shop, review(8, "The amount can be negative"))
    assert len(other["created"]) == 1 and other["similar"] == [first]


def test_an_imported_command_is_data_until_it_is_trusted(shop):
    proof = {"kind": "test", "command": "touch ran"}
    [finding] = imported(shop, review(8, "Fails", proof=proof))["created"]
    assert "trust" in shop.revalidate()[finding]["why"]
    assert not (shop.path / "ran").exists()
