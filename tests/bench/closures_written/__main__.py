"""Plays look-alikes of a fix and real fixes that are written out one by one.

    python -m tests.bench.closures_written [rules|later_rules|scanners|tests]... [--only TEXT]

All but `later_rules` were written from the manual, without sight of the source.
Exits 1 on a false closure.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.bench.closures_written.cases import PROOFS, read_cases
from tests.bench.closures_written.play import play


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("proofs", nargs="*", default=PROOFS)
    parser.add_argument("--only", default="", help="play only the cases whose name has this text")
    options = parser.parse_args()
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Developer", f"GIT_{role}_EMAIL": "developer@example.com"}
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    tried, resolved = Counter(), Counter()
    for proofs in options.proofs:
        for case in (each for each in read_cases(proofs) if options.only in each.name):
            with tempfile.TemporaryDirectory() as folder:
                finding = play(case, Path(folder).resolve())
            group = proofs, "real fixes" if case.is_fix else "look-alikes"
            tried[group] += 1
            resolved[group] += finding["state"] == "resolved"
            if case.is_fix != (finding["state"] == "resolved"):
                print("HELD BACK" if case.is_fix else "CLOSED", f"{case.name}: {finding['why']}", flush=True)
    for group in tried:
        print(f"{', '.join(group)}: {resolved[group]} of {tried[group]} resolved")
    return any(count for (_, kind), count in resolved.items() if kind == "look-alikes")


if __name__ == "__main__":
    sys.exit(main())
