"""A small seeded slice of `tests/bench/relocation.py`, so that its figures cannot regress unseen.

The source is that of rich, which is installed wherever findings is. The lock file pins its version, so
every machine draws the same cases.
"""

import sys
from dataclasses import replace
from pathlib import Path

import rich

from tests.bench.relocation import draw, follow, source_files
from tests.bench.relocation_changes import CHANGES
from tests.bench.relocation_scenes import DIALECTS

ROUNDS = 4
MOST_LOST = 0.02
PYTHON = replace(
    DIALECTS["python"], uses_rope=False, formatter=(sys.executable, "-m", *DIALECTS["python"].formatter)
)


def test_no_line_is_placed_wrongly_and_few_are_lost():
    files = source_files(Path(rich.__file__).parent, ".py", largest=10_000)
    answers = {"right": [], "wrong": [], "lost": []}
    for change in CHANGES:
        for number in range(ROUNDS):
            case = draw("slice", "python", PYTHON, files, change, number)
            for _, outcome, place, expected, sighting in follow(case):
                story = f"{case.change} {number}: line {place.start_line} is at {expected}; {sighting.how}"
                answers[outcome].append(story)

    assert answers["wrong"] == []
    assert len(answers["right"]) > 700
    assert len(answers["lost"]) <= MOST_LOST * len(answers["right"]), answers["lost"]
