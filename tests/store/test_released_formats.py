"""What a release stored opens whole. The fixtures are never written again: mend the code, not them."""

import json
import shutil
from typing import get_args

import pytest

from findings.model.events import FORMAT, AnyEvent
from tests.support.project import ROOT, Project
from tests.support.shop import FIX_EVAL, FIX_SHIPPING, apply
from tests.support.team import event_ids, query

FIXTURES = [ROOT / "tests" / "fixtures" / f"format-{number}" for number in range(1, FORMAT + 1)]
FOR_PEOPLE = {"why", "next_step", "text"}
"""Keys whose wording a release may change."""


def from_store(clone, fixture):
    clone.store.parent.mkdir()
    shutil.copy(fixture / "findings.db", clone.store)


def from_log(clone, fixture):
    clone.run("sync", "--pull-only")


def from_export(clone, fixture):
    clone.run("import", fixture / "export.json")


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def fixture(request):
    return request.param


@pytest.fixture(params=[from_store, from_log, from_export])
def clone(request, fixture, tmp_path):
    """Without old commits, so that the stored anchors have to be enough."""
    Project(tmp_path).git("clone", "-q", "--mirror", fixture / "remote.bundle", "remote.git")
    clone = Project(tmp_path / "remote.git").clone(tmp_path / "shop", "--depth", "1", "--branch", "main")
    request.param(clone, fixture)
    return clone


def as_released(now, then):
    """`now` without the keys that were added since, and with the old wording."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: then[key] if key in FOR_PEOPLE else as_released(now[key], then[key]) for key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def test_every_finding_note_and_fact_is_there(clone, fixture):
    assert event_ids(clone) == json.loads((fixture / "export.json").read_text())["log"]["events"].keys()
    released = json.loads((fixture / "shown.json").read_text())
    assert {each["id"] for each in clone.findings("list", "--all")} == {each["id"] for each in released}
    for then in released:
        assert as_released(clone.show(then["id"]), then) == then
    assert clone.run("fact", "get", "db.port").out == "5433\n"
    assert clone.run("recall", "prices", "--json").json["results"][0]["text"] == "Prices are whole cents"
    clone.run("doctor")


def test_the_stored_anchors_and_proofs_go_on_working(clone):
    ids = {each["condition"].split()[0]: each["id"] for each in clone.findings("list", "--all")}
    clone.run("trust", ids["Express"])
    apply(clone, FIX_EVAL, commit=False)
    clone.replace("cart.py", *FIX_SHIPPING[:0:-1])
    clone.replace("run.py", "def run(", "def launch(")
    clone.git("mv", "cart.py", "basket.py")
    clone.git("mv", "run.py", "launcher.py")
    clone.commit()
    after = clone.revalidate()
    states = {word: after[ids[word]]["state"] for word in ("La", "Express", "Rows", "Name", "Debug")}
    assert list(states.values()) == ["resolved", "reappeared", "resolved", "open", "dismissed"]
    [moved] = [each for each in after.values() if each["proof"].get("rule") == "python-exec"]
    assert (moved["state"], moved["location"]["symbol"]) == ("open", "launch")


def test_a_store_keeps_what_never_leaves_its_clone(project, fixture):
    from_store(project, fixture)
    project.run("doctor", "--rebuild", code=None)
    assert query(project, "SELECT command FROM trusted_commands") == [("sh check.sh",)]
    assert query(project, "SELECT query FROM search_events") == [("prices",)]
    assert "Please review the cart" in project.run("recall", "cart", "--include-noise").out


def test_every_kind_of_event_that_was_released_is_still_known():
    events = json.loads((FIXTURES[-1] / "export.json").read_text())["log"]["events"].values()
    kinds = {kind.__struct_config__.tag for kind in get_args(AnyEvent)}
    assert {json.loads(each)["kind"] for each in events} <= kinds
