"""The tools that correct findings, through the SDK's client and a server in this process."""

import asyncio

import pytest

from tests.mcp.test_server import Agent, mcp
from tests.support.project import Project
from tests.support.shop import EVAL, SHIPPING, TEST_COMMAND

FIRST_REVIEW = {
    "cart.py:8": "`discount` passes the customer's `formula` to eval, so arbitrary code can be executed",
    "cart.py:13": "`insert_many` runs outside a transaction, so a failure leaves a partly saved cart",
    "cart.py:20": "Express `shipping` subtracts 10 from the price instead of adding the surcharge",
}
SECOND_REVIEW = {
    "cart.py:5-9": "Remote code execution: the untrusted `formula` is evaluated with eval() in `discount`",
    "cart.py::Cart.save": "No transaction around `insert_many`; on failure the cart is saved only partly",
    "cart.py:19": "The express surcharge in `shipping` is subtracted, so express has the lower price",
}
THIRD_REVIEW = {
    "cart.py:8": "A shopper could take over the server here",
    "cart.py:13": "If `insert_many` fails halfway, some rows stay behind",
    "cart.py:20": "Wrong sign: faster delivery comes out cheaper",
}


def converse(project, conversation):
    from findings.mcp.server import build_server

    async def run():
        name = mcp.types.Implementation(name="review-bot", version="1")
        async with mcp.Client(build_server(project.path), client_info=name) as client:
            return await conversation(Agent(client))

    return asyncio.run(run())


def call(project, tool, **arguments):
    return converse(project, lambda agent: agent.call(tool, **arguments))


def test_three_reviews_in_different_words_end_with_one_finding_for_each_problem(shop):
    async def conversation(agent):
        ids = [
            (await agent.finding("add", place=at, condition=text))["id"] for at, text in FIRST_REVIEW.items()
        ]
        again = [
            (await agent.finding("add", place=at, condition=text))["id"] for at, text in SECOND_REVIEW.items()
        ]
        assert again == ids
        # These share too few words. The agent asks first, and recognises the finding that it is shown.
        for place, condition in THIRD_REVIEW.items():
            asked = await agent.finding("add", place=place, condition=condition, dry_run=True)
            [known] = asked["similar"] if asked["created"] else [asked["id"]]
            await agent.call("add", place=place, condition=condition, same_as=known)
        for place, condition in THIRD_REVIEW.items():
            assert (await agent.call("add", place=place, condition=condition))["created"] == []

    converse(shop, conversation)
    assert [len(shop.show(each["id"])["wordings"]) for each in shop.findings("list")] == [3, 3, 3]


@pytest.mark.parametrize("may_dismiss", [False, True])
def test_an_agents_word_alone_does_not_extend_a_dismissal_to_another_report(shop, may_dismiss):
    shop.write({".findings/config.yaml": f"agents: {{may_dismiss: {may_dismiss}}}"})
    kept = shop.add("cart.py:8")
    shop.run("dismiss", kept, "--reason", "accepted-risk")
    [found] = call(shop, "add", place="cart.py:8", condition="Unsafe formula", same_as=kept)["findings"]
    if may_dismiss:
        assert (found["id"], found["created"]) == (kept, False)
    else:
        assert (found["state"], found["perhaps"]["id"], found["perhaps"]["by"]) == (
            "open",
            kept,
            "review-bot",
        )


def test_an_agent_merges_and_splits_its_own_open_findings(shop):
    one, other = (
        call(shop, "add", place="cart.py:8", condition=text)["created"][0] for text in ("Slow", "Lags")
    )
    assert call(shop, "merge", id=other, into=one)["applied"]
    assert len(shop.findings("list")) == 1
    assert call(shop, "split", id=one)["findings"][0]["condition"] == "Lags"
    assert len(shop.findings("list")) == 2


@pytest.mark.parametrize(
    ("duplicate", "why"),
    [
        ({}, "is dismissed"),
        ({"severity": "critical"}, "lower severity"),
        ({"pattern": "eval($X)"}, "lose its proof"),
        ({"agent": "ana"}, "somebody else"),
        ({"place": "test_cart.py:1"}, "different files"),
    ],
)
def test_a_merge_that_could_hide_a_finding_waits_for_a_person(shop, duplicate, why):
    kept = shop.add("cart.py:8")
    if not duplicate:
        shop.run("dismiss", kept, "--reason", "accepted-risk")
    [new] = call(shop, "add", **{"place": "cart.py:8", "condition": "Unsafe formula", **duplicate})["created"]
    answer = call(shop, "merge", id=new, into=kept, note="One cause")
    assert (answer["applied"], shop.show(new)["state"]) == (False, "open")
    assert why in answer["warnings"][0]
    assert "review-bot proposes to merge them. One cause" in shop.run("review", stdin="same\n").out
    assert shop.show(new)["id"] == kept


@pytest.mark.parametrize(
    ("change", "is_applied"),
    [
        ({"severity": "high", "evidence": "Seen in the logs", "tags": ["urgent", "api"]}, True),
        ({"severity": "low"}, False),
        ({"condition": "Nothing much"}, False),
        ({"at": "cart.py:13", "manual": "Saved?"}, False),
        ({"manual": "Is it fine?"}, False),
        ({"pattern": "eval($$$ALL)"}, False),
        ({"tags": []}, False),
    ],
)
def test_an_edit_that_could_weaken_a_finding_waits_for_a_person(shop, change, is_applied):
    finding = shop.add(*EVAL, "--tag", "api")

    def fields():
        shown = shop.show(finding)
        return [shown[key] for key in ("severity", "condition", "location", "proof", "tags")]

    before = fields()
    assert call(shop, "edit", id=finding, **change)["applied"] is is_applied
    assert (fields() != before) is is_applied
    if not is_applied:
        shop.write({"docs/notes.txt": "The person is in another folder.\n"})
        Project(shop.path / "docs").run("review", stdin="confirm\n")
        assert (fields() != before, shop.show(finding)["proposed_edit"]) == (True, None)


def test_a_rejected_edit_changes_nothing_and_leaves_a_dismissal_alone(shop):
    finding = shop.add(*EVAL)
    shop.run("dismiss", finding, "--reason", "accepted-risk")
    call(shop, "edit", id=finding, severity="low", note="Only admins")
    assert "severity: low" in shop.run("review", stdin="reject\n").out
    shown = shop.show(finding)
    assert (shown["severity"], shown["state"], shop.findings("review")) == ("medium", "dismissed", [])
    assert "no file" in converse(shop, lambda agent: agent.error("edit", id=finding, at="nope.py:1"))


def test_an_agents_test_for_a_known_finding_runs_only_once_it_is_trusted(shop):
    finding = shop.add(SHIPPING[0], condition="Express is cheaper")
    [known] = call(shop, "add", place=SHIPPING[0], condition="Express is cheaper", test=TEST_COMMAND)[
        "findings"
    ]
    assert (known["id"], known["proof"]["kind"], known["state"]) == (finding, "test", "pending-revalidation")
    shop.run("trust", finding)
    assert shop.state_after_run(finding) == "open"
