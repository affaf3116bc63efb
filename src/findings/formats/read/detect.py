"""Tells the formats that `import` reads by their content."""

import io
import re
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct

from findings.formats.read import export, native, rdjson, sarif
from findings.formats.read.export import Export
from findings.formats.read.json_input import NOTHING_IMPORTED, as_utf8, encoded, json_values
from findings.formats.read.results import ToolRun
from findings.model.errors import FindingsError
from findings.text.decoding import decode, is_binary

MAX_BYTES = 2**30

_CHUNK = 2**24
_STARTS_AS_JSON = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*(?:["}]|$)|\]|$)')
_OPENING_FENCE = re.compile(rb"\s*(`{3,})[\w ]*(?=\r?\n)")
_FORMATS = "It takes SARIF 2.1.0, rdjson, rdjsonl, an export, or findings with a `condition`."


class _Keys(Struct):
    """The keys that mark a format whose files can be large. Their values are skipped, not built."""

    runs: Raw = Raw()
    diagnostics: Raw = Raw()
    log: Raw = Raw()


def bounded(stream: BinaryIO) -> bytes:
    """All of it, or just enough to be refused as too large."""
    buffer = io.BytesIO()
    while buffer.tell() <= MAX_BYTES and (chunk := stream.read(_CHUNK)):
        buffer.write(chunk)
    return buffer.getvalue()


def read(data: bytes, name: str, tool: str | None = None) -> list[ToolRun] | Export:
    """`name` is the file as errors should call it; `tool` stands in where a report names none."""
    if len(data) > MAX_BYTES:
        raise FindingsError(f"{name} is larger than {MAX_BYTES // 2**20:,} MB.", "Split it.")
    if is_binary(data):
        raise FindingsError(f"{name} is no text.", f"Unpack it if it is compressed. {_FORMATS}")
    data = _unfenced(as_utf8(data))
    if not data or data.isspace():
        if tool is None:
            raise FindingsError(
                f"{name} is empty.", "If that is a clean report in rdjsonl, name its tool with --tool."
            )
        return [ToolRun(tool=tool)]
    try:
        whole = _read_whole(data, name, tool)
        return _read_values(_values(data, name), name, tool) if whole is None else whole
    except RecursionError:
        raise FindingsError(f"{name} is nested too deeply.", NOTHING_IMPORTED) from None


def _unfenced(data: bytes) -> bytes:
    """A model wraps its answer in a Markdown fence. The lines keep their numbers."""
    opening = _OPENING_FENCE.match(data)
    if opening and (text := data.rstrip()).endswith(b"\n" + opening[1]):
        return b"\n" * opening[0].count(b"\n") + text[opening.end() : -len(opening[1])]
    return data


def _read_whole(data: bytes, name: str, tool: str | None) -> list[ToolRun] | Export | None:
    try:
        keys = msgspec.json.decode(data, type=_Keys)
    except msgspec.DecodeError:
        return None
    if keys.runs:
        return sarif.read(data, name)
    if keys.diagnostics:
        return rdjson.read(data, name, tool)
    return export.read(data, name) if keys.log else None


def _values(data: bytes, name: str) -> list[tuple[str, Any]]:
    """Each top-level value with its place. Broken JSON is not given to YAML, which may make sense of it."""
    text = decode(data)
    if _STARTS_AS_JSON.match(data):
        values = [(f"{name}, line {line}", value) for line, value in json_values(text, name)]
    else:
        from findings.text.safe_yaml import load_documents

        values = [(f"{name}, document {n}", value) for n, value in enumerate(load_documents(text, name), 1)]
    return [(name, values[0][1])] if len(values) == 1 else values


def _read_values(values: list[tuple[str, Any]], name: str, tool: str | None) -> list[ToolRun] | Export:
    runs: list[ToolRun] = []
    diagnostics, entries = [], []
    for place, value in values:
        if not isinstance(value, dict | list):
            raise FindingsError(f"{place} is in no format that `import` reads.", _FORMATS)
        keys = value.keys() if isinstance(value, dict) else set()
        if "condition" not in keys and keys & {"runs", "diagnostics", "log"}:
            whole = _read_whole(_plain(value, place), place, tool)
            if not isinstance(whole, list):
                if whole is None or len(values) > 1:
                    raise FindingsError(f"{place} cannot be read with the rest.", "Import it by itself.")
                return whole
            runs += whole
        elif "condition" not in keys and "message" in keys:
            diagnostics.append((place, _plain(value, place)))
        elif "condition" not in keys and "source" in keys and keys <= {"source", "severity"}:
            runs += rdjson.read(_plain(value, place), place, tool)  # Protobuf leaves an empty list out.
        else:
            entries.append((place, value))
    if diagnostics:
        runs += rdjson.read_lines(diagnostics, tool)
    return [*runs, native.read(entries)] if entries else runs


def _plain(value: Any, place: str) -> bytes:
    try:
        return encoded(value)
    except (TypeError, ValueError, OverflowError):
        raise FindingsError(f"{place} has values that JSON lacks.", _FORMATS) from None
