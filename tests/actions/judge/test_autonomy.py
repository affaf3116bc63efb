"""A judge earns the right to close findings, and can lose it."""

import pytest

from tests.support.judges import FIX, HONEST, NO_FIX
from tests.support.project import PYTHON

SMALL_FRONTIER = {"autonomy": {"min_closures": 2}}


def fix_another(project, name):
    finding = project.flag(path=name)
    project.change(FIX, name)
    return finding


def judge_metrics(project):
    return project.run("metrics", "--json").json["judges"]


@pytest.fixture
def history(project):
    """Two fixes and a change that fixed nothing, each settled by a person."""
    for name in ("a.py", "b.py"):
        project.run("review", fix_another(project, name), "--verdict", "gone")
    finding = project.flag(path="c.py")
    project.change(NO_FIX, "c.py")
    project.run("review", finding, "--verdict", "holds")
    return project


def test_confirmed_proposals_earn_the_right_and_an_overturned_closure_loses_it(project):
    project.use_judge(config=SMALL_FRONTIER)
    for name in ("a.py", "b.py"):
        finding = fix_another(project, name)
        assert project.judge()["effect"] == "proposed"
        project.run("review", finding, "--verdict", "gone")
    finding = fix_another(project, "c.py")
    assert project.judge()["effect"] == "closed"
    project.run("reopen", finding)
    fix_another(project, "d.py")
    assert project.judge()["effect"] == "proposed"
    [record] = judge_metrics(project)
    assert (record["name"], record["closures"], record["overturned"]) == ("judge.py", 3, 1)
    assert "judge.py" in project.run("metrics").out


def test_calibration_earns_the_right_until_the_command_changes(history):
    history.use_judge(config=SMALL_FRONTIER)
    for _ in range(2):
        result = history.run("judge", "--calibrate", "--json").json
        assert (result["agreement"]["count"], result["agreement"]["n"]) == (3, 3)
        assert (result["record"]["closures"], result["record"]["may_close"]) == (2, True)
    assert result["calls"] == 0 and result["agreement"]["interval"][0] < 0.5
    fix_another(history, "d.py")
    assert history.judge()["effect"] == "closed"

    history.use_judge(HONEST + "  # another version", config=SMALL_FRONTIER)
    fix_another(history, "e.py")
    assert history.judge()["effect"] == "proposed"


def test_editing_a_script_outside_the_repository_makes_another_judge(project, tmp_path):
    script = tmp_path / "judge.py"
    project.configure(command=f"{PYTHON} {script}")
    judges = set()
    for model in ("large", "small", "large"):
        script.write_text(f"MODEL = {model!r}\n")
        record = project.run("judge", "--calibrate", "--json").json["record"]
        judges.add((record["name"], record["key"]))
    assert [name for name, _ in judges] == ["judge.py", "judge.py"]


@pytest.mark.parametrize(
    "script",
    [
        'say("gone", *added[:1])',
        'say("holds")',
        'say("gone" if "escape(" in code or "title()" in code else "holds", *added[:1])',
    ],
    ids=["eager", "lazy", "takes any edit for a fix"],
)
def test_calibration_rejects_a_bad_judge(history, script):
    history.use_judge(script, config=SMALL_FRONTIER)
    assert "may not close findings" in history.run("judge", "--calibrate").out


def test_calibration_uses_what_a_rule_settled(project):
    project.use_judge()
    project.commit({"run.py": "def run(text):\n    return eval(text)\n"})
    project.add("run.py:2", "--rule", "python-eval")
    project.commit({"run.py": "def run(text):\n    return escape(text)\n"})
    project.revalidate()
    assert project.run("judge", "--calibrate", "--json").json["fixes_recognised"]["count"] == 1
