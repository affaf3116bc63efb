"""JSON from outside, decoded with errors that name the place."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from findings.model.errors import FindingsError
from findings.text.decoding import decode, well_formed
from findings.text.printable import one_line

NOTHING_IMPORTED = "Nothing was imported."

# Files that were joined with `cat` bring their byte order marks along.
_NO_SPACE = re.compile(r"[^\s\ufeff]")
_PLAIN_WORDS = {"object": "a mapping", "array": "a list", "str": "text", "int": "a whole number"}
_CHUNK = 2**20


def as_utf8(data: bytes) -> bytes:
    """Most reports are UTF-8 already, and a large one is not worth copying."""
    plain = b"\0" not in data[:4096] and not data.startswith(codecs.BOM_UTF8) and _is_utf8(data)
    return data if plain else decode(data).encode()


def _is_utf8(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _CHUNK):
            decoder.decode(data[start : start + _CHUNK], final=start + _CHUNK >= len(data))
    except UnicodeDecodeError:
        return False
    return True


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """The JSON values that follow each other in the text, each with its line."""
    decoder = json.JSONDecoder()
    line, counted, at = 1, 0, 0
    while (at := _after_space(text, at)) < len(text):
        line += text.count("\n", counted, at)
        counted = at
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise _malformed(error, name) from None
        except ValueError:
            raise FindingsError(f"{name}, line {line}: a number is too long.", "Mend it there.") from None
        yield line, value


def _after_space(text: str, at: int) -> int:
    found = _NO_SPACE.search(text, at)
    return found.start() if found else len(text)


def _malformed(error: json.JSONDecodeError, name: str) -> FindingsError:
    place = f"{name}, line {error.lineno}, column {error.colno}"
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return FindingsError(f"{place}: the JSON is cut off.", f"{NOTHING_IMPORTED} Write the file again.")
    problem = error.msg.removesuffix(" at")
    return FindingsError(
        f"{place}: the JSON is malformed ({problem[0].lower()}{problem[1:]}).", NOTHING_IMPORTED
    )


def encoded(value: Any) -> bytes:
    """Plain JSON for a value of the lenient parsers, which let through lone surrogates and NaN."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return well_formed(json.dumps(value, ensure_ascii=False)).encode()


@contextmanager
def explaining(place: str) -> Iterator[None]:
    """Turns a value of the wrong shape into an error that names the place and the key."""
    try:
        yield
    except msgspec.DecodeError as error:
        raise wrong_shape(place, error) from None


def wrong_shape(place: str, error: Exception) -> FindingsError:
    problem, _, key = str(error).partition(" - at `$")
    problem = problem.replace("Object missing required field", "it lacks the key").replace(" | null", "")
    for term, words in _PLAIN_WORDS.items():
        problem = problem.replace(f"`{term}`", words)
    where = f", at `{key.strip('.`')}`" if key else ""
    return FindingsError(
        f"{place}{where}: {one_line(problem[0].lower() + problem[1:], 200).rstrip('.')}.", NOTHING_IMPORTED
    )
