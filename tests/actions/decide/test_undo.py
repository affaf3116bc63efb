import json

from tests.support.scanners import imported, result, sarif
from tests.support.shop import EVAL, FIX_EVAL, apply
from tests.support.team import Team, query, states, sync

JUNK = json.dumps([{"condition": f"Junk {line}", "location": f"cart.py:{line}"} for line in (3, 13)])


def test_a_bots_junk_leaves_lists_search_and_metrics(shop):
    kept = shop.add(*EVAL)
    before = shop.run("metrics", "--json").json["overall"]["precision"]
    junk = imported(shop, JUNK, "--agent", "bot")
    shop.run("dismiss", junk["created"][0], "--reason", "false-positive")
    assert shop.run("undo", junk["batch"], "--dry-run", "--json").json["retracted"] == sorted(junk["created"])
    assert len(states(shop)) == 3
    shop.run("undo", junk["batch"][2:8].upper())
    assert states(shop) == {kept: "open"}
    assert shop.run("metrics", "--json").json["overall"]["precision"] == before
    assert shop.run("recall", "junk", "--json").json["results"] == []
    assert len(imported(shop, JUNK)["created"]) == 2


def test_a_finding_that_somebody_else_reported_too_lives_on(shop):
    junk = imported(shop, JUNK, "--agent", "bot")
    shared = shop.add("cart.py:13", "--agent", "other", condition="Junk 13")
    shop.run("undo", junk["batch"])
    assert states(shop) == {shared: "open"}


def test_a_closure_by_a_wrong_report_is_taken_back_in_every_clone(shop, tmp_path):
    apply(shop, FIX_EVAL)
    team = Team(tmp_path, shop)
    first = team.clone("first")
    [finding] = imported(first, sarif(result("cart.py", 8)))["created"]
    first.commit({"cart.py": first.read("cart.py").replace("float(", "int(")})
    first.git("push", "-q")
    wrong = imported(first, sarif(), "--scope", ".")["batch"]
    sync(first)
    second = team.synced_clone("second")
    assert states(second) == {finding: "resolved"}
    first.run("undo", wrong)
    sync(first)
    sync(second)
    assert second.state_after_run(finding) == "pending-revalidation"


def test_without_a_batch_it_lists_them_and_an_undo_cannot_be_undone(shop):
    batch = imported(shop, JUNK)["batch"]
    assert batch in shop.run("undo").out
    shop.run("undo", batch)
    assert shop.run("undo", "--json").json["batches"] == []
    [(latest,)] = query(shop, "SELECT batch FROM events WHERE kind = 'retracted'")
    assert "cannot be undone" in shop.run("undo", latest, code=2).err
    assert "no batch" in shop.run("undo", "B-zzzz", code=2).err
