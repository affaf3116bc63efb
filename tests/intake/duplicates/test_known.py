import json

import pytest

from tests.support.memory import results
from tests.support.shop import FIX_EVAL, FIX_SHIPPING, SHIPPING, apply

CLIENT = """
    import requests


    def parse_amount(text):
        cleaned = text.strip()
        if not cleaned:
            return None
        return int(cleaned)


    def fetch_user(url):
        return requests.get(url).json()


    def fetch_both(url, mirror):
        first = requests.get(url)
        second = requests.get(mirror)
        return first, second


    def total(lines):
        return sum(parse_amount(line) for line in lines)
"""
EMPTY = "`parse_amount` returns None for an empty string, so summing its results raises a TypeError"
EMPTY_AGAIN = (
    "A blank line makes parse_amount() return None, and the sum fails with TypeError on the empty string"
)
EMPTY_THIRD = "TypeError while summing: for an empty string `parse_amount` gives None instead of a number"
HANGS = "`requests.get` has no timeout, so a slow server can hang the worker"
HANGS_AGAIN = "Missing timeout: the worker hangs in `requests.get` for as long as the server is silent"


@pytest.fixture
def client(project):
    project.commit({"client.py": CLIENT, "report.py": "from client import total\n\nprint(total(['']))\n"})
    return project


def add(project, place, condition, *options):
    return project.findings("add", place, "--condition", condition, *options)[0]


def outcome(finding, first):
    if finding["id"] == first:
        return "same"
    return "perhaps" if finding["perhaps"] and finding["perhaps"]["id"] == first else "new"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((7, EMPTY), (7, EMPTY_AGAIN), "same"),
        ((7, EMPTY), (4, EMPTY_AGAIN), "same"),
        ((7, EMPTY), (22, EMPTY_AGAIN), "same"),
        ((7, EMPTY), ("4-8", f"_⚠️ Potential issue_\n\n{EMPTY_AGAIN}\n<details>{HANGS}</details>"), "same"),
        ((7, EMPTY), (7, "Blank text is accepted here although an empty amount is bad input"), "perhaps"),
        ((7, EMPTY), (7, "This early exit is not covered by any test"), "new"),
        ((12, HANGS), (12, HANGS_AGAIN), "same"),
        ((12, HANGS), (12, f"{HANGS}. Also, an empty reply is parsed as JSON."), "perhaps"),
        ((12, HANGS), (12, f"{HANGS}, and its URL permits SSRF"), "perhaps"),
        ((12, f"{HANGS}, and its URL permits SSRF"), (12, HANGS), "same"),
        ((12, HANGS), (16, HANGS_AGAIN), "new"),
        ((16, HANGS), (17, HANGS), "new"),
        ((16, HANGS), (17, HANGS_AGAIN), "perhaps"),
    ],
)
def test_words_and_code_together_decide(client, first, second, expected):
    known = add(client, f"client.py:{first[0]}", first[1])["id"]
    assert outcome(add(client, f"client.py:{second[0]}", second[1]), known) == expected


def test_a_further_place_in_another_file_is_looked_at_too(client):
    known = add(client, "client.py:7", EMPTY, "--also", "report.py:3")["id"]
    assert add(client, "report.py:3", EMPTY_AGAIN)["id"] == known


def test_every_wording_is_kept_once_with_its_reporters_and_can_be_recalled(client):
    known = add(client, "client.py:7", EMPTY, "--agent", "ana")["id"]
    for agent in ("ana", "bo", "bo"):
        add(client, "client.py:22", EMPTY_AGAIN, "--agent", agent)
    shown = client.show(known)
    assert [(each["condition"], each["reporters"]) for each in shown["wordings"]] == [
        (EMPTY, ["ana"]),
        (EMPTY_AGAIN, ["ana", "bo"]),
    ]
    assert [each["kind"] for each in shown["history"]].count("recorded") == 3
    assert f"{EMPTY_AGAIN} (ana, bo, medium, at client.py:22)" in client.run("show", known).out
    assert [each["id"] for each in results(client, "blank line")] == [known]
    client.run("redact", known)
    assert (client.show(known)["wordings"], results(client, "blank line")) == ([], [])


@pytest.mark.parametrize("options", [(), ("--same-as",)], ids=["likeness", "same-as"])
def test_a_graver_report_is_not_hidden_under_a_dismissal(client, options):
    known = add(client, "client.py:7", EMPTY)["id"]
    client.run("dismiss", known, "--reason", "accepted-risk")
    options = (*options, known) if options else ()
    assert add(client, "client.py:7", EMPTY_AGAIN, *options)["state"] == "dismissed"
    graver = add(client, "client.py:7", EMPTY_AGAIN, "--severity", "critical", *options)
    assert (graver["state"], outcome(graver, known)) == ("open", "perhaps")
    assert add(client, "client.py:7", EMPTY_AGAIN, "--severity", "critical", *options)["id"] == graver["id"]
    assert (
        add(client, "client.py:7", EMPTY_THIRD, "--severity", "critical", "--dry-run")["id"] == graver["id"]
    )
    client.run("merge", graver["id"], "--into", known)
    assert add(client, "client.py:7", EMPTY_THIRD, "--severity", "critical")["id"] == known


def test_the_same_words_at_a_higher_severity_make_a_dismissal_stale_once(client):
    known = add(client, "client.py:7", EMPTY)["id"]
    client.run("dismiss", known, "--reason", "accepted-risk")
    again = add(client, "client.py:7", EMPTY, "--severity", "critical")
    assert (again["id"], again["severity"], again["dismissal"]["stale"]) == (known, "critical", True)
    client.run("edit", known, "--severity", "medium")
    assert not add(client, "client.py:7", EMPTY, "--severity", "critical")["dismissal"]["stale"]


def test_findings_without_a_place_are_at_most_perhaps_the_same(client):
    known, again, other = (
        client.findings("add", "--condition", text)[0] for text in (HANGS, HANGS_AGAIN, EMPTY)
    )
    assert (outcome(again, known["id"]), outcome(other, known["id"])) == ("perhaps", "new")


def test_a_rewording_is_not_closed_by_a_resolved_finding(client):
    known = add(client, "client.py:7", EMPTY)["id"]
    client.run("review", known, "--verdict", "gone")
    again = add(client, "client.py:7", EMPTY_AGAIN)
    assert (again["state"], outcome(again, known)) == ("open", "perhaps")
    client.run("review", stdin="same\n")
    assert [(each["id"], each["state"]) for each in client.findings("list")] == [(known, "open")]


def test_a_graver_rewording_raises_the_severity_once(client):
    known = add(client, "client.py:7", EMPTY, "--severity", "low")["id"]
    assert add(client, "client.py:7", EMPTY_THIRD)["severity"] == "low"
    assert add(client, "client.py:7", EMPTY_AGAIN, "--severity", "high")["severity"] == "high"
    client.run("edit", known, "--severity", "low")
    assert add(client, "client.py:7", EMPTY_AGAIN, "--severity", "high")["severity"] == "low"


def test_same_as_teaches_a_wording_and_its_place(client):
    known = add(client, "client.py:7", EMPTY)["id"]
    assert add(client, "report.py:3", "This crashes", "--same-as", known[:6])["id"] == known
    client.commit({"report.py": "import sys\n" + client.read("report.py")})
    assert add(client, "report.py:4", "This crashes")["id"] == known
    assert "no finding" in client.run("add", "--condition", "x y", "--same-as", "zzz", code=2).err
    assert "contradict" in client.run("add", "--condition", "x y", "--same-as", known, "--new", code=2).err


def test_a_dry_run_gives_the_answer_and_writes_nothing(client):
    known = add(client, "client.py:7", EMPTY)["id"]
    before = client.run("export").json["log"]
    assert add(client, "client.py:7", EMPTY_AGAIN, "--dry-run", "--severity", "high")["id"] == known
    new = client.run("add", "client.py:12", "--condition", HANGS, "--dry-run", "--json").json
    assert (len(new["created"]), new["batch"]) == (1, None)
    assert client.run("export").json["log"] == before


def test_one_review_that_says_the_same_of_two_places_means_two_problems(client):
    reports = [
        {"condition": text, "location": {"path": "client.py", "start_line": line}}
        for line, text in ((7, EMPTY), (7, EMPTY_THIRD), (22, EMPTY_AGAIN))
    ]
    assert len(client.run("import", "-", "--json", stdin=json.dumps(reports)).json["created"]) == 2


@pytest.mark.parametrize(
    ("place", "fix"), [(("cart.py:8", "--pattern", "eval($X)"), FIX_EVAL), (SHIPPING, FIX_SHIPPING)]
)
def test_a_known_manual_finding_takes_up_a_rule_or_a_test(shop, place, fix):
    known = shop.add(place[0])
    assert (
        add(shop, place[0], "Something is wrong here", *place[1:], "--dry-run")["proof"]["kind"] != "manual"
    )
    assert shop.show(known)["proof"]["kind"] == "manual"
    assert shop.add(*place) == known
    assert shop.state_after_run(known) == "open"
    apply(shop, fix)
    assert shop.state_after_run(known) == "resolved"


@pytest.mark.parametrize("proof", [("--pattern", "exec($X)"), ("--test", "true")])
def test_a_proof_that_does_not_show_the_condition_is_not_taken_up(shop, proof):
    known = shop.add("cart.py:8")
    answer = shop.run("add", "cart.py:8", "--condition", "Something is wrong here", *proof)
    assert "keeps its manual proof" in answer.err
    assert (shop.show(known)["proof"]["kind"], shop.state_after_run(known)) == ("manual", "open")


@pytest.mark.parametrize(("reason", "is_cited"), [("missing-context", True), ("accepted-risk", False)])
def test_a_mistake_that_was_dismissed_elsewhere_is_cited(client, reason, is_cited):
    known = add(client, "client.py:12", HANGS)["id"]
    client.run("dismiss", known, "--reason", reason, "--note", "The proxy sets a timeout")
    text = client.run("add", "client.py:16", "--condition", HANGS_AGAIN, "--dry-run").out
    assert (f"dismissed as {reason}: The proxy sets a timeout" in text) is is_cited
    new = add(client, "report.py:3", HANGS_AGAIN)
    assert (new["state"], [each["id"] for each in new["precedents"]]) == ("open", [known] * is_cited)
    assert add(client, "client.py:7", EMPTY)["precedents"] == []
