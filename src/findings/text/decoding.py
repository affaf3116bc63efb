"""Bytes to text, for files as editors and shells really save them."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 4096


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE]
    if b"\0" not in sample:
        return None
    # UTF-16 without a mark: mostly ASCII, so every other byte is zero.
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) * 0.35 and min(even, odd) < len(sample) * 0.02:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def is_binary(data: bytes) -> bool:
    return b"\0" in data[: 2 * _SAMPLE] and _wide_encoding(data) is None


def decode(data: bytes) -> str:
    """UTF-8, UTF-16, UTF-32, Windows-1252 or Latin-1, without a mark and with `\\n` line ends."""
    if encoding := _wide_encoding(data):
        text = data.decode(encoding, "replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            try:
                text = data.decode("cp1252")
            except UnicodeDecodeError:
                text = data.decode("latin-1")
    if "\r" not in text:
        return text
    # A lone CR ends a line only in a file that has no other line ends: git and editors count the same.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def well_formed(text: str) -> str:
    """Text from arguments or JSON without the lone surrogates that no encoder accepts."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def file_name(data: bytes) -> str:
    """A path from git. Bytes that are not UTF-8 are spelt out, so that the name can be stored."""
    return data.decode(errors="backslashreplace")
