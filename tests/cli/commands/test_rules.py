import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.model.errors import FindingsError
from findings.rules.definition import read_rule
from findings.rules.validation import fault
from tests.support.project import ROOT
from tests.support.rules import RULE, RULE_FILE


def listed(project):
    return {rule["id"]: rule for rule in project.run("rules", "list", "--json").json["rules"]}


def test_every_built_in_rule_is_complete_and_passes_its_examples(project):
    rules = listed(project).values()
    assert len(rules) >= 30
    assert {"python", "javascript", "typescript", "go", "java"} <= {
        x for rule in rules for x in rule["languages"]
    }
    assert all(rule["category"] and rule["note"] and rule["condition"].endswith(".") for rule in rules)
    tests = project.run("rules", "test", "--json").json["rules"]
    assert all(test["passed"] and test["examples"] >= 2 for test in tests)
    assert not project.store.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_ast_grep_rule_is_read_however_it_is_saved(project, encoding):
    text = "\n" + RULE + "message: It runs text\nseverity: Error\nfix: x\nmetadata: {category: security}\n"
    project.write({RULE_FILE: text.replace("\n", "\r\n").encode(encoding)})
    rule = listed(project)["no-eval"]
    facts = rule["condition"], rule["severity"], rule["category"], rule["origin"]
    assert facts == ("It runs text", "high", "security", RULE_FILE)


def test_our_own_keys_can_stand_under_metadata(project):
    metadata = "metadata: {condition: It runs text, severity: critical, examples: {match: [int(x)]}}\n"
    project.write({RULE_FILE: RULE + "severity: error\nmessage: No eval\n" + metadata})
    rule = listed(project)["no-eval"]
    assert (rule["condition"], rule["severity"]) == ("It runs text", "critical")
    assert "| int(x)" in project.run("rules", "test", "no-eval", code=1).out


def test_rules_come_from_configured_folders_and_replace_or_disable_built_in_ones(project):
    project.write(
        {
            ".findings/config.yaml": "rules: {folders: [./lint/], disabled: [go-*, python-exec]}",
            "lint/deep/all.yaml": RULE + "---\n" + RULE.replace("no-eval", "python-eval"),
        }
    )
    rules = listed(project)
    assert rules["no-eval"]["origin"] == rules["python-eval"]["origin"] == "lint/deep/all.yaml"
    assert not [name for name in rules if name.startswith("go-") or name == "python-exec"]


def test_an_sgconfig_brings_its_rules_utilities_and_test_cases(project):
    project.write(
        {
            "sgconfig.yml": "ruleDirs: [sg/rules]\nutilDirs: [sg/utils]\ntestConfigs: [testDir: sg/tests]\n",
            "sg/utils/u.yml": "id: runs(text)\nlanguage: Python\nrule: {pattern: eval($A)}\n",
            "sg/rules/r.yml": "id: no-eval\nlanguage: Python\nrule: {matches: runs(text)}\n",
            "sg/tests/r-test.yml": "id: no-eval\nvalid: [int(x)]\ninvalid: [eval(x), exec(x)]\n",
        }
    )
    [test] = project.run("rules", "test", "no-eval", "--json", code=1).json["rules"]
    assert (test["examples"], [failure["code"] for failure in test["failures"]]) == (3, ["exec(x)"])


def test_wrong_examples_are_shown(project):
    project.write({RULE_FILE: RULE + "examples:\n  match: [exec(x), 'eval(z']\n  no-match: [eval(y)]\n"})
    out = project.run("rules", "test", "no-eval", code=1).out
    for text in ("should match, and does not", "| exec(x)", "should not match, and does", "syntax errors"):
        assert text in out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RULE + "  kind: [", "line"),
        (RULE.replace("python", "cobol"), "cannot parse the language 'cobol'"),
        (RULE.replace("language: python\n", ""), "names no `language`"),
        (RULE.replace("no-eval", "''"), "`id`"),
        (RULE + "  kind: cal\n", "`cal` is invalid"),
        (RULE + "  insde: {kind: call}\n", "`insde`"),
        (RULE + "not: {kind: call}\n", "outside `rule`"),
        (RULE + "severity: dire\n", "dire"),
        (RULE + "examples: {matches: [x]}\n", "`matches`"),
        (RULE + "---\n" + RULE, "the same id"),
        (RULE.replace("($$$)", "($$$"), "brackets"),
        (RULE.replace("($$$)", "($A) +"), "does not parse"),
        ("id: r\nregex: '(a'\n", "malformed"),
        ("id: r\nregex: '((a{999}){999}){999}'\n", "repeats"),
        ("Just words", "not a YAML mapping"),
    ],
)
def test_a_broken_rule_is_named_with_its_cause_and_the_others_are_still_listed(project, text, cause):
    project.write({RULE_FILE: text})
    result = project.run("rules", "list", code=2)
    assert RULE_FILE in result.err
    assert cause in result.err
    assert "python-eval" in result.out


def test_a_broken_replacement_does_not_fall_back_to_the_built_in_rule(project):
    project.write({RULE_FILE: RULE.replace("no-eval", "python-eval") + "  - ["})
    assert "is invalid" in project.run("rules", "test", "python-eval", code=2).err


KEYS = st.sampled_from(
    ["language", "rule", "regex", "pattern", "kind", "any", "has", "files", "utils", "context"]
)
VALUES = st.recursive(
    st.sampled_from([None, 1, "", "python", "call", "f($A)", "(", "[z-a]", "{a,b}", "\\"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=2), VALUES)
def test_any_document_gives_a_rule_or_a_clear_error(document, matcher):
    try:
        rule = read_rule({"id": "r", "language": "python", "rule": matcher, **document}, "r.yml", {})
    except FindingsError as error:
        assert error.message
    else:
        assert fault(rule.query) or rule.query.regex or json.loads(rule.query.config)["rule"]


SHOP = """\
class Shop:
    def load(self, request):
        return eval(request.body)

    def version(self):
        return eval("1 + 1")

    def unseen(self, text):
        return eval(text)
"""


@pytest.fixture(params=["with history", "in a shallow clone"])
def judged(request, project, tmp_path):
    """Runs `rules test` with an edited rule, after one finding was fixed and one dismissed as wrong."""
    project.commit({"shop.py": SHOP, RULE_FILE: RULE})
    fixed, wrong, _ = (project.add(f"shop.py:{line}", "--rule", "no-eval") for line in (3, 6, 9))
    project.run("dismiss", wrong, "--reason", "false-positive")
    project.commit({"shop.py": SHOP.replace("eval(request", "json.loads(request")})
    project.revalidate()
    place = project if request.param == "with history" else project.clone(tmp_path / "clone", "--depth", "1")

    def run(addition, *options):
        place.write({RULE_FILE: RULE + addition})
        result = place.run("rules", "test", "no-eval", "--db", project.store, *options, code=None)
        return result.code, result.out.replace(fixed, "FIXED").replace(wrong, "WRONG")

    return run


def test_editing_a_rule_shows_what_was_gained_and_lost(judged):
    code, out = judged("")
    assert (code, judged("", "--strict")[0]) == (0, 1)
    assert "matches 1 of 1 confirmed; spares 0 of 1 refuted" in out
    assert "WRONG  shop.py:6  it was dismissed as wrong, and still matches" in out

    code, out = judged("  not: {has: {kind: string, stopBy: end}}\n", "--strict")
    assert code == 0
    assert "WRONG  shop.py:6  gained" in out

    code, out = judged("  not: {regex: request}\n")
    assert code == 1
    assert "FIXED  shop.py:3  lost" in out


def test_the_manual_has_working_rules_and_names_the_whole_pack(project):
    page = (ROOT / "docs" / "rules.md").read_text()
    assert all(f"`{name.partition('-')[2]}`" in page for name in listed(project))
    rules = re.findall(r"```yaml\n(id: .*?)```", page, re.S)
    project.write({RULE_FILE: "---\n".join(rules)})
    tests = project.run("rules", "test", *(rule.split()[1] for rule in rules), "--json").json["rules"]
    assert [test["examples"] > 1 for test in tests] == [True] * 3
