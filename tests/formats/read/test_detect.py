"""Every format that `import` reads: as people save it, broken, and at random."""

import copy
import json
import random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from findings.formats.read.detect import read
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
}
TEXTS = {
    **{name: json.dumps(value, indent=1, ensure_ascii=False) for name, value in DOCUMENTS.items()},
    "rdjsonl": "\n".join(json.dumps(each, ensure_ascii=False) for each in DIAGNOSTICS),
    "jsonl": "\n".join(json.dumps(each, ensure_ascii=False) for each in ENTRIES),
    "yaml": yaml.safe_dump(ENTRIES, allow_unicode=True),
}
WAYS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: (text.replace("\n", "\r\n") + "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-le"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n") + "\n \n").encode(),
    "a Markdown fence": lambda text: f"\n```json\r\n{text}\r\n```\n".encode(),
    "letter case": lambda text: (
        text.replace("high", "HIGH").replace("error", "Error").replace("ERROR", "error").encode()
    ),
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


def test_a_level_that_sarif_lacks_is_named(shop):
    assert (
        "lacks (blocker)" in shop.run("import", "-", stdin=sarif(result("cart.py", 8, level="blocker"))).err
    )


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
        (TEXTS["json"].replace("high", "huge"), "finding 1"),
        (TEXTS["yaml"] + "- severity: low\n", "`condition`"),
        (TEXTS["yaml"] + "- [\n", "line"),
        ("", "is empty"),
        ("Traceback: it went wrong\n", "`condition`"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\x48", "no text"),
        ("[" * 100_000, "nested too deeply"),
        (
            "a: &a [x, x]\n"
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
        runs = read(text[:start].encode() + data.draw(st.binary(max_size=4)) + text[end:].encode(), "x")
    except FindingsError as error:
        assert str(error).startswith("x")
    else:
        assert all(each.draft.condition.strip() for run in runs for each in run.results)
