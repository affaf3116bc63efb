import re
import shlex
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from findings.actions.setup.doctor import doctor
from findings.workspace.workspace import Workspace
from tests.support.project import PYTHON
from tests.support.shop import EVAL, SAVE
from tests.support.team import event_ids, query, states, sync

FAILS = f'{PYTHON} -c "raise SystemExit(1)"'
RULE = "id: own-eval\nlanguage: python\nmessage: No eval\nrule:\n  pattern: eval($X)\n"


def complaints(project, *options, code=0):
    """What is not ok, as one text for each check and status."""
    answer = project.run("doctor", "--json", *options, code=code).json
    assert answer["ok"] == (code == 0)
    return {
        (each["name"], each["status"]): " ".join([each["message"], each["hint"] or "", *each["details"]])
        for each in answer["checks"]
        if each["status"] != "ok"
    }


def test_a_healthy_clone_passes_every_check_and_is_not_written_to(first):
    first.add(*EVAL)
    sync(first)
    before = first.store.read_bytes()
    checks = first.run("doctor", "--json").json["checks"]
    names = ("store", "config", "rules", "trust", "depth", "sync")
    assert [(each["name"], each["status"]) for each in checks] == [(name, "ok") for name in names]
    assert first.store.read_bytes() == before


def test_it_creates_no_store(shop):
    assert complaints(shop) == complaints(shop, "--rebuild") == {}
    assert not shop.store.exists()


DAMAGE = {
    "overwritten": lambda data: b"Something else entirely. " * 100,
    "cut off": lambda data: data[: len(data) // 2],
    "scrambled": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    "an event": lambda data: data.replace(b'"severity":"medium"', b'"severity":"mediun"'),
    "a body": lambda data: data.replace(b"Something is wrong", b"Something is right"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_store_is_named_and_left_untouched(first, damage):
    first.add(*EVAL)
    damaged = DAMAGE[damage](first.store.read_bytes())
    first.store.write_bytes(damaged)
    for options in ((), ("--rebuild",)):
        found = complaints(first, *options, code=2)
        assert f"{first.store} is damaged" in found["store", "problem"]
        assert ("sync", "skipped") in found
    assert first.store.read_bytes() == damaged


@pytest.mark.parametrize("source", ["remote", "export"])
def test_its_advice_restores_a_damaged_store(first, tmp_path, source):
    first.add(*EVAL)
    first.run("dismiss", first.add(*SAVE), "--reason", "accepted-risk", "--note", "Only staff can")
    before, export = first.findings("list", "--all"), tmp_path / "export"
    sync(first) if source == "remote" else export.write_text(first.run("export").out)
    first.store.write_bytes(DAMAGE["cut off"](first.store.read_bytes()))
    advice = complaints(first, code=2)["store", "problem"]
    commands = [shlex.split(each.replace("FILE", str(export))) for each in re.findall("`(.+?)`", advice)]
    (_, *paths), by_sync, by_import = commands[:3]
    shutil.move(*paths)
    first.run(*(by_sync if source == "remote" else by_import)[1:])
    assert first.findings("list", "--all") == before
    assert ("store", "problem") not in complaints(first)


@pytest.mark.parametrize(
    "harm",
    [
        "DROP TABLE cache",
        "DROP TABLE remote_files",
        "DROP INDEX ix_events_subject",
        "UPDATE events SET subject = 'F-other' WHERE kind = 'observed'",
    ],
)
def test_rebuild_makes_derived_tables_anew_and_changes_no_event(first, harm):
    finding = first.add(*EVAL)
    sync(first)
    before = first.show(finding), event_ids(first)
    query(first, harm)
    assert "--rebuild" in complaints(first, code=2)["store", "problem"]
    assert complaints(first, "--rebuild") == {}
    assert (first.show(finding), event_ids(first)) == before
    assert sync(first)["sent"] == 0
    assert finding in first.run("recall", "wrong").out


def test_a_missing_body_is_counted_and_comes_back_with_a_rebuild_and_a_sync(first):
    finding = first.add(*EVAL, condition="Lost words")
    sync(first)
    query(first, "DELETE FROM bodies WHERE raw LIKE '%Lost words%'")
    warning = complaints(first)["store", "warning"]
    assert "lacks 1 body" in warning
    for command in re.findall("`findings (.+?)`", warning):
        first.run(*command.split())
    assert (first.show(finding)["condition"], complaints(first)) == ("Lost words", {})


def test_a_wrong_config_is_a_problem_and_the_store_is_still_checked(shop):
    shop.add(*EVAL)
    shop.write({".findings/config.yaml": "sync:\n  remot: origin\n"})
    found = complaints(shop, code=2)
    assert "remot" in found["config", "problem"]
    assert {name for name, _ in found} == {"config", "rules", "trust", "sync"}


def test_a_broken_rule_is_a_problem_and_a_missing_one_a_warning(shop):
    shop.commit({".findings/rules/own.yml": RULE})
    shop.add("cart.py:8", "--rule", "own-eval")
    shop.write({".findings/rules/own.yml": "id: [own-eval\n"})
    assert "own.yml" in complaints(shop, code=2)["rules", "problem"]
    shop.write({".findings/rules/own.yml": None})
    assert "own-eval: 1 finding" in complaints(shop)["rules", "warning"]


def test_a_command_that_waits_for_trust_is_shown(first, second):
    finding = first.add("cart.py:20", "--test", FAILS)
    sync(first)
    sync(second)
    assert f"{finding}: {FAILS}" in complaints(second)["trust", "warning"]
    second.run("trust", finding)
    assert complaints(second) == {}


def test_a_shallow_clone_is_told_how_to_get_its_history(team, first):
    first.commit()
    first.git("push", "-q")
    assert "--unshallow" in complaints(team.synced_clone("job", "--depth", "1"))["depth", "warning"]


def test_it_says_when_the_last_sync_was_and_what_waits(first):
    first.add(*EVAL)
    assert "never synced" in complaints(first)["sync", "warning"]
    sync(first)
    first.add(*SAVE)
    assert "2 events to send" in first.run("doctor").out
    with Workspace(first.path, now=datetime.now(UTC) + timedelta(days=30)) as ws:
        assert doctor(ws)[-1].status == "warning"


def test_a_redaction_that_has_not_left_is_a_warning(first):
    finding = first.add(*EVAL)
    sync(first)
    first.run("redact", finding, "--no-sync")
    assert "redaction has not reached" in complaints(first)["sync", "warning"]
    sync(first)
    assert (complaints(first), states(first)) == ({}, {finding: "open"})
