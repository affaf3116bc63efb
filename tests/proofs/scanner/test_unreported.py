"""A finding that a report lacks is gone only with an account of its code, and no sign of blindness."""

import json
import shlex

import pytest

from tests.support.scanners import RUFF, imported, result, sarif
from tests.support.team import states

CODE = """from checks import clean


def run(text):
    text = clean(text)
    return eval(text)


def other():
    return 1
"""
FILES = {
    "app/a.py": CODE,
    "checks.py": "def clean(text):\n    return text\n",
    "pyproject.toml": "[project]\nversion = '1'\n[tool.lint]\nselect = ['E1']\n",
}
EVAL = result("app/a.py", 6)
EDITED = {"app/a.py": CODE.replace("return eval(text)", "return eval(text.strip())")}
FIXED = {"app/a.py": CODE.replace("eval(", "parse(")}


@pytest.fixture
def finding(project):
    project.commit(FILES)
    return imported(project, sarif(EVAL))["created"][0]


def after(project, finding, files, report=None, *options):
    project.commit(files)
    imported(project, report or sarif(), "--scope", ".", *options)
    assert imported(project, report or sarif(), "--scope", ".", *options)["batch"] is None
    shown = project.show(finding)
    return shown["state"], shown["why"]


def notified(**notification):
    return sarif(invocations=[{"toolExecutionNotifications": [notification]}])


@pytest.mark.parametrize(
    ("files", "account"),
    [
        (FIXED, "`run` in app/a.py has changed"),
        ({"app/a.py": CODE.replace("eval(text)", "eval( text )")}, "`run` in app/a.py has changed"),
        (
            {"checks.py": "def clean(text):\n    return str(int(text))\n"},
            "`clean` (checks.py), which it calls",
        ),
        ({"app/a.py": None}, "The code was deleted"),
        (FIXED | {"pyproject.toml": FILES["pyproject.toml"].replace("'1'", "'2'")}, "has changed"),
        (FIXED | {"lint.json": sarif()}, "has changed"),
    ],
    ids=["fixed", "layout", "a dependency", "deleted", "others' settings", "a saved report"],
)
def test_a_closure_states_its_account(project, finding, files, account):
    state, why = after(project, finding, files)
    assert state == "resolved" and account in why
    assert project.revalidate()[finding]["why"] == why


@pytest.mark.parametrize(
    ("files", "report", "reason"),
    [
        ({"app/a.py": CODE.replace("return 1", "return 2")}, None, "neither its code nor anything"),
        (EDITED, notified(level="note", locations=EVAL["locations"]), "trouble with app/a.py"),
        (EDITED, notified(level="warning", message={"text": "Timeout on app/a.py:"}), "notification about"),
        (EDITED, notified(message={"text": "Rule E1 could not be parsed"}), "about that rule"),
        (EDITED, sarif(result("app/a.py", 6, kind="review")), "undecided"),
        (EDITED, sarif(result("app/a.py", 6, "no-eval")), "the same under no-eval"),
        (EDITED, sarif(result("app/a.py", 60, "E2")), "another version"),
        (EDITED | {"pyproject.toml": FILES["pyproject.toml"].replace("E1", "E2")}, None, "settings"),
        (EDITED | {"Makefile": "check:\n\tlint --ignore E1 .\n"}, None, "settings"),
        (EDITED | {".gitignore": "app/\n"}, None, "has begun to cover"),
        ({"app/a.py": None, "dist/a.py": EDITED["app/a.py"]}, None, "moved to dist/a.py"),
        ({"app/a.py": None, "app/a.txt": CODE}, None, "app/a.txt"),
        ({"app/a.py": EDITED["app/a.py"].encode() + b"# caf\xe9\n"}, None, "UTF-8"),
        ({"app/a.py": EDITED["app/a.py"] + "def (:\n"}, None, "syntax errors"),
        ({"app/a.py": CODE.replace("eval(text)", "eval(text)  # lint:skip=no-eval")}, None, "silence"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_sign_of_blindness_leaves_it_pending(project, finding, files, report, reason):
    state, why = after(project, finding, files, report)
    assert state == "pending-revalidation" and reason in why


@pytest.mark.parametrize(
    ("report", "options"),
    [(None, ["--partial"]), (None, ["--category", "style"]), (sarif(automationDetails={"id": "style/"}), [])],
)
def test_a_partial_report_or_one_of_another_category_closes_nothing(project, finding, report, options):
    assert after(project, finding, FIXED, report, *options)[0] != "resolved"
    assert after(project, finding, {})[0] == "resolved"


def test_a_rule_that_falls_silent_on_unchanged_code_is_not_believed_on_changed_code(project, finding):
    project.commit({"b.py": CODE})
    imported(project, sarif(EVAL, result("b.py", 6)))
    state, why = after(project, finding, EDITED)
    assert state == "pending-revalidation" and "switched off" in why


@pytest.mark.parametrize(
    ("added", "state"),
    [("HOME = os.sep\n", "resolved"), ("__all__ = ['os']\n", "resolved"), ("# os\n", "pending-revalidation")],
)
def test_an_unused_import_is_fixed_by_a_use(project, added, state):
    project.commit({"a.py": "import os\nA = 1\n"})
    [finding] = imported(project, sarif(result("a.py", 1, "F401", "`os` imported but unused")))["created"]
    assert after(project, finding, {"a.py": f"import os\nA = 1\n{added}"})[0] == state


def test_only_changes_since_the_last_report_count(project, finding):
    project.commit({"checks.py": "def clean(text):\n    return text.strip()\n"})
    imported(project, sarif(EVAL))
    assert after(project, finding, {})[0] == "pending-revalidation"
    project.commit({".lintrc": "strict = true\n"})
    imported(project, sarif(EVAL))
    assert after(project, finding, FIXED)[0] == "resolved"


def test_two_unnamed_tools_do_not_close_each_others_findings(project):
    def report(*rules):
        at = {"path": "app/a.py", "lines": {"begin": 6}}
        return json.dumps(
            [{"description": f"Breaks {each}", "check_name": each, "location": at} for each in rules]
        )

    project.commit(FILES)
    first, second = imported(project, report("a", "b"))["created"]
    [third] = imported(project, report("c"))["created"]
    project.commit(EDITED)
    imported(project, report("a"))
    assert states(project) == {first: "open", second: "resolved", third: "pending-revalidation"}


@pytest.mark.parametrize(
    ("files", "state"),
    [
        (FIXED | {"ruff.toml": "line-length = 99\nlint.select = ['S307']\n"}, "resolved"),
        (EDITED | {"ruff.toml": "lint.select = ['F']\n"}, "pending-revalidation"),
        ({"app/a.py": None, "lib/a.py": FIXED["app/a.py"]}, "resolved"),
        ({"app/a.py": None, "dist/a.py": EDITED["app/a.py"]}, "pending-revalidation"),
    ],
    ids=["fix and new settings", "rule off", "fix and move", "skipped folder"],
)
def test_under_scan_a_control_run_settles_the_doubt(project, files, state):
    command = shlex.join([RUFF.command[0], "check", "--no-cache", "--output-format", "sarif"])
    config = {"rules": {"disabled": ["*"]}, "scan": {"scanners": [{"name": "ruff", "command": command}]}}
    project.commit(
        FILES | {"ruff.toml": "lint.select = ['S307']\n", ".findings/config.yaml": json.dumps(config)}
    )
    [finding] = project.run("scan", "--json").json["created"]
    project.commit(files)
    project.run("scan")
    assert states(project) == {finding: state}
    assert ("control run" in project.show(finding)["why"]) == (state == "resolved")
    assert project.run("scan", "--json").json["batch"] is None
