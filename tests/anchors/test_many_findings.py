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
