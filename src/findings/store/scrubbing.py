"""Blanks redacted code where it occurs in other findings' bodies. The code is recognised by hashes only."""

import keyword
import re
from collections.abc import Iterable, Iterator

import msgspec

from findings.model.ids import digest

_STAND_IN = b'{"scrubbed":'
_TEXT_FIELDS = ("text", "before", "after", "condition", "title", "evidence")
_SHORTEST = 6

# What a diff or a test runner puts before a line of source.
_MARGIN = re.compile(r"\s*(?:(?:[>E+-]|\d+\s*[|:]?)\s+)*")
_QUOTED = re.compile(r"""(["'`])((?:\\.|(?!\1).){0,2000}?)\1""")
_LONG_WORD = re.compile(r"[\w+/-]{12,}")
_WORD = re.compile(r"\w+")
_KEYWORDS = frozenset(
    {*keyword.kwlist, "case", "catch", "const", "fn", "func", "function", "let", "new", "throw", "var"}
)


def fragments(line: str) -> Iterator[str]:
    """The parts of a line that identify a copy: the whole line, its literals, and key-like words."""
    margin = _MARGIN.match(line)
    yield line.strip()
    if margin and margin[0].strip():
        yield line[margin.end() :].rstrip()
    yield from values(line)


def values(line: str) -> Iterator[str]:
    for _, quoted in _QUOTED.findall(line):
        yield quoted
    yield from (word for word in _LONG_WORD.findall(line) if any(map(str.isdigit, word)))


def is_distinctive(value: str) -> bool:
    """Whether the value could be a secret, as opposed to a word that is common in code."""
    return " " not in value and (len(value) >= 16 or (len(value) >= 8 and any(map(str.isdigit, value))))


def mark_of(fragment: str) -> str | None:
    """What a redaction keeps of a fragment: its length and its hash, both ignoring white space."""
    squeezed = "".join(fragment.split())
    if len(squeezed) < _SHORTEST or _blanked(squeezed) == squeezed:
        return None
    return f"{len(squeezed)}:{digest(squeezed)}"


def is_stand_in(raw: bytes) -> bool:
    """A stand-in is a blanked copy of a body. It keeps the original's ref, because events never change."""
    return raw.startswith(_STAND_IN) and raw.endswith(b"}")


def unwrapped(raw: bytes) -> bytes:
    return raw[len(_STAND_IN) : -1] if is_stand_in(raw) else raw


class Scrubber:
    def __init__(self, marks: Iterable[str]) -> None:
        self._marks = frozenset(marks)
        self._lengths = {mark.partition(":")[0] for mark in self._marks}

    def __bool__(self) -> bool:
        return bool(self._marks)

    def scrub(self, raw: bytes) -> bytes:
        """A stand-in if the body contains redacted code, and otherwise the body itself."""
        if not self._marks or (value := text_body(raw)) is None:
            return raw
        scrubbed: object
        if isinstance(value, str):
            scrubbed = self._text(value)
        else:
            texts = {key: text for key in _TEXT_FIELDS if isinstance(text := value.get(key), str)}
            scrubbed = value | {key: self._text(text) for key, text in texts.items()}
        return raw if scrubbed == value else _STAND_IN + msgspec.json.encode(scrubbed) + b"}"

    def _text(self, text: str) -> str:
        return "\n".join(map(self._line, text.split("\n")))

    def _line(self, line: str) -> str:
        for fragment in list(fragments(line)):
            if str(len("".join(fragment.split()))) in self._lengths and mark_of(fragment) in self._marks:
                line = line.replace(fragment, _blanked(fragment))
        return line


def text_body(raw: bytes) -> str | dict[str, object] | None:
    """The value of a body that holds text or code. None for other bodies, which are hashes or proofs."""
    raw = unwrapped(raw)
    if not raw.startswith((b'"', b'{"text":', b'{"condition":')):
        return None
    try:
        value: str | dict[str, object] = msgspec.json.decode(raw)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return value


def _blanked(fragment: str) -> str:
    """Blanks names and numbers. Every token keeps its position, so anchors in the code still work."""

    def blank(word: re.Match[str]) -> str:
        if word[0] in _KEYWORDS:
            return word[0]
        return ("0" if word[0][0].isdigit() else "x") * len(word[0])

    return _WORD.sub(blank, fragment)
