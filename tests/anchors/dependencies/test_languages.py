"""For each language, a table of edits and of what each is to a finding.

A file in `cases` holds source files, each after a line `=== PATH`. After `=== edits` come rows of the form
`effect: old ==> new`. A file may hold several such scenes.
"""

import re
from pathlib import Path

import pytest

from findings.syntax.languages import LANGUAGES, language_of
from tests.anchors.dependencies.changes import changes, effect

CODE = [language for language in LANGUAGES if not language.is_data]


def scenes(text):
    files = {}
    _, *sections = re.split(r"^=== (\S+)\n", text, flags=re.M)
    for name, content in zip(sections[::2], sections[1::2], strict=True):
        if name == "edits":
            yield files, [row.split(": ", 1) for row in content.splitlines() if row]
            files = {}
        else:
            files[name] = content


CASES = [
    (table.stem, files, expected, edit)
    for table in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for files, rows in scenes(table.read_text())
    for expected, edit in rows
]


@pytest.mark.parametrize(
    ("files", "expected", "edit"), [pytest.param(*case[1:], id=f"{case[0]}: {case[3]}") for case in CASES]
)
def test_the_effect_of_an_edit(files, expected, edit):
    assert effect(changes(files, edit)) == expected


@pytest.mark.parametrize("language", CODE, ids=lambda language: language.name)
def test_every_language_has_cases_of_each_kind(language):
    tables = [case for case in CASES if language_of(next(iter(case[1]))) is language]
    assert {case[2] for case in tables} >= {"flagged", "feeds", "guards", "uses", "callee", "nearby"}
