"""A result that moves keeps its finding. The reports are ruff's own."""

from dataclasses import replace

import pytest

from tests.support.scanners import RUFF, imported, result, sarif
from tests.support.team import states

HEAD = "def read(root, name, mode):\n    check(mode)\n"
TAIL = "    return open(os.path.join(root, name), mode)\n"
READ = HEAD + TAIL
LOAD = "def load(top, leaf, how):\n    log(top)\n    return open(os.path.join(top, leaf), how)\n"
OTHER = "def other(value):\n    total = 1\n    return total\n"


def take(project, files):
    project.commit(files)
    ruff = replace(RUFF, arguments=RUFF.arguments.replace("S307", "PTH123"))
    return imported(project, ruff.report(project), "--scope", ".")


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": HEAD, "b.py": OTHER.replace("    return total\n", TAIL)},
        {"a.py": HEAD + "    return load(root, name, mode)\n\n\n" + LOAD},
        {"a.py": HEAD + "    path = root / name\n    with open(path) as file:\n        yield from file\n"},
        {"a.py": "def lines(path):\n    with open(path) as file:\n        yield from file\n"},
    ],
    ids=["into another file", "extracted with other names", "rewritten", "renamed and rewritten"],
)
def test_a_moved_result_keeps_its_finding(project, files):
    [finding] = take(project, {"a.py": READ, "b.py": OTHER})["created"]
    take(project, files)
    assert states(project) == {finding: "open"}


def test_a_fix_here_and_another_problem_there_are_two_findings(project):
    [old] = take(project, {"a.py": READ, "b.py": OTHER})["created"]
    fixed = READ.replace("open(os.path.join(root, name), mode)", "Path(root, name).open(mode)")
    [new] = take(project, {"a.py": fixed, "b.py": OTHER.replace("return total", "return open(value)")})[
        "created"
    ]
    assert states(project) == {old: "resolved", new: "open"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": HEAD + "    if mode:\n        return open(path, mode)\n    return open(path)\n"},
        {"b.py": READ.replace("def read", "def load")},
    ],
    ids=["split", "copied"],
)
def test_one_part_keeps_the_finding_and_the_other_names_it_as_its_origin(project, files):
    [finding] = take(project, {"a.py": READ})["created"]
    [part] = take(project, files)["created"]
    assert states(project) == {finding: "open", part: "open"}
    assert project.show(part)["origin"] == finding


def test_deleted_code_that_returns_at_another_path_brings_its_finding_back(project):
    [finding] = take(project, {"a.py": READ})["created"]
    take(project, {"a.py": None})
    assert states(project) == {finding: "resolved"}
    project.commit({"lib/b.py": READ})
    assert project.state_after_run(finding) == "reappeared"
    assert take(project, {})["created"] == []


def test_a_late_alias_merges_the_duplicates_and_keeps_the_dismissal(shop):
    [old] = imported(shop, sarif(result("cart.py", 8, "old.eval")))["created"]
    shop.run("dismiss", old, "--reason", "accepted-risk")
    renamed = sarif(result("cart.py", 8, "new.eval"))
    assert len(imported(shop, renamed)["created"]) == 1
    shop.commit({".findings/config.yaml": "rules: {aliases: {old.eval: new.eval}}"})
    imported(shop, renamed)
    assert states(shop) == {old: "dismissed"} and shop.show(old)["verdict"] == "holds"
    assert imported(shop, renamed)["batch"] is None


def test_a_result_whose_number_changes_is_not_closed_on_a_stub_of_its_function(project):
    body = "    if kind:\n        return {}\n    return default\n"
    project.commit({"a.py": f"def convert(kind: int, default=None):\n{body}"})
    [finding] = imported(project, "a.py:1:5: C901 `convert` is too complex (15 > 10)")["created"]
    stub = "@overload\ndef convert(kind: int, default=None): ...\n"
    project.commit({"a.py": f"{stub}def convert(\n    kind=None, default=None\n):\n    return guess(kind)\n"})
    imported(project, "a.py:3:5: C901 `convert` is too complex (11 > 10)")
    assert states(project) == {finding: "open"}
