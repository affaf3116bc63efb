"""Cases of the test proofs' false-closure benchmark that no other test covers."""

import pytest

from tests.bench.closures_test import Case, play

SCRIPT = "sh scripts/all.sh"


@pytest.mark.parametrize(
    ("case", "state", "reason"),
    [
        (
            Case("python", "helper emptied", False, SCRIPT, "never committed", "another file"),
            "pending-revalidation",
            "its helpers (`compare.py`) changed",
        ),
        (
            Case("python", "in a callee", True, SCRIPT, "never committed"),
            "resolved",
            "after a change in `shop/rules.py`",
        ),
        (
            Case("python", "in place", True, SCRIPT, "committed", test_comes_later=True),
            "resolved",
            "fails on the code where the finding last held",
        ),
        (
            Case("python", "in a callee", True, SCRIPT, "shallow clone"),
            "pending-revalidation",
            "Fetch more history",
        ),
    ],
    ids=lambda value: value.kind if isinstance(value, Case) else "",
)
def test_a_test_behind_a_script(tmp_path, case, state, reason):
    finding = play(case, tmp_path)
    assert (finding["state"], reason in finding["why"]) == (state, True), finding["why"]
