import subprocess
import sys

import pytest

import findings
from findings import FindingsError, Reason, Selection, State, Tracker, Verdict
from tests.support.project import ROOT
from tests.support.shop import FIX_EVAL, apply, undo


def test_one_tracker_sees_each_later_change_of_the_work_tree(shop):
    tracker = Tracker(shop.path)
    finding = tracker.add("cart.py:8", condition="Input reaches eval", rule="python-eval")
    apply(shop, FIX_EVAL)
    assert [(each.was, each.state) for each in tracker.revalidate().changes] == [(State.OPEN, State.RESOLVED)]
    undo(shop, FIX_EVAL)
    assert tracker.revalidate().failing == [finding.id]
    assert shop.show(finding.id)["state"] == tracker.show(finding.id).state == "reappeared"


def test_decisions_carry_the_actor_and_warnings_reach_the_caller(shop):
    warnings = []
    tracker = Tracker(shop.path, actor="triage-script", warn=warnings.append)
    first, again = (tracker.add("cart.py:13", condition="Rows are not validated") for _ in range(2))
    assert (first.created, again.created, again.id) == (True, False, first.id)
    assert "findings edit" in warnings[0]
    [dismissed] = tracker.dismiss(Selection(paths=["cart.py"]), reason=Reason.ACCEPTED_RISK)
    assert dismissed.dismissal.by == "triage-script"
    tracker.reopen(first.id)
    assert tracker.review(first.id, verdict=Verdict.GONE)[0].state is State.RESOLVED


def test_one_string_stands_for_a_list_of_one(shop):
    tracker = Tracker(shop.path)
    finding = tracker.add("cart.py:13", condition="Rows are not validated", tags="checkout")
    assert finding.tags[0] == "checkout"
    assert tracker.edit(finding.id, watch="test_cart.py").watch[0].endswith("test_cart.py")
    assert [each.id for each in tracker.list(Selection(paths="cart.py", tags="checkout"))] == [finding.id]
    assert len(tracker.brief("cart.py").findings) == 1


def test_a_scan_is_exported_imported_and_undone(shop, tmp_path):
    tracker = Tracker(shop.path)
    scanned = tracker.scan(rules="python-eval")
    tracker.export(tmp_path / "export.json")
    other = Tracker(shop.path, db=tmp_path / "other.db")
    other.import_report(tmp_path / "export.json")
    assert other.list() == tracker.list() != []
    tracker.undo(scanned.batch)
    assert tracker.list(everything=True) == []


def test_bad_input_raises_the_one_error(shop):
    with pytest.raises(FindingsError, match=r"nowhere\.py") as raised:
        Tracker(shop.path).add("nowhere.py:1", condition="Something")
    assert raised.value.hint


def test_every_public_name_exists_and_no_other():
    assert [getattr(findings, name).__name__ for name in findings.__all__] == findings.__all__
    assert not hasattr(findings, "Workspace")


def test_a_type_checker_sees_the_parameters_and_results(tmp_path):
    (tmp_path / "script.py").write_text(
        "from findings import Tracker\n"
        "line: str = Tracker().add('a.py', condition='c').created\n"
        "Tracker().show(finding=1)\n"
    )
    # From the root, where the check of the source has left its cache.
    command = [sys.executable, "-m", "mypy", tmp_path / "script.py"]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert 'script.py:2: error: Incompatible types in assignment (expression has type "bool"' in output
    assert "script.py:3: error: Argument" in output
