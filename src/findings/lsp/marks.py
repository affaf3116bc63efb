"""Reads from the store what the editor marks in its open files. It writes nothing, and runs no command."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from findings.model.anchor import Anchor
from findings.model.finding import Finding, HistoryEntry
from findings.model.status import FindingStatus
from findings.model.vocabulary import State, Verdict
from findings.proofs.located import LocatedFinding
from findings.query.history import history_of
from findings.query.present import Presenter
from findings.rules.definition import Rule
from findings.run.locate import locate
from findings.run.pipeline import evaluate
from findings.run.returns import with_returned_code
from findings.workspace.snapshot import Snapshot

Lines = tuple[int, int]
"""The first and the last line, counted from 1."""


class OldBug(Struct, frozen=True):
    """A resolved finding's code as it was before the fix, without white space."""

    flagged: str
    symbol: str


class EditorMark(Struct, frozen=True, kw_only=True, eq=False):
    """One place of one finding."""

    finding: Finding
    last_change: HistoryEntry | None
    lines: Lines | None
    """None for a resolved finding whose flagged code is gone."""
    is_first_place: bool = True
    rule: Rule | None = None
    """A rule whose match decides the finding, so that it can be run on the editor's text."""
    old_bug: OldBug | None = None
    scope: Lines | None = None
    """For a resolved finding: the symbol in which its bug would return. None stands for the whole file."""


def read_marks(snapshot: Snapshot, paths: set[str]) -> Mapping[str, list[EditorMark]]:
    """The marks of each of those files, after a run on the snapshot."""
    candidates = [each for each in snapshot.findings.overview() if _may_be_in(snapshot, each, paths)]
    updates = with_returned_code(snapshot, evaluate(snapshot, snapshot.findings.in_full(candidates)))
    statuses = [update.after for update in updates]
    presenter, marks = Presenter(snapshot, statuses), defaultdict(list)
    for finding in locate(snapshot, statuses):
        for path, mark in _marks_of(snapshot, finding, presenter, paths):
            marks[path].append(mark)
    return marks


def _may_be_in(snapshot: Snapshot, status: FindingStatus, paths: set[str]) -> bool:
    """Code in a file that has changed since the last run may have moved into one of the paths."""
    latest, blobs = status.latest, snapshot.tree.blobs
    seen = [*filter(None, [latest.seen]), *(place.anchor for place in latest.also if not place.lost)]
    if latest.held and latest.held.path in paths:
        return True
    return any(anchor.path in paths or blobs.get(anchor.path) != anchor.blob for anchor in seen)


def _marks_of(
    snapshot: Snapshot, located: LocatedFinding, presenter: Presenter, paths: set[str]
) -> Iterator[tuple[str, EditorMark]]:
    status, first = located.status, located.seen or located.held
    further = [place.anchor for place in located.also if not place.lost and place.anchor.path in paths]
    if not further and (first is None or first.path not in paths):
        return
    finding = presenter.finding(status)
    last_change = next(reversed(history_of(snapshot, status, presenter)), None)
    if first and first.path in paths and finding.state is State.RESOLVED:
        symbol = _symbol_around(snapshot, located.seen)
        mark = EditorMark(
            finding=finding,
            last_change=last_change,
            lines=_lines(located.anchor),
            rule=_rule(snapshot, located, first.path),
            old_bug=_old_bug(snapshot, located.held),
            scope=symbol,
        )
        yield first.path, mark
    elif located.seen and located.seen.path in paths:
        is_matched = status.latest.verdict is Verdict.HOLDS and status.latest.by == "proof"
        # Of lost code, only the symbol that held it remains. Its first line stands in for the code.
        lines = _lines(located.anchor) or (located.seen.start_line, located.seen.start_line)
        rule = _rule(snapshot, located, located.seen.path) if is_matched else None
        yield located.seen.path, EditorMark(finding=finding, last_change=last_change, lines=lines, rule=rule)
    for anchor in further if finding.state is not State.RESOLVED else ():
        yield (
            anchor.path,
            EditorMark(finding=finding, last_change=last_change, lines=_lines(anchor), is_first_place=False),
        )


def _lines(anchor: Anchor | None) -> Lines | None:
    return (anchor.start_line, anchor.end_line) if anchor else None


def _symbol_around(snapshot: Snapshot, anchor: Anchor | None) -> Lines | None:
    if anchor is None:
        return None
    symbols = snapshot.locator.symbols(anchor.path)
    around = (each for each in reversed(symbols) if each.start_line <= anchor.start_line <= each.end_line)
    return next(((each.start_line, each.end_line) for each in around), None)


def _rule(snapshot: Snapshot, located: LocatedFinding, path: str) -> Rule | None:
    return snapshot.prover(located.proof).rule(located.proof, path)


def _old_bug(snapshot: Snapshot, held: Anchor | None) -> OldBug | None:
    excerpt = snapshot.locator.excerpt(held) if held else None
    if excerpt is None:
        return None
    lines = excerpt.text.split("\n")
    flagged = lines[
        max(excerpt.start_line - excerpt.first_line, 0) : excerpt.end_line - excerpt.first_line + 1
    ]
    return OldBug(squeezed("".join(flagged)), squeezed(excerpt.text))


def squeezed(text: str) -> str:
    return "".join(text.split())
