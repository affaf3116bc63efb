"""`node --test`, through a reporter of our own: the built-in ones don't say where a test is."""

import json
from collections.abc import Iterator
from itertools import pairwise

import msgspec
from msgspec import Struct

from findings.process.run import without_colour
from findings.proofs.test.runners.runner import (
    HOOKS,
    NO_REPORT,
    NOT_LOADED,
    Launch,
    Runner,
    RunnerCall,
    RunnerReport,
    Status,
    TestResult,
    program,
)
from findings.text.decoding import well_formed

_NEVER_FINISHED = ("hookFailed", "cancelledByParent", "testTimeoutFailure", "testAborted")


class _Event(Struct):
    event: str
    name: str
    nesting: int
    file: str | None
    line: int | None
    suite: bool
    skipped: bool
    marked: bool
    failure: str
    reason: str
    trace: str

    @property
    def status(self) -> Status:
        if self.skipped:
            return Status.SKIPPED
        # With `expectFailure`, Node reports the opposite of what the test's code did.
        failed = self.event == "pass" if self.marked else self.event == "fail"
        return Status.FAILED if failed else Status.PASSED

    @property
    def is_file(self) -> bool:
        """Node reports a file as a test when it has no tests, or when it did not load."""
        return self.nesting == 0 and (self.line or 1) == 1 and f"/{self.file}".endswith(f"/{self.name}")


def _recognise(words: list[str]) -> int:
    if program(words[0]) not in ("node", "nodejs", "tsx") or "--test" not in words:
        return 0
    # `--test` after a script belongs to that script, so only options and their values may come before it.
    before = words[: words.index("--test")]
    return int(all(word.startswith("-") or earlier.startswith("-") for earlier, word in pairwise(before)))


def _cases(call: RunnerCall, events: list[_Event]) -> Iterator[TestResult]:
    titles: list[str] = []
    previous = None
    for event in events:
        if event.event == "start":
            titles[event.nesting :] = [event.name]
        elif not (event.suite or event.is_file):
            # Leave out a test that failed only because its subtests did.
            parent = previous is not None and previous.nesting > event.nesting
            if not (parent and event.failure == "subtestsFailed"):
                file = call.relative(event.file or "")
                yield TestResult(
                    name=" > ".join((file, *titles[: event.nesting], event.name)),
                    status=event.status,
                    marked_to_fail=event.marked,
                    file=file or None,
                    function=event.name,
                    line=event.line,
                    variant=event.name,
                    reason=None if event.marked else without_colour(event.reason),
                    trace=event.trace.replace("file://", ""),
                )
        previous = event


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.jsonl"

    def read(_code: int, output: str) -> RunnerReport:
        try:
            lines = path.read_bytes().splitlines()
            events = [msgspec.convert(_loaded(line), _Event) for line in lines]
        except (OSError, ValueError, msgspec.ValidationError):
            return RunnerReport() if "Could not find" in output else NO_REPORT
        failed = [event for event in events if event.event == "fail" and not event.skipped]
        if any(event.is_file for event in failed):
            return RunnerReport(broken=NOT_LOADED)
        if any(event.failure in _NEVER_FINISHED for event in failed):
            return RunnerReport(broken="a hook failed, or a test was cancelled")
        return RunnerReport(cases=tuple(_cases(call, events)))

    # Node ignores options that follow a file, and wants one destination for each reporter.
    inherited = call.env.get("NODE_OPTIONS", "")
    theirs = " ".join((inherited, *call.scripted, *call.arguments))
    options = [
        f"--test-reporter={(HOOKS / 'node_reporter.mjs').as_uri()}",
        f'--test-reporter-destination="{path}"',
    ]
    if "--test-reporter" not in theirs:
        options.append("--test-reporter=spec")
    if "--test-reporter-destination" not in theirs:
        options.append("--test-reporter-destination=stdout")
    return Launch(call.with_options(), read, {"NODE_OPTIONS": " ".join((*options, inherited))})


def _loaded(line: bytes) -> dict[str, object]:
    """JavaScript's strings may hold half a surrogate pair, which msgspec refuses."""
    return {key: well_formed(v) if isinstance(v, str) else v for key, v in json.loads(line).items()}


RUNNER = Runner(name="node --test", recognise=_recognise, launch=_launch, skips_unselected=True)
