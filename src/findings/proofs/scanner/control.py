"""A control run: the tool as it is set up today, on the code in which it reported a result."""

from collections.abc import Sequence

from findings.model.anchor import Anchor
from findings.proofs.prover import ProofContext
from findings.proofs.scanner.absence import Absence
from findings.proofs.scanner.changes import CodeChanges
from findings.proofs.scanner.coverage import ControlRun
from findings.syntax.source import Source
from findings.text.decoding import decode


class Control:
    """Collects the findings in doubt, so that one run serves them all."""

    def __init__(self, context: ProofContext, changes: CodeChanges) -> None:
        self._tree = context.tree
        self._current_id = context.rules.current_id
        self._changes = changes
        self._files: dict[str, bytes] = {}
        self._versions: dict[str, tuple[str, int] | None] = {}
        self._expected: dict[str, list[tuple[str, str, int]]] = {}

    def add(self, absence: Absence) -> None:
        """The old file goes where the code is today. One run can try only one version of each file."""
        then, path = absence.last.anchor, absence.path
        if then is None:
            return
        if path not in self._versions:
            self._versions[path] = self._put_back(then, path, absence.has_reported_bytes(self._changes))
        version = self._versions[path]
        if version and version[0] == then.blob:
            lines = range(then.start_line + version[1], then.end_line + version[1] + 1)
            self._expected[absence.finding.id] = [(absence.rule, path, line) for line in lines]

    def _put_back(self, then: Anchor, path: str, has_same_bytes: bool) -> tuple[str, int] | None:
        """Returns the old file's blob, and by how many lines its code is shifted."""
        data, current = self._changes.data(then), self._tree.read(path)
        if data is None or current is None or data == current:
            return None
        old, new = Source(path, decode(data)), Source(path, decode(current))
        # If only comments have changed, one of them may be what keeps the tool quiet.
        if _words(old) == _words(new) and has_same_bytes:
            return None
        # A comment at the top can make a tool skip the file, so today's header stays.
        old_header, new_header = _header_lines(old), _header_lines(new)
        if old_header >= then.start_line:
            old_header = new_header = 0
        lines = [*current.split(b"\n")[:new_header], *data.split(b"\n")[old_header:]]
        self._files[path] = b"\n".join(lines)
        return then.blob, new_header - old_header

    def run(self, runs: Sequence[ControlRun]) -> set[str]:
        """The findings that the tool reports again."""
        if not self._expected:
            return set()
        results = {
            (self._current_id(rule), path, line) for run in runs for rule, path, line in run(self._files)
        }
        return {finding for finding, places in self._expected.items() if not results.isdisjoint(places)}


def _words(source: Source) -> list[str]:
    return source.tokens(0, len(source.text)).words


def _header_lines(source: Source) -> int:
    """How many lines stand above the first token."""
    starts = source.tokens(0, len(source.text)).starts
    return source.line_of(starts[0]) - 1 if starts else 0
