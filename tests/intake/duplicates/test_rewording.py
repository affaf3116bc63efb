from collections import Counter

from tests.bench.rewording import judged_pairs


def test_no_other_problem_is_swallowed_and_most_rewordings_are_recognised():
    pairs = list(judged_pairs("tuning"))
    assert [(known, reported) for same, joined, known, reported in pairs if joined and not same] == []
    recognised = Counter(joined for same, joined, _, _ in pairs if same)
    assert recognised[True] > recognised[False]
