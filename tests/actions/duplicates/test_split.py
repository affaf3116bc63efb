import pytest

from tests.support.memory import results

EVAL = "The formula from the customer reaches eval"
NEGATIVE = "The amount can be negative"


def add(shop, place, condition, *options):
    return shop.findings("add", place, "--condition", condition, *options)[0]


def conditions(shop, finding):
    return [each["condition"] for each in shop.show(finding)["wordings"]]


@pytest.mark.parametrize("how", ["same-as", "merge"])
def test_a_wording_becomes_a_finding_of_its_own_where_its_code_is_now(shop, how):
    first = shop.add("cart.py:8", condition=EVAL)
    options = ("--same-as", first) if how == "same-as" else ()
    for agent in ("ana", "bo"):
        other = add(shop, "cart.py:9", NEGATIVE, "--agent", agent, "--evidence", "Try -5", *options)["id"]
    if how == "merge":
        shop.run("merge", other, "--into", first)
    shop.run("dismiss", first, "--reason", "accepted-risk")
    shop.commit({"cart.py": "import os\n" + shop.read("cart.py")})

    answer = shop.run("split", first, "--json").json
    [new] = answer["findings"]
    assert (new["state"], new["condition"], new["evidence"]) == ("open", NEGATIVE, "Try -5")
    assert (new["location"]["start_line"], new["reporters"]) == (10, ["ana", "bo"])
    assert (conditions(shop, first), shop.show(first)["state"]) == ([EVAL], "dismissed")
    assert add(shop, "cart.py:10", NEGATIVE, "--dry-run")["id"] == new["id"]
    assert [each["id"] for each in results(shop, "negative")] == [new["id"]]

    shop.run("undo", answer["batch"])
    assert (conditions(shop, first), shop.findings("list")) == ([EVAL, NEGATIVE], [])


def test_the_severity_and_the_proof_that_a_wording_brought_leave_with_it(shop):
    first = shop.add("cart.py:8", condition=NEGATIVE)
    taken = add(shop, "cart.py:8", EVAL, "--same-as", first, "--pattern", "eval($X)", "--severity", "high")
    assert (taken["severity"], taken["proof"]["kind"]) == ("high", "rule")
    [new] = shop.findings("split", first)
    old = shop.show(first)
    assert (new["severity"], new["proof"]["kind"], new["state"]) == ("high", "rule", "open")
    assert (old["severity"], old["proof"]["kind"], old["state"]) == ("medium", "manual", "open")


def test_the_wording_has_to_be_a_later_one(shop):
    first = shop.add("cart.py:8", condition=EVAL)
    assert "no second wording" in shop.run("split", first, code=2).err
    for text in (NEGATIVE, "Too slow"):
        add(shop, "cart.py:8", text, "--same-as", first)
    for options in ((), ("--wording", "1"), ("--wording", "4")):
        assert f"2: {NEGATIVE}\n3: Too slow" in shop.run("split", first, *options, code=2).err
    [new] = shop.findings("split", first, "--wording", "3", "--at", "cart.py::shipping")
    assert (new["condition"], new["location"]["symbol"]) == ("Too slow", "shipping")


@pytest.fixture
def pair(shop):
    old = shop.add("cart.py:8", condition=EVAL)
    shop.run("dismiss", old, "--reason", "accepted-risk", "--note", "Only admins write formulas")
    new = add(
        shop, "cart.py:8", "A crafted formula from a customer runs code through eval", "--severity", "high"
    )
    assert new["perhaps"]["id"] == old
    return new["id"], old


@pytest.mark.parametrize(("answer", "left"), [("same", 0), ("different", 1)])
def test_review_offers_the_pair_side_by_side_and_asks_only_once(shop, pair, answer, left):
    shown = shop.run("review", "--dry-run", stdin=f"{answer}\n").out
    assert any(all(f"{each}  " in line for each in pair) for line in shown.splitlines())
    assert "Only admins write formulas" in shown
    assert "Settled 1 of 1" in shop.run("review", stdin=f"{answer}\n").out
    assert (len(shop.findings("list")), shop.findings("review")) == (left, [])


def test_a_pair_is_kept_apart_from_either_side(shop, pair):
    new, old = pair
    shop.run("split", old, "--from", new)
    assert shop.show(new)["perhaps"] is None
    assert "same finding" in shop.run("split", old, "--from", old, code=2).err


def test_a_link_follows_a_merge_and_ends_when_both_are_one(shop, pair):
    new, old = pair
    third = shop.add("cart.py:13")
    shop.run("merge", old, "--into", third)
    assert shop.show(new)["perhaps"]["id"] == third
    shop.run("merge", third, "--into", new)
    assert shop.show(new)["perhaps"] is None
