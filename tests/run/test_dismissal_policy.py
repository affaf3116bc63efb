"""`dismissals` in the config: a note, a second person, and no way around either."""

import json
from contextlib import contextmanager

import pytest

from tests.support.shop import SAVE
from tests.support.team import states

CONFIG = ".findings/config.yaml"
POLICY = {"dismissals": {"note_from": "medium", "approval_from": "high"}}
OTHER = "def parse(text):\n    return eval(text.strip())\n"
SILENCED = OTHER.replace("strip())", "strip())  # findings: ignore")
WHY = ("--note", "Only staff reach this")


@pytest.fixture
def acting_as(monkeypatch):
    @contextmanager
    def person(name, address):
        with monkeypatch.context() as patch:
            patch.setenv("GIT_AUTHOR_NAME", name)
            patch.setenv("GIT_AUTHOR_EMAIL", address)
            yield

    return person


@pytest.fixture
def grave(shop):
    """A finding that a branch has brought in, under the policy of its base."""
    shop.commit({CONFIG: json.dumps(POLICY)})
    shop.git("switch", "-qc", "topic")
    shop.commit({"other.py": OTHER})
    return shop.add("other.py:2", "--rule", "python-eval", "--severity", "critical")


def dismiss(shop, finding, *options):
    return shop.findings("dismiss", finding, "--reason", "accepted-risk", *options)[0]


def failing(shop, *options):
    return shop.run("revalidate", "--base", "main", "--json", *options, code=None).json["failing"]


def test_a_note_is_required_from_its_severity_on(shop, grave):
    medium, low = shop.add(*SAVE), shop.add("cart.py:20", "--severity", "low")
    refused = shop.run("dismiss", low, medium, "--reason", "accepted-risk", "--note", " ", code=2)
    assert "needs a note" in refused.err and set(states(shop).values()) == {"open"}
    assert [dismiss(shop, low)["state"], dismiss(shop, medium, *WHY)["state"]] == ["dismissed"] * 2


def test_a_dismissal_takes_effect_with_another_person_and_for_the_shorter_period(shop, grave, acting_as):
    first = dismiss(shop, grave, *WHY, "--until", "2999-01-01")
    assert (first["state"], first["proposal"]["reason"]) == ("open", "accepted-risk")
    for same in (("Developer", "home@example.org"), ("D. Eveloper", "Developer@example.com")):
        with acting_as(*same):
            assert dismiss(shop, grave, *WHY, "--dry-run")["state"] == "open"
    with acting_as("Colleague", "colleague@example.com"):
        assert dismiss(shop, grave, *WHY)["dismissal"]["until"] == "2999-01-01"
    assert failing(shop, "--fail-on", "new") == []
    shop.run("reopen", grave)
    assert dismiss(shop, grave, *WHY)["state"] == "open"


def test_an_agents_proposal_is_not_the_first_person(shop, grave, acting_as):
    with acting_as("Agent", "agent@example.com"):
        shop.run("propose", grave, "--reason", "accepted-risk", *WHY)
    assert dismiss(shop, grave, *WHY)["state"] == "open"


def test_lowering_the_severity_is_no_way_around(shop, grave):
    shop.run("edit", grave, "--severity", "info")
    assert dismiss(shop, grave, *WHY)["state"] == "open"
    assert failing(shop, "--fail-on", "new", "--min-severity", "high") == [grave]


def test_a_gone_review_needs_two_people_on_the_same_code(shop, grave, acting_as):
    def review():
        return shop.findings("review", grave, "--verdict", "gone", *WHY)[0]["state"]

    shop.run("review", grave, "--verdict", "gone", code=2)
    assert review() == "open"
    shop.commit({"other.py": OTHER.replace("strip", "lower")})
    with acting_as("Colleague", "colleague@example.com"):
        assert review() != "resolved"
    assert review() == "resolved" and failing(shop) == []


def test_a_comment_does_not_silence_a_grave_finding(shop, grave):
    shop.commit({"other.py": SILENCED})
    assert failing(shop, "--fail-on", "new") == [grave]
    assert "dismissal policy" in shop.show(grave)["why"]


@pytest.mark.parametrize("way", ["dismiss", "review", "comment"])
def test_a_branch_that_switches_the_policy_off_fails_the_gate(shop, grave, way):
    shop.commit({CONFIG: "{}", "other.py": SILENCED if way == "comment" else OTHER})
    if way == "dismiss":
        dismiss(shop, grave, *WHY)
    elif way == "review":
        shop.run("review", grave, "--verdict", "gone", *WHY)
    assert shop.state_after_run(grave) in ("dismissed", "resolved")
    assert failing(shop, "--changed") == [grave] and failing(shop, "--fail-on", "none") == []
    assert "#### Closed against the dismissal policy (1)" in shop.run("summary", "--base", "main").out


@pytest.mark.parametrize("way", ["merge", "place", "proof"])
def test_an_edit_or_a_merge_that_hides_a_grave_finding_needs_another_person(shop, grave, acting_as, way):
    if way == "merge":
        hidden = shop.add(*SAVE, "--severity", "info")
        shop.run("merge", grave, "--into", hidden)
    elif way == "place":
        hidden = shop.findings("edit", grave, "--at", SAVE[0], "--manual", "Is it safe?")[0]["id"]
    else:
        hidden = shop.findings("edit", grave, "--pattern", "$X.strip()")[0]["id"]
        assert failing(shop, "--changed") == []
        shop.commit({"other.py": OTHER.replace(".strip()", "")})
    assert failing(shop, "--changed") == [hidden]
    # A CI job does not know the commits that a force-push has replaced.
    shop.git("reset", "-q", "--soft", "main")
    shop.commit(message="Squash")
    shop.git("reflog", "expire", "--expire=all", "--all")
    assert failing(shop, "--changed") == [hidden]
    assert "Another person has to" in shop.run("summary", "--base", "main").out
    verdict = ("review", hidden, "--verdict", "gone" if way == "proof" else "holds", *WHY)
    shop.run(*verdict)
    assert failing(shop) == [hidden]
    with acting_as("Colleague", "colleague@example.com"):
        shop.run(*verdict)
    assert failing(shop, "--fail-on", "new") == []
    assert "- Edited or merged: " in shop.run("summary", "--base", "main").out


def test_a_proof_that_was_changed_on_the_base_is_not_the_branchs_doing(shop):
    shop.commit({CONFIG: json.dumps(POLICY), "other.py": OTHER})
    finding = shop.add("other.py:2", "--severity", "critical")
    shop.run("edit", finding, "--rule", "python-eval")
    shop.git("switch", "-qc", "topic")
    shop.commit({"other.py": OTHER.replace("eval", "int")})
    assert failing(shop) == [] and states(shop) == {finding: "resolved"}


def test_only_its_reporter_can_undo_a_grave_finding_and_the_summary_shows_that(shop, grave, acting_as):
    batch = shop.show(grave)["history"][0]["batch"]
    with acting_as("Colleague", "colleague@example.com"):
        assert "Only Developer" in shop.run("undo", batch, code=2).err
    assert states(shop) == {grave: "open"}
    shop.run("undo", batch)
    assert f"<code>{grave}</code>, critical: Something is wrong" in shop.run("summary", "--base", "main").out


def test_the_summary_names_new_comments_that_silence_a_scanner_and_changed_rules(shop):
    config = {"scan": {"scanners": [{"name": "ruff", "command": "ruff check"}]}}
    shop.commit({CONFIG: json.dumps(config), "old.py": "import os  # noqa\n"})
    shop.git("switch", "-qc", "topic")
    rule = {"id": "python-eval", "language": "python", "message": "No", "rule": {"pattern": "never($X)"}}
    shop.commit(
        {
            "old.py": None,
            "new.py": "import os  # noqa\nimport re  # type: ignore\nassert os  # noqa: S101\n",
            ".findings/rules/eval.yml": json.dumps(rule),
            ".findings/rules/added.yml": json.dumps(rule | {"id": "added"}),
        }
    )
    assert shop.run("summary", "--base", "main", "--json").json["notices"] == [
        "New comments that silence a scanner: `new.py:3`.",
        "Rules that were changed or removed: `python-eval`.",
    ]


def test_a_dismissal_from_before_the_policy_stays(shop):
    finding = shop.add(*SAVE, "--severity", "critical")
    dismiss(shop, finding)
    shop.commit({CONFIG: json.dumps(POLICY)})
    shop.git("switch", "-qc", "topic")
    shop.commit({"cart.py": shop.read("cart.py") + "\nLIMIT = 3\n"})
    assert failing(shop) == [] and states(shop) == {finding: "dismissed"}
    assert "<summary>Dismissed earlier (1)" in shop.run("summary", "--base", "main").out


def test_the_summary_shows_unfolded_what_the_branch_dismissed_or_silenced(shop):
    old = shop.add(*SAVE)
    shop.git("switch", "-qc", "topic")
    dismiss(shop, old)
    shop.commit({"other.py": SILENCED})
    shop.run("scan", "other.py")
    summary = shop.run("summary", "--base", "main").out
    assert "#### Dismissed or silenced on this branch (2)" in summary and "<details>" not in summary
