import re

import pytest

from tests.support.shop import EVAL, FIX_SAVE, SAVE, SHIPPING, apply


def test_a_finding_has_the_keys_of_the_contract(shop):
    options = (
        "--severity",
        "HIGH",
        "--category",
        "security",
        "--tag",
        "api",
        "--evidence",
        "It is a form field",
    )
    result = shop.run("add", *EVAL, "--condition", "Input reaches eval", *options, "--json").json
    [finding] = result["findings"]
    assert re.fullmatch(r"F-[a-z2-7]{12}", finding["id"])
    assert (result["version"], result["created"], result["similar"]) == (1, [finding["id"]], [])
    expected = {
        "title": "Input reaches eval",
        "condition": "Input reaches eval",
        "evidence": "It is a form field",
        "severity": "high",
        "category": "security",
        "agent": "unknown-agent",
        "tags": ["api", "project:shop", "branch:main"],
        "state": "open",
        "verdict": "holds",
        "location": {"path": "cart.py", "start_line": 8, "end_line": 8, "symbol": "Cart.discount"},
        "proof": {"kind": "rule", "pattern": "eval($X)"},
        "dismissal": None,
        "created": True,
        "similar": [],
    }
    assert {key: finding[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("place", "lines"),
    [("cart.py:11-13", (11, 13)), ("cart.py::Cart.save", (11, 14)), ("./cart.py", (1, 21))],
)
def test_a_place_is_lines_a_symbol_or_a_file(shop, place, lines):
    location = shop.show(shop.add(place))["location"]
    assert (location["path"], location["start_line"], location["end_line"]) == ("cart.py", *lines)


def test_paths_are_typed_from_the_current_folder_and_printed_from_the_root(shop):
    shop.commit({"app/views.py": "x = 1\n"})
    [finding] = shop.findings("-C", "app", "add", "views.py:1", "--condition", "Odd")
    assert finding["location"]["path"] == "app/views.py"
    shop.add(*EVAL)
    assert [each["id"] for each in shop.findings("-C", "app", "list", ".")] == [finding["id"]]


def test_two_clones_give_one_match_the_same_id(shop, tmp_path):
    other = shop.clone(tmp_path / "other")
    assert other.add(*EVAL, condition="In other words") == shop.add(*EVAL)


def test_a_known_finding_is_returned_as_it_was_with_its_second_reporter(shop):
    first = shop.add(*EVAL, "--agent", "first-bot")
    shop.run("dismiss", first, "--reason", "accepted-risk")
    shop.commit({"cart.py": None, "basket.py": "\n\nimport os\n" + shop.read("cart.py")})
    again = (
        "basket.py:9",
        *EVAL[1:],
        "--condition",
        "Other words",
        "--severity",
        "low",
        "--agent",
        "second-bot",
    )
    result = shop.run("add", *again, "--json")
    [finding] = result.json["findings"]
    assert (finding["id"], finding["created"], finding["severity"]) == (first, False, "medium")
    assert (finding["state"], finding["reporters"]) == ("dismissed", ["first-bot", "second-bot"])
    assert "findings edit" in result.err


def test_new_records_a_second_finding_that_is_never_merged_away(shop):
    first = shop.add(*EVAL)
    [second] = shop.findings("add", *EVAL, "--condition", "Something else", "--new")
    assert second["similar"] == [first]
    assert set(shop.revalidate()) == {first, second["id"]}


def test_a_reviewer_is_shown_the_dismissal_that_it_may_have_reworded(shop):
    old = shop.add("cart.py:8", condition="User input reaches eval")
    shop.run("dismiss", old, "--reason", "accepted-risk", "--note", "Only admins write formulas")
    added = shop.run("add", "cart.py:8", "--condition", "A customer can take over the server", "--json")
    [new] = added.json["created"]
    assert "accepted-risk (Only admins write formulas)" in added.err
    assert f"findings merge {new} --into {old}" in added.err
    shop.run("merge", new, "--into", old)
    [again] = shop.findings("add", "cart.py:8", "--condition", "A customer can take over the server")
    assert (again["id"], again["state"]) == (old, "dismissed")


def test_another_problem_on_the_same_line_is_recorded_with_the_first_as_similar(shop):
    first = shop.add(*EVAL)
    [second] = shop.findings("add", "cart.py:8", "--condition", "The amount can be negative")
    assert (second["created"], second["similar"]) == (True, [first])


def test_reporting_a_pending_finding_again_confirms_it(shop):
    finding = shop.add(*SAVE)
    apply(shop, ("cart.py", "return len(rows)", "return rows"))
    assert shop.state_after_run(finding) == "pending-revalidation"
    assert shop.add(*SAVE) == finding
    assert shop.state_after_run(finding) == "open"


def test_a_quote_corrects_the_line(shop):
    location = shop.show(shop.add("cart.py:5", "--quote", "amount = eval( formula )"))["location"]
    assert (location["start_line"], location["end_line"]) == (8, 8)


def test_a_test_that_passes_when_attached_leaves_the_finding_pending(shop):
    apply(shop, ("cart.py", "price - 10", "price + 10"))
    finding = shop.add(*SHIPPING)
    assert shop.show(finding)["state"] == shop.state_after_run(finding) == "pending-revalidation"


def test_secrets_are_masked_before_they_are_stored(project):
    token = "ghp_" + "a1B2" * 9
    project.commit({"settings.py": f'def connect():\n    return login("{token}")\n'})
    finding = project.add("settings.py:2", "--evidence", f"It is {token}", condition=f"{token} is committed")
    project.run("dismiss", finding, "--reason", "accepted-risk", "--note", f"{token} was revoked")
    assert token.encode() not in project.store.read_bytes()
    assert token not in project.run("show", finding).out


def test_context_tags_come_from_the_real_context(shop):
    finding = shop.add(
        "--tag", "branch:fake", "--tag", "Project:other", "--track", "checkout", "--agent", " "
    )
    assert shop.show(finding)["tags"] == ["project:shop", "track:checkout", "branch:main"]
    assert shop.show(finding)["agent"] == "unknown-agent"


def test_an_edit_keeps_the_id_and_what_is_not_given(shop):
    finding = shop.add(*SAVE, "--evidence", "Seen in a log")
    [edited] = shop.findings("edit", finding, "--severity", "critical", "--condition", "Rows are not checked")
    assert (edited["id"], edited["severity"], edited["state"]) == (finding, "critical", "open")
    assert (edited["title"], edited["evidence"]) == ("Rows are not checked", "Seen in a log")


def test_a_proof_can_be_exchanged_but_not_for_a_rule_that_does_not_match(shop):
    finding = shop.add("cart.py:8")
    shop.run("edit", finding, "--pattern", "exec($X)", code=2)
    assert shop.show(finding)["proof"]["kind"] == "manual"
    assert shop.findings("edit", finding, "--pattern", "eval($X)")[0]["state"] == "open"
    assert shop.findings("edit", finding, "--manual", "Is it safe?")[0]["state"] == "open"
    assert shop.state_after_run(finding) == "open"


def test_editing_the_question_does_not_confirm_changed_code(shop):
    finding = shop.add(*SAVE)
    apply(shop, FIX_SAVE)
    assert shop.findings("edit", finding, "--manual", "Is it safe?")[0]["state"] == "pending-revalidation"


def test_edit_at_anchors_a_lost_finding_anew(shop):
    finding = shop.add(*SAVE)
    shop.commit({"cart.py": None, "orders.py": "def write(order):\n    order.flush()\n"})
    assert shop.revalidate()[finding]["location"] is None
    assert shop.findings("edit", finding, "--at", "orders.py:2")[0]["state"] == "open"
    shop.commit({"orders.py": "import os\n" + shop.read("orders.py")})
    after = shop.revalidate()[finding]
    assert (after["state"], after["location"]["start_line"]) == ("open", 3)


def test_a_merged_id_goes_on_working(shop):
    kept, duplicate = shop.add(*EVAL, "--agent", "one"), shop.add("cart.py:9", "--agent", "two")
    assert shop.findings("merge", duplicate, "--into", kept)[0]["reporters"] == ["one", "two"]
    assert shop.show(duplicate)["id"] == kept
    assert list(shop.revalidate()) == [kept]
    assert "same finding" in shop.run("merge", kept, "--into", duplicate, code=2).err


def test_merging_into_a_resolved_finding_cannot_close_one(shop):
    resolved, live = shop.add(condition="Broken link"), shop.add(*EVAL)
    shop.run("review", resolved, "--verdict", "gone")
    assert "without evidence" in shop.run("merge", live, "--into", resolved, code=2).err
