"""Turns bytes into text, for files as editors and shells really save them."""

import codecs
import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1", "utf_16_le", "utf_16_be"]
"""In order of preference. Stored anchors hold the text that these give, so the list must not change."""
_WITHOUT_ZEROS = _ENCODINGS[:-2]
"""UTF-16 without a byte order mark fits nearly any bytes, but real text in it has zero bytes."""
_LATIN = re.compile(r"[\t\n\r -~\xa0-\xff]")
_SAMPLE = 8192


def decode(data: bytes) -> str:
    """The text of the data, without a byte order mark and with `\\n` line ends."""
    text = _decoded(data.removeprefix(codecs.BOM_UTF8))
    if "\r" not in text:
        return text
    # As in git and in editors, a lone CR ends a line only in a file that has no other line ends.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _decoded(data: bytes) -> str:
    if b"\0" in data[:_SAMPLE]:
        # A stray last byte, as `echo >>` leaves it, must not make a UTF-16 file unreadable.
        return data.decode(_guess(data[: len(data) // 2 * 2], _ENCODINGS), "replace")
    try:
        # Nearly every file is UTF-8, and importing the library takes longer than reading them all.
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(_guess(data, _WITHOUT_ZEROS))


def _guess(data: bytes, encodings: list[str]) -> str:
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # The library ranks by how much a reading looks like prose, which misleads it on code and on short files.
    return max(readings, key=_likeness_to_code).encoding


def _likeness_to_code(reading: "CharsetMatch") -> tuple[float, int]:
    start = str(reading)[:_SAMPLE]
    latin_share = len(_LATIN.findall(start)) / max(1, len(start))
    return latin_share, -_ENCODINGS.index(reading.encoding)


def is_binary(data: bytes) -> bool:
    """Whether the data starts with zero bytes that no encoding explains."""
    return b"\0" in data[:_SAMPLE] and "\0" in _decoded(data)


def well_formed(text: str) -> str:
    """Replaces the lone surrogates that arguments and JSON can hold, and that no encoder accepts."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def file_name(data: bytes) -> str:
    """Decodes a path from git. Bytes that are not UTF-8 are escaped, so that the name can be stored."""
    return data.decode(errors="backslashreplace")
