import json
import re


def data_of(html):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', html, re.DOTALL)[1])


def test_an_empty_repository_gets_a_page_too(team):
    assert team.run("report", "--output", "out/report.html", "--json").json["count"] == 0
    assert "There are no findings to list." in team.read("out/report.html")


def test_a_place_that_cannot_be_written_is_named_and_nothing_is_left(team):
    team.write({"folder/file": "kept"})
    for output in ("folder", "folder/file/report.html"):
        assert "cannot be written" in team.run("report", "--output", output, code=2).err
    assert team.git("status", "--short", "-uall") == "?? folder/file"


def test_a_dismissal_shows_in_the_trend_until_it_runs_out(team):
    finding = team.plant("a")["a"]
    team.day = 30
    team.run("dismiss", finding, "--reason", "accepted-risk", "--until", "29d")
    team.day = 120
    counts = data_of(team.run("report", "--output", "-").out)["counts"]
    assert counts["dismissed"] == [0] * 30 + [1] * 30 + [0] * 61
    assert counts["open"] == [1] * 30 + [0] * 30 + [1] * 61


def test_since_leaves_out_older_findings(team):
    team.plant("a")
    team.day = 30
    recent = team.plant("b")["b"]
    rows = data_of(team.run("report", "--output", "-", "--since", "7d").out)["findings"]
    assert [row["id"] for row in rows] == [recent]


def test_secrets_and_redacted_findings_stay_out_of_the_page(team):
    team.commit({"keys.py": 'def connect():\n    password = "hunter2-hunter2"\n    return login(password)\n'})
    team.add("keys.py:3")
    team.run("redact", team.plant("a")["a"])
    html = team.run("report", "--output", "-").out
    assert "login(password)" in html
    assert "hunter2" not in html and "a_value" not in html
