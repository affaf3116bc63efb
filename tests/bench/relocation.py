"""Follows findings on single lines of real source through changes whose right answer is known.

    python -m tests.bench.relocation python=DIR javascript=DIR typescript=DIR go=DIR rust=DIR [--rounds N]

Needs ruff, prettier, gofmt and rustfmt on the PATH, and rope importable. Each case changes three real
files once. Up to five lines that the change touches are flagged, one line elsewhere and one at the top
level. An answer is right if it has exactly the lines to which the flagged line's words went (lines without
a word, such as a closing bracket, are free), or no place for a deleted line. Exits 1 below the targets.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from findings.anchors.locator import Locator
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from tests.anchors.trees import MemoryHistory, MemoryTree
from tests.bench.relocation_changes import CHANGES, Scene
from tests.bench.relocation_scenes import DIALECTS, WORD, UnsuitableError, functions_in, require, text_of

LEAST_RIGHT, MOST_WRONG = 0.99, 0.002
OUTCOMES = ("right", "wrong", "lost")
ATTEMPTS = 3000


@dataclass(frozen=True)
class Case:
    language: str
    change: str
    before: dict
    after: dict
    flagged: list
    """Pairs of a place, and the path and lines where it must be found (None if it was deleted)."""


def draw(seed, language, dialect, files, change, number):
    rng = random.Random(f"{seed}/{language}/{change.__name__}/{number}")
    for _ in range(ATTEMPTS):
        try:
            scene = Scene([file.read_text("utf-8") for file in rng.sample(files, 3)], dialect, rng)
            change(scene)
            before, after = ({p: text_of(v) for p, v in tree.items()} for tree in (scene.before, scene.files))
            require(before != after)
            require(not any(dialect.parse(text).has_error for text in {*before.values(), *after.values()}))
            return Case(language, change.__name__, before, after, flag(scene))
        except UnsuitableError:
            continue
    sys.exit(f"No {language} file suits {change.__name__}.")


def flag(scene):
    places, targets = _rows_by_label(scene.before), _rows_by_label(scene.files)
    path = f"app/main{scene.dialect.suffix}"
    lines = scene.before[path]
    inside = {row for f in functions_in(lines, scene.dialect) for row in range(f.rows.start, f.rows.stop)}

    def labels(candidates, most):
        wordy = [label for line in candidates if len(WORD.findall(line.text)) > 1 for label in line.labels]
        known = [label for label in wordy if label in places and (label in targets or label in scene.deleted)]
        return scene.rng.sample(known, min(most, len(known)))

    chosen = require(labels(scene.focus, 5)) + labels(lines, 1)
    chosen += labels([line for row, line in enumerate(lines) if row not in inside], 1)
    return [(Place(*places[label]), targets.get(label)) for label in dict.fromkeys(chosen)]


def _rows_by_label(files):
    found = {}
    for path, lines in files.items():
        for number, line in enumerate(lines, 1):
            for label in line.labels:
                found[label] = (path, found.get(label, (path, number))[1], number)
    return found


def judge(case, expected, anchor):
    if anchor is None:
        return "lost" if expected else "right"
    if expected is None or anchor.path != expected[0]:
        return "wrong"
    rows = case.after[anchor.path].split("\n")
    differing = set(range(expected[1], expected[2] + 1)) ^ set(range(anchor.start_line, anchor.end_line + 1))
    return "wrong" if any(WORD.search(rows[number - 1]) for number in differing) else "right"


def follow(case):
    """For each flagged line, with history and without: the outcome and the sighting."""
    before, after, bodies = MemoryTree(case.before), MemoryTree(case.after), MemoryBodies()
    wanted = [(anchor, "old") for anchor in Locator(before, bodies).anchors([p for p, _ in case.flagged])]
    for history in (MemoryHistory(before), None):
        sightings = Locator(after, bodies, history).locate(wanted)
        for (place, expected), sighting in zip(case.flagged, sightings, strict=True):
            yield history is not None, judge(case, expected, sighting.anchor), place, expected, sighting


def source_files(folder, suffix, largest=40_000):
    found = sorted(Path(folder).rglob(f"*{suffix}"))
    return [file for file in found if 1500 < file.stat().st_size < largest and "testdata" not in file.parts]


def cases(sources, rounds, seed):
    for language, folder in sources:
        dialect = DIALECTS[language]
        files = source_files(folder, dialect.suffix)
        for change in CHANGES:
            yield from (draw(seed, language, dialect, files, change, number) for number in range(rounds))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", metavar="LANGUAGE=DIR", type=lambda text: text.split("=", 1))
    parser.add_argument("--rounds", type=int, default=8, help="cases for each language and change")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--misses", action="store_true", help="print each answer that is not right")
    options = parser.parse_args()

    tallies = defaultdict(Counter)
    for case in cases(options.sources, options.rounds, options.seed):
        for history, outcome, place, expected, sighting in follow(case):
            for group in (case.change, f"~{case.language}", "~~all"):
                tallies[group][history, outcome] += 1
            if options.misses and outcome != "right":
                line = case.before[place.path].split("\n")[place.start_line - 1].strip()
                print(outcome, case.language, case.change, repr(line), expected, sighting.how)

    print(f"{'right/wrong/lost':38}{'with history':>16}{'without':>16}")
    for group, tally in sorted(tallies.items()):
        cells = ("/".join(str(tally[history, outcome]) for outcome in OUTCOMES) for history in (True, False))
        print(f"{group.lstrip('~'):38}" + "".join(f"{cell:>16}" for cell in cells))
    tally, reached = tallies["~~all"], True
    for history in (True, False):
        right, wrong = (2 * tally[history, outcome] / tally.total() for outcome in OUTCOMES[:2])
        print(f"{'With' if history else 'Without'} history: {right:.2%} right, {wrong:.2%} wrong")
        reached &= right >= LEAST_RIGHT and wrong <= MOST_WRONG
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
