"""A pass closes a finding only with an account of what happened to the code, and `why` states it."""

import pytest

from tests.bench.closures_test import Case, play
from tests.bench.closures_test_changes import RUN
from tests.support.proving import require

BUG = "def total(a, b):\n    return a - b\n"
FIX = "def total(a, b):\n    return a + b\n"
CHECK = "import cart\nassert cart.total(1, 2) == 3\n"
PENDING = "pending-revalidation"


def add(project, files, command="python check.py", place="cart.py::total"):
    project.commit({"cart.py": BUG} | files)
    return project.add(*filter(None, [place]), "--test", command)


def after(project, finding, files=None):
    project.commit(files)
    now = project.revalidate()[finding]
    return now["state"], now["why"]


@pytest.mark.parametrize(
    ("kind", "command", "history", "why"),
    [
        ("skipped", "make test", "committed", "also passes on the code where"),
        ("helper emptied", RUN, "committed", "also passes on the code where"),
        ("variable changes the answer", RUN, "committed", "also passes on the code where"),
        ("switched off from the code", "make test", "committed", "skips more tests"),
        ("swapped for a test of another fix", "make test", "committed", "but not in `test_total`"),
        ("patched with a new function", RUN, "committed", "does not build or run"),
        ("pointed at a fixed twin", RUN, "committed", "also passes on the code where"),
        ("data file rewritten", RUN, "shallow clone", "also passes on today's code with"),
        ("assertions switched off", "make test", "never committed", "also passes on today's code with"),
    ],
)
def test_a_look_alike_stays_pending_although_the_code_was_touched(
    project, tmp_path, kind, command, history, why
):
    finding = play(Case("python", kind, False, command, history, "a renamed local"), tmp_path / "case")
    assert finding["state"] == PENDING
    assert why in finding["why"]


@pytest.mark.parametrize(
    ("kind", "history", "why"),
    [
        ("in a callee", "committed", "passes after a change in `shop/rules.py`"),
        ("with a test of a new function", "committed", "The test as it was fails on the code where"),
        ("in a callee", "never committed", "The same test failed before and passes now"),
        ("with other data", "shallow clone", "fails on today's code with the finding's symbol put back"),
    ],
)
def test_a_fix_resolves_and_why_gives_the_account(project, tmp_path, kind, history, why):
    finding = play(Case("python", kind, True, RUN, history), tmp_path / "case")
    assert finding["state"] == "resolved"
    assert why in finding["why"]


def test_a_test_module_beside_the_code_is_test_code_behind_make_too(project, tmp_path):
    require("cargo")
    finding = play(Case("rust", "ignored", False, "make test", "committed"), tmp_path / "case")
    assert "only test code" in finding["why"]


def test_a_pass_without_any_change_closes_nothing(project, monkeypatch):
    finding = add(project, {"check.py": CHECK})
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    state, why = after(project, finding)
    assert state == PENDING
    assert "nothing in the repository has changed" in why


@pytest.mark.parametrize(
    ("command", "files", "edit"),
    [
        (
            "make",
            {"check.py": CHECK, "Makefile": "P = python\nall:\n\t$(P) check.py"},
            ("check.py", "3", "-1"),
        ),
        (
            "make -C ci",
            {"check.py": CHECK, "ci/Makefile": "all:\n\tcd ..; python check.py"},
            ("ci/Makefile", "\tcd", "\t-cd"),
        ),
        ("python cart.py", {"cart.py": f"{BUG}\n\nassert total(1, 2) == 3\n"}, ("cart.py", "3", "-1")),
        (
            "python -m doctest cart.py",
            {"cart.py": BUG.replace(":\n", ':\n    """\n    >>> total(1, 2)\n    3\n    """\n')},
            ("cart.py", "3", "-1"),
        ),
    ],
)
@pytest.mark.parametrize("place", ["cart.py::total", None])
def test_a_rewritten_check_is_only_test_code_wherever_it_is(project, command, files, edit, place):
    finding = add(project, files, command, place)
    project.replace(*edit)
    state, why = after(project, finding)
    assert state == PENDING
    assert "only test code" in why


def test_a_fix_that_is_undone_while_the_test_is_blinded_reappears(project, monkeypatch):
    finding = add(project, {"check.py": CHECK})
    _, account = after(project, finding, {"cart.py": FIX})
    assert after(project, finding, {"cart.py": f"{FIX}# Tidy.\n"}) == ("resolved", account)
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    assert after(project, finding, {"cart.py": BUG})[0] == "reappeared"


def test_a_fix_in_a_caller_or_a_template_is_a_change_of_the_code(project):
    files = {
        "api.py": "import cart\ndef answer():\n    return open('page.txt').read() % cart.total(1, 2)\n",
        "page.txt": "%d",
        "check.py": "import api\nassert '-' not in api.answer(), 'page.txt shows a negative total'\n",
    }
    finding = add(project, files)
    project.replace("api.py", "cart.total(1, 2)", "abs(cart.total(1, 2))")
    assert after(project, finding)[0] == "resolved"
    assert after(project, finding, files)[0] == "reappeared"
    assert after(project, finding, {"page.txt": "%.0s"})[0] == "resolved"


def test_a_finding_about_a_pinned_package_resolves_with_the_new_pin(project, monkeypatch):
    files = {"requirements.txt": "lib==1\n", "check.sh": '[ "$INSTALLED" = 2 ]'}
    finding = add(project, files, "sh check.sh", "requirements.txt:1")
    monkeypatch.setenv("INSTALLED", "2")
    assert after(project, finding, {"requirements.txt": "lib==2\n"})[0] == "resolved"


def test_make_rebuilds_its_ignored_output_from_the_old_code(project):
    makefile = "test: built.py\n\tpython -c 'import built; assert built.total(1, 2) == 3'\n"
    makefile += "built.py: cart.py\n\tcp $< $@"
    finding = add(project, {".gitignore": "built.py\n", "Makefile": makefile}, "make test")
    assert after(project, finding, {"cart.py": FIX})[0] == "resolved"


@pytest.mark.parametrize(
    ("bug", "fix", "check"),
    [
        ("return self.name", "return getattr(self, 'name', '')", "name = Kind().describe()"),
        ("return Kind().name", "return ''", "name = Kind().describe()"),
        ("if 0: self.name = ''", "self.name = ''", "kind = Kind(); kind.describe(); kind.name"),
        ("from os import pathh", "from os import path", "Kind().describe()"),
        ("return self.other(1)", "return self.other()", "Kind().describe(); Kind().other()"),
    ],
)
def test_a_bug_that_is_itself_a_missing_name_is_resolved_by_its_regression_test(project, bug, fix, check):
    code = "class Kind:\n    def describe(self):\n        {}\n\n    def other(self):\n        pass\n"
    finding = add(project, {"cart.py": code.format(bug)}, place="cart.py:3")
    files = {"cart.py": code.format(fix), "check.py": f"from cart import Kind\n{check}\n"}
    assert after(project, finding, files)[0] == "resolved"


@pytest.mark.parametrize(
    "command",
    ["python check.py", "./check.sh", "make regression", "sh run.sh", "python -m unittest cart.Test"],
)
def test_a_test_that_is_not_written_yet_says_so(project, command):
    finding = project.show(add(project, {"Makefile": "all:\n", "run.sh": "pytest test_cart.py"}, command))
    assert finding["state"] == PENDING
    assert finding["why"].startswith("The test is not written yet.")


XFAIL = "@pytest.mark.xfail(strict=True)\n"
TESTS = (
    f"import pytest\nimport cart\n\n{XFAIL}def test_total():\n    assert cart.total(1, 2) == 3, 'wrong sum'\n"
)


def test_an_expected_failure_holds_and_its_fix_resolves_with_or_without_the_mark(project):
    project.write({"cart.py": BUG, "test_cart.py": TESTS})
    finding = project.add("cart.py::total", "--test", "pytest", "--expect", "wrong sum")
    assert project.show(finding)["state"] == "open"
    project.write({"cart.py": FIX})
    assert "Remove the test's mark" in project.revalidate()[finding]["why"]
    project.replace("test_cart.py", XFAIL, "")
    assert project.state_after_run(finding) == "resolved"


def test_the_expected_failure_of_another_problem_does_not_keep_a_finding_open(project):
    other = "\n@pytest.mark.xfail\ndef test_other():\n    assert False\n"
    files = {"pytest.ini": "[pytest]\nxfail_strict = true", "test_cart.py": TESTS.replace(XFAIL, "") + other}
    finding = add(project, files, "pytest")
    assert after(project, finding, {"cart.py": FIX})[0] == "resolved"
    assert project.show(project.add("--test", "pytest -k other", condition="Another"))["state"] == "open"


def test_pytest_runs_even_where_it_cannot_load_our_plugin(project):
    finding = add(project, {"test_cart.py": TESTS.replace(XFAIL, "")}, "python -I -m pytest")
    assert project.show(finding)["state"] == "open"
