"""Times whole commands, as a user runs them."""

import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


# A child's peak memory starts at its parent's, so a small process has to stand between.
_STOPWATCH = """
import os, sys, time
result, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
with open(result, "w") as file:
    print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run(folder, *command, codes=(0,), output=os.devnull):
    with open(output, "wb") as out, tempfile.NamedTemporaryFile("r") as result:  # noqa: PTH123
        timed = [sys.executable, "-S", "-c", _STOPWATCH, result.name, *map(str, command)]
        done = subprocess.run(timed, cwd=folder, stdout=out, stderr=subprocess.PIPE)
        if done.returncode not in codes:
            sys.exit(f"{command} exited {done.returncode}:\n{done.stderr.decode()[-2000:]}")
        return Cost(*map(float, result.read().split()))


def paired(repeats, *contenders):
    """The median cost of each. They take turns, so that a noisy machine slows them alike."""
    rounds = [[contender() for contender in contenders] for _ in range(repeats)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


def compared(ours, theirs):
    time, memory = ours.seconds / theirs.seconds, ours.megabytes / theirs.megabytes
    return f"{theirs}; ours takes {time:.2f} of that time and {memory:.2f} of that memory"
