"""Many findings that change at once are all followed, or are pending once the search has to give up."""

import pytest

from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.trees import MemoryHistory, MemoryTree, follow, place
from tests.bench.relocation_growth import CHANGES, LAYOUTS, follow_all

COUNT = 110
"""More than any shortlist of symbols or files holds."""


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_finding_is_placed_rightly(layout, change):
    before = LAYOUTS[layout](COUNT)
    assert follow_all(before, CHANGES[change](before))[1] == {"right": COUNT}


def test_identical_functions_that_are_all_renamed_keep_their_order():
    before = "".join(f"def f{number}(a):\n    return eval(decode(a))\n" for number in range(COUNT))
    after = before.replace("def f", "\ndef handler_x")
    assert place(follow({"a.py": before}, {"a.py": after}, "a.py", 200)) == ("a.py", 300)


@pytest.mark.parametrize(
    ("variable", "inserted"), [("x", ""), ("y", ""), ("x", "def other(a):\n    return a + 1\n")]
)
def test_hundreds_of_equal_functions_that_are_renamed_are_paired_one_to_one(variable, inserted):
    """Among these names, `f8` and `f193` have the same hash. Only the old file tells those two apart."""

    def module(prefix, name):
        return [f"def {prefix}{n}({name}):\n    return eval({name})\n" for n in range(300)]

    after = module("g", variable)
    old, bodies = MemoryTree({"a.py": "".join(module("f", "x"))}), MemoryBodies()
    new = MemoryTree({"a.py": "".join([*after[:100], inserted, *after[100:]])})
    anchors = Locator(old, bodies).anchors([Place("a.py", line, line) for line in range(2, 601, 2)])
    for history in (MemoryHistory(old), None):
        sightings = Locator(new, bodies, history).locate([(anchor, "old") for anchor in anchors])
        found = {n: each.anchor.symbol for n, each in enumerate(sightings) if each.anchor}
        assert found == {n: f"g{n}" for n in found}
        assert len(found) >= (300 if history else 290)


def test_a_search_that_reaches_its_work_limit_leaves_findings_pending(project):
    table = ", ".join(f"k{number % 50}" for number in range(700))
    before = "".join(
        f"def f{number}(a):\n    t = g([{table}], {number})\n    return eval(t)\n" for number in range(32)
    )
    project.commit({"a.py": before})
    project.run("scan")
    project.commit({"a.py": before.replace("def f", "def h").replace("eval(t)", "float(t)")})
    project.run("revalidate", "--fail-on", "none")

    findings = project.findings("list", "--all")
    cut_short = [finding for finding in findings if "work limit" in finding["why"]]
    assert len(findings) == 32 and 0 < len(cut_short) < 32
    assert {finding["state"] for finding in cut_short} == {"pending-revalidation"}
