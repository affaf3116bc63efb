"""Plays seeded histories of a team on real git, and holds every run against an oracle.

    python -m tests.bench.team 0 1000                    # the seeds from 0 up to 1000
    python -m tests.bench.team 0 1000 --record held.txt  # can be stopped, and resumed with the same command

A history that fails is shrunk, and printed as the commands that lead to the wrong result.
It runs on all cores. A TMPDIR in memory, such as /dev/shm, makes it quicker.
"""

import argparse
import os
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from tests.support.simulation.history import play, script_for, shrink


def try_seed(seed, *, shrinks):
    """The seed, and what went wrong in its history, if anything."""
    script = script_for(seed)
    failure = play(script)
    if failure and shrinks:
        _, failure = shrink(script, failure)
    return seed, failure and str(failure)


def isolate():
    """Leaves the histories nothing of the user's settings, or of a CI job's."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    os.environ.clear()
    os.environ |= kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Developer", f"GIT_{role}_EMAIL": "developer@example.com"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int, help="one past the last seed")
    parser.add_argument("--no-shrink", action="store_true", help="print a failing history in full")
    parser.add_argument("--record", type=Path, default=Path(os.devnull), help="the seeds that held so far")
    options = parser.parse_args()
    isolate()

    seeds, failed = range(options.first, options.end), 0
    with Pool() as pool, options.record.open("a", buffering=1) as record:
        held = set(map(int, options.record.read_text().split()))
        due = [seed for seed in seeds if seed not in held]
        for seed, failure in pool.imap_unordered(partial(try_seed, shrinks=not options.no_shrink), due):
            print(f"Seed {seed}: {failure or 'holds'}", flush=True)
            if failure:
                failed += 1
            else:
                print(seed, file=record)
    print(f"{len(seeds) - failed} of {len(seeds)} histories hold.")
    print(f"Playing {len(due)} of them took {sum(os.times()[:4]):.0f} CPU seconds.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
