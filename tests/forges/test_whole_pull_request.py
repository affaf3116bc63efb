"""The files that `init --ci` writes, run step by step against a forge on loopback."""

import json

import pytest

from tests.support.forge import PULL, READ_TOKEN, WRITE_TOKEN
from tests.support.github_actions import Actions
from tests.support.gitlab_ci import Pipelines
from tests.support.project import PYTHON
from tests.support.shop import EVAL, FIX_EVAL, apply, undo
from tests.support.team import Team, states

SOURCE = "git+https://example.com/tools/findings@0123abc"
COUPONS = """
    def worth(code, total):
        rate = eval(code)
        return rate * total


    def remember(database, code):
        database.insert("coupons", {"code": code, "used": False})


    def capped(amount, total):
        return max(amount, total)
"""
CHECK = "import sys\nfrom coupons import capped\nsys.exit(capped(20, 10) > 10)\n"
REVIEW = [
    {"condition": "The code is stored unchecked", "location": {"path": "coupons.py", "start_line": 7}},
    {"condition": "A coupon can exceed the total", "location": {"path": "coupons.py", "start_line": 11}}
    | {"proof": {"kind": "test", "command": f"{PYTHON} check.py"}},
]
BOT = "if [ -f review.json ]; then findings import review.json; fi"


def set_up(shop, server, name, tmp_path):
    """The author's clone of a project that followed `init`'s advice, and runs a review bot in the gate."""
    shop.run("init", "--ci", name, "--source", SOURCE)
    config = {"proofs": {"allow": [f"{PYTHON} check.py"]}, "scan": {"exclude": ["cart.py"]}}
    shop.write({".findings/config.yaml": json.dumps(config)})
    if name == "github":
        shop.replace(".github/workflows/findings.yml", "# Here,", f"- run: {BOT} #")
    else:
        shop.replace(".gitlab/findings.yml", "# Here,", f"- {BOT} #")
    shop.commit()
    team = Team(tmp_path, shop)
    server.remote = team.remote
    return team, team.clone("author")


def propose(author, branch):
    author.git("push", "-q", "--force", "origin", f"HEAD:refs/heads/{branch}")
    return branch


def passed(jobs):
    for job in jobs.values():
        assert "Traceback" not in job.log and "error:" not in job.log, job.log
        assert WRITE_TOKEN not in job.log and READ_TOKEN not in job.log
    return {name: job.passed for name, job in jobs.items()}


def test_a_pull_request_on_github_from_the_first_review_to_a_later_regression(shop, github, tmp_path):
    team, author = set_up(shop, github, "github", tmp_path)
    actions = Actions(github, tmp_path)

    author.git("switch", "-qc", "coupons")
    author.commit({"coupons.py": COUPONS, "check.py": CHECK, "review.json": json.dumps(REVIEW)})
    jobs = actions.pull_request(propose(author, "coupons"))
    assert passed(jobs) == {"gate": True, "report": True}
    assert " file=coupons.py,line=2," in jobs["gate"].log
    assert not (jobs["report"].clone.path / "coupons.py").exists()
    [summary] = github.said("summary")
    assert "The gate passes: 3 new\n" in summary
    author.run("sync", "--pull-only")
    by_line = {each["location"]["start_line"]: each["id"] for each in author.findings("list")}
    rule, manual, test = by_line[2], by_line[7], by_line[11]

    author.write({"coupons.py": COUPONS.replace("eval", "float").replace("max", "min"), "review.json": None})
    author.git("commit", "-qa", "--amend", "--no-edit")
    assert passed(actions.pull_request(propose(author, "coupons"))) == {"gate": True, "report": True}
    [summary] = github.said("summary")
    assert "The gate passes: 1 new, 2 resolved\n" in summary

    threads = {each.line: each for each in github.threads()}
    assert {line: each.resolved for line, each in threads.items()} == {2: True, 7: False, 11: True}

    reply = "/findings dismiss false-positive The form checks it"
    assert passed(actions.comment_in(threads[7], "maintainer", reply)) == {"replies": True}
    assert actions.comment("maintainer", "Thanks!") == {}
    [summary], [thread] = github.said("summary"), [each for each in github.threads() if each.line == 7]
    assert thread.resolved and f"{manual} is now dismissed" in thread.text
    assert "The gate passes: 1 dismissed, 2 resolved\n" in summary and "by maintainer" in summary

    author.git("switch", "-q", "main")
    author.git("merge", "-q", "--squash", "coupons")
    author.commit(message="Add coupons")
    author.git("push", "-q", "origin", "main", ":coupons")
    assert passed(actions.push()) == {"gate": True, "report": True}
    newcomer = team.synced_clone("newcomer")
    assert states(newcomer) == {rule: "resolved", manual: "dismissed", test: "resolved"}

    newcomer.commit({"coupons.py": COUPONS, ".findings/config.yaml": "gate: {fail_on: none}"})
    jobs = actions.pull_request(propose(newcomer, "regression"))
    assert passed(jobs) == {"gate": False, "report": True}
    assert "❌ The gate fails: 2 reappeared" in github.said("summary")[0]
    assert passed(actions.merge_queue("regression")) == {"gate": False}
    author.run("sync", "--pull-only")
    assert states(author) == {rule: "resolved", manual: "dismissed", test: "resolved"}
    for job in jobs.values():
        kept = b"".join(file.read_bytes() for file in job.clone.path.rglob("*") if file.is_file())
        assert WRITE_TOKEN.encode() not in kept and READ_TOKEN.encode() not in kept


@pytest.fixture
def regressing(shop):
    """Sets the shop up with a resolved finding, and commits its return in the author's clone."""

    def prepare(server, name, tmp_path):
        finding = shop.add(*EVAL)
        apply(shop, FIX_EVAL)
        shop.revalidate()
        team, author = set_up(shop, server, name, tmp_path)
        shop.run("sync", "--remote", team.remote.path)
        undo(author, FIX_EVAL)
        return finding, team, author

    return prepare


def test_a_fork_gets_the_gate_and_the_job_summary_but_writes_nothing(regressing, github, tmp_path):
    finding, team, author = regressing(github, "github", tmp_path)
    before = team.tip()
    jobs = Actions(github, tmp_path).pull_request(propose(author, "fork"), repository="stranger/shop")
    assert passed(jobs) == {"gate": False, "report": True}
    assert finding in jobs["report"].summary and "was not posted" in jobs["report"].log
    assert (github.comments, team.tip()) == ([], before)


def test_a_reply_dismisses_findings_that_only_a_forks_gate_job_has(shop, github, tmp_path):
    team, author = set_up(shop, github, "github", tmp_path)
    actions = Actions(github, tmp_path)
    author.commit({"coupons.py": COUPONS, "review.json": json.dumps(REVIEW[:1])})
    gate = actions.pull_request(propose(author, "fork"), repository="stranger/shop")["gate"]
    found = {each["proof"]["kind"]: each["id"] for each in gate.clone.findings("list")}

    assert passed(actions.comment("maintainer", f"/findings dismiss {found['manual']} accepted-risk"))[
        "replies"
    ]
    job = team.synced_clone("job")
    job.git("switch", "-q", "fork")
    assert states(job) == {found["manual"]: "dismissed"}

    # Without the hand-over, a rule's finding is found again from the fork's code.
    github.artifacts.clear()
    github.say("maintainer", f"/findings dismiss {found['rule']} accepted-risk")
    job.run("replies", "--pr", PULL)
    job.run("scan")
    assert states(job) == dict.fromkeys(found.values(), "dismissed")


def test_on_gitlab_a_forks_gate_gets_the_findings_of_the_target(regressing, gitlab, tmp_path):
    finding, _, author = regressing(gitlab, "gitlab", tmp_path)
    jobs = Pipelines(gitlab, tmp_path).merge_request(propose(author, "fork"), from_fork=True)
    assert passed(jobs) == {"findings-replies": True, "findings-gate": False, "findings-report": True}
    assert finding in jobs["findings-gate"].log and gitlab.comments == []


def test_on_gitlab_a_regression_fails_until_a_reply_dismisses_it(regressing, gitlab, tmp_path):
    finding, team, author = regressing(gitlab, "gitlab", tmp_path)
    pipelines = Pipelines(gitlab, tmp_path)

    jobs = pipelines.merge_request(propose(author, "change"))
    assert passed(jobs) == {"findings-replies": True, "findings-gate": False, "findings-report": True}
    [issue] = json.loads(jobs["findings-gate"].clone.read("findings-code-quality.json"))
    assert issue["fingerprint"] == finding
    assert "The gate fails: 1 reappeared" in gitlab.said("summary")[0]

    gitlab.say("maintainer", f"/findings dismiss {finding} accepted-risk Only staff write formulas")
    author.commit({".gitlab-ci.yml": "include: [{local: .gitlab/findings.yml}]\nunit: {script: make}\n"})
    assert pipelines.merge_request(propose(author, "change")) == {}
    assert list(passed(pipelines.push("change")).values()) == [True] * 3
    [thread] = gitlab.threads()
    assert thread.resolved
    [summary] = gitlab.said("summary")
    assert "The gate passes: 1 dismissed" in summary

    propose(author, "main")
    jobs = pipelines.push()
    assert list(passed(jobs).values()) == [True] * 3 and "no merge request" in jobs["findings-replies"].log
    assert states(team.synced_clone("newcomer")) == {finding: "dismissed"}


def test_on_gitlab_the_gate_runs_nothing_while_it_can_see_the_token(shop, gitlab, tmp_path):
    set_up(shop, gitlab, "gitlab", tmp_path)
    pipelines = Pipelines(gitlab, tmp_path)
    pipelines.token_scope = "*"
    gate = pipelines.push()["findings-gate"]
    assert not gate.passed and "must not see GITLAB_TOKEN" in gate.log
    assert not gate.clone.store.exists()
