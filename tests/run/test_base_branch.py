"""`revalidate --base`: a branch is blamed only for what it did."""

import json
import shlex

import pytest

from tests.support.project import PYTHON
from tests.support.shop import CART, EVAL, FIX_EVAL, FIX_SHIPPING, SAVE, apply, undo
from tests.support.team import states

CHECK = "import sys\nfrom cart import shipping\nsys.exit(shipping(1, True) < shipping(1, False))\n"
COMMAND = f"{PYTHON} -SB check.py"
OTHER = {"other.py": "def parse(text):\n    return eval(text.strip())\n"}


def gate(project, *options, code=0):
    return project.run("revalidate", "--base", "main", "--json", *options, code=code).json


def branch(project):
    project.git("switch", "-qc", "feature")


@pytest.fixture(params=["rule", "test"])
def bug(request, shop):
    """A finding on main, and its fix."""
    if request.param == "rule":
        return shop.add(*EVAL), FIX_EVAL
    shop.commit({"check.py": CHECK})
    return shop.add("cart.py:20", "--test", COMMAND), FIX_SHIPPING


@pytest.mark.parametrize("options", [(), ("--changed",), ("--dry-run",)])
def test_undoing_a_fix_fails_although_the_base_was_never_revalidated(shop, bug, options):
    finding, fix = bug
    apply(shop, fix)
    branch(shop)
    undo(shop, fix)
    result = gate(shop, *options, code=1)
    assert result["failing"] == [finding] and result["base"]["differing"] == {finding: "resolved"}
    assert states(shop) == {finding: "open" if "--dry-run" in options else "reappeared"}


def test_a_regression_on_the_base_is_not_the_branchs_even_if_nobody_saw_it(shop, bug):
    finding, fix = bug
    apply(shop, fix)
    shop.revalidate()
    undo(shop, fix)
    branch(shop)
    shop.commit({"cart.py": shop.read("cart.py") + "\n\nLIMIT = 3\n"})
    assert [each["state"] for each in gate(shop)["findings"]] == ["reappeared"]
    assert shop.run("summary", "--base", "main", "--json").json["failing"] == []
    assert shop.run("revalidate", "--json", code=1).json["failing"] == [finding]


def test_a_branch_that_mends_the_bases_regression_is_resolved(shop, bug):
    finding, fix = bug
    apply(shop, fix)
    shop.revalidate()
    undo(shop, fix)
    shop.run("revalidate", code=1)
    branch(shop)
    apply(shop, fix)
    assert gate(shop)["base"]["differing"] == {finding: "reappeared"}
    assert states(shop) == {finding: "resolved"}


def test_a_branch_that_lacks_a_later_fix_has_not_undone_it(shop):
    finding = shop.add(*EVAL)
    shop.git("branch", "feature")
    apply(shop, FIX_EVAL)
    shop.revalidate()
    shop.git("switch", "-q", "feature")
    shop.commit(OTHER)
    assert gate(shop, "--fail-on", "reappeared,new,open")["findings"][0]["id"] == finding


def test_new_means_on_code_that_the_base_lacks(shop):
    branch(shop)
    shop.commit({**OTHER, "cart.py": None, "basket.py": CART})
    shop.add("basket.py:8", "--pattern", "eval($X)")
    new = shop.add("other.py:2", "--pattern", "eval($X)")
    gate(shop)
    assert gate(shop, "--fail-on", "new", code=1)["failing"] == [new]
    gate(shop, "--fail-on", "new", "--min-severity", "high")


def test_a_fix_that_is_undone_within_the_branch_fails(shop):
    branch(shop)
    shop.commit(OTHER)
    finding, fix = shop.add("other.py:2", "--pattern", "eval($X)"), ("other.py", "eval", "int")
    apply(shop, fix)
    gate(shop)
    undo(shop, fix)
    assert gate(shop, code=1)["failing"] == [finding]


def test_changed_checks_what_the_branch_can_have_affected(shop):
    shop.commit({**OTHER, "check.py": CHECK, "schema.sql": "-- one"})
    shop.add(*EVAL)
    affected = {
        shop.add("other.py:2", "--pattern", "eval($X)"),
        shop.add(*SAVE, "--watch", "*.sql"),
        shop.add("cart.py:20", "--test", COMMAND),
    }
    branch(shop)
    assert gate(shop, "--changed")["findings"] == []
    shop.write({"other.py": None, "moved.py": OTHER["other.py"], "schema.sql": "-- two"})
    assert {each["id"] for each in gate(shop, "--changed")["findings"]} == affected


def test_a_branch_cannot_loosen_its_own_gate(shop):
    shop.commit({".findings/config.yaml": "gate: {fail_on: [new]}"})
    branch(shop)
    shop.commit({**OTHER, ".findings/config.yaml": "gate: {fail_on: none}\nrules: {disabled: [python-eval]}"})
    finding = shop.add("other.py:2", "--pattern", "eval($X)")
    assert gate(shop, code=1)["failing"] == [finding]
    assert shop.run("summary", "--base", "main", "--json").json["failing"] == [finding]


def test_a_branch_cannot_permit_its_own_commands(shop):
    branch(shop)
    command = f"{PYTHON} mark.py"
    allow = json.dumps({"proofs": {"allow": [command]}})
    shop.commit({"mark.py": "open('ran', 'w')", ".findings/config.yaml": "{}"})
    shop.run(
        "import", "-", stdin=json.dumps({"condition": "x", "proof": {"kind": "test", "command": command}})
    )
    shop.commit({".findings/config.yaml": allow})
    gate(shop)
    assert not (shop.path / "ran").exists()
    shop.revalidate()
    assert (shop.path / "ran").exists()


def test_a_broken_config_on_the_base_is_named_as_the_bases(shop):
    shop.commit({".findings/config.yaml": "gaet: {}"})
    branch(shop)
    shop.commit({".findings/config.yaml": None})
    assert "On the base main" in shop.run("revalidate", "--base", "main", code=2).err


@pytest.mark.parametrize("depth", [("--depth", "1"), ("--single-branch",)])
def test_a_missing_base_names_a_fetch_that_works(shop, tmp_path, depth):
    branch(shop)
    shop.commit(OTHER)
    shop.commit({"README": "Shop"})
    job = shop.clone(tmp_path / "job", "-b", "feature", *depth)
    fetch = job.run("revalidate", "--base", "origin/main", code=2).err.split("`")[1]
    job.git(*shlex.split(fetch)[1:])
    assert gate(job)["base"]["touched"] == ["README", "other.py"]


def test_a_shallow_merge_commit_needs_only_the_bases_tip(shop, tmp_path):
    branch(shop)
    shop.commit(OTHER)
    shop.git("switch", "-qc", "merge", "main")
    shop.git("merge", "-q", "--no-ff", "-m", "Merge", "feature")
    job = shop.clone(tmp_path / "job", "-b", "merge", "--depth", "1", "--no-single-branch")
    assert gate(job)["base"]["touched"] == ["other.py"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--changed",), "needs a base"),
        (("--fail-on", "new"), "needs a base"),
        (("--fail-on", "none,open"), "one or the other"),
        (("--fail-on", "broken"), "Use any of"),
        (("--base=--all",), "doesn't have the base"),
        (("--base", ""), "--base is empty"),
    ],
)
def test_options_that_make_no_sense_are_refused(shop, options, said):
    assert said in shop.run("revalidate", *options, code=2).err
