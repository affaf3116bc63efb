"""A proof of a kind that a later release added is kept and left alone."""

import pytest

from findings.model.events import Edited
from findings.workspace.workspace import Workspace
from tests.support.shop import EVAL, FIX_EVAL, apply
from tests.support.team import event_ids

LATER_PROOF = {"kind": "fuzz", "target": "discount", "seconds": 30}


@pytest.fixture
def finding(shop):
    finding = shop.add(*EVAL)
    with Workspace(shop.path) as ws:
        changes = ws.changes()
        changes.add([Edited(subject=finding, proof=ws.store.bodies.put(LATER_PROOF))])
        changes.commit()
    return finding


def test_it_is_shown_by_its_kind(shop, finding):
    assert shop.show(finding)["proof"] == {"kind": "fuzz"}
    shown = shop.run("show", finding).out
    assert "fuzz (needs a later release of findings)" in shown and "[redacted]" not in shown


@pytest.mark.parametrize("command", ["revalidate", "scan", "summary", "list", "metrics", "doctor"])
def test_no_command_changes_its_state_or_writes_about_it(shop, finding, command):
    apply(shop, FIX_EVAL)
    before = event_ids(shop)
    shop.run(command)
    assert event_ids(shop) == before
    assert shop.show(finding)["state"] == "open"


def test_a_run_says_that_it_was_not_checked(shop, finding):
    assert "Left 1 finding unchecked" in shop.run("revalidate").err


@pytest.mark.parametrize("change", [("review", "--verdict", "gone"), ("edit", "--at", "cart.py:7")])
def test_what_would_need_its_proof_is_refused(shop, finding, change):
    before = event_ids(shop)
    assert "needs a later release" in shop.run(change[0], finding, *change[1:], code=2).err
    assert event_ids(shop) == before


def test_it_can_be_dismissed_and_is_exported_whole(shop, finding):
    assert shop.findings("dismiss", finding, "--reason", "accepted-risk")[0]["state"] == "dismissed"
    bodies = shop.run("export").json["log"]["bodies"].values()
    assert '{"kind":"fuzz","seconds":30,"target":"discount"}' in bodies
