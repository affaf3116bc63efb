"""Rules mean what they mean to ast-grep. The expected values are what its command gives, in release 0.51."""

import json

import pytest

from findings.rules.book import RuleBook
from findings.rules.engine import Engine
from tests.rules.test_engine import Files, paths, rule

PATHS = ["a.py", "lib/B.py", "lib/test_a.py", "other/src/a.py", "src/a.py", "src/deep/a.py", "test_b.py"]
TRACE = {"language": "python", "rule": {"pattern": "trace($WHAT)"}}


def searched(rule_file, **keys):
    files = {rule_file: json.dumps({"id": "t", **TRACE, **keys}), "sgconfig.yml": "ruleDirs: [lint]"}
    tree = Files(dict.fromkeys(PATHS, "trace(order)") | files)
    [own] = [one for one in RuleBook(tree).rules() if one.id == "t"]
    return paths(Engine(tree).search([own]))


@pytest.mark.parametrize(
    ("glob", "as_ast_grep", "as_gitignore_too"),
    [
        ("src/*.py", "src/a.py src/deep/a.py", ""),
        ("a.py", "a.py", "other/src/a.py src/a.py src/deep/a.py"),
        ("lib", "", "lib/B.py lib/test_a.py"),
        ("test_*.py", "test_b.py", "lib/test_a.py"),
        ("**/src/*.py", "other/src/a.py src/a.py src/deep/a.py", ""),
        ("src/**/a.py", "src/a.py src/deep/a.py", ""),
        ("src?a.{py,js}", "src/a.py", ""),
        ("LIB/b.py", "", ""),
        ({"glob": "LIB/b.py", "caseInsensitive": True}, "lib/B.py", ""),
    ],
)
def test_a_glob_has_ast_greps_meaning(glob, as_ast_grep, as_gitignore_too):
    assert searched("lint/t.yml", files=[glob]) == as_ast_grep.split()
    assert searched("lint/t.yml", ignores=[glob]) == [one for one in PATHS if one not in as_ast_grep.split()]
    assert searched(".findings/rules/t.yml", files=[glob]) == sorted(
        f"{as_ast_grep} {as_gitignore_too}".split()
    )


def test_an_exclamation_mark_takes_a_file_back():
    assert searched(".findings/rules/t.yml", files=["src/**", "!src/a.py"]) == ["src/deep/a.py"]


def test_a_rule_without_an_id_is_named_after_its_file():
    text = json.dumps(TRACE)
    book = RuleBook(
        Files({".findings/rules/one.yml": text, ".findings/rules/two.yml": f"{text}\n---\n{text}"})
    )
    assert [one.id for one in book.rules() if one.origin != "built-in"] == ["one", "two-0", "two-1"]


@pytest.mark.parametrize(
    ("message", "condition"),
    [
        ("Do not trace $WHAT with $$$REST", "Do not trace order with 1, 2"),
        ("$LOUD costs $5 in $HOME", "ORDER costs $5 in $HOME"),
    ],
)
def test_a_match_fills_in_the_metavariables_of_the_message(message, condition):
    traced = rule(
        language="python",
        message=message,
        rule={"pattern": "trace($WHAT, $$$REST)"},
        transform={"LOUD": {"convert": {"source": "$WHAT", "toCase": "upperCase"}}},
    )
    [match] = Engine(Files({"a.py": "é = trace(order, 1,\n  2)"})).search([traced]).matches
    assert match.hit.condition == condition


def test_a_secret_does_not_reach_the_condition():
    token = "ghp_" + "a1B2" * 9
    traced = rule(**TRACE, message="Do not trace $WHAT")
    [match] = Engine(Files({"a.py": f"trace('{token}')"})).search([traced]).matches
    assert match.hit.condition.startswith("Do not trace '")
    assert token not in match.hit.condition


PAGE = """\
<p>eval(text)</p><script>eval(a)</script><SCRIPT type="module">eval(b)</SCRIPT>
<script lang="ts">eval(c as string)</script>
<!-- <script>eval(d)</script> -->
<script type="application/json">{"a": 1, "b": 2}</script>
<style>a { color: red }</style>
"""


@pytest.mark.parametrize(
    ("language", "matcher", "places"),
    [
        ("js", {"pattern": "eval($A)"}, [(1, 25), (1, 63)]),
        ("ts", {"pattern": "eval($A)"}, [(2, 18)]),
        ("css", {"kind": "declaration"}, [(5, 11)]),
        ("html", {"kind": "style_element"}, [(5, 0)]),
    ],
)
def test_rules_read_the_scripts_and_styles_inside_html(language, matcher, places):
    search = Engine(Files({"page.html": PAGE})).search([rule(language=language, rule=matcher)])
    assert [(match.hit.start_line, match.hit.start_column) for match in search.matches] == places
    assert search.unreadable == {}
