"""`import`: a scanner's report, a reviewer's findings, an export, or a pull request's comments."""

import os
from collections.abc import Sequence
from typing import BinaryIO

from msgspec.structs import replace

from findings.formats.read.documents import NOTHING_IMPORTED
from findings.formats.read.export import Export
from findings.formats.read.registry import bounded, read
from findings.formats.read.results import ToolRun
from findings.intake.scanner.results import Imported, Intake, Unplaced, warn_of_unplaced
from findings.model.errors import FindingsError
from findings.model.finding import Reported
from findings.proofs.scanner.coverage import PathTest
from findings.query.select import path_filter, without_files
from findings.run.resting import prepare_next_run
from findings.text.storable import storable
from findings.workspace.workspace import Workspace

Source = str | os.PathLike[str] | BinaryIO
"""A file's path from the current folder, or an open stream."""


def import_report(
    ws: Workspace,
    source: Source,
    *,
    scope: Sequence[str] = (),
    source_root: str | None = None,
    baseline: bool = False,
    tool: str | None = None,
    agent: str | None = None,
    input_format: str | None = None,
    partial: bool = False,
    category: str | None = None,
    dry_run: bool = False,
) -> Imported:
    """Records what is new, recognises what is known, and judges what a scanner no longer reports.

    `scope` are the files and folders that the scanner has read. `tool` is for reports that name none.
    A `partial` report closes nothing, and any other closes only the findings of its `category`.
    """
    content = read_report(ws, source, tool, input_format=input_format)
    if isinstance(content, Export):
        if scope or source_root or baseline or agent or partial or category or dry_run:
            raise FindingsError("An export is imported whole, as it is.", "Leave the options out.")
        from findings.actions.transfer.export import restore

        return restore(ws, content)
    covered = _scope(ws, scope)
    by_reviewer = all(run.tool is None for run in content)
    if by_reviewer and scope:
        ws.warn("--scope has no effect on a reviewer's findings. If this is a scanner's report, give --tool.")
    intake = Intake(ws, baseline=baseline, agent=agent)
    while content:  # Each run is let go once it is placed, which keeps the memory low.
        run = content.pop(0)
        if category is not None:
            run = replace(run, category=storable(category).rstrip("/"))
        intake.add_run(run, scope=covered, source_root=source_root, partial=partial)
    imported = intake.record(dry_run=dry_run)
    if by_reviewer and imported.unplaced and not imported.findings:
        raise FindingsError("None of the findings could be recorded.", NOTHING_IMPORTED)
    if imported.batch:
        prepare_next_run(ws.snapshot, len(imported.created))
    return imported


def read_report(
    ws: Workspace, source: Source, tool: str | None, name: str | None = None, input_format: str | None = None
) -> list[ToolRun] | Export:
    if not isinstance(source, str | os.PathLike):
        return read(bounded(source, name or "The input"), name or "The input", tool, input_format)
    try:
        with (ws.folder / source).open("rb") as file:
            data = bounded(file, name or os.fspath(source))
    except OSError as error:
        raise FindingsError(f"{name or source} cannot be read: {error.strerror}.", NOTHING_IMPORTED) from None
    return read(data, name or os.fspath(source), tool, input_format)


def _scope(ws: Workspace, typed: Sequence[str]) -> PathTest | None:
    if not typed:
        return None
    for each in without_files(ws, typed):
        ws.warn(f"--scope {each} names no file that is here now.")
    return path_filter(ws, typed)


def import_pull_request(ws: Workspace, number: int, *, authors: Sequence[str] = ()) -> Imported:
    """The review comments of a pull request; with `authors`, only theirs."""
    from findings.actions.pull_request.review_comments import import_review_comments

    clock = ws.store.log.clock()
    results = import_review_comments(ws, number, authors=authors)
    findings: dict[str, Reported] = {}
    unplaced = []
    for each in results:
        if isinstance(each, FindingsError):
            unplaced.append(Unplaced(path=None, condition="A review comment", why=str(each)))
        else:
            findings.setdefault(each.id, each)
    warn_of_unplaced(ws, unplaced)
    batch = ws.batch if ws.store.log.clock() > clock else None
    return Imported(findings=list(findings.values()), unplaced=unplaced, batch=batch)
