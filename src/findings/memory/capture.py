"""Decides what kind of note a text is, first by its source and then by its content."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

from findings.model.memory import Kind, Tier

DEFAULT_TIERS = {
    Kind.DURABLE: Tier.DURABLE,
    Kind.FACT: Tier.WARM,
    Kind.DISPATCH_SUMMARY: Tier.WARM,
    Kind.PROMPT: Tier.COLD,
    Kind.HOOK_EVENT: Tier.COLD,
}

_HOOKS = (
    r"(?:pre|post)tooluse\w*|session(?:start|end)|(?:pre|post)compact|permissionrequest|subagentstart"
    r"|(?:before|after)(?:tool|shellexecution|fileedit|mcpexecution|readfile)"
)
# Matched against the source in lower case, without punctuation. The first that fits wins.
_BY_SOURCE = (
    (Kind.PROMPT, r".*prompt.*|user(?:message|input)"),
    (
        Kind.DISPATCH_SUMMARY,
        r".*dispatch.*|(?:hook)?subagent(?:stop|summary)?|handoff|task(?:completed|summary)",
    ),
    (Kind.HOOK_EVENT, rf".*(?:{_HOOKS}|(?<!web)hook).*|stop|notification"),
    (Kind.FACT, r"(?:runtime)?facts?|runtime"),
)
_BY_CONTENT = (
    (Kind.PROMPT, r"\W*(?:userpromptsubmit\b|(?:user[ _-])?prompt *[:\]]|user *:)", "starts like a prompt"),
    (
        Kind.HOOK_EVENT,
        rf"\W*(?:{_HOOKS}|hook(?:[ _-]event)?|tool[ _-](?:use|call)) *[:\]]",
        "starts like a hook",
    ),
    (
        Kind.DISPATCH_SUMMARY,
        r"\W*(?:(?:dispatch|task|sub-?agent)[ _-]summary\b|(?:summary|dispatch|hand-?off) *[:\]]"
        r"|dispatched\b|sub-?agent\b.{0,60}\b(?:finished|completed|returned)\b)",
        "starts like a summary of delegated work",
    ),
    (Kind.FACT, r"\W*(?:run-?time[ _-])?fact *[:\]]", "calls itself a fact"),
    (Kind.FACT, r"[\w./-]+ *= *\S+$", "is one key with its value"),
)
_TOOL_KEYS = frozenset({"tool_name", "tool_input", "tool_response", "session_id"})
_BOOKKEEPING = frozenset({"session_id", "transcript_path", "cwd", "permission_mode", "tool_use_id"})


class Capture(Struct, frozen=True):
    kind: Kind
    reason: str
    text: str
    source: str | None


def classify(text: str, source: str | None) -> Capture:
    """If the text is a hook's JSON, the source is read from it, and only the text in it is kept."""
    payload = _json_object(text)
    hook = payload.get("hook_event_name")
    source = source or (hook if isinstance(hook, str) else None)
    kind, reason = _by_source(source) or _by_payload(payload) or _by_content(text)
    if hook is None:
        return Capture(kind, reason, text, source)
    said = payload.get("last_assistant_message" if kind is Kind.DISPATCH_SUMMARY else "prompt")
    if isinstance(said, str) and said.strip():
        return Capture(kind, reason, said, source)
    if kind is Kind.DISPATCH_SUMMARY:
        kind, reason = Kind.HOOK_EVENT, "The hook's JSON holds no summary."
    return Capture(kind, reason, "\n".join(_flattened(payload)), source)


def _json_object(text: str) -> dict[str, object]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _by_source(source: str | None) -> tuple[Kind, str] | None:
    name = re.sub(r"[\W_]", "", source or "").lower()
    fitting = (kind for kind, pattern in _BY_SOURCE if re.fullmatch(pattern, name))
    return next(((kind, f"Its source is {source}.") for kind in fitting), None)


def _by_payload(payload: dict[str, object]) -> tuple[Kind, str] | None:
    if "prompt" in payload:
        return Kind.PROMPT, "Its content is JSON with a prompt."
    if "hook_event_name" in payload or not _TOOL_KEYS.isdisjoint(payload):
        return Kind.HOOK_EVENT, "Its content is a hook's JSON."
    return None


def _by_content(text: str) -> tuple[Kind, str]:
    for kind, pattern, reason in _BY_CONTENT:
        if re.match(pattern, text.strip(), re.IGNORECASE):
            return kind, f"Its content {reason}."
    return Kind.DURABLE, "Neither its source nor its content points to another kind."


def _flattened(payload: dict[str, object]) -> Iterator[str]:
    """The payload as plain lines. JSON escapes would hide words from the index and secrets from the mask."""
    pending = [item for item in reversed(payload.items()) if item[0] not in _BOOKKEEPING]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.items())
        elif isinstance(value, list):
            pending += ((key, each) for each in reversed(value))
        elif value not in (None, ""):
            yield f"{key}: {value}"
