"""Times whole commands, as a user runs them."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """The peak resident memory of the largest process."""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(folder, *command, codes=(0,), output=os.devnull):
    with open(output, "wb") as out, tempfile.TemporaryFile() as err:  # noqa: PTH123
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], cwd=folder, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in codes:
            err.seek(0)
            sys.exit(f"{command} exited {process.returncode}:\n{err.read().decode()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def paired(repeats, *contenders):
    """The median cost of each. They take turns, so that a noisy machine slows them alike."""
    rounds = [[contender() for contender in contenders] for _ in range(repeats)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]
