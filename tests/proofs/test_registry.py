"""Only the package `proofs` tells the kinds of proof apart."""

import ast
from typing import get_args

from findings.model.proof import AnyProof
from findings.proofs.registry import PROVERS
from tests.support.project import ROOT

SOURCE = ROOT / "src" / "findings"
KINDS = {kind.__name__ for kind in get_args(AnyProof)}


def test_every_kind_has_a_prover():
    assert set(PROVERS) == set(get_args(AnyProof))


def asks_for_a_kind(node):
    if isinstance(node, ast.MatchClass):
        return ast.unparse(node.cls) in KINDS
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "isinstance":
        return any(isinstance(each, ast.Name) and each.id in KINDS for each in ast.walk(node.args[1]))
    return isinstance(node, ast.Compare) and ast.unparse(node.left).endswith("proof.kind")


def test_no_other_package_asks_which_kind_a_proof_is():
    offences = [
        f"{file.relative_to(SOURCE)}:{node.lineno}"
        for file in SOURCE.rglob("*.py")
        if not file.is_relative_to(SOURCE / "proofs") and "roof" in (text := file.read_text())
        for node in ast.walk(ast.parse(text))
        if asks_for_a_kind(node)
    ]
    assert offences == []
