"""What a job that ran a pull request's code can and cannot hand to one that may write."""

import json

import pytest

from tests.support.project import PYTHON
from tests.support.shop import EVAL, FIX_EVAL, FIX_SHIPPING, SAVE, apply
from tests.support.team import Team, event_ids, query, states

CHECK = "import sys\nfrom cart import shipping\nsys.exit(shipping(1, True) < shipping(1, False))\n"
COMMAND = f"{PYTHON} -SB check.py"


class Jobs:
    def __init__(self, shop, folder):
        shop.commit({"check.py": CHECK})
        self.rule, self.manual = shop.add(*EVAL), shop.add(*SAVE)
        self.test = shop.add("cart.py:20", "--test", COMMAND)
        team = Team(folder, shop)
        shop.run("sync", "--remote", team.remote.path)
        self.gate, self.report = team.synced_clone("gate"), team.synced_clone("report")
        self.file = folder / "handover.json"

    def write(self):
        self.gate.revalidate()
        self.gate.git("push", "-q", "origin", "HEAD:refs/pull/7/merge")
        return self.gate.run("handover", "write", self.file)

    def take(self, code=0):
        commit = self.gate.git("rev-parse", "HEAD")
        return self.report.run("handover", "take", self.file, "--commit", commit, "--json", code=code)

    def summary(self):
        commit = self.gate.git("rev-parse", "HEAD")
        return self.report.run("summary", "--base", "main", "--commit", commit, "--json").json

    def edit(self, change):
        parcel = json.loads(self.file.read_text())
        events = change([json.loads(each) for each in parcel["events"]])
        lines = [json.dumps(each, separators=(",", ":")) for each in events]
        self.file.write_text(json.dumps(parcel | {"events": lines}))


@pytest.fixture
def jobs(shop, tmp_path):
    jobs = Jobs(shop, tmp_path)
    jobs.gate.git("switch", "-qc", "feature")
    jobs.gate.commit({"cart.py": jobs.gate.read("cart.py") + "\n\nLIMIT = 3\n"})
    return jobs


def test_evidence_arrives_once_and_only_for_its_commit(jobs):
    jobs.gate.run("trust", jobs.test)
    apply(jobs.gate, FIX_SHIPPING)
    apply(jobs.gate, FIX_EVAL)
    jobs.write()
    assert "not about" in jobs.report.run("handover", "take", jobs.file, code=2).err
    assert jobs.take().json["events"] > 0 and jobs.take().json["events"] == 0
    assert set(jobs.summary()["sections"]["resolved"]) == {jobs.rule, jobs.test}
    assert set(states(jobs.report).values()) == {"open"}


def test_a_test_that_could_not_run_is_reported_as_not_checked(jobs):
    apply(jobs.gate, FIX_SHIPPING)
    jobs.write()
    jobs.take()
    sections = jobs.summary()["sections"]
    assert sections["unchecked"] == sections["waiting"] == [jobs.test]


def test_decisions_are_left_out(jobs):
    jobs.gate.run("dismiss", jobs.rule, "--reason", "accepted-risk")
    jobs.gate.run("review", jobs.manual, "--verdict", "gone")
    assert "carries no decisions" in jobs.write().err
    jobs.take()
    assert set(jobs.summary()["sections"]["open"]) == {jobs.rule, jobs.manual}


def test_a_file_with_a_decision_is_refused_whole(jobs):
    jobs.gate.run("dismiss", jobs.rule, "--reason", "accepted-risk")
    jobs.write()
    [(raw,)] = query(jobs.gate, "SELECT raw FROM events WHERE kind = 'dismissed'")
    jobs.edit(lambda events: [*events, json.loads(raw)])
    before = event_ids(jobs.report)
    assert "carries no decisions" in jobs.take(code=2).err
    assert event_ids(jobs.report) == before


@pytest.mark.parametrize("claim", [{"verdict": "gone", "state": "resolved"}, {"silenced": True}])
def test_what_it_says_of_rules_and_manual_findings_is_not_believed(jobs, claim):
    jobs.write()
    jobs.edit(lambda events: [each | claim for each in events])
    jobs.take()
    assert set(jobs.summary()["sections"]["open"]) == {jobs.rule, jobs.manual}


@pytest.mark.parametrize(
    ("claim", "said"),
    [({"by": "person"}, "claims a review"), ({"subject": "F-000000000000"}, "never recorded")],
)
def test_an_invented_review_or_finding_is_refused(jobs, claim, said):
    jobs.write()
    jobs.edit(lambda events: [each | claim for each in events])
    assert said in jobs.take(code=2).err


def test_a_finding_whose_text_was_altered_is_refused(jobs):
    jobs.gate.add("cart.py:3", condition="Anybody can change the list")
    jobs.write()
    jobs.file.write_text(jobs.file.read_text().replace("Anybody", "Nobody"))
    assert "missing or was altered" in jobs.take(code=2).err


def test_evidence_cannot_be_filed_under_another_commit_or_name(jobs):
    jobs.gate.run("trust", jobs.test)
    apply(jobs.gate, FIX_SHIPPING)
    jobs.write()
    claim = {"commit": jobs.report.git("rev-parse", "main"), "branch": "main", "actor": "maintainer"}
    jobs.edit(lambda events: [each | claim for each in events])
    jobs.take()
    assert states(jobs.report)[jobs.test] == "open"
    assert not query(jobs.report, "SELECT id FROM events WHERE raw LIKE '%maintainer%'")


@pytest.mark.parametrize("content", [b"", b'{"version": 1, "comm', b"[]", b"\xff\xfe\x00"])
def test_a_file_that_is_no_handover_is_named(shop, content):
    shop.write({"handover.json": content})
    assert "is not a hand-over" in shop.run("handover", "take", "handover.json", code=2).err
