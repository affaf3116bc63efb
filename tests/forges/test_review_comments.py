"""`import --pr`."""

import pytest

from tests.support.forge import PULL
from tests.support.shop import CART, FIX_EVAL, apply
from tests.support.team import states

HUNK = "@@ -5,3 +5,4 @@\n         if not formula:\n             return 0\n+        amount = eval(formula)"


@pytest.fixture
def review(shop, github):
    """Leaves a review comment on the shop's HEAD."""

    def comment(body, line=8, author="reader", **fields):
        github.head = head = shop.git("rev-parse", "HEAD")
        github.review_comments.append(
            {
                "id": len(github.review_comments) + 1,
                "body": body,
                "user": {"login": author},
                "path": "cart.py",
            }
            | {"line": line, "original_line": line, "commit_id": head, "original_commit_id": head}
            | {"side": "RIGHT", "diff_hunk": HUNK, **fields}
        )
        return github.review_comments[-1]

    return comment


def bring(shop, *options):
    return shop.findings("import", "--pr", PULL, *options)


def lines(finding):
    return finding["location"]["start_line"], finding["location"]["end_line"]


def test_the_start_of_each_thread_becomes_a_finding_once(shop, review):
    first = review("This evaluates input <!-- bot:42 -->", author="linter[bot]")
    for _ in range(120):
        review("Agreed", in_reply_to_id=first["id"])
    review("Validate these rows", 13, start_line=12, original_start_line=12)
    found = {each["agent"]: each for each in bring(shop)}
    assert (found["linter[bot]"]["condition"], lines(found["linter[bot]"])) == (
        "This evaluates input",
        (8, 8),
    )
    assert lines(found["reader"]) == (12, 13)
    first["body"] = "Edited into other words entirely"
    assert [each["created"] for each in bring(shop)] == [False, False]
    assert len(states(shop)) == 2


def test_author_takes_a_bot_with_or_without_its_suffix(shop, review):
    review("This evaluates input", author="Linter[bot]")
    review("Validate these rows", 13)
    assert [each["agent"] for each in bring(shop, "--author", "linter")] == ["Linter[bot]"]


@pytest.mark.parametrize("commit_survives", [True, False])
def test_an_outdated_comment_lands_on_its_code(shop, github, review, commit_survives):
    comment = review("This evaluates input") | {"line": None}
    if not commit_survives:
        comment["original_commit_id"] = "1" * 40
    github.review_comments[0] = comment
    github.head = shop.commit({"cart.py": "\n    import os\n    import re\n" + CART})
    [finding] = bring(shop)
    assert (finding["state"], lines(finding)) == ("open", (11, 11))


def test_a_comment_whose_code_is_not_to_be_had_is_kept_with_its_hunk(shop, review):
    review("Handle the error", path="deleted.py", original_commit_id="1" * 40)
    [finding] = bring(shop)
    assert finding["location"] is None and "eval(formula)" in finding["evidence"]


def test_a_resolved_thread_is_a_claim_and_no_proof(shop, github, review):
    review("Validate these rows", 13)
    github.resolved[review("This evaluates input")["id"]] = "maintainer"
    found = {each["condition"]: each for each in bring(shop)}
    assert found["Validate these rows"]["state"] == "open"
    claimed = found["This evaluates input"]
    assert claimed["state"] == "pending-revalidation" and "maintainer believes" in claimed["why"]
    assert shop.state_after_run(claimed["id"]) != "resolved"
    shop.run("review", claimed["id"], "--verdict", "holds")
    assert {each["state"] for each in bring(shop)} == {"open"}


def test_a_comment_outlives_a_squash_that_changed_its_code(shop, github, review):
    shop.git("switch", "-qc", "feature")
    shop.replace("cart.py", "eval(formula)", "eval(formula) + 1")
    shop.commit()
    review("This evaluates input")
    github.head = apply(shop, FIX_EVAL)
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--squash", "feature")
    github.merged_as = shop.commit(message="Squashed")
    shop.git("branch", "-qD", "feature")
    [finding] = bring(shop)
    assert states(shop) == {finding["id"]: "pending-revalidation"}


def test_without_graphql_the_comments_still_arrive(shop, github, review):
    review("This evaluates input")
    github.fail("POST", "graphql", 200, body={"errors": [{"type": "FORBIDDEN"}]})
    assert "No thread counts as resolved" in shop.run("import", "--pr", PULL).err
    assert list(states(shop).values()) == ["open"]


def test_a_failure_on_the_way_records_nothing(shop, github, review):
    review("This evaluates input")
    github.fail("POST", "graphql", 502, times=9)
    shop.run("import", "--pr", PULL, code=2)
    assert "404" in shop.run("import", "--pr", PULL + 1, code=2).err
    assert states(shop) == {}
