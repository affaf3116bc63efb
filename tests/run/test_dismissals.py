"""A dismissal is stale when something that the finding depends on has changed."""

import pytest

from tests.support.release import Release

FILES = {
    "page.py": """
        from names import clean


        def greet(name, log):
            title = clean(name)
            return "<b>" + title + "</b>"
    """,
    "names.py": "def clean(name):\n    return name.strip()\n\n\ndef other():\n    return 1\n",
}


@pytest.mark.parametrize(
    ("edit", "stale"),
    [
        (("page.py", "(name, log)", "(name: str, log) -> str"), False),
        (("page.py", "title", "heading"), False),
        (("names.py", "return 1", "return 2"), False),
        (("names.py", "name.strip()", "name"), True),
        (("page.py", "clean(name)", "name"), True),
    ],
)
@pytest.mark.parametrize("depth", [(), ("--depth", "1")], ids=["whole", "shallow"])
def test_only_a_change_that_could_affect_the_finding_makes_it_stale(project, tmp_path, edit, stale, depth):
    project.commit(FILES)
    finding = project.add("page.py:6")
    project.run("dismiss", finding, "--reason", "accepted-risk")
    project.replace(*edit)
    project.commit()
    clone = project.clone(tmp_path / "clone", *depth)
    clone.run("import", "-", stdin=project.run("export").out)
    assert clone.revalidate()[finding]["dismissal"]["stale"] is stale
    assert [each["id"] for each in clone.findings("list", "--stale")] == [finding] * stale
    assert bool(clone.show(finding)["diff"]) is stale


def test_an_upgrade_does_not_lift_the_mark_of_the_first_release(project, tmp_path_factory):
    release = Release(tmp_path_factory.mktemp("release"))
    project.commit(FILES)
    finding = release.add(project, "page.py:6")
    release.run(project, "dismiss", finding, "--reason", "accepted-risk")
    project.replace("page.py", "(name, log)", "(name: str, log)")
    project.commit()
    assert release.revalidate(project)[finding]["dismissal"]["stale"]
    assert project.revalidate()[finding]["dismissal"]["stale"]
