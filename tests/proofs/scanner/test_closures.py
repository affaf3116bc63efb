"""A seeded slice of the scanners' false-closure benchmark, with the real ruff."""

from tests.bench.closures_scanner import measure


def test_no_look_alike_closes_and_the_real_fixes_do(tmp_path):
    cases = list(measure("ruff", 1, 1, tmp_path, only="code import"))
    wrong = [
        (label, finding["why"])
        for label, is_fix, finding in cases
        if is_fix != (finding["state"] == "resolved")
    ]
    assert (len(cases), wrong) == (60, [])
