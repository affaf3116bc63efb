"""A run analyses a prose or dismissed finding again only if an edit can have reached it."""

import pytest

from findings.anchors.dependencies.reader import DependencyReader
from tests.support.team import Team, run

CODE = """
    def send(text):
        return post(text)


    def post(text):
        return 1


    def count():
        return 2
"""


@pytest.fixture
def analysed(monkeypatch):
    """The symbols whose dependencies were read."""
    symbols, read = [], DependencyReader.read

    def noting(reader, anchor, *arguments, **options):
        symbols.append(anchor.symbol)
        return read(reader, anchor, *arguments, **options)

    monkeypatch.setattr(DependencyReader, "read", noting)
    return symbols


@pytest.mark.parametrize("options", [(), ("--depth", "1")], ids=["full", "shallow"])
@pytest.mark.parametrize(("old", "is_reached"), [("return 2", False), ("return 1", True)])
def test_in_a_fresh_clone(project, tmp_path_factory, analysed, options, old, is_reached):
    project.commit({"mail.py": CODE})
    team = Team(tmp_path_factory.mktemp("team"), project)
    author = team.clone("author")
    prose = author.add("mail.py:2", condition="It never retries")
    dismissed = author.add("mail.py:2", "--new", condition="The text is not escaped")
    author.run("dismiss", dismissed, "--reason", "accepted-risk", "--note", "It is ours")
    author.run("sync")
    author.replace("mail.py", old, "return 3")
    author.commit()
    author.git("push", "-q")
    analysed.clear()

    job = team.synced_clone("job", *options)
    assert run(job)[prose] == ("pending-revalidation" if is_reached else "open")
    assert set(analysed) == ({"send"} if is_reached else set())
    [listed] = [each for each in job.findings("list", "--all") if each["id"] == dismissed]
    assert listed["dismissal"]["stale"] == is_reached


def test_a_new_file_that_defines_a_name_is_noticed_at_the_next_edit(project):
    project.commit({"mail.py": CODE})
    finding = project.add("mail.py:2", condition="There is no `check_owner`")
    project.commit({"owners.py": "def check_owner():\n    pass\n"})
    project.run("revalidate")
    project.replace("mail.py", "return 2", "return 3")
    project.commit()
    assert project.state_after_run(finding) == "pending-revalidation"


def test_a_method_that_is_guessed_only_later_is_watched_from_then_on(project):
    code = "class Box:\n    size = 1\n\ndef show(key):\n    box = Box()\n    return send(box[key])\n"
    project.commit({"box.py": code})
    finding = project.add("box.py:6", condition="It is sent twice")
    with_item = code.replace("= 1\n", "= 1\n    def __getitem__(self, key):\n        return escape(key)\n")
    project.commit({"box.py": with_item})
    assert project.state_after_run(finding) == "open"
    project.commit({"box.py": with_item.replace("escape(key)", "key")})
    [listed] = project.findings("revalidate")
    assert (listed["state"], "__getitem__" in listed["why"]) == ("pending-revalidation", True)
