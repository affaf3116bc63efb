"""A seeded slice of the false-closure benchmark, on generated programs."""

import pytest

from tests.bench.closures.dialects import DIALECTS
from tests.bench.closures.play import CHANGES, draw_round, play_round

SHARES = 7
"""Each language gets every seventh change, so that each change is played in two of the fourteen."""


@pytest.mark.parametrize(("number", "language"), list(enumerate(DIALECTS)))
def test_no_look_alike_closes_and_fixes_resolve_and_come_back(tmp_path, number, language):
    cases = draw_round(1, language, CHANGES[number % SHARES :: SHARES])
    results = play_round(cases, tmp_path, shallow=number % 3 == 0)
    fixes = [result for result in results if result.case.is_fix]
    resolved = [fix for fix in fixes if fix.state == "resolved"]
    assert len(fixes) < len(results)
    assert [str(result) for result in results if result.closed_falsely] == []
    assert [str(fix) for fix in resolved if fix.state_when_undone != "reappeared"] == []
    # To leave a fix to a person is no wrong answer, but it must be rare.
    assert len(resolved) >= max(len(fixes) - 1, 1), [str(fix) for fix in fixes]
