import os

import pytest

from findings.workspace.workspace import Workspace
from tests.support.shop import EVAL, FIX_EVAL, apply

ODD_NAMES = [
    "with space.py",
    "tab\there.py",
    "line\nend.py",
    'quote".py',
    "back\\slash.py",
    "naïve 名.py",
    "-dash.py",
    "[id].py",
]


def test_the_work_tree_gives_the_blob_ids_that_a_commit_would(project):
    project.git("config", "core.autocrlf", "true")
    project.commit(
        {"kept.py": "a = 1\n", "edited.py": "b = 1\n", "deleted.py": "c = 1\n", ".gitignore": "*.log\n"}
    )
    project.write(
        {"edited.py": b"b = 2\r\n", "deleted.py": None, "run.log": "ignored"}
        | dict.fromkeys(ODD_NAMES, "d = 1\n")
    )
    (project.path / os.fsdecode(b"latin\xe9.py")).write_text("e = 1\n")
    (project.path / "link.py").symlink_to("kept.py")
    with Workspace(project.path) as ws:
        blobs, differing = dict(ws.snapshot.tree.blobs), ws.snapshot.checkout.differing
        assert all(ws.snapshot.tree.read(path) for path in blobs)
    assert differing == {"edited.py", "deleted.py", "latin\\xe9.py", *ODD_NAMES}
    project.commit()
    with Workspace(project.path) as ws:
        assert (ws.snapshot.tree.blobs, ws.snapshot.checkout.differing) == (blobs, frozenset())


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_finding_can_be_in_a_file_with_any_name(project, name):
    project.commit({name: "value = compute()\n"})
    finding = project.add(f"./{name}:1")
    project.commit({name: "import os\nvalue = compute()\n"})
    assert (
        project.revalidate()[finding]["location"] | {"path": name, "start_line": 2}
        == project.show(finding)["location"]
    )


def test_a_sparse_checkout_loses_no_finding(project):
    project.commit({"app/views.py": "value = eval(text)\n", "docs/index.md": "text\n"})
    finding = project.add("app/views.py:1", "--pattern", "eval($X)")
    project.commit({"app/views.py": "import os\nvalue = eval(text)\n"})
    project.git("sparse-checkout", "set", "docs")
    assert project.state_after_run(finding) == "open"


@pytest.mark.parametrize(("mark", "when_absent"), [("assume-unchanged", True), ("skip-worktree", False)])
def test_a_file_at_which_git_does_not_look_is_read_as_it_is_on_disk(shop, mark, when_absent):
    def differing():
        with Workspace(shop.path) as ws:
            return ws.checkout.differing

    finding = shop.add(*EVAL)
    apply(shop, FIX_EVAL)
    assert shop.state_after_run(finding) == "resolved"
    shop.git("update-index", f"--{mark}", "cart.py")
    assert not differing()
    shop.replace("cart.py", "float(formula)", "eval(formula)")
    assert shop.state_after_run(finding) == "reappeared"
    shop.write({"cart.py": None})
    assert bool(differing()) == when_absent
