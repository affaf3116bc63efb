"""The formats that `import` reads, and how a file finds its reader."""

import io
import os
from collections import defaultdict
from contextlib import suppress
from typing import BinaryIO

from findings.formats.read import checkstyle, code_climate, export, lines, native, rdjson, sarif, table
from findings.formats.read.documents import NOTHING_IMPORTED, Document, cleaned, split
from findings.formats.read.export import Export
from findings.formats.read.reader import Reader
from findings.formats.read.results import ToolRun
from findings.model.errors import FindingsError

READERS: dict[str, Reader] = {
    "sarif": sarif,
    "rdjson": rdjson,
    "codeclimate": code_climate,
    "export": export,
    "native": native,
    "checkstyle": checkstyle,
    "csv": table,
    "lines": lines,
}
"""By the name that `--input-format` takes. The first reader that detects a document gets it."""

MAX_BYTES = 2**30

_OTHER_NAMES = {
    "rdjsonl": "rdjson",
    "gitlab": "codeclimate",
    "tsv": "csv",
    "json": "native",
    "yaml": "native",
}
_CHUNK = 2**24
_FORMATS = f"`import` reads: {'; '.join(reader.TITLE for reader in READERS.values())}."


def bounded(stream: BinaryIO, name: str) -> bytes:
    """Reads the whole stream, unless it is too large. A file's size is known without reading it."""
    buffer, size = io.BytesIO(), 0
    with suppress(OSError, AttributeError):
        size = os.fstat(stream.fileno()).st_size
    while max(size, buffer.tell()) <= MAX_BYTES:
        if not buffer.write(stream.read(_CHUNK)):
            return buffer.getvalue()
    raise FindingsError(f"{name} is larger than {MAX_BYTES // 2**20:,} MB.", "Split it.")


def read(
    data: bytes, name: str, tool: str | None = None, input_format: str | None = None
) -> list[ToolRun] | Export:
    """`name` is what errors call the file. `tool` is for a report that names none."""
    chosen = _named(input_format) if input_format else None
    text = cleaned(data)
    if text is None:
        raise FindingsError(f"{name} is not a text file.", f"Unpack it if it is compressed. {_FORMATS}")
    is_empty = not text or text.isspace()
    if tool and (is_empty or (len(text) < 100 and b"".join(text.split()) == b"[]")):
        return [ToolRun(tool=tool)]
    if is_empty:
        raise FindingsError(f"{name} is empty.", "If it is a clean report, name its tool with --tool.")
    try:
        return _read_documents(split(text, name), tool, chosen)
    except RecursionError:
        raise FindingsError(f"{name} is nested too deeply.", NOTHING_IMPORTED) from None


def _named(input_format: str) -> Reader:
    name = input_format.strip().lower().replace("-", "")
    reader = READERS.get(_OTHER_NAMES.get(name, name))
    if reader is None:
        raise FindingsError(f"Unknown input format {input_format!r}.", f"Use one of: {', '.join(READERS)}.")
    return reader


def _read_documents(
    documents: list[Document], tool: str | None, chosen: Reader | None
) -> list[ToolRun] | Export:
    by_reader: defaultdict[Reader, list[Document]] = defaultdict(list)
    for document in documents:
        by_reader[chosen or _detected(document)].append(document)
    runs: list[ToolRun] = []
    for reader, own in by_reader.items():
        content = reader.read(own, tool)
        if isinstance(content, list):
            runs += content
        elif len(documents) == 1:
            return content
        else:
            raise FindingsError(f"{own[0].name} is an export, among other data.", "Import it by itself.")
    return runs


def _detected(document: Document) -> Reader:
    for reader in READERS.values():
        if reader.detect(document.data):
            return reader
    raise FindingsError(f"{document.name} is not in a known format.", _FORMATS)
