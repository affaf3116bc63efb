"""Counts both mistakes in recognising a finding that a reviewer words differently, on model-labelled pairs.

    python -m tests.bench.rewording [--misses]

Every ordered pair of remarks on a line is one case: the first is known, and the second is reported.
`--misses` lists only those of the tuning set, so that the other stays unseen.
"""

import sys
from collections import Counter
from itertools import permutations
from pathlib import Path

import yaml

from findings.intake.duplicates.rewording import likeness


def judged_pairs(name):
    """Whether the two are one problem, whether they were taken for one, and the two."""
    for line in yaml.safe_load(Path(__file__).with_name(f"rewording_{name}.yaml").read_bytes()):
        remarks = [(number, text) for number, problem in enumerate(line["problems"]) for text in problem]
        for (one, known), (other, reported) in permutations(remarks, 2):
            yield one == other, likeness(known, reported, lambda line=line: line["code"]) > 0, known, reported


def report(name, show_misses):
    counts = Counter()
    for same, joined, known, reported in judged_pairs(name):
        counts[same, joined] += 1
        if same != joined and show_misses:
            print("duplicate" if same else "swallowed", repr(known), repr(reported))
    for same, mistake in ((True, "recorded a second time"), (False, "taken for a known one")):
        wrong, total = counts[same, not same], counts[same, True] + counts[same, False]
        problem = "the same problem" if same else "another problem"
        print(f"{name}, {problem}: {wrong} of {total} ({wrong / total:.1%}) {mistake}")


if __name__ == "__main__":
    report("tuning", "--misses" in sys.argv)
    report("unseen", show_misses=False)
