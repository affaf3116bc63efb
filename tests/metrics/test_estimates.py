import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.metrics.estimates import Durations, Share
from findings.metrics.phrases import duration, percent


@pytest.mark.parametrize(
    ("count", "n", "interval"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_intervals_are_wilsons(count, n, interval):
    assert Share.of(at < count for at in range(n)).interval == pytest.approx(interval, abs=5e-5)


@given(st.lists(st.booleans(), min_size=1))
def test_an_interval_holds_its_value_and_stays_within_bounds(outcomes):
    share = Share.of(outcomes)
    assert 0 <= share.interval[0] <= share.value <= share.interval[1] <= 1


@given(st.lists(st.integers(0, 10**8), min_size=2))
def test_percentiles_agree_with_the_standard_library(seconds):
    durations = Durations.of(seconds)
    deciles = statistics.quantiles(seconds, n=10, method="inclusive")
    assert (durations.value, durations.p90) == pytest.approx((deciles[4], deciles[8]))


def test_rounding_never_claims_all_or_none():
    shown = [percent(value) for value in (None, 0, 0.0001, 0.5, 0.996, 0.99999, 1)]
    assert shown == ["–", "0%", "0.1%", "50%", "99.6%", "99.9%", "100%"]


def test_durations_take_the_largest_unit_that_fits():
    shown = [duration(seconds) for seconds in (0, 90, 7200, 86400 * 1234)]
    assert shown == ["0 s", "1.5 min", "2 h", "1,234 d"]
