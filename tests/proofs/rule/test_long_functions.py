"""Matches that go missing from a function that is too long to be stored whole."""

import re
from collections import Counter

import pytest

from findings.proofs.rule import budget

FILLER = "".join(f"    note_{n} = '{'x' * 400}'\n" for n in range(70))
CALLS = "".join(f"    total_{n} = eval(text, {n})\n    log({n})\n" for n in range(4))
LONG = f"def load(text):\n{CALLS}{FILLER}    return text\n"
WITHOUT_CALLS = re.sub(r".*eval.*\n", "", LONG)


@pytest.fixture
def scanned(project):
    project.commit({"app.py": LONG})
    project.run("scan", "--rule", "python-eval")
    return project


def states(project):
    return Counter(each["state"] for each in project.findings("revalidate"))


def test_lines_that_were_only_deleted_cost_none_of_the_budget(scanned, monkeypatch):
    monkeypatch.setattr(budget, "CHARACTERS_PER_FILE", 0)
    scanned.commit({"app.py": WITHOUT_CALLS})
    assert states(scanned) == {"resolved": 4}


def test_a_disguise_far_from_the_deleted_lines_closes_nothing(scanned):
    scanned.commit({"app.py": WITHOUT_CALLS.replace("return text", "return getattr(builtins, 'eval')(text)")})
    assert states(scanned) == {"pending-revalidation": 4}


def test_past_the_budget_findings_wait_and_each_run_goes_on(scanned, monkeypatch):
    monkeypatch.setattr(budget, "CHARACTERS_PER_FILE", 40_000)
    monkeypatch.setattr(budget, "CHARACTERS_PER_FINDING", 0)
    scanned.commit({"app.py": WITHOUT_CALLS.replace("return text", "return text.strip()")})
    waiting = [each for each in scanned.findings("revalidate") if each["state"] != "resolved"]
    assert len(waiting) == 3
    assert all("work limit" in each["why"] for each in waiting)
    assert [states(scanned)["resolved"] for _ in range(3)] == [2, 3, 4]
