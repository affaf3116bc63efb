import pytest

from findings.intake.duplicates.gist import code_words, gist
from findings.intake.duplicates.likeness import Likeness, likeness
from tests.bench.rewording import HARD, outcomes, own_pairs, real_pairs
from tests.support.project import shared


def share(count, *wanted):
    return sum(count[each] for each in wanted) / count.total()


@pytest.mark.parametrize(("name", "same", "linked"), [("tuning", 0.3, 0.4), ("unseen", 0.08, 0.15)])
def test_no_short_remark_swallows_another_problem_and_some_rewordings_are_recognised(name, same, linked):
    counts = outcomes(own_pairs(name))
    assert counts[f"{name} different"][Likeness.SAME] == 0
    assert share(counts[f"{name} different"], Likeness.PERHAPS) < 0.1
    assert share(counts[f"{name} same"], Likeness.SAME) >= same
    assert share(counts[f"{name} same"], Likeness.SAME, Likeness.PERHAPS) >= linked


def test_most_real_rewordings_are_recognised_with_at_most_one_false_merge_in_a_hundred():
    counts = outcomes(real_pairs(shared("rewordings", "pairs.jsonl")))
    assert max(share(counts[group], Likeness.SAME) for group in HARD) <= 0.01
    assert share(counts["martian same"], Likeness.SAME) >= 0.7
    assert share(counts["martian same"], Likeness.SAME, Likeness.PERHAPS) >= 0.9


@pytest.mark.parametrize(
    ("known", "reported"),
    [
        (
            "The price can be negative when a coupon applies",
            "The weight can be negative when a coupon applies",
        ),
        ("The retry limit of 3 is too low for slow links", "The retry limit of 3 is too high for slow links"),
        ("Column 2 of the export loses its zeros", "Column 7 of the export loses its zeros"),
        ("The session cookie is cleared on logout", "The session cookie is not cleared on logout"),
        ("`BaseStore` slices with a negative index", "`RedisCacheStore` slices with a negative index"),
        ("Division by zero when `count` is 0", "An empty `samples` list raises ZeroDivisionError"),
    ],
)
def test_one_exchanged_detail_is_never_the_same(known, reported):
    code = code_words("return hits / count + sum(samples) / len(samples)")
    assert likeness(gist(known), gist(reported), code)[0] is Likeness.PERHAPS
