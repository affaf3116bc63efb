"""What only a real Gitea can show. `test_threads.py` runs against it too."""

import json

from tests.forges.conftest import point_to
from tests.support.gitea import Gitea
from tests.support.project import Project
from tests.support.shop import SAVE
from tests.support.team import states

COUPONS = "def worth(code, total):\n    rate = eval(code)\n    return rate * total\n"


def test_jobs_in_separate_clones_take_a_pull_request_from_the_scan_to_a_reply(
    shop, gitea, tmp_path, monkeypatch
):
    """The commands and variables of the generated workflows, with git over HTTP to a private repository."""
    gitea.host(shop)
    shop.git("switch", "-qc", "topic")
    head = shop.commit({"coupons.py": COUPONS})
    gitea.propose(shop)
    for name in (*gitea.environment, gitea.token_variable):
        monkeypatch.delenv(name)
    job = {
        "GITEA_ACTIONS": "true",
        "GITHUB_SERVER_URL": gitea.url,
        "GITHUB_API_URL": f"{gitea.url}/api/v1",
        "GITHUB_REPOSITORY": gitea.name,
        "GITHUB_TOKEN": gitea.token,
        "GITHUB_REF": "refs/pull/1/head",
        "GITHUB_BASE_REF": "main",
    }
    for name, value in job.items():
        monkeypatch.setenv(name, value)

    def start_job(name, revision):
        helper = '!f() { echo username=x-access-token; echo "password=$GITHUB_TOKEN"; }; f'
        shop.git("clone", "-q", f"--config=credential.helper={helper}", gitea.repository, tmp_path / name)
        clone = Project(tmp_path / name)
        clone.git("checkout", "-q", revision)
        clone.run("sync", "--pull-only")
        return clone

    gate = start_job("gate", head)
    gate.run("scan", "--base", "origin/main")
    [finding] = gate.run("revalidate", "--base", "origin/main", "--fail-on", "new", "--json", code=1).json[
        "failing"
    ]
    gate.run("handover", "write", tmp_path / "handover.json")

    report = start_job("report", "main")
    report.run("handover", "take", tmp_path / "handover.json", "--commit", head)
    report.run("sync")
    report.run("summary", "--commit", head, "--post", "--threads")
    [thread], [summary] = gitea.threads(), gitea.said("summary")
    assert f"({gitea.repository}/src/commit/{head}/coupons.py#L2)" in summary

    gitea.say_in(thread, "reader", "/findings dismiss false-positive")
    gitea.say("maintainer", f"/findings dismiss {finding} accepted-risk Only staff make coupons")
    answers = start_job("replies", "main").run("replies", "--sync", "--json").json["replies"]
    assert {each["author"]: each["applied"] for each in answers} == {"reader": False, "maintainer": True}
    assert "1 dismissed" in gitea.said("summary")[0] and "without a fix" in gitea.threads()[0].text
    start_job("second gate", head).run("revalidate", "--base", "origin/main", "--fail-on", "new")


def open_pull_request(shop, gitea):
    gitea.host(shop)
    shop.commit({"coupons.py": COUPONS})
    return gitea.propose(shop)


def test_the_owner_of_a_personal_repository_may_decide(shop, gitea_server, monkeypatch):
    gitea = Gitea(gitea_server, owner="maintainer")
    point_to(gitea, monkeypatch, gitea.token)
    finding, number = shop.add(*SAVE), open_pull_request(shop, gitea)
    gitea.say("maintainer", f"/findings dismiss {finding} accepted-risk")
    shop.run("replies", "--pr", number)
    assert states(shop) == {finding: "dismissed"}


def test_a_member_of_a_read_only_team_is_never_taken_for_a_writer(shop, gitea, monkeypatch):
    finding, number = shop.add(*SAVE), open_pull_request(shop, gitea)
    team = {"name": "readers", "permission": "read", "units": ["repo.code", "repo.pulls"]}
    team = gitea.server.ask("POST", "/orgs/acme/teams", team)["id"]
    gitea.server.ask("PUT", f"/teams/{team}/members/reader")
    gitea.server.ask("PUT", f"/teams/{team}/repos/{gitea.name}")
    gitea.say("reader", f"/findings dismiss {finding} accepted-risk")
    assert "administrator" in shop.run("replies", "--pr", number, code=2).err
    monkeypatch.setenv("GITEA_TOKEN", gitea.server.tokens["chief"])
    assert "not applied" in shop.run("replies", "--pr", number).out
    assert states(shop) == {finding: "open"}


def test_a_reply_needs_an_id_where_two_findings_share_a_line(shop, gitea):
    number = open_pull_request(shop, gitea)
    drafts = [
        {"condition": text, "location": {"path": "coupons.py", "start_line": 2}}
        for text in ("Input is run as code", "The variable's name is vague")
    ]
    shop.run("import", "-", stdin=json.dumps(drafts))
    shop.run("summary", "--base", "origin/main", "--post", "--threads", "--pr", number)
    gitea.say_in(gitea.threads()[0], "maintainer", "/findings dismiss accepted-risk")
    assert "not applied" in shop.run("replies", "--pr", number).out
    assert "No reply waits" in shop.run("replies", "--pr", number).out
    assert set(states(shop).values()) == {"open"}


def test_a_token_for_github_is_not_sent_to_another_server(shop, github, monkeypatch):
    monkeypatch.setenv("GITEA_SERVER_URL", f"{github.url}/another")
    assert "GITEA_TOKEN" in shop.run("replies", "--pr", 1, code=2).err
    assert github.requests == []
