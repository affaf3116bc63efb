"""Reads the `/findings` commands in a comment."""

import re

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.model.vocabulary import Reason, Verdict

_USAGE = {
    "dismiss": "/findings dismiss ID REASON note",
    "fixed": "/findings fixed ID",
    "review": "/findings review ID holds|gone",
    "reopen": "/findings reopen ID",
}
_COMMAND = re.compile(r" {0,3}/findings(?:\s|$)", re.IGNORECASE)
_ID = re.compile(r"F-\w+", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,}|>>>\s*$)")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Reply(Struct, frozen=True, kw_only=True):
    verb: str
    finding: str
    """The id or its prefix, as it was typed."""
    reason: Reason | None = None
    verdict: Verdict | None = None
    note: str | None = None


def command_lines(body: str) -> list[str]:
    """A command starts its line. One that is quoted, set as code or hidden is only being talked about."""
    lines, fence = [], None
    for line in re.split(r"\r\n|\r|\n", _HIDDEN.sub("", body)):
        mark = _FENCE.match(line)
        if fence:
            fence = None if mark and mark[1].startswith(fence) else fence
        elif mark:
            fence = mark[1].strip()
        elif _COMMAND.match(line):
            lines.append(line.strip())
    return lines


def parse(line: str, thread_finding: str | None = None) -> Reply:
    """In a finding's thread, a command needs no id."""
    verb, rest = _word(_word(line)[1])
    verb = verb.lower()
    if verb not in _USAGE:
        choices = ", ".join(f"`{usage}`" for usage in _USAGE.values())
        raise FindingsError("There is no such command.", f"Use one of: {choices}.")
    finding = thread_finding
    if finding is None or _ID.fullmatch(_word(rest)[0]):
        finding, rest = _word(rest)
    word, note = _word(rest) if verb in ("dismiss", "review") else (verb, rest)
    if not (finding and word):
        raise FindingsError("The command is incomplete.", f"Write `{_USAGE[verb]}`.")
    if verb == "review" and word.lower() not in (Verdict.HOLDS, Verdict.GONE):
        raise FindingsError(f"The verdict must be holds or gone, got {word!r}.", f"Write `{_USAGE[verb]}`.")
    return Reply(
        verb=verb,
        finding=finding,
        reason=Reason.parse(word) if verb == "dismiss" else None,
        verdict=Verdict.parse(word) if verb == "review" else None,
        note=note or None,
    )


def _word(text: str) -> tuple[str, str]:
    """The first word and the rest. People copy ids with their backticks, and put a colon before a note."""
    first, rest = (*text.split(maxsplit=1), "", "")[:2]
    return first.strip("`:,."), rest
