"""Vitest, through the JSON report that it shares with Jest."""

from findings.proofs.test.runners.jest import read_results
from findings.proofs.test.runners.runner import Launch, Runner, RunnerCall, program


def _launch(call: RunnerCall) -> Launch:
    path = call.private / "report.json"
    arguments = call.with_options(
        "--reporter=default", "--reporter=json", f"--outputFile.json={path}", "--includeTaskLocation"
    )
    # With CI set, Vitest runs once, and fails a test whose snapshot is missing instead of writing it.
    return Launch(arguments, lambda _code, output: read_results(call, path, output), {"CI": "true"})


RUNNER = Runner(
    name="Vitest",
    recognise=lambda words: int(program(words[0]) == "vitest"),
    launch=_launch,
    skips_unselected=True,
)
