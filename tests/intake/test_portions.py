"""A first report that is recorded in portions gives what it gives as a whole."""

import pytest

from findings.intake import portions
from findings.store.log import Log
from tests.support.scanners import imported, result, sarif

FILES = {f"app/m{n}.py": f"def run_{n}(text):\n    eval(text)\n    exec(text)\n" for n in range(5)}
REPORT = sarif(
    *(result(path, line, rule) for path in FILES for line, rule in ((2, "E1"), (2, "E2"), (3, "E1"))),
    result("app/m0.py", 2),
    result("absent.py", 1),
)


@pytest.fixture
def small_portions(monkeypatch):
    monkeypatch.setattr(portions, "PORTION", 4)


def without_times(answer):
    return sorted(({**each, "created_at": ""} for each in answer["findings"]), key=lambda each: each["id"])


@pytest.mark.parametrize("is_committed", [True, False])
def test_portions_give_the_same_findings_and_keep_their_code(project, tmp_path, monkeypatch, is_committed):
    project.commit(FILES)
    if not is_committed:
        project.replace("app/m1.py", "exec(text)", "exec(text, {})")
    whole = imported(project, REPORT, "--db", tmp_path / "whole.db")
    monkeypatch.setattr(portions, "PORTION", 4)
    parts = imported(project, REPORT)
    assert without_times(parts) == without_times(whole)
    assert parts["counts"] == whole["counts"] | {"new": 16, "repeated": 1}

    project.commit(
        {**dict.fromkeys(FILES), **{path.replace("app/m", "lib/x"): text for path, text in FILES.items()}}
    )
    places = [each["location"] for each in project.findings("revalidate") if each["location"]]
    assert sum(each["path"].startswith("lib/") for each in places) == 15
    project.run("doctor")


def test_all_portions_are_one_batch(project, small_portions):
    project.commit(FILES)
    project.run("undo", imported(project, REPORT)["batch"])
    assert project.findings("list", "--all") == []


def test_a_failure_or_a_dry_run_stores_no_portion(project, small_portions, monkeypatch):
    project.commit(FILES)
    assert imported(project, REPORT, "--dry-run")["counts"]["new"] == 16
    append = Log.append

    def fail_at_the_end(log, events):
        append(log, events)
        raise OSError("The disk is full")

    monkeypatch.setattr(Log, "append", fail_at_the_end)
    project.run("import", "-", stdin=REPORT, code=2)
    assert project.findings("list", "--all") == []


def test_a_later_report_is_matched_as_a_whole(project, small_portions):
    project.commit(FILES)
    imported(project, REPORT)
    again = imported(project, REPORT)
    assert (again["counts"]["known"], again["created"], again["changed"]) == (16, [], [])
