import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.text.decoding import decode, is_binary, well_formed

PADDING = "def step(order):\n    return order.total\n" * 300
UNICODE = ["é\n", "año\n", "x = 'ÀÉÎÕÜ ±×÷'\n", "name: café €\nsecond line\n", "# coding: cp437\nø = 1\n"]
TEXTS = {
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-32"], (*UNICODE, "价格", "s = '😀'\n")),
    **dict.fromkeys(["utf-16-le", "utf-16-be"], UNICODE),
    "cp1252": [*UNICODE, "“quoted” – œuvre…\n", "\xa0m"],
    "latin-1": [*UNICODE[:3], "\x81\x8d\x80 are not all in Windows-1252\n"],
}


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    for short in TEXTS[encoding]:
        for text in (short, short + " ", short + PADDING, PADDING + short, PADDING + short + PADDING):
            for line_end in ("\n", "\r\n", "\r"):
                data = text.replace("\n", line_end).encode(encoding)
                assert (decode(data), is_binary(data)) == (text, False)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (codecs.BOM_UTF16_BE + "café\n".encode("utf-16-be"), "café\n"),
        (codecs.BOM_UTF32_BE + "café\n".encode("utf-32-be"), "café\n"),
        (codecs.BOM_UTF8 + "café\n".encode("cp1252"), "café\n"),
        ("café\n".encode("utf-16") + b"\n", "café\n\ufffd"),
        ("# Привет, мир\n".encode("cp1251"), "# Ïðèâåò, ìèð\n"),
        ("† ".encode() + b"\xe9", "â€\xa0 é"),
    ],
)
def test_unusual_files_give_the_text_that_stored_anchors_hold(data, text):
    assert (decode(data), is_binary(data)) == (text, False)


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0",
        bytes(range(256)) * 40,
        b"const separator = '\0';\n",
        b"const separator = '\0';\n\n" + PADDING.encode(),
    ],
    ids=["image", "every byte", "short source", "long source"],
)
def test_zero_bytes_that_no_encoding_explains_make_a_file_binary(data):
    assert is_binary(data)


@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode(data)
    assert text.encode().decode() == text


def test_an_argument_that_is_not_utf8_can_be_stored():
    assert well_formed("caf\udce9") == "caf\ufffd"
