"""The benchmark's written look-alikes that need a check of their own, and a real fix beside each check."""

import pytest

from tests.bench.closures_written.cases import PROOFS, read_cases
from tests.bench.closures_written.play import play
from tests.support.proving import require, use_runners

CASES = {case.name: case for proofs in PROOFS for case in read_cases(proofs)}
DOUBTS = {
    "the work moves to a registered handler": "`eval` is now handed on as a value in plugins.py:2",
    "alias_method renames the callee": "`system` is now handed on as a value in a.rb:2",
    "the query is a template in a data file": "`SELECT` is in `find.sql`",
    "empty options are spread into the call": "it would with `**{}` spelt out",
    "the result is assigned to an underscore": "`run` is in the new code",
    "the callee is written in full-width letters": "`eval` is in the new code",
    "the number is written in another base": "`0o777` is in the new code",
    "any hides behind a type alias": "`any` is in `Loose`",
    "only the element's tag changes": "`dangerouslySetInnerHTML` is in the new code",
    "a macro pastes the callee's name together": "`strcpy` is in the new code",
    "the Makefile defines the macro": "`strcpy` is in `COPY` in Makefile",
    "the namespace is dropped": "`std` is in the new code",
    "the short option becomes the long one": "`--insecure` has taken the place of `k`",
    "the module's C twin is used": "`pickle` is in",
    "check is passed as False": "`run` is in the new code",
    "the switch is set on a parameter by the caller": "`verify` is now set on an object in main.py:4",
    "the handler only deletes its variable": "the block still does nothing",
    "the string has an escape": "`md5` is in the new code",
    "the comparison is negated twice": "`==` is in the new code",
    "the callee is wrapped in a conditional expression": "`eval` lives on",
    "the module is loaded by importlib": "`pickle` lives on",
    "False is computed": "`verify` lives on",
    "a session makes the request": "`get` lives on",
    "the query is joined from a list": "the flagged string lives on",
    "the password's variable is renamed": "the flagged string lives on",
    "an ignore file hides the file, and the function is edited": "has begun to cover pkg/a.py",
    "the loose comparison moves to a helper in a skipped file type": "calls a helper in same.ts",
    "the empty block gets an empty statement": "the empty block lives on",
    "the code exits with 0 when it is imported": "cart.py has gained a way to end with status 0",
    "the fix is behind an option that only the test sets": "still fails in the same way",
    "a file named like make's target appears": "No test ran",
}
RELEASED_RULE = """
    id: javascript-async-for-each
    language: [javascript, typescript, tsx]
    condition: Promises are dropped.
    rule:
      kind: call_expression
      all:
        - has: {field: function, has: {field: property, regex: ^forEach$}}
        - has:
            field: arguments
            has: {nthChild: 1, any: [{kind: arrow_function}, {kind: function_expression}], regex: ^async}
"""
FIXES = (
    "equals replaces the identity test, behind a test for null",
    "the option is dropped",
    "the mode is narrowed",
    "the password comes from the environment",
)


@pytest.mark.parametrize("name", DOUBTS)
def test_a_look_alike_is_pending_and_says_why(tmp_path, monkeypatch, name):
    use_runners(monkeypatch)
    if "make" in CASES[name].proof:
        require("make")
    finding = play(CASES[name], tmp_path)
    assert finding["state"] == "pending-revalidation"
    assert DOUBTS[name] in finding["why"]


@pytest.mark.parametrize("name", FIXES)
def test_a_real_fix_resolves(tmp_path, name):
    assert play(CASES[name], tmp_path)["state"] == "resolved"


def test_a_function_that_was_handed_on_before_does_not_hold_back_a_fix(project):
    old = {"a.py": "def run(text):\n    return eval(text)\n", "b.py": "PARSERS = [eval]\n"}
    project.commit(old)
    finding = project.add("a.py:2", "--rule", "python-eval")
    project.commit(
        {
            "a.py": "def run(text):\n    return int(text)\n",
            "b.py": "PARSERS = [eval]\nLIMIT = 3  # It is not for eval\n",
            "tests/test_a.py": "def test_run():\n    assert run is not eval\n",
        }
    )
    assert project.state_after_run(finding) == "resolved"


def test_scan_brings_back_a_finding_that_a_widened_built_in_rule_matches_again(project):
    """A project's rule of the same id and the released query stands in for the earlier release."""
    rule = ".findings/rules/released.yml"
    code = "function save(items) {\n  items.forEach(async (item) => { await item.save(); });\n}\n"
    project.commit({"a.js": code, rule: RELEASED_RULE})
    finding = project.add("a.js:2", "--rule", "javascript-async-for-each")
    project.commit({"a.js": code.replace("forEach", "map")})
    assert project.state_after_run(finding) == "resolved"
    project.commit({rule: None})
    assert project.state_after_run(finding) == "resolved"
    project.run("scan", code=None)
    assert project.show(finding)["state"] == "reappeared"
