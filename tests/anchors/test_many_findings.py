"""Many findings that change at once are all followed, or are pending once the search has to give up."""

import pytest

from tests.anchors.trees import follow, place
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
