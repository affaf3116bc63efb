from datetime import UTC, datetime, timedelta

import pytest

from findings.actions.track.list import list_findings
from findings.actions.track.revalidate import revalidate
from findings.workspace.workspace import Workspace
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, FIX_SHIPPING, SAVE, SHIPPING, apply, undo


def in_days(project, days):
    return Workspace(project.path, now=datetime.now(UTC) + timedelta(days=days))


def test_each_proof_survives_a_refactor_is_resolved_by_a_fix_and_reappears_on_a_revert(shop):
    rule, manual, test = (shop.add(*each, condition=f"Bug {each[0]}") for each in (EVAL, SAVE, SHIPPING))
    moved = "import os\n\n\n" + shop.read("cart.py").replace("discount", "rebate").replace("save", "store")
    shop.commit({"basket.py": moved, "cart.py": "from basket import shipping\n"})

    after = shop.revalidate()
    assert [(after[each]["state"], after[each]["location"]) for each in (rule, manual, test)] == [
        ("open", {"path": "basket.py", "start_line": 11, "end_line": 11, "symbol": "Cart.rebate"}),
        ("open", {"path": "basket.py", "start_line": 16, "end_line": 16, "symbol": "Cart.store"}),
        ("open", {"path": "basket.py", "start_line": 23, "end_line": 23, "symbol": "shipping"}),
    ]

    for _, old, new in (FIX_EVAL, FIX_SAVE, FIX_SHIPPING):
        shop.replace("basket.py", old, new)
    shop.commit()
    after = shop.revalidate()
    assert [after[each]["state"] for each in (rule, manual, test)] == [
        "resolved",
        "pending-revalidation",
        "resolved",
    ]
    assert shop.findings("review", manual, "--verdict", "gone")[0]["state"] == "resolved"
    assert shop.findings("list") == []

    shop.git("revert", "--no-edit", "HEAD")
    result = shop.run("revalidate", "--json", code=1).json
    assert {each["state"] for each in result["findings"]} == {"reappeared"}
    assert sorted(result["failing"]) == sorted([rule, manual, test])
    shop.run("revalidate", code=1)


def test_a_revert_that_takes_the_test_with_it_still_reappears_and_stays_so(shop):
    finding = shop.add(*SHIPPING)
    apply(shop, FIX_SHIPPING)
    assert shop.state_after_run(finding) == "resolved"
    shop.write({"test_cart.py": None})
    undo(shop, FIX_SHIPPING)
    assert [shop.state_after_run(finding) for _ in range(2)] == ["reappeared", "reappeared"]


def test_a_resolved_finding_whose_proof_cannot_tell_is_unguarded(shop):
    finding = shop.add(*SAVE)
    apply(shop, FIX_SAVE)
    shop.run("review", finding, "--verdict", "gone")
    apply(shop, ("cart.py", "return len(rows)", "return rows"))
    after = shop.revalidate()[finding]
    assert (after["state"], after["verdict"], after["unguarded"]) == ("resolved", "unknown", True)


def test_flagged_tokens_that_return_in_changed_code_make_it_pending(shop):
    finding = shop.add(*SAVE)
    apply(shop, FIX_SAVE)
    shop.run("review", finding, "--verdict", "gone")
    shop.replace("cart.py", "return len(rows)", "return rows")
    undo(shop, FIX_SAVE)
    after = shop.revalidate()[finding]
    assert after["state"] == "pending-revalidation"
    assert "is back" in after["why"]


def test_layout_comments_and_shifted_lines_are_no_change(shop):
    finding = shop.add(*SAVE)
    shop.replace("cart.py", "class Cart:", "# A cart.\nclass Cart:")
    apply(
        shop,
        (
            "cart.py",
            '("cart_items", rows)',
            "(\n            'cart_items',  # the table\n            rows,\n        )",
        ),
    )
    after = shop.revalidate()[finding]
    assert after["state"] == "open"
    assert (after["location"]["start_line"], after["location"]["end_line"]) == (14, 17)


def test_deleted_code_is_pending_until_a_person_says_that_it_is_gone(shop):
    finding = shop.add(*SAVE)
    shop.commit({"cart.py": None})
    after = shop.revalidate()[finding]
    assert (after["state"], after["location"]) == ("pending-revalidation", None)
    shop.run("review", finding, "--verdict", "gone")
    assert shop.state_after_run(finding) == "resolved"
    shop.git("revert", "--no-edit", "HEAD")
    assert shop.state_after_run(finding) == "reappeared"


def test_a_finding_without_a_place_is_closed_by_review_and_reopened(shop):
    finding = shop.add(condition="The contact form sends nothing")
    shop.commit({"other.txt": "text"})
    assert shop.revalidate()[finding] | {"state": "open", "location": None} == shop.findings("list")[0]
    assert shop.findings("review", finding, "--verdict", "gone")[0]["state"] == "resolved"
    assert shop.state_after_run(finding) == "resolved"
    assert shop.findings("reopen", finding)[0]["state"] == "open"
    assert shop.state_after_run(finding) == "open"


def test_address_is_pending_until_the_proof_has_run_and_closes_nothing(shop):
    finding = shop.add(*EVAL)
    assert shop.findings("address", finding)[0]["state"] == "pending-revalidation"
    assert shop.state_after_run(finding) == "open"
    assert shop.findings("list")[0]["state"] == "open"


def test_an_addressed_manual_finding_waits_for_its_review(shop):
    finding = shop.add(*SAVE)
    shop.run("address", finding)
    assert shop.state_after_run(finding) == "pending-revalidation"
    assert shop.findings("review", finding, "--verdict", "holds")[0]["state"] == "open"
    assert shop.state_after_run(finding) == "open"


def test_a_reopened_finding_is_open_and_its_blind_rule_cannot_close_it_again(shop):
    finding = shop.add(*EVAL)
    apply(shop, FIX_EVAL)
    assert shop.state_after_run(finding) == "resolved"
    assert shop.findings("reopen", finding)[0]["state"] == "open"
    assert shop.state_after_run(finding) == "open"
    apply(shop, ("cart.py", "float(formula)", "parse_amount(formula, total)"))
    changed = shop.revalidate()[finding]
    assert changed["state"] == "pending-revalidation"
    assert "does not match the code that last held either" in changed["why"]


def test_a_dismissed_finding_is_still_proved_and_goes_stale(shop):
    finding = shop.add(*EVAL)
    [dismissed] = shop.findings("dismiss", finding, "--reason", "accepted-risk", "--note", "Admins only")
    assert dismissed["dismissal"] | {"at": ""} == {
        "reason": "accepted-risk",
        "note": "Admins only",
        "by": "Developer <developer@example.com>",
        "at": "",
        "until": None,
        "stale": False,
    }
    apply(shop, FIX_EVAL)
    after = shop.revalidate()[finding]
    assert (after["state"], after["verdict"], after["dismissal"]["stale"]) == ("dismissed", "gone", True)
    assert shop.findings("reopen", finding)[0]["dismissal"] is None


def test_a_dismissal_lasts_through_its_last_day(shop):
    shop.run("dismiss", shop.add(*EVAL), "--reason", "accepted-risk", "--until", "30d")
    for days, states in ((30, []), (31, ["open"])):
        with in_days(shop, days) as ws:
            assert [each.state for each in list_findings(ws)] == states


def test_a_watched_file_calls_for_a_new_review(shop):
    shop.commit({"docs/policy.md": "Keep for a year.\n"})
    finding = shop.add(*SAVE, "--watch", "docs/*.md")
    shop.commit({"docs/policy.md": b"Keep for a year.\r\n"})
    assert shop.state_after_run(finding) == "open"
    shop.commit({"docs/policy.md": "Keep for a day.\n"})
    assert shop.findings("list")[0]["outdated"]
    assert shop.state_after_run(finding) == "pending-revalidation"
    assert shop.findings("review", finding, "--verdict", "holds")[0]["state"] == "open"


@pytest.mark.parametrize(("days", "state"), [(29, "open"), (31, "pending-revalidation")])
def test_a_review_falls_due_when_its_period_is_over(shop, days, state):
    shop.add("--review-every", "30d")
    with in_days(shop, days) as ws:
        assert [each.state for each in revalidate(ws).findings] == [state]


def test_a_run_that_learns_nothing_appends_nothing(shop):
    for each in (EVAL, SAVE, SHIPPING):
        shop.add(*each, condition=f"Bug {each[0]}")
    shop.commit({"notes.txt": "unrelated"})
    assert shop.run("revalidate", "--json").json["batch"] is None


def test_a_dry_run_reports_the_change_and_keeps_nothing(shop):
    finding = shop.add(*EVAL)
    apply(shop, FIX_EVAL)
    assert shop.revalidate("--dry-run")[finding]["state"] == "resolved"
    assert shop.show(finding)["state"] == "open"


def test_an_uncommitted_fix_that_is_taken_back_is_no_regression(shop):
    finding = shop.add(*EVAL)
    apply(shop, FIX_EVAL, commit=False)
    assert shop.state_after_run(finding) == "resolved"
    shop.git("stash")
    assert shop.state_after_run(finding) == "open"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ((), 0),
        (("--fail-on", "open"), 1),
        (("--fail-on", "Pending,OPEN"), 1),
        (("--fail-on", "open", "--min-severity", "high"), 0),
        (("--fail-on", "new"), 2),
        (("--fail-on", "opened"), 2),
    ],
)
def test_the_gate_follows_its_options(shop, options, code):
    shop.add(*EVAL)
    assert shop.run("revalidate", *options, code=None).code == code


def test_shards_cover_every_finding_once(shop):
    ids = [shop.add(f"cart.py:{line}", condition=f"Line {line}") for line in range(5, 15)]
    shards = [list(shop.revalidate("--shard", f"{number}/3")) for number in (1, 2, 3)]
    assert sorted(finding for shard in shards for finding in shard) == sorted(ids)
    assert max(map(len, shards)) < len(ids)


def test_skipped_tests_are_named_and_keep_their_state(shop):
    finding = shop.add(*SHIPPING)
    apply(shop, FIX_SHIPPING)
    result = shop.run("revalidate", "--skip-tests", "--json")
    assert (result.json["skipped"], result.json["findings"][0]["state"]) == ([finding], "open")
    assert "left out 1 finding" in result.err
