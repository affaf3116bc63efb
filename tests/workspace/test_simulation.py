"""A few of the team histories that `tests.bench.team` plays by the thousand."""

import pytest

from tests.support.simulation.history import play, script_for, shrink


@pytest.mark.parametrize("seed", range(4))
def test_every_run_in_a_teams_history_agrees_with_the_oracle(seed):
    script = script_for(seed)
    if failure := play(script):
        pytest.fail(str(shrink(script, failure)[1]), pytrace=False)
