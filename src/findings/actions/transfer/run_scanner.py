"""Runs a scanner that the config names: on the work tree, or on a scratch copy with some old files."""

import os
from collections.abc import Mapping
from pathlib import Path

from findings.config.scan import Scanner
from findings.formats.read.results import ToolRun
from findings.intake.scanner.paths import ReportPaths
from findings.model.errors import FindingsError
from findings.text.printable import one_line
from findings.workspace.workspace import Workspace

_NOTHING_RECORDED = "Nothing was recorded. Fix that, or leave the scanners out with --no-scanners."


def run_scanner(ws: Workspace, scanner: Scanner) -> list[ToolRun]:
    from findings.process.command import split

    ws.progress(f"Running {scanner.name}", 0, 1)
    return _run(ws, scanner, split(scanner.command), ws.repo.root)


def control_run(ws: Workspace, scanner: Scanner, files: Mapping[str, bytes]) -> list[tuple[str, str, int]]:
    """The rule, path and line of each result, when the work tree has these files in place of its own."""
    from findings.process.command import split
    from findings.proofs.test.workdir import scratch_workdir
    from findings.repo import scratch

    if ws.checkout.head is None:
        return []
    ws.progress(f"Running {scanner.name} on the old code", 0, 1)
    try:
        with scratch_workdir(ws.repo.root, ws.checkout.head) as site:
            for path in ws.checkout.differing:
                scratch.mirror(ws.repo.root, site.folder, path)
            for path, data in files.items():
                scratch.clear(site.folder, path).write_bytes(data)
            program, *arguments = map(site.moved, split(scanner.command))
            runs = _run(ws, scanner, [site.program(program), *arguments], site.folder)
    except (FindingsError, OSError) as error:
        ws.warn(f"The control run on the old code failed, so the findings in doubt stay pending. {error}")
        return []
    results = []
    for run in runs:
        paths = ReportPaths(ws, run, os.fspath(site.folder)).files
        for each in run.results:
            if each.path in paths and each.region.start_line and not each.draft.silenced:
                results.append((each.rule, paths[each.path], each.region.start_line))
    return results


def _run(ws: Workspace, scanner: Scanner, words: list[str], folder: Path) -> list[ToolRun]:
    from tempfile import TemporaryDirectory

    from findings.actions.transfer.import_ import read_report

    with TemporaryDirectory(prefix="findings-") as private:
        report = Path(private, "report")
        _execute(scanner, words, folder, report)
        if not report.exists() or not (report.stat().st_size or scanner.empty_is_clean):
            raise FindingsError(
                f"The scanner {scanner.name} wrote no report.",
                f"If it writes none for clean code, set `empty_is_clean`. {_NOTHING_RECORDED}",
            )
        content = read_report(ws, report, scanner.name, f"The report of {scanner.name}", scanner.format)
    if not isinstance(content, list):
        raise FindingsError(f"The scanner {scanner.name} wrote an export, not a report.", _NOTHING_RECORDED)
    return content


def _execute(scanner: Scanner, words: list[str], folder: Path, report: Path) -> None:
    from findings.process.command import peel_variables
    from findings.process.run import environment, run

    variables, words = peel_variables([word.replace("{report}", str(report)) for word in words])
    prints_report = "{report}" not in scanner.command
    finished = run(
        words,
        cwd=folder,
        timeout=scanner.timeout,
        env=environment() | variables,
        stdout=report if prints_report else None,
    )
    if finished.problem:
        failure = f"cannot be started: {finished.problem}"
    elif finished.timed_out:
        failure = f"did not finish in {scanner.timeout:g} s"
    elif finished.status not in scanner.exit_codes:
        said = f": {one_line(finished.output[-400:])}" if finished.output else ""
        failure = f"exited with {finished.status}, which is not among its `exit_codes`{said}"
    else:
        if prints_report and scanner.format == "lines":
            # Compilers and `go vet` print their diagnostics to standard error.
            with report.open("a", encoding="utf-8") as file:
                file.write(finished.transcript)
        return
    raise FindingsError(f"The scanner {scanner.name} {failure.rstrip('.')}.", _NOTHING_RECORDED)
