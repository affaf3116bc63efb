"""Plays seeded histories of a team on real git, and holds every run against an oracle.

    python -m tests.bench.team 0 1000     # the seeds from 0 up to 1000; any range can be run on its own

A history that fails is shrunk, and printed as the commands that lead to the wrong result.
"""

import argparse
import os
import sys

from tests.support.simulation.history import play, script_for, shrink


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int, help="one past the last seed")
    parser.add_argument("--no-shrink", action="store_true", help="print a failing history in full")
    options = parser.parse_args()
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Developer", f"GIT_{role}_EMAIL": "developer@example.com"}
    seeds, failed = range(options.first, options.end), 0
    for seed in seeds:
        script = script_for(seed)
        if failure := play(script):
            failed += 1
            if not options.no_shrink:
                _, failure = shrink(script, failure)
        print(f"Seed {seed}: {failure or 'holds'}", flush=True)
    seconds = sum(os.times()[:4])
    print(f"{len(seeds) - failed} of {len(seeds)} histories hold, in {seconds:.0f} CPU seconds.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
