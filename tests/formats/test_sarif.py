"""SARIF in and out, against the official schema and Microsoft's samples."""

import json

import jsonschema
import pytest

from findings.formats.read.registry import read
from tests.support.project import shared
from tests.support.scanners import imported, result, sarif
from tests.support.shop import EVAL, FIX_EVAL, SAVE, apply


def sample(name):
    [run] = read(shared("sarif", f"{name}.sarif").read_bytes(), name)
    return run


def test_what_list_writes_passes_the_schema(shop):
    schema = json.loads(shared("sarif", "sarif-schema-2.1.0.json").read_text())
    shop.commit({"my app/größe.py": "x = 1\n"})
    shop.add(*EVAL)
    shop.add("my app/größe.py", "--tag", "a", "--tag", "a")
    shop.add(condition="No place")
    shop.run("dismiss", shop.add(*SAVE), "--reason", "accepted-risk")
    imported(shop, sarif(result("cart.py", 20)))
    apply(shop, FIX_EVAL)
    shop.revalidate()
    log = shop.run("list", "--all", "--format", "sarif").json
    jsonschema.Draft4Validator(schema, format_checker=jsonschema.FormatChecker()).validate(log)
    assert sorted(each["kind"] for each in log["runs"][0]["results"]) == ["fail"] * 4 + ["pass"]


@pytest.mark.parametrize(
    ("name", "ran"),
    [("run-empty-results", True), ("run-no-results", False), ("run-failed-invocation", False)],
)
def test_only_an_empty_list_is_a_clean_run(name, ran):
    assert (sample(name).failure is None) == ran


def test_messages_levels_and_suppressions_follow_the_standard():
    assert [each.draft.condition for each in sample("message-with-arguments").results] == [
        "Variable 'x' was used without being initialized."
    ]
    assert [each.level for each in sample("default-rule-configuration").results] == ["error", "warning"]
    silenced = [at for at, each in enumerate(sample("suppressions").results) if each.draft.silenced]
    assert silenced == [1, 2, 4, 6, 7]
    assert len(sample("baseline").results) == 3


def test_every_sample_is_imported_or_accounted_for(shop):
    for file in shared("sarif").glob("*.sarif"):
        answer = imported(shop, file.read_bytes())
        results = [each for run in read(file.read_bytes(), file.name) for each in run.results]
        assert len(answer["findings"]) + len(answer["unplaced"]) == len(results), file.name
