import json

import pytest

from tests.support.shop import EVAL, FIX_EVAL, SAVE, apply, undo
from tests.support.team import event_ids


@pytest.fixture
def lived(shop):
    """With a reappeared, a dismissed and an uncommitted finding, and a fact."""
    shop.add(*EVAL)
    shop.run("dismiss", shop.add(*SAVE), "--reason", "accepted-risk", "--note", "Größe")
    for step in (apply, undo):
        step(shop, FIX_EVAL)
        shop.revalidate()
    shop.write({"new.py": "exec(x)\n"})
    shop.add("new.py:1")
    shop.run("fact", "set", "port", "8080")
    return shop


def everything(project, *options):
    ids = [each["id"] for each in project.findings("list", "--all", *options)]
    return [project.findings("show", each, *options) for each in ids]


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: json.dumps(json.loads(text), indent=4).encode("utf-16")]
)
def test_an_empty_store_gets_the_same_ids_states_and_histories(lived, tmp_path, saved):
    export, other = saved(lived.run("export").out), ("--db", tmp_path / "other.db")
    lived.run("import", "-", *other, stdin=export)
    assert everything(lived, *other) == everything(lived) and len(everything(lived)) == 3
    assert lived.run("fact", "get", "port", *other).out == "8080\n"
    assert lived.run("import", "-", *other, stdin=export).out.startswith("Took 0 new events")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut off"),
        (lambda text: text.replace("accepted-risk", "false-positive"), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"version": 2}), "newer release"),
    ],
)
def test_a_harmed_export_is_refused_whole(lived, tmp_path, harm, cause):
    clone = lived.clone(tmp_path / "clone")
    clone.add(*EVAL)
    before = event_ids(clone)
    assert cause in clone.run("import", "-", stdin=harm(lived.run("export").out), code=2).err
    assert event_ids(clone) == before
