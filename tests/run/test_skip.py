"""Skipping what has not changed, and reading what was cached, must never change a result."""

import random
import shutil
import sqlite3
from contextlib import closing
from math import inf

import pytest

from findings.run import pipeline
from findings.workspace import overview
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


@pytest.mark.parametrize("seed", range(4))
def test_a_cached_run_gives_the_same_results_as_a_cold_one(shop, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(overview, "SHORT_HISTORY", -inf)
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
        with monkeypatch.context() as patch:
            patch.setattr(pipeline, "is_current", lambda snapshot, status: False)
            patch.setattr(overview, "SHORT_HISTORY", inf)
            listed = shop.findings("list", "--all", "--db", cold_store)
            cold = shop.revalidate("--db", cold_store)
        assert shop.findings("list", "--all") == listed
        assert shop.revalidate() == cold
