import sqlite3

import pytest

from tests.support.project import run_findings
from tests.support.shop import EVAL


def add(*arguments):
    return ("add", *arguments, "--condition", "Wrong")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (add("missing.py:1"), "no file missing.py"),
        (add("cart.py:900"), "900"),
        (add("cart.py:0"), "count from 1"),
        (add("cart.py:9-3"), "first comes before"),
        (add("cart.py:x"), "is not a valid place"),
        (add("cart.py::Cart.sav"), "Cart.save"),
        (add("../outside.py:1"), "outside the repository"),
        (add("link.py:1"), "outside the repository"),
        (add("."), "is a folder"),
        (add("__pycache__/a.py"), "git ignores"),
        (add("cart.py:8", "--rule", "no-such-rule"), "no-such-rule"),
        (add("cart.py:3", "--pattern", "eval($X)"), "match"),
        (add("--pattern", "eval($X)"), "place"),
        (add(*EVAL, "--manual", "Is it?"), "one proof"),
        (add("cart.py:8", "--quote", "exec(formula)"), "not in cart.py"),
        (add("--severity", "urgent"), "info, low, medium, high, critical"),
        (add("--test", "pytest 'unclosed"), "quot"),
        (add("--expect", "boom"), "--test"),
        (add("--review-every", "often"), "30d"),
        (("add", "--condition", "  "), "condition is empty"),
        (("show", "F-zzzz"), "no finding"),
        (("show", "F-"), "not an id"),
        (("dismiss", "--reason", "accepted-risk"), "No finding was named"),
        (("dismiss", "--path", "."), "needs a reason"),
        (("dismiss", "--path", ".", "--reason", "boring"), "false-positive"),
        (("dismiss", "--path", ".", "--reason", "accepted-risk", "--until", "someday"), "YYYY-MM-DD"),
        (("review", "--path", ".", "--verdict", "unknown"), "holds"),
        (("list", "--state", "done"), "reappeared"),
        (("list", "--format", "xml"), "text, json"),
        (("revalidate", "--shard", "4/3"), "I/N"),
        (("revalidate", "--changed"), "--base"),
        (("revalidate", "--base", "origin/develop"), "git fetch origin"),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_stores_nothing(shop, tmp_path, arguments, cause):
    (tmp_path / "outside.py").write_text("x = 1\n")
    (shop.path / "link.py").symlink_to(tmp_path / "outside.py")
    shop.write({"__pycache__/a.py": "x = 1\n"})
    result = shop.run(*arguments, code=2)
    assert cause in result.err
    assert result.out == ""
    assert shop.findings("list", "--all") == []


def test_outside_a_repository(tmp_path):
    result = run_findings("list", "-C", tmp_path)
    assert (result.code, "git init" in result.err) == (2, True)


def test_an_id_is_any_unique_prefix_in_any_case_and_an_ambiguous_one_lists_its_candidates(shop):
    seen = {}
    for number in range(33):
        finding = shop.add(condition=f"Problem {number}")
        if (other := seen.setdefault(finding[2], finding)) != finding:
            break
    error = shop.run("show", finding[2], code=2).err
    assert finding in error and other in error
    assert shop.show(finding[2:9].upper())["id"] == shop.show(finding.lower())["id"] == finding


def test_a_wrong_config_key_is_named_with_the_right_one(shop):
    shop.write({".findings/config.yaml": "proofs:\n  alow: [pytest]\n"})
    error = shop.run("list", code=2).err
    assert "`proofs.alow`" in error and "`allow`" in error


def test_a_store_of_a_newer_release_is_left_untouched(shop):
    shop.add(*EVAL)
    connection = sqlite3.connect(shop.store)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = shop.store.read_bytes()
    assert "newer release" in shop.run(*add(), code=2).err
    assert shop.store.read_bytes() == before
