import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.text.decoding import decode, is_binary, well_formed

TEXT = "name: café €\nsecond line\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    data = (TEXT * 20).replace("€", "").replace("\n", line_end).encode(encoding)
    assert (decode(data), is_binary(data)) == ((TEXT * 20).replace("€", ""), False)


def test_an_image_is_binary():
    assert is_binary(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0")


@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode(data)
    assert text.encode().decode() == text


def test_an_argument_that_is_not_utf8_can_be_stored():
    assert well_formed("caf\udce9") == "caf\ufffd"
