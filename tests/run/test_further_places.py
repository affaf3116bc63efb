"""A finding with several places."""

import pytest

FORMS = """
    def clean(text):
        text = text.strip()
        return text[:100]


    def label(name):
        return name.title()
"""
VIEWS = """
    def save(request, store):
        store.write(request.body)
"""


@pytest.fixture
def project(project):
    project.commit({"forms.py": FORMS, "views.py": VIEWS})
    return project


def places(finding):
    return [(each["path"], each["start_line"], each["symbol"]) for each in finding["also"]]


@pytest.mark.parametrize("option", ["--also", "--watch"])
def test_a_further_place_is_followed_and_counts_as_the_findings_code(project, option):
    finding = project.add("views.py:2", option, "forms.py::clean")
    assert places(project.show(finding)) == [("forms.py", 1, "clean")]
    assert project.show(finding)["watch"] == []

    project.git("mv", "forms.py", "inputs.py")
    project.commit({"inputs.py": '"""Inputs."""\n' + project.read("inputs.py").replace("title", "upper")})
    moved = project.revalidate()[finding]
    assert (moved["state"], places(moved)) == ("open", [("inputs.py", 2, "clean")])

    project.replace("inputs.py", "[:100]", "[:10]")
    project.commit()
    changed = project.revalidate()[finding]
    assert changed["state"] == "pending-revalidation" and "clean" in changed["why"]
    assert project.findings("review", finding, "--verdict", "holds")[0]["state"] == "open"
    assert project.state_after_run(finding) == "open"


def test_a_lost_place_asks_for_one_review_and_is_found_when_it_returns(project):
    finding = project.add("views.py:2", "--also", "forms.py:3")
    project.commit({"forms.py": None})
    lost = project.revalidate()[finding]
    assert (lost["state"], lost["also"]) == ("pending-revalidation", [])
    project.run("review", finding, "--verdict", "holds")
    assert project.state_after_run(finding) == "open"
    project.commit({"forms.py": FORMS})
    assert places(project.revalidate()[finding]) == [("forms.py", 3, "clean")]


def test_edit_replaces_and_clears_the_places(project):
    finding = project.add("views.py:2", "--also", "forms.py::clean")
    [edited] = project.findings("edit", finding, "--also", "forms.py::label", "--also", "views.py:1")
    assert (edited["state"], places(edited)) == ("open", [("forms.py", 6, "label"), ("views.py", 1, "save")])
    [cleared] = project.findings("edit", finding, "--also", "")
    assert (cleared["state"], cleared["also"]) == ("open", [])


@pytest.mark.parametrize(
    ("places", "said"),
    [
        (["gone.py:1"], "no file gone.py"),
        (["forms.py::nothing"], "nothing"),
        (["forms.py:1"] * 21, "20 further"),
    ],
)
def test_a_place_that_cannot_be_anchored_is_refused(project, places, said):
    options = [word for place in places for word in ("--also", place)]
    assert said in project.run("add", "views.py:2", "--condition", "Wrong", *options, code=2).err
    assert project.findings("list") == []
