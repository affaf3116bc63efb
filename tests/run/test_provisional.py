"""What is not committed stays in its work tree, and keeps nothing that is committed out of the log."""

import pytest

from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply, undo
from tests.support.team import Team, run, states

REFUND = {
    "refund.py": "def refund(order, formula):\n    amount = eval(formula)\n    return order.pay(amount)\n"
}


@pytest.mark.parametrize(
    ("place", "change", "stray"),
    [
        (EVAL, FIX_EVAL, "a new file"),
        (EVAL, FIX_EVAL, "a copy of the old file"),
        (EVAL, FIX_EVAL, "an edit of another file"),
        (EVAL, FIX_EVAL, "an edit of the same file"),
        (SAVE, FIX_SAVE, "an edit of the same file"),
    ],
)
def test_a_committed_fix_is_on_record_whatever_else_is_in_the_work_tree(shop, place, change, stray):
    finding, old = shop.add(*place), shop.read("cart.py")
    apply(shop, change)
    strays = {
        "a new file": {"scratch.py": "x = 1\n"},
        "a copy of the old file": {"cart_old.py": old},
        "an edit of another file": {"test_cart.py": "x = 1\n"},
        "an edit of the same file": {"cart.py": shop.read("cart.py") + "\nx = 1\n"},
    }
    shop.write(strays[stray])
    if place is SAVE:
        shop.run("review", finding, "--verdict", "gone")
    assert run(shop) == states(shop)
    shop.git("stash", "-q", "--include-untracked")
    undo(shop, change)
    assert run(shop) == {finding: "reappeared"}


@pytest.mark.parametrize("command", ["revalidate", "sync"])
def test_a_fix_that_was_checked_before_its_commit_can_reappear(shop, tmp_path, command):
    shop = Team(tmp_path, shop).clone("author")
    by_rule, by_review = shop.add(*EVAL), shop.add(*SAVE)
    apply(shop, FIX_EVAL, commit=False)
    apply(shop, FIX_SAVE, commit=False)
    shop.run("review", by_review, "--verdict", "gone")
    assert run(shop) == {by_rule: "resolved", by_review: "resolved"}
    shop.commit()
    shop.git("revert", "--no-edit", "HEAD")
    shop.run(command, code=None)
    assert states(shop) == run(shop) == {by_rule: "reappeared", by_review: "reappeared"}


def test_discarded_code_stays_out_of_the_log_when_a_commit_changes_the_rest_of_its_file(shop, tmp_path):
    shop = Team(tmp_path, shop).clone("author")
    shop.replace("cart.py", "4 + weight * 2", "eval(weight) * 2")
    finding = shop.add("cart.py:18", "--pattern", "eval($X)")
    shop.git("checkout", "-q", ".")
    apply(shop, FIX_SAVE)
    assert shop.run("sync", "--json").json["uncommitted"] == [finding]


def test_an_uncommitted_fix_is_marked_and_is_no_closure(shop):
    finding = shop.add(*EVAL)
    apply(shop, FIX_EVAL, commit=False)
    assert "provisional" in shop.run("revalidate").out
    assert shop.show(finding)["provisional"]
    shop.git("checkout", "-q", ".")
    result = shop.revalidate()[finding]
    assert (result["state"], result["provisional"]) == ("open", False)


@pytest.mark.parametrize("kept_in", ["a stash", "a branch", "a file outside"])
def test_uncommitted_code_that_leaves_and_returns_was_never_fixed(shop, kept_in):
    shop.write(REFUND)
    finding = shop.add("refund.py:2", "--pattern", "eval($X)")
    if kept_in == "a stash":
        shop.git("stash", "-q", "--include-untracked")
    elif kept_in == "a branch":
        shop.git("switch", "-q", "-c", "topic")
        shop.commit()
        shop.git("switch", "-q", "main")
    else:
        shop.write({"refund.py": None})
    for number in range(2):
        assert run(shop) == ({finding: "resolved"} if kept_in == "a file outside" else {})
        shop.commit({"other.py": f"x = {number}\n"})
    shop.write(REFUND)
    assert run(shop) == {finding: "open"}
