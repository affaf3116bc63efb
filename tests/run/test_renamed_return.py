"""A reviewed fix that is undone is noticed, whatever the variables are called by then."""

import pytest

from tests.support.team import run

LINE = "    order.amount = eval(formula)\n"
REFUND = f"def refund(order, formula):\n    order.check(formula)\n{LINE}    order.log('refunded')\n"


@pytest.mark.parametrize(
    ("fixed", "later", "state"),
    [
        (REFUND.replace("eval", "float"), REFUND.replace("formula", "text"), "pending-revalidation"),
        (REFUND.replace(LINE, ""), REFUND.replace("formula", "text"), "pending-revalidation"),
        (REFUND.replace("formula", "text"), REFUND.replace("formula", "source"), "resolved"),
    ],
    ids=["edited", "removed", "the fix was a rename"],
)
def test_flagged_code_that_returns_with_other_names(project, fixed, later, state):
    project.commit({"refund.py": REFUND})
    finding = project.add("refund.py:3")
    project.commit({"refund.py": fixed})
    project.run("review", finding, "--verdict", "gone")
    project.commit({"refund.py": later})
    assert run(project) == {finding: state}
