"""Times each report reader on a small and on a large report, to show that it grows in step with the file.

    python -m tests.bench.readers [--results N]

Exits 1 if ten times the results take more than twenty times the CPU time or the memory.
"""

import argparse
import json
import sys
import time
import tracemalloc

from findings.formats.read.registry import read
from tests.support.scanners import result, sarif


def rows(count):
    return [
        (f"src/m{n // 50}.py", n % 50 + 1, f"E{100 + n % 30}", f"Name n{n} is unused") for n in range(count)
    ]


def diagnostic(path, line, rule, text):
    return {
        "message": text,
        "code": {"value": rule},
        "location": {"path": path, "range": {"start": {"line": line}}},
    }


def issue(path, line, rule, text):
    return {"description": text, "check_name": rule, "location": {"path": path, "lines": {"begin": line}}}


def checkstyle(given):
    form = '<file name="{}"><error line="{}" source="{}" message="{}"/></file>\n'
    return f"<checkstyle>{''.join(form.format(*row) for row in given)}</checkstyle>"


WRITERS = {
    "sarif": lambda given: sarif(*(result(*row) for row in given)),
    "rdjson": lambda given: json.dumps({"diagnostics": [diagnostic(*row) for row in given]}),
    "rdjsonl": lambda given: "\n".join(json.dumps(diagnostic(*row)) for row in given),
    "codeclimate": lambda given: json.dumps([issue(*row) for row in given]),
    "checkstyle": checkstyle,
    "lines": lambda given: "\n".join("{}:{}:1: {} {}".format(*row) for row in given),
    "csv": lambda given: "path,line,rule,message\n" + "\n".join("{},{},{},{}".format(*row) for row in given),
    "native": lambda given: json.dumps(
        [{"condition": row[3], "location": f"{row[0]}:{row[1]}"} for row in given]
    ),
}


def measure(name, count):
    """The file's size, the CPU seconds and the peak of memory."""
    data = WRITERS[name](rows(count)).encode()
    started = time.process_time()
    assert sum(len(run.results) for run in read(data, name)) == count
    seconds = time.process_time() - started
    tracemalloc.start()
    read(data, name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return len(data), seconds, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--results", type=int, default=100_000)
    count, in_step = parser.parse_args().results, True
    for name in WRITERS:
        (_, few_seconds, few_bytes), (size, seconds, peak) = (
            measure(name, each) for each in (count // 10, count)
        )
        growth = seconds / few_seconds, peak / few_bytes
        in_step &= max(growth) <= 20
        print(
            f"{name:12} {size / 1e6:5.1f} MB {seconds:5.2f} s (x{growth[0]:.1f}) "
            f"{peak / 1e6:5.0f} MB at the peak (x{growth[1]:.1f})",
            flush=True,
        )
    return int(not in_step)


if __name__ == "__main__":
    sys.exit(main())
