"""The kinds of proof that a finding can declare, and what any code may ask a proof.

Only `findings.proofs` may test which kind a proof is. Other code uses the members of `BaseProof`.
"""

from collections.abc import Callable
from functools import cache
from typing import ClassVar
from unicodedata import normalize

import msgspec
from msgspec import Struct

Identity = tuple[str | None, ...]
CurrentId = Callable[[str], str]
"""Gives a rule's id after the renamings that the config declares."""

REDACTED = "[redacted]"
_EDITIONS = (" oss", " pro")


class BaseProof(Struct, frozen=True, omit_defaults=True):
    is_supported: ClassVar[bool] = True
    """False for a proof that only a later release can run."""
    flags_a_match: ClassVar[bool] = False
    """Whether a tool matches the exact code. Otherwise the finding is a reviewer's statement about it."""

    @property
    def runs(self) -> str | None:
        """The command that proving it would run."""
        return None

    @property
    def asks(self) -> str | None:
        """The question that a reviewer answers, if nothing but a review can settle it."""
        return None

    @property
    def reported_by(self) -> str | None:
        """The `tool_key` of the scanner whose reports settle it."""
        return None

    @property
    def rule_id(self) -> str | None:
        """The id by which people filter and group."""
        return None

    @property
    def qualified_rule_id(self) -> str | None:
        """The rule's id in a form that is unique among the rules of all tools."""
        return self.rule_id

    @property
    def outside_target(self) -> str | None:
        """What the finding is about, if that is not a file of the repository."""
        return None

    @property
    def has_free_text(self) -> bool:
        """False if it only names a rule, in which case a redaction can keep it."""
        return True

    def identity(self, condition: str, current_id: CurrentId) -> Identity:
        """Equal for two reports of one claim. Finding ids are derived from it, so it must never change."""
        return "condition", plain_condition(condition)

    def describe(self) -> str:
        raise NotImplementedError


class _StoredProof(BaseProof, frozen=True, tag_field="kind"):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class RuleProof(_StoredProof, frozen=True, tag="rule"):
    """A rule by its id, or an ast-grep pattern in the language of the finding's file."""

    flags_a_match: ClassVar[bool] = True

    rule: str | None = None
    pattern: str | None = None

    @property
    def rule_id(self) -> str | None:
        return self.rule

    @property
    def has_free_text(self) -> bool:
        return self.pattern is not None

    def identity(self, condition: str, current_id: CurrentId) -> Identity:
        return "rule", self.rule and current_id(self.rule), self.pattern

    def describe(self) -> str:
        return f"pattern {self.pattern}" if self.rule is None else f"rule {self.rule}"


class TestProof(_StoredProof, frozen=True, tag="test"):
    """A command that fails while the condition holds. `expect` is text that the failure must print."""

    __test__ = False  # pytest would take the name for a test class

    command: str
    expect: str | None = None

    @property
    def runs(self) -> str:
        return self.command

    def identity(self, condition: str, current_id: CurrentId) -> Identity:
        return "test", self.command

    def describe(self) -> str:
        return f"test {self.command}"


class ManualProof(_StoredProof, frozen=True, tag="manual"):
    question: str

    @property
    def asks(self) -> str:
        return self.question

    def describe(self) -> str:
        return f"manual review: {self.question}"


class ScannerProof(_StoredProof, frozen=True, tag="scanner"):
    flags_a_match: ClassVar[bool] = True

    tool: str
    rule: str
    target: str = ""
    """What the result is about if that is not a file here, such as an image or a jar."""

    @property
    def reported_by(self) -> str:
        return tool_key(self.tool)

    @property
    def rule_id(self) -> str:
        return self.rule

    @property
    def qualified_rule_id(self) -> str:
        return f"{self.tool}/{self.rule}".rstrip("/")

    @property
    def outside_target(self) -> str | None:
        return self.target or None

    @property
    def has_free_text(self) -> bool:
        return False

    def identity(self, condition: str, current_id: CurrentId) -> Identity:
        identity = "scanner", self.reported_by, current_id(self.rule) or plain_condition(condition)
        return (*identity, self.target) if self.target else identity

    def describe(self) -> str:
        return f"scanner {self.tool} {self.rule}" + (f" in {self.target}" if self.target else "")


class UnknownProof(BaseProof, frozen=True):
    """Stands for a proof that a later release stored. The stored proof is kept and passed on unchanged."""

    is_supported: ClassVar[bool] = False

    kind: str

    def describe(self) -> str:
        return f"{self.kind} (needs a later release of findings)"


Proof = RuleProof | TestProof | ManualProof | ScannerProof
"""The proofs that this release can record and run."""
AnyProof = Proof | UnknownProof

DEFAULT_PROOF = ManualProof("Does the condition still hold?")


def decode_proof(raw: bytes | str | None) -> AnyProof:
    """Reads a stored proof. One that was redacted or never arrived leaves the finding to a review."""
    for shape in (Proof, UnknownProof):
        try:
            proof: AnyProof = msgspec.json.decode(raw or b"", type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            continue
        return proof
    return ManualProof(REDACTED)


@cache
def tool_key(name: str) -> str:
    """The same for every spelling and edition of a tool, such as `Semgrep OSS`."""
    key = " ".join(name.lower().split())
    for edition in _EDITIONS:
        if key.endswith(edition):
            return key.removesuffix(edition)
    return key


def plain_condition(condition: str) -> str:
    """The same for conditions that differ only in letter case, spacing or a final full stop."""
    return " ".join(normalize("NFC", condition).casefold().split()).rstrip(".")
