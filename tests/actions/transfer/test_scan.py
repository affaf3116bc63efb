import json

import pytest

from tests.support.project import PYTHON
from tests.support.scanners import result, sarif
from tests.support.shop import FIX_EVAL, apply, undo
from tests.support.team import event_ids, states

CONFIG = ".findings/config.yaml"
EVAL = "def parse(text):\n    return eval(text)\n"
OWN_RULE = "id: no-print\nlanguage: python\nmessage: Prints\nrule: {pattern: print($X)}\n"


def scan(project, *arguments):
    return project.run("scan", "--json", *arguments).json


def paths(answer):
    return sorted(each["location"]["path"] for each in answer["findings"])


def test_a_match_is_recorded_once_followed_resolved_and_seen_again(shop):
    [finding] = scan(shop)["created"]
    before = event_ids(shop)
    assert scan(shop)["batch"] is None and event_ids(shop) == before
    apply(shop, FIX_EVAL)
    assert scan(shop)["changed"] == [finding] and states(shop) == {finding: "resolved"}
    undo(shop, FIX_EVAL)
    shop.commit({"lib/basket.py": shop.read("cart.py").replace("discount", "off"), "cart.py": None})
    assert scan(shop)["created"] == [] and states(shop) == {finding: "reappeared"}


def test_ignored_and_excluded_files_are_left_out_and_new_ones_are_not(project):
    project.commit({".gitignore": "build/\n", CONFIG: "scan: {exclude: [vendor/]}", "vendor/a.py": EVAL})
    project.write({"build/a.py": EVAL, "new.py": EVAL})
    assert paths(scan(project)) == ["new.py"]


def test_paths_and_rules_narrow_it(project):
    project.commit({"a/x.py": EVAL + "print(1)\n", "b/x.py": EVAL, ".findings/rules/print.yml": OWN_RULE})
    [finding] = scan(project, "a", "--rule", "no-print")["findings"]
    assert finding["proof"] == {"kind": "rule", "rule": "no-print"}
    assert paths(scan(project, "b")) == ["b/x.py"]
    assert "no file to scan" in project.run("scan", "c", code=2).err


def test_the_rule_folders_of_sgconfig_are_read(project):
    project.commit({"sgconfig.yml": "ruleDirs: [lint]", "lint/print.yml": OWN_RULE, "a.py": "print(1)\n"})
    assert paths(scan(project)) == ["a.py"]


def test_a_disabled_rule_resolves_nothing(shop):
    [finding] = scan(shop)["created"]
    shop.commit({CONFIG: "rules: {disabled: [python-eval]}"})
    scan(shop)
    assert shop.state_after_run(finding) != "resolved"


def configure(project, code, **options):
    scanner = {"name": "lint", "command": f"{PYTHON} lint.py {{report}}", **options}
    config = {"scan": {"scanners": [scanner]}, "rules": {"disabled": ["*"]}}
    project.commit({CONFIG: json.dumps(config), "lint.py": f"import sys, time\n{code}\n"})


def writes(report):
    return f"open(sys.argv[1], 'w').write({report!r})"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"{writes(sarif())}; sys.exit(2)", "exited with 2"),
        ("pass", "wrote no report"),
        (writes(sarif()[:-9]), "cut off"),
        ("time.sleep(60)", "did not finish"),
    ],
)
def test_a_scanner_that_fails_exits_2_and_changes_nothing(shop, code, cause):
    configure(shop, writes(sarif(result("cart.py", 8))))
    scan(shop)
    apply(shop, FIX_EVAL)
    configure(shop, code, timeout=0.5 if "sleep" in code else 60)
    before = event_ids(shop)
    assert cause in shop.run("scan", code=2).err
    assert event_ids(shop) == before


@pytest.mark.parametrize(("covers", "state"), [("*.py", "resolved"), ("lib/**", "pending-revalidation")])
def test_a_clean_run_resolves_only_what_the_scanner_covers(shop, covers, state):
    configure(shop, writes(sarif(result("cart.py", 8))))
    [finding] = scan(shop)["created"]
    apply(shop, FIX_EVAL)
    configure(shop, writes(sarif()), covers=[covers])
    scan(shop)
    assert shop.state_after_run(finding) == state
