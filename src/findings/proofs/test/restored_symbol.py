"""A stand-in for the old commit: today's files, with the finding's symbol put back as it last held.

It serves where no commit has the code that held, as in a shallow clone or for code that was never committed.
"""

from pathlib import Path

from findings.anchors.stored.bodies import Code
from findings.model.anchor import Anchor
from findings.model.bodies import Bodies
from findings.proofs.test.changes import ChangedFiles
from findings.proofs.test.execution import Execution
from findings.proofs.test.old_commit import OldCommit
from findings.proofs.test.test_source import Suite
from findings.syntax.source import Source
from findings.text.secrets import MASK


def restored_source(suite: Suite, bodies: Bodies, held: Anchor, seen: Anchor) -> Source | None:
    """Today's file with the old symbol in it. None unless both versions of the symbol were stored whole."""
    then, now, source = bodies.get(held.code, Code), bodies.get(seen.code, Code), suite.source(seen.path)
    if not (then and now and source) or then.partial or now.partial or MASK in then.text:
        return None
    if source.text.count(now.text) != 1:
        return None
    return Source(seen.path, source.text.replace(now.text, then.text))


class RestoredSymbol(ChangedFiles):
    """Only one file differs from today's. Scratch trees start from HEAD and get the uncommitted files."""

    is_whole_commit = False

    def __init__(self, root: Path, head: OldCommit, suite: Suite, today: Execution, restored: Source) -> None:
        super().__init__(root, head, suite, today, frozenset({restored.path}))
        self.where = "today's code with the finding's symbol put back as it last held"
        self._restored = restored
        self._uncommitted = self.paths
        self.paths = [restored.path]

    def old_source(self, path: str) -> Source | None:
        return self._restored if path == self._restored.path else self._suite.source(path)

    def lay_todays_tests(self, folder: Path) -> None:
        self.lay_everything(folder)
        file = folder / self._restored.path
        if file.resolve() == file:
            file.write_text(self._restored.text, "utf-8")
        super().lay_todays_tests(folder)

    def lay_everything(self, folder: Path) -> None:
        self._copy(folder, self._uncommitted)
