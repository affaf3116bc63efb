"""Makes users' text harmless for a terminal and for a CI job's log."""

import re

# Control characters, and those that reorder what is shown.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys `::name` at the start of a line, after any white space, and `##[` anywhere.
_RUNNER_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(##)(?=(?:vso)?\[)", re.MULTILINE)


def printable(text: str) -> str:
    """The text with control characters spelt out and workflow commands broken. Lines are kept."""
    text = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))
    return _RUNNER_COMMAND.sub(lambda match: match[0] + "\\", text)


def ascii_json(value: object) -> str:
    """Indented JSON in which a CI runner finds no command."""
    import json

    return json.dumps(value, indent=2).replace("#[", "\\u0023[")


def one_line(text: str, limit: int | None = None) -> str:
    """The text on one line, cut with an ellipsis to at most `limit` characters."""
    line = " ".join(text.split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
