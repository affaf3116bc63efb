"""The requests that a judge is given, and the answers that it gives. Users' programs rely on both."""

import re
from enum import StrEnum
from typing import Any, Literal

import msgspec
from msgspec import Struct

from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.model.vocabulary import Severity, Verdict
from findings.text.printable import one_line

MAX_ANSWER_BYTES = 1_000_000
_FENCE = re.compile(r"```[a-z]*\s*(.*?)\s*```", re.DOTALL)


class JudgeError(FindingsError):
    """The judge gave no usable answer to one question."""


class JudgeUnavailableError(JudgeError):
    """The judge would fail on the other questions in the same way, so they are not asked."""


class Task(StrEnum):
    VERDICT = "verdict"
    SAME = "same"
    RULE = "rule"


class ShownFinding(Struct, frozen=True, kw_only=True):
    """A finding without its state, which would tell the judge what to answer."""

    id: str
    condition: str
    evidence: str = ""
    question: str = ""
    severity: Severity
    location: Location | None


class ShownCode(Struct, frozen=True):
    path: str
    start_line: int
    text: str


class Question(Struct, frozen=True, kw_only=True):
    id: str
    """The finding's id, a full stop, and a digest of what is asked."""
    task: Task
    prompt: str
    schema: dict[str, Any]
    finding: ShownFinding
    code: list[ShownCode]
    diff: str = ""


class Quote(Struct, frozen=True):
    path: str
    code: str


class VerdictAnswer(Struct, frozen=True, kw_only=True):
    reason: str = ""
    verdict: Verdict
    quotes: tuple[Quote, ...] = ()


class SameAnswer(Struct, frozen=True, kw_only=True):
    reason: str = ""
    verdict: Literal["same", "different", "unknown"]


class RuleAnswer(Struct, frozen=True, kw_only=True):
    reason: str = ""
    rule: str
    """An ast-grep rule, as YAML."""
    matching_example: str
    fixed_example: str


Answer = VerdictAnswer | SameAnswer | RuleAnswer
_SHAPES: dict[str, type[Answer]] = {Task.VERDICT: VerdictAnswer, Task.SAME: SameAnswer, Task.RULE: RuleAnswer}


def _object(**properties: object) -> dict[str, Any]:
    """Strict modes of model servers require every property, and allow no others."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


_TEXT = {"type": "string"}
# The reason comes first, so that a model has reasoned before it decides.
SCHEMAS = {
    Task.VERDICT: _object(
        reason=_TEXT,
        verdict=_TEXT | {"enum": ["holds", "gone", "unknown"]},
        quotes={"type": "array", "items": _object(path=_TEXT, code=_TEXT)},
    ),
    Task.SAME: _object(reason=_TEXT, verdict=_TEXT | {"enum": ["same", "different", "unknown"]}),
    Task.RULE: _object(reason=_TEXT, rule=_TEXT, matching_example=_TEXT, fixed_example=_TEXT),
}


def read_answer(task: str, given: object) -> Answer:
    """Reads a decoded JSON value, or JSON text, which a model may have put in a code fence."""
    if isinstance(given, str):
        given = _decoded(given.strip())
    try:
        return msgspec.convert(given, _SHAPES[task])
    except msgspec.ValidationError as error:
        raise JudgeError(f"The judge's answer does not fit the schema: {error}.") from None


def _decoded(text: str) -> object:
    if not text:
        raise JudgeError("The judge's answer is empty.")
    fenced = _FENCE.fullmatch(text)
    try:
        return msgspec.json.decode(fenced[1] if fenced else text)
    except (msgspec.DecodeError, RecursionError):
        raise JudgeError(f"The judge's answer is not JSON: {one_line(text, 120)}") from None
