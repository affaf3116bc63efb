"""Splits a file into the documents that readers get, with errors that name the place.

Most files are one document. JSON Lines, joined reports and YAML hold several, and each becomes plain JSON.
"""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec import Raw, Struct

from findings.model.errors import FindingsError
from findings.text.decoding import decode, is_binary, well_formed
from findings.text.printable import one_line

NOTHING_IMPORTED = "Nothing was imported."

_STARTS_AS_JSON = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*(?:["}]|$)|\]|$)')
_STARTS_AS_OBJECT = re.compile(rb'\s*\{\s*"')
_YAML_KEY = re.compile(
    rb"""(?:^[ \t-]*+|[{,][ ]*+)["']?(?:condition|findings|message|diagnostics|runs)["']?[ ]?:""",
    re.IGNORECASE | re.MULTILINE,
)
_COMPILER_LINE = re.compile(rb"^[^\s#:-][^\s:]*+:\d++:(?:\d++:)* ", re.MULTILINE)
_OPENING_FENCE = re.compile(rb"\s*(`{3,})[\w ]*(?=\r?\n)")
# Files that were joined with `cat` bring their byte order marks along.
_NO_SPACE = re.compile(r"[^\s\ufeff]")
_PLAIN_WORDS = {"object": "a mapping", "array": "a list", "str": "text", "int": "a whole number"}
_CHUNK = 2**20

_decode_level = msgspec.json.Decoder(dict[str, Raw] | list[Raw]).decode


class Document(Struct, frozen=True, gc=False):
    name: str
    """What errors call it, such as `review.jsonl, line 3`."""
    data: bytes
    """In UTF-8."""


def cleaned(data: bytes) -> bytes | None:
    """The file in UTF-8 and without a Markdown fence, or None if it is binary."""
    if _STARTS_AS_OBJECT.match(data) and b"\0" in data:
        data = data.replace(b"\0", b"\n")  # Code Climate's engines end each value with a zero byte.
    if is_binary(data):
        return None
    # Most reports are UTF-8 already, and a large one is not worth copying.
    is_plain = b"\0" not in data[:4096] and not data.startswith(codecs.BOM_UTF8) and _is_utf8(data)
    return _unfenced(data if is_plain else decode(data).encode())


def _is_utf8(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _CHUNK):
            decoder.decode(data[start : start + _CHUNK], final=start + _CHUNK >= len(data))
    except UnicodeDecodeError:
        return False
    return True


def _unfenced(data: bytes) -> bytes:
    """Removes the Markdown fence that a model wraps its answer in. The lines keep their numbers."""
    opening = _OPENING_FENCE.match(data)
    if opening and (text := data.rstrip()).endswith(b"\n" + opening[1]):
        return b"\n" * opening[0].count(b"\n") + text[opening.end() : -len(opening[1])]
    return data


def split(data: bytes, name: str) -> list[Document]:
    """Broken JSON is an error here. It is not handed to YAML, which might make sense of it."""
    if _STARTS_AS_JSON.match(data):
        if _outer_level(data) is not None:
            return [Document(name, data)]
        values = ((f"{name}, line {line}", value) for line, value in _json_values(decode(data), name))
    elif _is_yaml(data):
        from findings.text.safe_yaml import load_documents

        numbered = enumerate(load_documents(decode(data), name), 1)
        values = ((f"{name}, document {number}", value) for number, value in numbered)
    else:
        return [Document(name, data)]
    documents = [Document(place, _as_json(value, place)) for place, value in values]
    return [Document(name, documents[0].data)] if len(documents) == 1 else documents


def _is_yaml(data: bytes) -> bool:
    """Nearly any text is valid YAML, so only text with one of our keys is taken for it."""
    return bool(_YAML_KEY.search(data)) and not _COMPILER_LINE.search(data)


def object_keys(data: bytes) -> Collection[str]:
    """The keys of a JSON object. Anything else has none."""
    outer = _outer_level(data)
    return outer.keys() if isinstance(outer, dict) else ()


def items(data: bytes) -> list[Raw] | None:
    """The items of a JSON list, or a JSON object as the only item. None for anything else."""
    outer = _outer_level(data)
    return [Raw(data)] if isinstance(outer, dict) else outer


def _outer_level(data: bytes) -> dict[str, Raw] | list[Raw] | None:
    """The inner values are skipped, not built, so this is quick on a large file."""
    try:
        outer: dict[str, Raw] | list[Raw] = _decode_level(data)
    except msgspec.DecodeError:
        return None
    return outer


def _json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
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
            raise FindingsError(f"{name}, line {line}: a number is too long.", NOTHING_IMPORTED) from None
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


def _as_json(value: Any, place: str) -> bytes:
    """The lenient parsers let lone surrogates and NaN through, which the readers' decoder refuses."""
    try:
        try:
            return msgspec.json.encode(value)
        except UnicodeEncodeError:
            return well_formed(json.dumps(value, ensure_ascii=False)).encode()
    except (TypeError, ValueError, OverflowError):
        raise FindingsError(f"{place} has values that JSON cannot hold.", NOTHING_IMPORTED) from None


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
