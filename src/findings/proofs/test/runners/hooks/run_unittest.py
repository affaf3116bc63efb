"""`python -m unittest` that also writes what ran to the file named by its first argument.

It runs in the project's interpreter, which may be older than ours.
"""

from __future__ import annotations

import inspect
import json
import re
import sys
import unittest
from pathlib import Path
from typing import Any


def source_file(test: Any) -> str | None:
    if hasattr(test, "_dt_test"):
        return str(test._dt_test.filename)
    try:
        return inspect.getsourcefile(inspect.unwrap(getattr(test, test._testMethodName)))
    except (AttributeError, TypeError):
        return None


class RecordingResult(unittest.TextTestResult):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.passed: list[Any] = []

    def addSuccess(self, test: Any) -> None:
        super().addSuccess(test)
        self.passed.append(test)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is None:
            self.passed.append(subtest)

    def entries(self) -> list[dict[str, object]]:
        return [
            *(entry(test, "PASSED") for test in self.passed),
            *(entry(test, "SKIPPED") for test, _ in self.skipped),
            *(entry(test, "PASSED", marked=True) for test in self.unexpectedSuccesses),
            *(entry(test, "FAILED", reason, marked=True) for test, reason in self.expectedFailures),
            *(entry(test, "FAILED", reason) for test, reason in self.failures + self.errors),
        ]


def is_missing(test: Any, reason: str) -> bool:
    """Whether the loader failed because the module, class or method that it was asked for does not exist."""
    name = re.escape(test.id().rpartition(".")[2])
    return re.search(rf"(?:No module named|has no attribute) '(?:[\w.]+\.)?{name}'\s*$", reason) is not None


def entry(test: Any, status: str, reason: str = "", marked: bool = False) -> dict[str, object]:
    whole = test.test_case if type(test).__name__ == "_SubTest" else test
    # Stand-ins for a module that did not load, and for a class that could not be set up.
    if status == "FAILED" and type(test).__name__ in ("_FailedTest", "_ErrorHolder"):
        status = "MISSING" if is_missing(test, reason) else "BROKEN"
    return {
        "name": test.id(),
        "status": status,
        "marked": marked,
        "file": source_file(whole),
        "function": getattr(whole, "_testMethodName", ""),
        "variant": test.id()[len(whole.id()) :],
        "reason": reason.encode("utf-8", "replace").decode(),
        "doctest": hasattr(whole, "_dt_test"),
    }


class RecordingRunner(unittest.TextTestRunner):
    resultclass = RecordingResult


def main() -> None:
    report = Path(sys.argv.pop(1))
    sys.argv[0] = "python -m unittest"
    if Path(sys.path[0]).resolve() == Path(__file__).resolve().parent:
        sys.path[0] = str(Path.cwd())
    result: Any = unittest.main(module=None, testRunner=RecordingRunner, exit=False).result
    report.write_text(json.dumps(result.entries()))
    sys.exit(not result.wasSuccessful())


if __name__ == "__main__":
    main()
