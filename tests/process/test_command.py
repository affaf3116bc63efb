import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findings.model.errors import FindingsError
from findings.process.allow import allows
from findings.process.command import split


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("pytest -k 'a or b'", ["pytest", "-k", "a or b"]),
        ('go test -run "A|B"', ["go", "test", "-run", "A|B"]),
        (r"grep a\|b x#y", ["grep", "a|b", "x#y"]),
        ("pytest \\\n  tests\r\n", ["pytest", "tests"]),
        ("pytest \\\r\n  tests", ["pytest", "tests"]),
        ("sh -c 'a && b'", ["sh", "-c", "a && b"]),
    ],
)
def test_a_command_is_split_like_a_shell_line(command, words):
    assert split(command) == words


@pytest.mark.parametrize(
    "command",
    ["", " ", "''", "A=1", "a 'b", "a | b", "a&&b", "a; b", "a >x", "a $(b)", "a `b`", "a\nb", "a\0"],
)
def test_what_needs_a_shell_or_names_no_program_is_refused_with_a_way_out(command):
    with pytest.raises(FindingsError) as refusal:
        split(command)
    assert refusal.value.hint


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("ab '\"\\|&;$(`\n#é", max_size=6), max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    assert split(shlex.join(["run", *words])) == ["run", *words]


@pytest.mark.parametrize(
    "command",
    [
        "pytest -q",
        "pytest  '-q' tests/test_a.py::test_b[x=-1] tests/b.py",
        "go test ./...",
        "go test ./cart",
        "make check",
    ],
)
def test_an_entry_followed_by_names_is_allowed(command):
    assert allows(["pytest -q", "go test", "make"], command)


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "pytest -qq",
        "pytest-other -q",
        "./pytest -q",
        "A=1 pytest -q",
        "pytest -q -p plugin",
        "pytest -q tests --basetemp=src",
        "pytest -q @arguments.txt",
        "pytest -q /elsewhere/test_a.py",
        "pytest -q tests/../../test_a.py",
        "pytest -q; other",
        "pytest -q 'open",
        "go test -exec other",
        "go testing",
        "make SHELL=other",
        "make +nightly",
        "make file:///elsewhere",
    ],
)
def test_anything_that_steers_the_runner_is_not_allowed(command):
    assert not allows(["pytest -q", "go test", "make", "", "'"], command)
