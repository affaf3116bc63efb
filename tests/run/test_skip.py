"""Skipping what has not changed, and reading what was cached, must never change a result."""

import random
import shutil
import sqlite3
from contextlib import closing

import msgspec
import pytest

from findings.query.present import present
from findings.run.locate import locate
from findings.run.observe import Observer
from findings.run.prove import prove
from findings.workspace.workspace import Workspace
from tests.support.shop import EVAL, FIX_EVAL, FIX_SAVE, SAVE


def toggle(project, fix):
    _, old, new = fix
    for file in project.path.glob("*.py"):
        text = file.read_text()
        file.write_text(text.replace(new, old) if new in text else text.replace(old, new))


def move(project):
    old, new = ("cart.py", "basket.py") if (project.path / "cart.py").exists() else ("basket.py", "cart.py")
    project.git("mv", old, new)


def shift(project):
    file = next(path for name in ("cart.py", "basket.py") if (path := project.path / name).exists())
    file.write_text("\n" + file.read_text())


def switch(project, chance):
    project.commit()
    project.git("switch", "-q", "-C", chance.choice(["main", "topic"]), chance.choice(["main", "HEAD~1"]))


def proved_from_scratch(project, store):
    """The state and the place of each finding when every one is located and proved."""
    with Workspace(project.path, db=store) as ws:
        located = locate(ws.snapshot, list(ws.snapshot.findings.statuses().values()))
        outcomes, observer = prove(ws.snapshot, located), Observer(ws.snapshot)
        findings = present(ws.snapshot, [observer.observe(each, outcomes[each.id]).after for each in located])
    return {each.id: (each.state, msgspec.to_builtins(each.location)) for each in findings}


@pytest.mark.parametrize("seed", range(3))
def test_a_cached_run_gives_the_same_results_as_a_cold_one(shop, tmp_path, seed):
    chance = random.Random(seed)
    ids = [
        shop.add(*EVAL),
        shop.add(*SAVE),
        shop.add("cart.py:8", "--rule", "python-eval", condition="Another"),
    ]
    actions = [
        lambda: toggle(shop, FIX_EVAL),
        lambda: toggle(shop, FIX_SAVE),
        lambda: move(shop),
        lambda: shift(shop),
        lambda: shop.write({"notes.txt": str(chance.random())}),
        lambda: shop.run("review", chance.choice(ids), "--verdict", chance.choice(["holds", "gone"])),
        lambda: switch(shop, chance),
    ]
    for _ in range(16):
        chance.choice(actions)()
        if chance.random() < 0.7:
            shop.commit()
        cold_store = shutil.copy(shop.store, tmp_path / "cold.db")
        with closing(sqlite3.connect(cold_store, isolation_level=None)) as connection:
            connection.execute("DELETE FROM cache")
        cold = proved_from_scratch(shop, cold_store)
        assert {key: (each["state"], each["location"]) for key, each in shop.revalidate().items()} == cold
