"""The proving step of a run: a verdict for each located finding."""

from collections.abc import Sequence
from itertools import count
from typing import TypeVar

from findings.model.events import Reviewed
from findings.model.proof import ManualProof, Proof, RuleProof, ScannerProof, TestProof
from findings.model.state import last_decided
from findings.model.vocabulary import Verdict
from findings.proofs import manual, scanner
from findings.proofs.claim import Claim, Outcome
from findings.run.locate import LocatedFinding
from findings.workspace.snapshot import Snapshot
from findings.workspace.workspace import Workspace

P = TypeVar("P")


def review_in_force(case: LocatedFinding) -> Reviewed | None:
    reviews = case.status.reviews
    return last_review(reviews, case.version, case.proof) if reviews else None


def last_review(reviews: Sequence[Reviewed], version: str, proof: Proof) -> Reviewed | None:
    """Of this very version. An agent's never outranks a rule or a test."""
    automatic = isinstance(proof, RuleProof | TestProof)
    fitting = (each for each in reversed(reviews) if each.version == version)
    return next((each for each in fitting if not (each.by_agent and automatic)), None)


def prove(
    ws: Workspace,
    snapshot: Snapshot,
    cases: Sequence[LocatedFinding],
    *,
    jobs: int | None = None,
    typed: Sequence[str] = (),
) -> dict[str, Outcome]:
    """The outcomes by id. `typed` are test commands that the user has just given, and so trusts."""
    outcomes: dict[str, Outcome] = {}
    rules: list[Claim[RuleProof]] = []
    tests: list[Claim[TestProof]] = []
    sources = scanner.Sources(snapshot.tree, snapshot.checkout.history)
    for case in cases:
        review, proof, status = review_in_force(case), case.proof, case.status
        if isinstance(proof, ManualProof):
            outcomes[case.id] = manual.prove(
                status.record,
                review,
                version=case.version,
                sighting=case.sighting,
                code_changed=case.code_changed,
                now=snapshot.now,
            )
        elif review:
            outcomes[case.id] = manual.reviewed(review)
        elif isinstance(proof, ScannerProof):
            everywhere = [*status.record.observations, *filter(None, [status.provisional])]
            outcomes[case.id] = scanner.carry_on(
                proof, case.sighting, case.file(snapshot), status.past, everywhere, sources
            )
        elif isinstance(proof, RuleProof):
            # Until a rule has matched the code once, its silence proves nothing.
            rules.append(_claim(case, proof, attaching=case.memo is None))
        else:
            tests.append(_claim(case, proof, attaching=not status.past))
    if rules:
        outcomes |= zip((claim.finding for claim in rules), _prove_rules(ws, snapshot, rules), strict=True)
    if tests:
        proved = _prove_tests(ws, snapshot, tests, jobs or snapshot.config.proofs.jobs, typed)
        outcomes |= zip((claim.finding for claim in tests), proved, strict=True)
    return outcomes


def _claim(case: LocatedFinding, proof: P, *, attaching: bool) -> Claim[P]:
    decided = last_decided(case.status.past)
    return Claim(
        finding=case.id,
        proof=proof,
        verdict=None if attaching else decided.verdict if decided else Verdict.HOLDS,
        sighting=case.sighting,
        held=case.held,
        held_commit=case.held_commit,
        memo=case.memo,
        failures=case.status.record.failures,
    )


def _prove_rules(ws: Workspace, snapshot: Snapshot, claims: list[Claim[RuleProof]]) -> list[Outcome]:
    from findings.proofs.rule.prover import RuleProver

    ws.progress("Matching rules", 0, len(claims))
    prover = RuleProver(
        book=snapshot.rules,
        engine=snapshot.engine,
        locator=snapshot.locator,
        bodies=snapshot.bodies,
        tree=snapshot.tree,
        history=snapshot.checkout.history,
    )
    return prover.prove(claims)


def _prove_tests(
    ws: Workspace, snapshot: Snapshot, claims: list[Claim[TestProof]], jobs: int, typed: Sequence[str]
) -> list[Outcome]:
    from findings.process.allow import allows
    from findings.proofs.test.prover import TestProver

    trusted = {*snapshot.store.trusted_commands(), *typed}
    finished = count(1)
    ws.progress("Running tests", 0, len(claims))
    prover = TestProver(
        root=ws.repo.root,
        tree=snapshot.tree,
        bodies=snapshot.bodies,
        permitted=lambda command: command in trusted or allows(snapshot.config.proofs.allow, command),
        timeout=snapshot.config.proofs.timeout,
        jobs=jobs,
        at=None if snapshot.checkout.is_work_tree else snapshot.checkout.head,
        progress=lambda: ws.progress("Running tests", next(finished), len(claims)),
    )
    return prover.prove(claims)
