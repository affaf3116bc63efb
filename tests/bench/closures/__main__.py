"""Tries to get rule findings closed by changes that fix nothing, and counts the real fixes that close them.

    python -m tests.bench.closures [LANGUAGE[=DIR]]... [--rounds N] [--seed N]

A round is one git repository with one case of each change: a file with a finding on one call in it.
The files are generated, or drawn from the real source in DIR. All the changes are committed, half of them
with an unrelated edit beside them, and `revalidate` runs, in every third round in a depth-1 clone.
The fixes are then undone, and their findings must come back.
Exits 1 on a false closure, on a finding that does not come back, or below 97% of the fixes.
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.bench.closures.dialects import DIALECTS
from tests.bench.closures.play import CHANGES, draw_round, play_round
from tests.bench.closures.programs import source_files

SHARE_OF_FIXES = 0.97


def report_round(name, results):
    print(f"{name}: {len(results)} changes", flush=True)
    for result in results:
        if result.closed_falsely:
            print(f"  false closure: {result}", flush=True)
        elif result.case.is_fix and result.state != "resolved":
            print(f"  not resolved: {result}", flush=True)
        elif result.case.is_fix and result.state_when_undone != "reappeared":
            print(f"  not back: {result}", flush=True)


def report(results):
    by_change = defaultdict(Counter)
    for result in results:
        by_change[result.case.change][result.state] += 1
    for change, counts in by_change.items():
        print(f"{change:42}", ", ".join(f"{number} {state}" for state, number in counts.most_common()))
    fixes = [result for result in results if result.case.is_fix]
    resolved = [result for result in fixes if result.state == "resolved"]
    false = [result for result in results if result.closed_falsely]
    not_back = [result for result in resolved if result.state_when_undone != "reappeared"]
    look_alikes = Counter(result.state for result in results if not result.case.is_fix)
    states = ", ".join(f"{number} {state}" for state, number in look_alikes.items())
    print(f"\n{len(results)} changes, {len(false)} false closures")
    print(f"{look_alikes.total()} look-alikes: {states}")
    print(f"{len(fixes)} real fixes: {len(resolved)} resolved ({len(resolved) / max(len(fixes), 1):.1%})")
    print(f"{len(resolved)} undone: {len(resolved) - len(not_back)} reappeared")
    return not false and not not_back and len(resolved) >= SHARE_OF_FIXES * len(fixes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="*", default=list(DIALECTS), metavar="LANGUAGE[=DIR]")
    parser.add_argument("--rounds", type=int, default=3, help="for each source")
    parser.add_argument("--seed", type=int, default=1, help="of the first round; each later one adds 1")
    parser.add_argument("--only", default="", help="play only the changes whose name has this text")
    parser.add_argument("--keep", type=Path, help="leave the repositories in this folder")
    options = parser.parse_args()
    changes = [change for change in CHANGES if options.only in change.__name__]
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for number, source in enumerate(options.sources):
            language, _, folder = source.partition("=")
            files = source_files(folder, DIALECTS[language]) if folder else ()
            if folder and not files:
                parser.error(f"{folder} has no {language} files of ordinary size.")
            for seed in range(options.seed, options.seed + options.rounds):
                top = (options.keep or Path(scratch)).resolve() / f"{number}-{language}-{seed}"
                if cases := draw_round(seed, language, changes, files):
                    played = play_round(cases, top, shallow=seed % 3 == 0)
                    report_round(f"{language}, seed {seed}", played)
                    results += played
    return report(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
