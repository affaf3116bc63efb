"""The runs of one test command, which all findings with that command share."""

from collections.abc import Collection

from findings.model.proof import TestProof
from findings.proofs.claim import Claim
from findings.proofs.test.changes import ChangedFiles
from findings.proofs.test.execution import Command, Execution
from findings.proofs.test.fails_on_old_code import BackwardsCheck
from findings.proofs.test.old_commit import version_that_held
from findings.proofs.test.test_source import Suite
from findings.proofs.test.workdir import Workdir


class Runs:
    """Each run is made when the first finding needs it."""

    def __init__(
        self, command: Command, workdir: Workdir, suite: Suite, uncommitted: Collection[str]
    ) -> None:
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
        """None if no commit in this clone has the code on which the finding last held."""
        root, today = self._workdir.root, self.execution(0)
        old = version_that_held(root, claim.held_commit, claim.held)
        if old is None:
            return None
        if (old.commit, anchored) not in self._checks:
            self._checks[old.commit, anchored] = BackwardsCheck(
                root=root,
                command=self._command,
                today=today,
                suite=self.suite,
                changes=ChangedFiles(root, old, self.suite, today, anchored),
                anchored=anchored,
            )
        return self._checks[old.commit, anchored]
