from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.config.config import Config
from findings.config.loading import parse_config
from findings.model.errors import FindingsError

CLEAN = "gate:\n  min_severity: high\nproofs:\n  allow: [pytest]\n  timeout: 30\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


def parse(text, encoding="utf-8"):
    return parse_config(text.encode(encoding), "config.yaml")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n"), "utf-16"),
        ("# réglages\n\n---\n" + CLEAN.replace("high", "HIGH") + "\n\nrules:\n  # folders: []\n", "cp1252"),
        (CLEAN.replace("30", '"30"'), "utf-8"),
    ],
)
def test_a_config_as_people_save_it_reads_like_a_clean_one(text, encoding):
    assert parse(text, encoding) == parse(CLEAN) != Config()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gates: {}", "Did you mean `gate`"),
        ("gate:\n  min_severity: huge", "info, low"),
        ("proofs:\n  allow: pytest", "`proofs.allow`: expected a list"),
        ("proofs:\n  timeout: -1", "`proofs.timeout`"),
        ("- a", "expected a mapping"),
        ("gate:\n\tfail_on: open", "spaces, not tabs"),
        ("gate: {}\ngate: {}", "line 2, column 1: the key 'gate' is given twice"),
        ("gate: [", "line 2"),
        ("gate: !!python/object/apply:os.getcwd []", "line 1"),
        (BOMB, "aliases"),
        ("a: &a [*a]", "itself"),
        ("[" * 100_000, "nest"),
        ("- " * 100_000, "levels deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_config_is_refused_with_its_place(text, cause):
    with pytest.raises(FindingsError) as refusal:
        parse(text)
    assert cause in str(refusal.value)


PIECES = [
    "gate",
    "proofs",
    "allow",
    "timeout",
    ": ",
    "\n",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "&a ",
    "*a",
    "!!int ",
    "<<",
    "? ",
    "0x",
    ".inf",
    "\0",
]


@given(st.binary() | st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces).encode()))
def test_any_bytes_give_a_config_or_a_clear_error(data):
    with suppress(FindingsError):
        assert isinstance(parse_config(data, "config.yaml"), Config)
