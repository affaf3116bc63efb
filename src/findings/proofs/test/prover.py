"""The test proof: a command that fails while the condition holds."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from itertools import count

from findings.model.cause import Cause
from findings.model.events import Observed
from findings.model.proof import TestProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun, Prover
from findings.text.storable import refuse_secret, storable


class TestProver(Prover[TestProof]):
    __test__ = False  # pytest would take the name for a test class

    outranks_agents = True
    remembers_uncommitted = True

    def validate(self, proof: TestProof, path: str | None) -> TestProof:
        from findings.process.command import split

        split(proof.command)
        refuse_secret(proof.command, "test command", "Pass it in an environment variable instead.")
        return TestProof(proof.command.strip(), proof.expect and storable(proof.expect))

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        if may_run is None:
            return [self._without_running(finding) for finding in findings]
        from findings.proofs.test.scheduler import TestScheduler

        context, checkout = self.context, self.context.checkout
        finished = count(1)
        context.progress("Running tests", 0, len(findings))
        scheduler = TestScheduler(
            root=checkout.repo.root,
            tree=context.tree,
            bodies=context.bodies,
            permitted=lambda command: command in may_run.typed or context.trusts(command),
            timeout=context.config.proofs.timeout,
            jobs=may_run.jobs or context.config.proofs.jobs,
            at=None if checkout.is_work_tree else checkout.head,
            uncommitted=self._uncommitted,
            progress=lambda: context.progress("Running tests", next(finished), len(findings)),
        )
        claims = [each.claim(TestProof, context.bodies, attaching=not each.status.past) for each in findings]
        return scheduler.prove(claims)

    def _without_running(self, finding: LocatedFinding) -> Outcome:
        """The last failure still stands while the finding's code is unchanged. A pass is never carried on."""
        last, bodies = finding.status.latest, self.context.bodies
        if last.verdict is Verdict.HOLDS and not finding.code_changed and last.watched == finding.watched:
            why = bodies.get(last.why, str) or "The test failed on this code."
            output = bodies.get(last.output, str)
            return Outcome(verdict=Verdict.HOLDS, cause=Cause.FAILS, why=why, output=output, carried=True)
        why = "The test has not run since this code was committed; run `findings revalidate`."
        return Outcome(verdict=Verdict.UNKNOWN, cause=Cause.NOT_RUN, why=why, carried=True)

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        """A test can depend on anything, so it always runs again."""
        return False

    def next_step(self, proof: TestProof, finding: str) -> str:
        return f"It is resolved when a change of the code makes `{proof.command}` pass."

    def is_news(self, new: Observed, last: Observed) -> bool:
        return new.memo != last.memo

    def uncommitted_inputs(self, finding: LocatedFinding, observed: Observed) -> Iterable[str]:
        return self._uncommitted(finding.proof_as(TestProof).command)

    @cached_property
    def _uncommitted(self) -> Callable[[str], frozenset[str]]:
        """For a command, the uncommitted files that can affect it."""
        from findings.proofs.test.uncommitted import uncommitted_inputs

        return cache(partial(uncommitted_inputs, self.context.checkout))
