"""The rule proof: a finding holds while its match lives, wherever that has moved."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING

from findings.model.cause import Cause
from findings.model.errors import FindingsError
from findings.model.events import Observed
from findings.model.proof import RuleProof
from findings.model.status import FindingStatus
from findings.model.vocabulary import Severity, Verdict
from findings.proofs.claim import Outcome
from findings.proofs.located import LocatedFinding
from findings.proofs.prover import MayRun, Prover
from findings.text.storable import refuse_secret

if TYPE_CHECKING:
    from findings.proofs.deletion import Deletions
    from findings.rules.book import RuleBook
    from findings.rules.definition import Rule


class RuleProver(Prover[RuleProof]):
    outranks_agents = True

    def validate(self, proof: RuleProof, path: str | None) -> RuleProof:
        if path is None:
            raise FindingsError(
                "A rule or a pattern needs a place in the code.", "Give one, such as cart.py:12."
            )
        refuse_secret(proof.pattern, "pattern", "Put a metavariable such as $VALUE in its place.")
        rule = self.context.rules.resolve(proof, path)
        return RuleProof(rule=rule.id) if proof.rule else proof

    def working_ahead(self, due: Sequence[tuple[RuleProof, str | None]]) -> AbstractContextManager[None]:
        rules = {rule.id: rule for proof, path in due if path and (rule := self.rule(proof, path))}
        return self.context.engine.searching_ahead(list(rules.values()))

    def prove(self, findings: Sequence[LocatedFinding], may_run: MayRun | None) -> list[Outcome]:
        from findings.proofs.rule.batch import RuleBatch

        context = self.context
        context.progress("Matching rules", 0, len(findings))
        # Until a rule has matched the code once, the absence of a match proves nothing.
        claims = [each.claim(RuleProof, context.bodies, attaching=each.memo is None) for each in findings]
        return RuleBatch(context, lambda: self._deletions).prove(claims)

    def has_same_evidence(self, status: FindingStatus, last: Observed) -> bool:
        if last.verdict is Verdict.GONE and last.cause == Cause.DELETED and last.held:
            return not self._deletions.may_be_back(last.held, last.commit)
        # Whatever kept the rule from telling can be in any file.
        return last.verdict is not Verdict.UNKNOWN

    def next_step(self, proof: RuleProof, finding: str) -> str:
        return "It is resolved when the rule no longer matches here, and the match has not just moved."

    def basis(self, proof: RuleProof) -> str:
        return self.context.rules.digest(proof)

    def rule(self, proof: RuleProof, path: str) -> "Rule | None":
        try:
            rule = self.context.rules.resolve(proof, path)
        except FindingsError:
            return None
        return rule if rule.covers(path) else None

    def defaults(self, proof: RuleProof) -> tuple[Severity | None, str | None]:
        if proof.rule is None:
            return None, None
        rule = self.context.rules.resolve(proof)
        return rule.severity, rule.category

    def refuses(self, finding: LocatedFinding, outcome: Outcome) -> bool:
        return finding.memo is None and outcome.review is None and outcome.verdict is not Verdict.HOLDS

    def uncommitted_inputs(self, finding: LocatedFinding, observed: Observed) -> Iterable[str]:
        committed = self._committed_rules
        if committed is not None and committed.digest(finding.proof_as(RuleProof)) != finding.basis:
            return self.context.checkout.differing
        return ()

    def searches_tree(self, observed: Observed) -> bool:
        return observed.anchor is None or observed.verdict is not Verdict.HOLDS

    @cached_property
    def _deletions(self) -> "Deletions":
        from findings.proofs.deletion import Deletions

        return Deletions(self.context.checkout, self.context.locator, self.context.cache)

    @cached_property
    def _committed_rules(self) -> "RuleBook | None":
        """The rules as they are in HEAD, or None if they cannot differ from the work tree's."""
        checkout, rules = self.context.checkout, self.context.config.rules
        if not any(path.endswith((".yml", ".yaml")) for path in checkout.differing):
            return None
        from findings.rules.book import RuleBook

        return RuleBook(checkout.committed, rules.folders, rules.aliases, rules.disabled)
