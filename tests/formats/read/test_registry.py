"""Every format that `import` reads: as people save it, broken, and at random."""

import copy
import json
import random
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from findings.formats.read.registry import read
from findings.model.draft import Place
from findings.model.errors import FindingsError
from tests.support.scanners import imported, result, sarif

ENTRIES = [
    {
        "condition": "Größe reaches eval",
        "severity": "high",
        "location": {"path": "cart.py", "start_line": 8, "end_line": 8},
        "proof": {"kind": "rule", "pattern": "eval($X)"},
        "tags": ["a"],
    },
    {"condition": "Unchecked", "location": "cart.py::Cart.save", "quote": "return len(rows)"},
]
DIAGNOSTICS = [
    {
        "message": text,
        "severity": "ERROR",
        "source": {"name": "lint"},
        "code": {"value": "E1"},
        "location": {
            "path": "cart.py",
            "range": {"start": {"line": line, "column": 9}, "end": {"line": line}},
        },
    }
    for line, text in ((8, "Größe reaches eval"), (13, "Unchecked"))
]
SARIF = sarif(
    result("cart.py", 8, text="Größe reaches eval", level="error", ruleIndex=0),
    result("cart.py", 13, suppressions=[]),
    rules=[{"id": "E1", "defaultConfiguration": {"level": "note"}, "properties": {"tags": ["security"]}}],
    artifacts=[{"location": {"uri": "cart.py"}}],
    invocations=[{"executionSuccessful": True}],
)
DOCUMENTS = {
    "sarif": json.loads(SARIF),
    "rdjson": {"diagnostics": DIAGNOSTICS},
    "json": {"findings": ENTRIES},
    "codeclimate": [
        {
            "description": each["message"],
            "check_name": "E1",
            "severity": "critical",
            "location": {"path": "cart.py", "lines": {"begin": each["location"]["range"]["start"]["line"]}},
        }
        for each in DIAGNOSTICS
    ],
}
TEXTS = {
    **{name: json.dumps(value, indent=1, ensure_ascii=False) for name, value in DOCUMENTS.items()},
    "rdjsonl": "\n".join(json.dumps(each, ensure_ascii=False) for each in DIAGNOSTICS),
    "jsonl": "\n".join(json.dumps(each, ensure_ascii=False) for each in ENTRIES),
    "yaml": yaml.safe_dump(ENTRIES, allow_unicode=True),
    "checkstyle": """<?xml version="1.0" encoding="UTF-8"?>
        <checkstyle version="4.3"><file name="cart.py">
        <error line="8" column="9" severity="error" message="Größe reaches eval" source="E1"/>
        <error line="13" severity="warning" message="Unchecked" source="E2"/>
        </file></checkstyle>""",
    "csv": "Condition,File,Line,Severity\nGröße reaches eval,cart.py,8,high\nUnchecked,cart.py,13,",
    "lines": "cart.py:8:9: error: Größe reaches eval  [misc]\ncart.py:13: error: Unchecked  [misc]",
}
WAYS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: (text.replace("\n", "\r\n") + "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-le"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n") + "\n \n").encode(),
    "a Markdown fence": lambda text: f"\n```json\r\n{text}\r\n```\n".encode(),
    "letter case": lambda text: re.sub(
        r'(?<=[", ])(high|error|ERROR)(?=["\n])', lambda word: word[0].swapcase(), text
    ).encode(),
}
ODD_VALUES = (
    None,
    True,
    0,
    -1,
    2**40,
    10**30,
    1.5,
    "",
    " ",
    "\0",
    "\ud800",
    "../x",
    "%",
    "{0}",
    [],
    {},
    [[]],
    [None],
)


def test_a_condition_is_the_same_with_combining_accents(shop):
    ids = {imported(shop, f"condition: {text}")["findings"][0]["id"] for text in ("Größe", "Gro\u0308ße")}
    assert len(ids) == 1


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(shop, name):
    clean = imported(shop, TEXTS[name], "--dry-run")["findings"]
    assert [(each["condition"], each["severity"]) for each in clean[:1]] == [("Größe reaches eval", "high")]
    assert len(clean) == 2
    for way, save in WAYS.items():
        found = imported(shop, save(TEXTS[name]), "--dry-run")["findings"]
        assert [each | {"created_at": ""} for each in found] == [
            each | {"created_at": ""} for each in clean
        ], way


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXTS["sarif"][:-40], "cut off"),
        (TEXTS["jsonl"][:-9], "line 2"),
        (TEXTS["rdjsonl"].replace("\n", "\n{,}\n"), "line 2, column 2"),
        (TEXTS["sarif"].replace('"startLine": 13', '"startLine": []'), "results[1]"),
        (TEXTS["sarif"].replace("2.1.0", "1.0.0"), "SARIF 1.0.0"),
        (TEXTS["json"].replace('"high"', "[]"), "finding 1"),
        (TEXTS["checkstyle"][:-20], "cut off"),
        (TEXTS["codeclimate"].replace('"begin": 13', '"begin": []'), "issue 2"),
        (TEXTS["csv"] + '\n"Cut off,cart.py', "line 4"),
        (TEXTS["csv"] + "\nToo, many,cart.py,3,low", "line 4 has more cells"),
        (TEXTS["csv"].replace("13", "soon"), "line 3: the start line 'soon'"),
        ("<testsuite><testcase/></testsuite>", "Checkstyle XML"),
        ('[{"type": "convention", "line": 1, "message": "Missing"}]', "SARIF"),
        ("12:30:45: started\n2024-05-01T12:30:46: done\n", "SARIF"),
        (TEXTS["yaml"] + "- severity: low\n", "`condition`"),
        (TEXTS["yaml"] + "- [\n", "line"),
        ("", "is empty"),
        ("Traceback: it went wrong\n", "`condition`"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\x48", "not a text file"),
        ("[" * 100_000, "nested too deeply"),
        (
            "condition: &a [x, x]\n"
            + "".join(f"{'a' * n}: &{'a' * n} [*{'a' * (n - 1)}, *{'a' * (n - 1)}]\n" for n in range(2, 40)),
            "aliases",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_exits_2_names_the_place_and_changes_nothing(shop, text, cause):
    result = shop.run("import", "-", stdin=text, code=2)
    assert cause in result.err
    assert shop.findings("list", "--all") == []


def spoilt(document, chance):
    """A copy in which one value, at any depth, is odd or missing."""
    parent = document = copy.deepcopy(document)
    while True:
        key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if isinstance(parent[key], dict | list) and parent[key] and chance.random() < 0.85:
            parent = parent[key]
        elif chance.random() < 0.2:
            del parent[key]
            return document
        else:
            parent[key] = chance.choice(ODD_VALUES)
            return document


@pytest.mark.parametrize("name", DOCUMENTS)
def test_any_odd_value_gives_findings_or_a_clear_error(shop, name):
    chance, codes = random.Random(name), set()
    for _ in range(60):
        text = json.dumps(spoilt(DOCUMENTS[name], chance))
        run = shop.run("import", "-", "--dry-run", stdin=text, code=None)
        assert "bug" not in run.err, text
        codes.add(run.code)
    assert codes == {0, 2}


@given(st.sampled_from(list(TEXTS.values())), st.data())
def test_any_edit_of_the_bytes_gives_a_report_or_a_clear_error(text, data):
    start, end = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    try:
        runs = read(
            text[:start].encode() + data.draw(st.binary(max_size=4)) + text[end:].encode(), "report.txt"
        )
    except FindingsError as error:
        assert "report.txt" in str(error)
    else:
        assert all(each.draft.condition.strip() for run in runs for each in run.results)


def test_joined_reports_of_several_formats_are_all_read():
    joined = "\n".join(TEXTS[name] for name in ("sarif", "rdjsonl", "jsonl", "codeclimate", "sarif"))
    assert [len(run.results) for run in read(joined.encode(), "x")] == [2] * 5


def test_yaml_that_quotes_a_compiler_and_output_that_quotes_yaml_keys_are_told_apart():
    review = "- condition: Wrong type\n  evidence: |\n    a.py:1: error: Wrong  [misc]\n"
    output = "a.py:2:5: error: Wrong  [misc]\n    condition: int = ''\n    ^\n"
    assert [read(text.encode(), "x")[0].tool for text in (review, output)] == [None, "mypy"]


def test_the_format_can_be_named():
    [run] = read(b"message\nIt leaks\n", "x", input_format="TSV")
    assert [each.draft.condition for each in run.results] == ["It leaks"]
    with pytest.raises(FindingsError, match="Unknown input format 'pdf'"):
        read(b"x", "x", input_format="pdf")


@pytest.mark.parametrize("name", ["sarif", "rdjson", "codeclimate", "checkstyle", "csv", "lines", "native"])
def test_naming_the_wrong_format_gives_an_error(name):
    with pytest.raises(FindingsError, match=r"^x"):
        read(TEXTS["lines" if name == "csv" else "csv"].encode(), "x", input_format=name)


def test_a_native_finding_names_further_places():
    text = "condition: Both disagree\nlocation: a.py:1\nalso: ['b.py:2-3', {path: c.py, Start-Line: 4}]"
    [run] = read(text.encode(), "x")
    assert run.results[0].draft.also == (Place("b.py", 2, 3), Place("c.py", 4, 4))


def test_a_list_of_reviewdogs_diagnostics_is_read_but_not_another_tools_own_json():
    [run] = read(b'[{"message": "Bad", "severity": "ERROR.", "location": {"path": "a.py"}}]', "x")
    assert [(each.path, each.draft.severity) for each in run.results] == [("a.py", "high")]
    with pytest.raises(FindingsError, match="not in a known format"):
        read(b'{"file": "a.py", "line": 2, "message": "Bad", "code": "misc"}', "x")
