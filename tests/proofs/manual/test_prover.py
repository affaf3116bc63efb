"""When a manual finding asks for a review, through the command line."""

import pytest

from findings.model.events import Reviewed
from findings.model.vocabulary import Verdict
from findings.run.locate import locate
from findings.workspace.workspace import Workspace

PENDING = "pending-revalidation"
FILES = {
    "shop.py": """
        from text import clean


        def greet(name) -> Optional[str]:
            count = 0
            return "<b>" + clean(name) + "</b>"
    """,
    "text.py": """
        def clean(text):
            return text


        def other():
            return 1
    """,
    "views.py": """
        from shop import greet


        def page(request):
            return greet(request.name)
    """,
    "notes.txt": "one\n",
}
ANNOTATION = "shop.py", "Optional[str]", "str | None"
CALLEE = "text.py", "return text", "return escape(text)"
CALLER = "views.py", "(request.name)", "(escape(request.name))"
UNRELATED = "text.py", "return 1", "return 2"


@pytest.fixture
def finding(project):
    project.commit(FILES)
    return project.add("shop.py:6", condition="It is not escaped")


def after(project, finding, *edits):
    for edit in edits:
        project.replace(*edit)
    project.commit()
    return project.revalidate()[finding]


def undone(edit):
    return edit[0], edit[2], edit[1]


@pytest.mark.parametrize(
    ("edit", "state", "nearby", "named"),
    [
        (CALLEE, PENDING, False, "`clean` (text.py), which it calls"),
        (("shop.py", "count = 0", "require_admin()"), PENDING, False, "code that guards it in `greet`"),
        (ANNOTATION, "open", True, "`greet` (shop.py)"),
        (CALLER, "open", True, "`page` (views.py), which calls it"),
        (UNRELATED, "open", False, "It was reported"),
    ],
)
def test_a_change_counts_or_is_nearby_and_a_revert_undoes_that(project, finding, edit, state, nearby, named):
    seen = after(project, finding, edit)
    assert (seen["state"], seen["nearby_change"]) == (state, nearby)
    assert named in seen["why"]
    seen = after(project, finding, undone(edit))
    assert (seen["state"], seen["nearby_change"]) == ("open", False)


def test_small_changes_are_measured_from_the_judgement(project, finding):
    assert after(project, finding, ANNOTATION)["state"] == "open"
    assert after(project, finding, CALLEE)["state"] == PENDING
    assert after(project, finding, UNRELATED)["state"] == PENDING


def test_a_review_clears_the_change_and_the_next_one_asks_again(project, finding):
    after(project, finding, CALLEE, CALLER)
    [seen] = project.findings("review", finding, "--verdict", "holds")
    assert (seen["state"], seen["nearby_change"]) == ("open", False)
    assert after(project, finding, ANNOTATION)["state"] == "open"
    assert after(project, finding, ("text.py", "escape(", "quote("))["state"] == PENDING


def test_a_fix_in_a_callee_reappears_when_it_is_reverted(project, finding):
    after(project, finding, CALLEE)
    project.run("review", finding, "--verdict", "gone")
    assert after(project, finding, UNRELATED)["state"] == "resolved"
    assert after(project, finding, undone(CALLEE))["state"] == "reappeared"


def test_a_fix_in_a_caller_stays_resolved_through_nearby_changes(project, finding):
    after(project, finding, CALLER)
    project.run("review", finding, "--verdict", "gone")
    seen = after(project, finding, ANNOTATION)
    assert (seen["state"], seen["unguarded"]) == ("resolved", True)


def test_a_reverted_fix_reappears_although_a_callee_has_changed_and_is_then_watched_again(project, finding):
    fix = "shop.py", "clean(name)", "escape(clean(name))"
    after(project, finding, fix)
    project.run("review", finding, "--verdict", "gone")
    assert after(project, finding, undone(fix), CALLEE)["state"] == "reappeared"
    assert after(project, finding, ("text.py", "escape(", "quote("))["state"] == PENDING


def test_an_uncommitted_change_of_a_callee_is_not_shared(project, finding):
    project.replace(*CALLEE)
    seen = project.revalidate()[finding]
    assert (seen["state"], seen["provisional"]) == (PENDING, True)
    project.git("checkout", ".")
    assert project.state_after_run(finding) == "open"


def test_a_change_without_effect_in_another_file_is_logged_once_it_is_committed(project, finding):
    before = project.run("export").out
    project.replace(*UNRELATED)
    project.revalidate()
    assert project.run("export").out == before

    project.replace("text.py", "return 2", "return 3")
    seen = after(project, finding)
    logged = project.run("export").out
    assert (seen["state"], seen["nearby_change"], logged != before) == ("open", False, True)
    project.revalidate()
    assert project.run("export").out == logged


def test_a_watched_file_is_named(project):
    project.commit(FILES)
    finding = project.add("shop.py:6", "--watch", "*.txt")
    seen = after(project, finding, ("notes.txt", "one", "two"))
    assert (seen["state"], "notes.txt" in seen["why"]) == (PENDING, True)


@pytest.mark.parametrize(("edit", "state"), [(UNRELATED, PENDING), (ANNOTATION, "open")])
def test_a_further_place_counts_like_the_first(project, edit, state):
    project.commit(FILES)
    finding = project.add("shop.py:6", "--also", "text.py::other")
    assert after(project, finding, edit)["state"] == state


def test_it_works_in_a_shallow_clone(project, tmp_path):
    project.commit(FILES)
    finding = project.add("shop.py:6")
    origin = project.clone(tmp_path / "origin.git", "--bare")
    project.git("remote", "add", "origin", origin.path)
    project.run("sync")
    for edit, state in ((ANNOTATION, "open"), (CALLEE, PENDING)):
        project.replace(*edit)
        project.commit()
        project.git("push", "-q", "origin", "main")
        clone = origin.clone(tmp_path / state, "--depth", "1")
        clone.run("sync")
        assert clone.state_after_run(finding) == state


def test_a_redaction_erases_the_stored_callee(project, finding):
    project.commit({"text.py": "def clean(text):\n    return private_recipe(text)\n"})
    project.run("review", finding, "--verdict", "holds")
    assert b"private_recipe(text)" in project.store.read_bytes()
    project.run("redact", finding, "--yes")
    project.revalidate()
    assert b"private_recipe(text)" not in project.store.read_bytes()


def review_without_grounds(project, finding):
    """As the first release stores it."""
    with Workspace(project.path) as ws:
        [located] = locate(ws.snapshot, list(ws.snapshot.findings.statuses([finding]).values()))
        changes = ws.changes()
        changes.add([Reviewed(subject=finding, verdict=Verdict.HOLDS, version=located.version)])
        changes.commit()


def test_a_review_without_grounds_stands_and_later_changes_count(project, finding):
    assert after(project, finding, ("shop.py", "count = 0", "check()"))["state"] == PENDING
    review_without_grounds(project, finding)
    assert project.state_after_run(finding) == "open"
    assert after(project, finding, ANNOTATION)["state"] == "open"
    assert after(project, finding, CALLEE)["state"] == PENDING
    assert after(project, finding, UNRELATED)["state"] == PENDING


def test_what_a_reworded_condition_names_counts_from_the_edit_on(project, finding):
    assert after(project, finding, ANNOTATION)["state"] == "open"
    project.run("review", finding, "--verdict", "holds")
    project.run("edit", finding, "--condition", "It is not escaped, unlike in `other`")
    assert project.show(finding)["state"] == "open"
    changed = after(project, finding, UNRELATED)
    assert changed["state"] == PENDING and "`other`" in changed["why"]
