import pytest

from tests.support.shop import EVAL, SAVE

DISMISS, GONE = ("--reason", "false-positive"), ("--verdict", "gone")


def propose(shop, finding, *options):
    return shop.findings("propose", finding, *options, "--note", "The caller checks", "--agent", "bot")[0]


@pytest.mark.parametrize(("options", "confirmed"), [(DISMISS, "dismissed"), (GONE, "resolved")])
def test_a_proposal_changes_nothing_until_a_person_confirms_it(shop, options, confirmed):
    finding = shop.add(*SAVE)
    assert propose(shop, finding, *options)["proposal"]["by"] == "bot"
    assert shop.state_after_run(finding) == "open"
    assert "The caller checks" in shop.run("review", stdin="confirm\n").out
    assert (shop.show(finding)["state"], shop.show(finding)["proposal"]) == (confirmed, None)
    assert "already" in shop.run("propose", finding, *options, "--note", "Again", code=2).err


@pytest.mark.parametrize(
    ("config", "proof", "options", "state"),
    [
        ("agents: {may_dismiss: true}", SAVE, DISMISS, "dismissed"),
        ("agents: {may_dismiss: true}", SAVE, GONE, "open"),
        ("agents: {may_review: true}", SAVE, GONE, "resolved"),
        ("agents: {may_review: true}", SAVE, DISMISS, "open"),
        ("agents: {may_review: true}", EVAL, GONE, "open"),
        ("agents: {may_dismiss: true, max_severity: low}", SAVE, DISMISS, "open"),
        ("agents: {may_review: true}\nautonomy: {review_severities: [medium]}", SAVE, GONE, "open"),
    ],
)
def test_the_config_says_what_an_agent_may_decide(shop, config, proof, options, state):
    shop.commit({".findings/config.yaml": config})
    after = propose(shop, shop.add(*proof), *options)
    assert (after["state"], after["proposal"] is not None) == (state, state == "open")


def test_a_proposal_is_one_thing_with_a_note(shop):
    finding = shop.add(*SAVE)
    for options in ((), (*DISMISS, *GONE), ("--verdict", "unknown")):
        assert "either" in shop.run("propose", finding, *options, "--note", "Why", code=2).err
    assert "needs a note" in shop.run("propose", finding, *GONE, "--note", " ", code=2).err
