"""The prover of each kind of proof."""

from collections.abc import Callable
from typing import Any

from findings.model.proof import ManualProof, RuleProof, ScannerProof, TestProof, UnknownProof
from findings.proofs.manual.prover import ManualProver
from findings.proofs.prover import ProofContext, Prover
from findings.proofs.rule.prover import RuleProver
from findings.proofs.scanner.prover import ScannerProver
from findings.proofs.test.prover import TestProver
from findings.proofs.unknown import UnknownProver

# Every run imports these modules, so each imports its heavy parts only when it has something to prove.
PROVERS: dict[type, Callable[[ProofContext], Prover[Any]]] = {
    ManualProof: ManualProver,
    RuleProof: RuleProver,
    ScannerProof: ScannerProver,
    TestProof: TestProver,
    UnknownProof: UnknownProver,
}
