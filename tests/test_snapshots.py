"""Scripts are written against this output. `UPDATE_SNAPSHOTS=1` accepts a change, which may only add."""

import json
import os
import re

import pytest

from findings.cli.app import COMMANDS
from findings.store import declared, schema
from tests.support.project import ROOT, Project
from tests.support.reference import command_reference
from tests.support.shop import FILES, FIX_EVAL, FIX_SAVE, FIX_SHIPPING, SAVE, apply

_VOLATILE = {
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\dZ)?": "TIME",
    r"(?<!2999-)\b20\d\d-\d\d-\d\d": "DATE",
    r"\bB-[a-z2-7]{12}": "BATCH",
    r"\b[0-9a-f]{40}\b": "COMMIT",
}
_NOT_SNAPSHOTTED = {
    "demo": "prints as `show`",
    "lsp": "speaks its protocol",
    "mcp": "speaks its protocol",
    "replies": "needs a forge",
}
SARIF = {
    "version": "2.1.0",
    "runs": [
        {
            "tool": {"driver": {"name": "linter"}},
            "results": [
                {
                    "ruleId": "magic-number",
                    "message": {"text": "Name this number"},
                    "locations": [
                        {"physicalLocation": {"artifactLocation": {"uri": path}, "region": {"startLine": 18}}}
                    ],
                }
                for path in ("cart.py", "missing.py")
            ],
        }
    ],
}


def assert_unchanged(file, text):
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(text)
    assert text == file.read_text()


def play(folder):
    """Yields the name and the JSON output of each command, along one story."""
    shop = Project.init(folder / "shop")
    shop.commit(FILES)
    remote = Project.init(folder / "shop.git", "--bare")
    shop.git("remote", "add", "origin", remote.path)
    outputs = {}

    def run(name, *arguments, **options):
        outputs[name] = shop.run(*name.split(), *arguments, "--json", **options).json
        return outputs[name]

    rule = run("scan")["findings"][0]["id"]
    review = run("add", *SAVE, "--condition", "Rows are not validated", "--tag", "db")["findings"][0]["id"]
    imported = run("import", "-", stdin=json.dumps(SARIF))
    test = {"condition": "The form is down", "proof": {"kind": "test", "command": "false"}}
    test = shop.findings("import", "-", stdin=json.dumps(test))[0]["id"]
    run("trust", test)
    run("edit", review, "--severity", "high", "--evidence", "Nothing calls validate")
    run("propose", review, "--reason", "false-positive", "--note", "The form does", "--agent", "reviewer")
    run("dismiss", review, "--reason", "accepted-risk", "--note", "Admins only", "--until", "2999-01-01")
    run("list", "--all")
    run("reopen", review)
    run("merge", shop.add("--manual", "Is it up?", condition="Nobody gets mail"), "--into", test)
    run("undo", imported["batch"])
    run("address", review)
    shop.git("switch", "-qc", "fix")
    apply(shop, FIX_EVAL, commit=False)
    apply(shop, FIX_SAVE)
    run("revalidate", "--base", "main")
    run("review", review, "--verdict", "gone")
    run("show", rule)
    run("summary", "--base", "main")
    run("note", "Prices are whole cents", "--agent", "reviewer")
    run("fact set", "db.port", "5433")
    run("fact get", "db.port")
    run("recall", "prices in cents")
    run("brief")
    run("metrics", "--by", "proof")
    run("report", "--output", folder / "report.html")
    run("handover write", folder / "handover.json")
    run("sync")
    run("export")
    run("redact", review)
    run("doctor")
    run("rules test", "python-eval")
    run("rules list")["rules"][1:] = []
    run("init")

    prose = shop.add("cart.py:20", condition="Express shipping is cheaper")
    shop.add("cart.py:20", "--same-as", prose, condition="The price can be negative")
    run("split", prose)
    run("suggest", prose, "--questions", folder / "questions.jsonl")
    shop.replace(*FIX_SHIPPING)
    shop.git("add", "cart.py")
    run("staged")
    run("judge", prose, "--questions", folder / "questions.jsonl")
    return outputs


def shape(value):
    """For output whose values depend on the clock or on the machine: its keys, and the types under them."""
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shape(item) for item in value[:1]]
    return {int: "number", float: "number", str: "text"}.get(type(value), value)


def steady(name, output, folder):
    if name == "export":
        output["log"] = {key: type(value).__name__ for key, value in output["log"].items()}
    if name in ("metrics", "doctor", "judge", "suggest"):
        output = shape(output)
    text = json.dumps(output, indent=2).replace(str(folder), "FOLDER")
    for pattern, placeholder in _VOLATILE.items():
        text = re.sub(pattern, placeholder, text)
    return text + "\n"


@pytest.fixture
def outputs(tmp_path):
    return {name: steady(name, output, tmp_path) for name, output in play(tmp_path).items()}


def test_the_json_of_every_command_is_as_released(outputs):
    commands = {name for names in COMMANDS.values() for name in names}
    assert {name.split()[0] for name in outputs} == commands - _NOT_SNAPSHOTTED.keys()
    for name, text in outputs.items():
        assert_unchanged(ROOT / "tests" / "snapshots" / f"{name.replace(' ', '-')}.json", text)


def test_the_command_reference_is_what_the_commands_say():
    assert_unchanged(ROOT / "docs" / "commands.md", command_reference())


def test_new_stores_get_the_schema_that_sqlmodel_declares():
    heading = "-- Generated from store/tables. Don't edit it by hand.\n"
    assert_unchanged(schema.SQL, heading + schema.STATEMENT_END.join(declared.statements()) + ";\n")
