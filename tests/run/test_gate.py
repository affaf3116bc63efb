"""What `new` and `stale` mean to the gate."""

import json

from tests.support.project import PYTHON
from tests.support.shop import FIX_SAVE, SAVE, apply, undo

PRICES = "def price():\n    return 1\n"
CALLER = "from prices import price\n\n\ndef total():\n    return price() * 2\n"


def failing(project, fail_on, *options):
    result = project.run("revalidate", "--fail-on", fail_on, "--json", *options, code=None)
    assert result.code == bool(result.json["failing"])
    return result.json["failing"]


def report(project, *results, options=()):
    diagnostics = [
        {"message": message, "code": {"value": "X1"}}
        | ({"location": {"path": path, "range": {"start": {"line": 5}}}} if path else {})
        for message, path in results
    ]
    text = json.dumps({"source": {"name": "checker"}, "diagnostics": diagnostics})
    return [each["id"] for each in project.findings("import", "-", "--scope", ".", *options, stdin=text)]


def test_a_scanners_finding_is_new_if_no_report_on_the_base_had_it(shop):
    shop.commit({"prices.py": PRICES, "caller.py": CALLER})
    old = ("An old warning", "cart.py")
    known = report(shop, old)
    shop.git("switch", "-qc", "topic")
    shop.commit({"prices.py": None})
    found = report(shop, old, ("`price` is undefined", "caller.py"), ("A dependency is vulnerable", None))
    assert set(failing(shop, "new", "--base", "main", "--changed")) == set(found) - set(known) != set()
    assert len(found) == 3


def test_a_baseline_that_the_branch_adopts_is_not_new(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit()
    report(shop, ("An old warning", "cart.py"), options=["--baseline"])
    assert failing(shop, "new", "--base", "main") == []
    assert "Adopted as a baseline: 1 finding." in shop.run("summary", "--base", "main").out


def test_a_baseline_does_not_cover_code_that_the_branch_adds(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit({"caller.py": CALLER, "coupons.py": "rate = eval(code)\n"})
    by_scanner = report(shop, ("`price` is undefined", "caller.py"), options=["--baseline"])
    by_rule = {each["location"]["path"]: each["id"] for each in shop.findings("scan", "--baseline")}
    new = {*by_scanner, by_rule["coupons.py"]}
    assert set(failing(shop, "new", "--base", "main", "--changed")) == new and "cart.py" in by_rule
    assert set(shop.run("summary", "--base", "main", "--json").json["sections"]["new"]) == new
    annotations = shop.run("revalidate", "--base", "main", "--fail-on", "new", "--format", "github", code=1)
    assert annotations.out.count(" file=") == 2


def test_a_regression_still_fails_while_it_is_only_believed_to_be_fixed(shop):
    finding = shop.add(*SAVE)
    apply(shop, FIX_SAVE)
    shop.run("review", finding, "--verdict", "gone")
    shop.git("switch", "-qc", "topic")
    undo(shop, FIX_SAVE)
    assert failing(shop, "reappeared", "--base", "main") == [finding]
    shop.run("address", finding)
    assert shop.state_after_run(finding) == "pending-revalidation"
    assert failing(shop, "reappeared", "--base", "main", "--changed") == [finding]
    shop.git("switch", "-qc", "next")
    shop.commit({"prices.py": PRICES})
    assert failing(shop, "reappeared,new", "--base", "topic") == []


def test_a_test_on_untouched_code_is_new_only_if_it_passes_on_the_base(shop):
    checks = {
        f"check_{value}.py": f"from caller import total\nassert total() == {value}\n" for value in (2, 3)
    }
    shop.commit({"prices.py": PRICES, "caller.py": CALLER, **checks})
    shop.git("switch", "-qc", "topic")
    shop.commit({"prices.py": PRICES.replace("1", "5")})
    broken, _ = (shop.add("caller.py:5", "--test", f"{PYTHON} -SB {name}") for name in checks)
    assert failing(shop, "new", "--base", "main") == [broken]


def test_a_new_finding_still_fails_while_it_is_only_believed_to_be_fixed(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit({"caller.py": CALLER})
    finding = shop.add("caller.py:5")
    shop.run("address", finding)
    assert failing(shop, "new", "--base", "main") == [finding]


def test_stale_fails_only_the_branch_that_changed_the_dismissed_code(shop):
    finding = shop.add(*SAVE)
    shop.run("dismiss", finding, "--reason", "false-positive")
    shop.git("switch", "-qc", "topic")
    shop.replace("cart.py", '"cart_items"', '"orders"')
    shop.commit()
    assert failing(shop, "new,open,reappeared", "--base", "main") == []
    assert failing(shop, "stale", "--base", "main", "--changed") == failing(shop, "stale") == [finding]
    assert "#### Stale dismissals (1)" in shop.run("summary", "--base", "main").out
    shop.git("switch", "-qc", "next")
    shop.commit({"cart.py": shop.read("cart.py") + "\nLIMIT = 3\n"})
    assert failing(shop, "stale", "--base", "topic") == []
