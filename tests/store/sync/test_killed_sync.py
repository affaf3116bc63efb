"""A sync that is killed at any point loses nothing, and the next one finishes its work."""

import random
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.shop import EVAL, SAVE
from tests.support.team import REF, event_ids, kept_bytes, query, states, sync

KILLS = 4
AT_STEP = """
import os, signal, sqlite3, subprocess, sys, time
from findings.cli.main import main

last, delay, steps = int(sys.argv[1]), float(sys.argv[2]), []
connect, start = sqlite3.connect, subprocess.Popen.__init__

def step(kind):
    steps.append(kind)
    if len(steps) == last:
        time.sleep(delay)
        os.killpg(0, signal.SIGKILL)

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: step("s"))
    return connection

def started(*arguments, **options):
    start(*arguments, **options)
    step("g")

sqlite3.connect, subprocess.Popen.__init__ = traced, started
code = main(["sync"])
print("".join(steps))
sys.exit(code)
"""
"""Kills a sync and its git processes at an SQL statement, or a moment after git was started."""


def killed_sync(project, step=0, delay=0.0):
    command = [sys.executable, "-c", AT_STEP, str(step), str(delay)]
    return subprocess.run(command, cwd=project.path, capture_output=True, text=True, start_new_session=True)


@pytest.mark.parametrize("redacting", [False, True], ids=["plain", "redacting"])
def test_a_killed_sync_loses_nothing(team, first, second, tmp_path, redacting):
    theirs, secret = second.add(*SAVE), second.add("cart.py:18", condition="A private remark")
    sync(second)
    if redacting:
        sync(first)
        first.run("redact", secret, "--no-sync")
    findings = {theirs, secret, first.add(*EVAL), second.add(condition="A later one")}
    sync(second)
    own, everything = event_ids(first), event_ids(first) | event_ids(second)
    saved = {each.path: shutil.copytree(each.path, f"{each.path}.saved") for each in (first, team.remote)}

    steps, chance = killed_sync(first).stdout.split()[-1], random.Random(redacting)
    for kind in "gs" * (KILLS // 2):
        for folder, copy in saved.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        step = chance.choice([number for number, each in enumerate(steps, 1) if each == kind])
        assert killed_sync(first, step, chance.uniform(0, 0.02)).returncode == -signal.SIGKILL
        assert query(first, "PRAGMA integrity_check") == [("ok",)]
        assert event_ids(first) in (own, everything)
        # A real server is not killed with its client, and so leaves no lock behind.
        (team.remote.path / f"{REF}.lock").unlink(missing_ok=True)

        sync(first)
        shutil.rmtree(tmp_path / "fresh", ignore_errors=True)
        fresh = team.synced_clone("fresh")
        assert event_ids(first) == event_ids(fresh) == everything
        assert states(fresh).keys() == findings
        assert fresh.findings("list") == first.findings("list")
        assert (b"A private remark" in kept_bytes(first) + team.history().encode()) != redacting
