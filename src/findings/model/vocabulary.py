"""The closed sets of words that commands, events and output share."""

from enum import StrEnum
from typing import Self

from findings.model.errors import FindingsError

_SHORT_FORMS = {"pending": "pending-revalidation"}


class Choice(StrEnum):
    """An enum that accepts what people type: any letter case, and `_` or a space in place of `-`."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        text = str(value).strip().lower().replace("_", "-").replace(" ", "-")
        text = _SHORT_FORMS.get(text, text)
        return next((word for word in cls if word.value == text), None)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(text)
        except ValueError:
            raise FindingsError(
                f"Unknown {cls.__name__.lower()} {text!r}.", f"Use one of: {', '.join(cls)}."
            ) from None


class State(Choice):
    """Listed by how urgently each needs a person."""

    REAPPEARED = "reappeared"
    PENDING = "pending-revalidation"
    OPEN = "open"
    RESOLVED = "resolved"
    DISMISSED = "dismissed"


ACTIVE = frozenset({State.REAPPEARED, State.PENDING, State.OPEN})


class Verdict(Choice):
    HOLDS = "holds"
    GONE = "gone"
    UNKNOWN = "unknown"


class Severity(Choice):
    INFO = "info"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        """Higher is worse."""
        return _SEVERITY_RANKS[self]


_SEVERITY_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Reason(Choice):
    """Why a finding was dismissed."""

    FALSE_POSITIVE = "false-positive"
    MISSING_CONTEXT = "missing-context"
    ACCEPTED_RISK = "accepted-risk"
    MISREAD_RULE = "misread-rule"


UNKNOWN_AGENT = "unknown-agent"
