"""The runs of one test command, which all findings with that command share."""

from collections.abc import Collection, Mapping

from findings.model.bodies import Bodies
from findings.model.proof import TestProof
from findings.proofs.claim import Claim
from findings.proofs.test.changes import ChangedFiles
from findings.proofs.test.execution import Command, Execution
from findings.proofs.test.fails_on_old_code import BackwardsCheck
from findings.proofs.test.old_commit import version_that_held
from findings.proofs.test.restored_symbol import RestoredSymbol, restored_source
from findings.proofs.test.test_source import Suite
from findings.proofs.test.workdir import Workdir


class Runs:
    """Each run is made when the first finding needs it."""

    def __init__(
        self, command: Command, workdir: Workdir, suite: Suite, uncommitted: Collection[str], bodies: Bodies
    ) -> None:
        self._bodies = bodies
        self.suite = suite
        self.uncommitted = uncommitted
        """The uncommitted files that can affect the command."""
        self._command = command
        self._workdir = workdir
        self._executions: list[Execution] = []
        self._checks: dict[tuple[str, frozenset[str]], BackwardsCheck] = {}

    def execution(self, number: int) -> Execution:
        """The command's run on today's code with this number, counted from 0."""
        while len(self._executions) <= number:
            self._executions.append(self._command.run(self._workdir))
        return self._executions[number]

    def backwards_check(self, claim: Claim[TestProof], anchored: frozenset[str]) -> BackwardsCheck | None:
        """None if the code on which the finding last held is in no commit here, and cannot be restored."""
        root, today = self._workdir.root, self.execution(0)
        old = version_that_held(root, claim.held_commit, claim.held)
        if old is None:
            changes = self._restored_symbol(claim)
            return self._check(changes, anchored) if changes else None
        if (old.commit, anchored) not in self._checks:
            changed = ChangedFiles(root, old, self.suite, today, anchored)
            self._checks[old.commit, anchored] = self._check(changed, anchored)
        return self._checks[old.commit, anchored]

    def blobs_at(self, commit: str | None) -> Mapping[str, str] | None:
        """None if this clone lacks the commit."""
        old = version_that_held(self._workdir.root, commit)
        return old.blobs if old else None

    def _restored_symbol(self, claim: Claim[TestProof]) -> RestoredSymbol | None:
        held, seen = claim.held, claim.sighting and (claim.sighting.anchor or claim.sighting.remains)
        if not (held and seen) or held.fingerprint == seen.fingerprint:
            return None
        restored = restored_source(self.suite, self._bodies, held, seen)
        head = version_that_held(self._workdir.root, "HEAD")
        if not (restored and head):
            return None
        return RestoredSymbol(self._workdir.root, head, self.suite, self.execution(0), restored)

    def _check(self, changes: ChangedFiles, anchored: frozenset[str]) -> BackwardsCheck:
        return BackwardsCheck(
            root=self._workdir.root,
            command=self._command,
            today=self.execution(0),
            suite=self.suite,
            changes=changes,
            anchored=anchored,
        )
