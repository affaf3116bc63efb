"""A pytest plugin that adds to the JUnit report why each strictly expected failure failed.

It runs in the project's interpreter, which may be older than ours.
"""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest


def strict_by_default(config: Any) -> bool:
    # pytest 9 falls back from the first setting to the second, which older versions do not know.
    for name in ("xfail_strict", "strict"):
        with suppress(ValueError):
            if config.getini(name) is not None:
                return bool(config.getini(name))
    return False


def must_fail(item: Any, error: BaseException) -> bool:
    if getattr(getattr(item, "obj", None), "__unittest_expecting_failure__", False):
        return True
    if isinstance(error, pytest.xfail.Exception):
        return False  # The test gave up by calling `pytest.xfail()`.
    default = strict_by_default(item.config)
    return any(mark.kwargs.get("strict", default) for mark in item.iter_markers("xfail"))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    report = (yield).get_result()
    failed_as_expected = call.when == "call" and call.excinfo and hasattr(report, "wasxfail")
    if failed_as_expected and must_fail(item, call.excinfo.value):
        error = "\n".join(f"E {line}" for line in call.excinfo.exconly().splitlines())
        item.user_properties.append(("findings-expected-failure", f"{report.longreprtext}\n{error}"))
