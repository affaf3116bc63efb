"""The four kinds of proof that a finding can declare."""

from msgspec import Struct


class _Proof(Struct, frozen=True, tag_field="kind", omit_defaults=True):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class RuleProof(_Proof, frozen=True, tag="rule"):
    """A rule by its id, or an ast-grep pattern in the language of the finding's file."""

    rule: str | None = None
    pattern: str | None = None


class TestProof(_Proof, frozen=True, tag="test"):
    __test__ = False  # pytest would take the name for a test class

    command: str
    expect: str | None = None


class ManualProof(_Proof, frozen=True, tag="manual"):
    question: str


class ScannerProof(_Proof, frozen=True, tag="scanner"):
    tool: str
    rule: str


Proof = RuleProof | TestProof | ManualProof | ScannerProof


def rule_name(proof: Proof) -> str | None:
    """The id by which people filter and group, for the proofs that have one."""
    return proof.rule if isinstance(proof, RuleProof | ScannerProof) else None


def describe(proof: Proof) -> str:
    match proof:
        case RuleProof(rule=None):
            return f"pattern {proof.pattern}"
        case RuleProof():
            return f"rule {proof.rule}"
        case TestProof():
            return f"test {proof.command}"
        case ScannerProof():
            return f"scanner {proof.tool} {proof.rule}"
        case ManualProof():
            return f"manual review: {proof.question}"
