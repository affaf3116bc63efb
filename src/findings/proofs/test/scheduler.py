"""Decides which test commands may run, and runs them side by side."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from findings.model.bodies import Bodies
from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.proof import TestProof
from findings.model.tree import Tree
from findings.process.command import split
from findings.process.run import unwinding_on_signals
from findings.proofs.claim import Claim, Outcome
from findings.proofs.test.execution import Command, unknown
from findings.proofs.test.memo import TestMemo
from findings.proofs.test.old_commit import version_that_held
from findings.proofs.test.runs import Runs
from findings.proofs.test.test_source import Suite
from findings.proofs.test.verdict import TestCheck, proof_digest
from findings.proofs.test.workdir import Workdir, scratch_workdir, work_tree_workdir

Group = dict[int, tuple[Claim[TestProof], TestMemo]]
"""The claims that share a command, by their index among all claims."""
Decided = dict[int, tuple[Outcome, TestMemo]]


class TestScheduler:
    __test__ = False  # pytest would take the name for a test class

    def __init__(
        self,
        *,
        root: Path,
        tree: Tree,
        bodies: Bodies,
        permitted: Callable[[str], bool],
        timeout: float,
        jobs: int,
        at: str | None = None,
        uncommitted: Callable[[str], Collection[str]] = lambda _command: (),
        progress: Callable[[], None] | None = None,
    ) -> None:
        """With `at`, the tests run on that commit in a scratch tree, and not in the work tree."""
        self._root = root.resolve()
        self._tree = tree
        self._bodies = bodies
        self._permitted = permitted
        self._timeout = timeout
        self._jobs = max(jobs, 1)
        self._at = at
        self._uncommitted = uncommitted
        self._progress = progress or (lambda: None)

    def prove(self, claims: Sequence[Claim[TestProof]]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        groups: dict[tuple[str, ...], Group] = defaultdict(dict)
        for index, claim in enumerate(claims):
            if refusal := self._refusal(claim):
                outcomes[index] = refusal
                self._progress()
            else:
                groups[tuple(split(claim.proof.command))][index] = claim, self._memo(claim)
        with unwinding_on_signals(), ExitStack() as stack:
            for decided in self._decide_all(list(groups.values()), stack) if groups else ():
                for index, (outcome, memo) in decided.items():
                    worth_keeping = memo != TestMemo(proof=memo.proof) or claims[index].memo
                    outcomes[index] = replace(outcome, memo=self._bodies.put(memo) if worth_keeping else None)
                    self._progress()
        return [outcomes[index] for index in range(len(claims))]

    def _refusal(self, claim: Claim[TestProof]) -> Outcome | None:
        command = claim.proof.command
        try:
            split(command)
        except FindingsError as error:
            return unknown(Cause.BAD_COMMAND, str(error))
        if self._permitted(command):
            return None
        hint = f"If it is safe, run `findings trust {claim.finding}`."
        return unknown(Cause.NOT_TRUSTED, f"The command `{command}` is not trusted here. {hint}", local=True)

    def _memo(self, claim: Claim[TestProof]) -> TestMemo:
        blank = TestMemo(proof=proof_digest(claim.proof))
        memo = self._bodies.get(claim.memo, TestMemo) if claim.verdict else None
        return memo if memo and memo.proof == blank.proof else blank

    def _decide_all(self, groups: list[Group], stack: ExitStack) -> Iterator[Decided]:
        """Runs the commands in threads, where no signal can interrupt their clean-up."""
        try:
            workdir, blobs = self._workdir(stack)
        except (FindingsError, OSError) as error:
            yield from (_unstarted(group, error) for group in groups)
            return
        stop = threading.Event()
        pool = ThreadPoolExecutor(self._jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(stop.set)

        def decide(group: Group, alone: bool) -> Decided | None:
            first_claim, _ = next(iter(group.values()))
            command = Command(first_claim.proof.command, self._timeout, stop)
            try:
                uncommitted = self._uncommitted(first_claim.proof.command)
                runs = Runs(command, workdir, Suite(workdir.folder, blobs), uncommitted, self._bodies)
                return _decide(group, runs, alone)
            except (FindingsError, OSError) as error:
                return _unstarted(group, error)

        alone = self._jobs == 1 or len(groups) == 1
        started = {pool.submit(decide, group, alone): group for group in groups}
        yield from filter(None, (future.result() for future in as_completed(started)))
        again = [group for future, group in started.items() if future.result() is None]
        yield from filter(None, (pool.submit(decide, group, True).result() for group in again))

    def _workdir(self, stack: ExitStack) -> tuple[Workdir, Mapping[str, str]]:
        if self._at is None:
            return work_tree_workdir(self._root, self._tree.blobs), self._tree.blobs
        version = version_that_held(self._root, self._at)
        if version is None:
            raise FindingsError(f"this clone lacks the commit {self._at}.")
        return stack.enter_context(scratch_workdir(self._root, version.commit)), version.blobs


def _decide(group: Group, runs: Runs, alone: bool) -> Decided | None:
    """None if the command must run again by itself, because its report could be another command's."""
    if runs.execution(0).shared and not alone:
        return None
    checks = {index: TestCheck(claim, memo, runs) for index, (claim, memo) in group.items()}
    return {index: (check.outcome(), check.memo) for index, check in checks.items()}


def _unstarted(group: Group, error: FindingsError | OSError) -> Decided:
    cause = error.message if isinstance(error, FindingsError) else f"{error.strerror}."
    outcome = unknown(Cause.CANNOT_START, f"The test cannot start: {cause}", local=True)
    return {index: (outcome, memo) for index, (_, memo) in group.items()}
