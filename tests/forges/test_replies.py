import pytest

from findings.forges.reply import command_lines
from tests.support.forge import PULL, READ_TOKEN
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE, apply
from tests.support.team import Team, states


@pytest.fixture
def reply(shop, forge):
    """Comments on the pull request of the shop's HEAD, runs `replies`, and gives what that printed."""

    def run(body=None, author="maintainer", **options):
        forge.head = shop.git("rev-parse", "HEAD")
        if body:
            forge.say(author, body, **options)
        return shop.run("replies", "--pr", PULL, "--json").json["replies"]

    return run


def test_a_dismissal_is_applied_once_under_the_commenters_name(shop, forge, reply):
    finding = shop.add(*SAVE)
    [answer] = reply(
        f"I checked.\r\n\r\n/findings Dismiss `{finding[2:8].upper()}` False-Positive: The form does"
    )
    assert answer["applied"] and answer["finding"] == finding
    dismissal = shop.show(finding)["dismissal"]
    assert (dismissal["by"], dismissal["reason"], dismissal["note"]) == (
        "maintainer",
        "false-positive",
        "The form does",
    )
    shop.run("reopen", finding)
    assert reply() == []
    [posted] = forge.said("answer")
    assert f"{finding} is now dismissed" in posted

    forge.comments.pop()
    reply()
    assert states(shop) == {finding: "open"}
    assert "is now dismissed" not in forge.said("answer")[0]


@pytest.mark.parametrize("author", ["reader", "stranger"])
def test_only_those_who_may_write_can_decide(shop, forge, reply, author):
    finding = shop.add(*SAVE)
    [answer] = reply(f"/findings dismiss {finding} accepted-risk", author)
    assert not answer["applied"] and states(shop) == {finding: "open"}
    assert "Only those who may write" in forge.said("answer")[0]


def test_a_permission_that_cannot_be_read_leaves_the_reply_waiting(shop, forge, reply):
    finding = shop.add(*SAVE)
    forge.head = shop.git("rev-parse", "HEAD")
    forge.say("maintainer", f"/findings dismiss {finding} accepted-risk")
    forge.fail("GET", "permission|members", 403)
    shop.run("replies", "--pr", PULL, code=2)
    assert states(shop) == {finding: "open"} and forge.writes == []
    assert reply()[0]["applied"]


def test_a_pasted_answer_does_not_use_a_command_up(shop, forge, reply):
    finding = shop.add(*SAVE)
    command = forge.say("maintainer", f"/findings dismiss {finding} accepted-risk")
    assert reply(f"<!-- findings:answer {command['id']} -->", "stranger")[0]["applied"]


def test_fixed_asks_for_proof_and_closes_nothing(shop, reply, monkeypatch):
    finding = shop.add(*EVAL)
    assert "pending-revalidation" in reply(f"/findings fixed {finding}")[0]["text"]
    monkeypatch.setenv("CI_MERGE_REQUEST_IID", str(PULL))
    assert states(shop) == {finding: "pending-revalidation"}
    assert shop.state_after_run(finding) == "open"


def test_review_and_reopen_are_verdicts_on_the_pull_requests_code(shop, forge, reply):
    finding = shop.add(*SAVE)
    shop.git("switch", "-qc", "fix")
    forge.head = apply(shop, FIX_SAVE)
    shop.git("switch", "-q", "main")
    forge.say("maintainer", f"/findings review {finding} gone")
    shop.run("replies", "--pr", PULL)
    assert states(shop) == {finding: "open"}
    shop.git("switch", "-q", "fix")
    assert shop.state_after_run(finding) == "resolved" and "maintainer" in shop.show(finding)["why"]
    reply(f"/findings reopen {finding} It only checks the type")
    assert shop.state_after_run(finding) == "open"


def test_a_verdict_that_is_older_than_the_code_is_turned_down(shop, reply):
    finding = shop.add(*SAVE)
    apply(shop, FIX_SAVE)
    [answer] = reply(f"/findings review {finding} gone", at="2020-01-01T00:00:00.000Z")
    assert not answer["applied"] and "has changed since this reply" in answer["text"]


def test_each_command_of_a_comment_gets_its_own_answer(shop, forge, reply):
    finding = shop.add(*SAVE)
    expected = {
        "/findings": "no such command",
        f"/findings dismiss {finding}": "incomplete",
        f"/findings dismiss {finding} because": "false-positive",
        f"/findings review {finding} unknown": "must be holds or gone",
        "/findings fixed F-000000": "F-000000",
        f"/findings reopen {finding}": "nothing to reopen",
        f"/findings dismiss {finding} misread-rule": "is now dismissed",
        f"/findings reopen {finding} after all": "is now open",
    }
    answers = reply("\n".join(expected))
    for answer, said in zip(answers, expected.values(), strict=True):
        assert said in answer["text"] and answer["applied"] == ("is now" in said)
    assert len(forge.said("answer")) == 1


def test_an_answer_repeats_no_mention_command_or_marker(shop, forge, reply):
    finding = shop.add(*SAVE)
    reply(f"/findings dismiss {finding} accepted-risk @all <b>x\u2028/merge ##[error]\n/findings @all <i>")
    [answer] = forge.said("answer")
    assert not any(text in answer for text in ("@all", "<b>", "<i>", "##["))
    assert not any(line.lstrip().startswith("/") for line in answer.splitlines())
    assert reply() == []


def test_a_decision_is_shared_before_it_is_answered(shop, forge, tmp_path, monkeypatch):
    finding = shop.add(*EVAL)
    team = Team(tmp_path, shop)
    shop.run("sync", "--remote", team.remote.path)
    job = team.clone("job")
    forge.head = apply(shop, FIX_EVAL)
    shop.git("push", "-q", team.remote.path, f"HEAD:{forge.head_ref}")
    forge.say("maintainer", f"/findings dismiss {finding} accepted-risk")
    monkeypatch.setenv(forge.token_variable, READ_TOKEN)
    job.run("replies", "--pr", PULL, "--sync", code=2)
    assert states(team.synced_clone("other")) == {finding: "dismissed"}
    assert "eval(" in job.read("cart.py")


@pytest.mark.parametrize(
    "body",
    [
        "> /findings fixed F-1",
        "Write `/findings fixed F-1`",
        "```\n/findings fixed F-1\n```",
        "````\n```\n/findings fixed F-1\n````",
        ">>>\n/findings fixed F-1\n>>>",
        "    /findings fixed F-1",
        "<!--\n/findings fixed F-1\n-->",
        "/findingsfixed F-1",
    ],
)
def test_a_command_that_is_only_talked_about_is_none(body):
    assert command_lines(body) == []
    assert command_lines(f"{body}\n\n/findings reopen F-2") == ["/findings reopen F-2"]
