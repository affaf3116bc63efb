"""The reports of ruff, bandit, semgrep and eslint, as the tools write them."""

import json
import shlex

import pytest

from tests.support.scanners import RUFF, SCANNERS, imported
from tests.support.team import event_ids, states

QUICK_TO_START = [name for name in SCANNERS if name != "semgrep"]
"""Each run of semgrep takes seconds, so only the main test has it."""


@pytest.fixture(params=SCANNERS)
def scanner(request, project):
    chosen = SCANNERS[request.param]
    project.commit({chosen.file: chosen.code, **chosen.settings})
    return chosen


def take(project, scanner):
    return imported(project, scanner.report(project), "--scope", ".")


def first_report(project, scanner):
    """The finding in `discount`, and the other."""
    found = {each["location"]["symbol"]: each for each in take(project, scanner)["findings"]}
    assert found["discount"]["location"] == {
        "path": scanner.file,
        "start_line": 2,
        "end_line": 2,
        "symbol": "discount",
    }
    return found["discount"]["id"], found["untouched"]["id"]


def test_a_result_moves_is_fixed_and_comes_back(project, scanner):
    finding, other = first_report(project, scanner)
    report, events = scanner.report(project), event_ids(project)
    assert imported(project, report, "--scope", ".")["batch"] is None
    assert event_ids(project) == events

    moved = scanner.file.replace("my shop/größe", "lib/prices")
    project.commit(
        {moved: "\n\n" + project.read(scanner.file).replace("discount", "rebate"), scanner.file: None}
    )
    assert take(project, scanner)["created"] == []
    assert project.show(finding)["location"]["symbol"] == "rebate"

    project.replace(moved, "eval(formula)", "parse(formula)")
    project.commit()
    take(project, scanner)
    assert states(project) == {finding: "resolved", other: "open"}

    project.git("revert", "--no-edit", "HEAD")
    take(project, scanner)
    assert states(project) == {finding: "reappeared", other: "open"}
    assert project.run("revalidate", "--json", code=1).json["failing"] == [finding]


@pytest.mark.parametrize("scanner", QUICK_TO_START, indirect=True)
def test_a_comment_silences_and_broken_code_proves_nothing(project, scanner):
    finding, other = first_report(project, scanner)
    line = project.read(scanner.file).split("\n")[1]
    project.replace(scanner.file, line, line + scanner.silencer)
    project.commit()
    take(project, scanner)
    shown = project.show(finding)
    assert (shown["state"], shown["verdict"]) == ("dismissed", "holds")

    project.replace(scanner.file, scanner.silencer, "")
    project.replace(scanner.file, "total)", "total")
    project.commit()
    take(project, scanner)
    now = states(project)
    assert "resolved" not in (now[finding], now[other])


@pytest.mark.parametrize("scanner", QUICK_TO_START, indirect=True)
def test_a_report_made_in_a_subfolder_or_another_checkout_is_placed(project, scanner, tmp_path):
    elsewhere = project.clone(tmp_path / "build agent" / "checkout")
    answer = imported(project, scanner.report(elsewhere))
    assert [each["location"]["path"] for each in answer["findings"]] == [scanner.file] * 2
    if not scanner.settings:
        again = imported(project, scanner.report(project, "my shop"))
        assert (again["created"], again["unplaced"]) == ([], [])


def test_scan_runs_a_configured_scanner_and_knows_its_coverage(project):
    config = {"scan": {"scanners": [{"name": "ruff", "command": shlex.join(RUFF.command)}]}}
    config["rules"] = {"disabled": ["*"]}
    project.commit({"a.py": "def f(x):\n    return eval(x)\n", ".findings/config.yaml": json.dumps(config)})
    [finding] = project.run("scan", "--json").json["created"]
    assert project.show(finding)["proof"] == {"kind": "scanner", "tool": "ruff", "rule": "S307"}
    project.commit({"a.py": "def f(x):\n    return int(x)\n"})
    project.run("scan")
    assert states(project) == {finding: "resolved"}
