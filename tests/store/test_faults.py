"""Whatever goes wrong, nothing is lost or half written."""

import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.support.project import FINDINGS, PYTHON
from tests.support.shop import EVAL

COUNT = 120
AT_STATEMENT = """
import os, sqlite3, sys
from findings.cli.main import main

remaining, signal, connect = int(sys.argv[1]), int(sys.argv[2]), sqlite3.connect

def trace(statement):
    global remaining
    remaining -= 1
    if remaining == 0:
        os.kill(os.getpid(), signal)

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(trace)
    return connection

sqlite3.connect = traced
code = main(sys.argv[3:])
print(-remaining, file=sys.stderr)
sys.exit(code)
"""
"""Runs the command and signals it at its n-th SQL statement, which a timer could hardly hit."""


def signalled(project, statement, number, *arguments):
    command = [sys.executable, "-c", AT_STATEMENT, str(statement), str(number), *map(str, arguments)]
    return subprocess.run(command, cwd=project.path, capture_output=True, text=True)


def integrity(project):
    with closing(sqlite3.connect(project.store)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchone()[0]


def after_sql(data, script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(data)
        connection.executescript(script)
        return connection.serialize()


def summary(project):
    listed = project.findings("list", "--all")
    return sorted((each["id"], each["condition"], each["state"], str(each["location"])) for each in listed)


@pytest.fixture
def report(shop, tmp_path):
    """Many findings to import, into a store that has one already."""
    shop.commit({"many.py": "".join(f"value_{n} = compute({n})\n" for n in range(COUNT))})
    shop.add(*EVAL)
    rows = (
        {"condition": f"Claim {n}", "location": {"path": "many.py", "start_line": n + 1}}
        for n in range(COUNT)
    )
    (tmp_path / "report.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "report.jsonl"


def test_twelve_processes_write_at_once_to_a_store_that_does_not_exist_yet(shop):
    commands = ([*FINDINGS, "add", f"cart.py:{n + 1}-14", "--condition", f"Claim {n}"] for n in range(12))
    writers = [subprocess.Popen(each, cwd=shop.path, stdout=subprocess.DEVNULL) for each in commands]
    assert [writer.wait() for writer in writers] == [0] * 12
    assert sorted(each["condition"] for each in shop.findings("list")) == sorted(
        f"Claim {n}" for n in range(12)
    )

    ids = [each["id"] for each in shop.findings("list")]
    commands = ([*FINDINGS, "dismiss", each, "--reason", "accepted-risk"] for each in ids)
    writers = [subprocess.Popen(each, cwd=shop.path, stdout=subprocess.DEVNULL) for each in commands]
    assert [writer.wait() for writer in writers] == [0] * 12
    assert (len(shop.findings("list", "--state", "dismissed")), integrity(shop)) == (12, "ok")


@pytest.mark.parametrize("command", ["import", "revalidate"])
def test_a_kill_at_a_random_point_leaves_all_or_nothing(shop, report, command):
    arguments = ("import", report)
    if command == "revalidate":
        shop.run(*arguments)
        shop.commit({"many.py": "import os\n" + shop.read("many.py")})
        arguments = ("revalidate",)
    start, before = shop.store.read_bytes(), summary(shop)
    statements = int(signalled(shop, 0, 0, *arguments).stderr.split()[-1])
    after = summary(shop)
    assert after != before

    for statement in [*random.Random(7).sample(range(1, statements), 3), statements]:
        shop.store.write_bytes(start)
        assert signalled(shop, statement, signal.SIGKILL, *arguments).returncode == -signal.SIGKILL
        assert summary(shop) in (before, after)
        assert integrity(shop) == "ok"
        shop.run(*arguments)
        assert summary(shop) == after


def test_ctrl_c_during_a_proof_exits_130_quietly_and_records_nothing(shop, tmp_path):
    started = tmp_path / "started"
    shop.commit({"slow.py": f"import time\nopen({str(started)!r}, 'w')\ntime.sleep(60)\n"})
    command = [*FINDINGS, "add", "--condition", "Slow", "--test", f"{PYTHON} slow.py"]
    process = subprocess.Popen(
        command,
        cwd=shop.path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not started.exists() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1].strip(), process.returncode) == (b"", 130)
    assert shop.findings("list", "--all") == []


@pytest.mark.parametrize(("arguments", "code"), [(("list",), 0), (("revalidate", "--fail-on", "open"), 1)])
def test_a_closed_pipe_changes_neither_the_work_nor_the_exit_code(shop, arguments, code):
    shop.add(*EVAL)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*FINDINGS, *arguments], cwd=shop.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_full_disk_is_named_and_nothing_is_half_written(shop, report):
    before, room = summary(shop), shop.store.stat().st_size + 20_000

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = subprocess.run(
        [*FINDINGS, "import", report], cwd=shop.path, capture_output=True, text=True, preexec_fn=fill_disk
    )
    assert (done.returncode, "space" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert (summary(shop), integrity(shop)) == (before, "ok")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")  # noqa: PTH110
def test_output_to_a_full_disk_exits_2(shop):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(
            [*FINDINGS, "list"], cwd=shop.path, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, done.stderr) == (2, "error: No space left on device.\n")


def test_a_read_only_store_can_be_read_and_says_so_on_a_write(shop):
    finding = shop.add(*EVAL, condition="Input reaches eval")
    shop.commit({"cart.py": "import os\n" + shop.read("cart.py")})
    # Permissions don't bind root. SQLite opens a file with this byte above 2 read-only for everybody.
    data = bytearray(shop.store.read_bytes())
    data[18] = 3
    shop.store.write_bytes(data)
    for reading in (
        ("list",),
        ("show", finding),
        ("revalidate", "--dry-run"),
        ("recall", "eval"),
        ("export",),
    ):
        assert finding in shop.run(*reading, "--json").out
    assert "Reading still works" in shop.run("dismiss", finding, "--reason", "accepted-risk", code=2).err
    assert shop.store.read_bytes() == data


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"Not a database at all. " * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data: data.replace(b'"verdict":"holds"', b'"verdict":"h\x00lds"'),
        lambda data: b"",
        lambda data: data[:1],
        lambda data: bytes(len(data)),
        lambda data: after_sql(data, "DELETE FROM events"),
        lambda data: after_sql(data, "DELETE FROM events; DELETE FROM bodies; DELETE FROM settings"),
    ],
    ids=[
        "overwritten",
        "cut off",
        "scrambled",
        "one event",
        "empty",
        "a byte",
        "zeros",
        "no events",
        "no rows",
    ],
)
def test_a_damaged_store_is_named_and_left_untouched(shop, damage):
    shop.add(*EVAL)
    damaged = damage(shop.store.read_bytes())
    shop.store.write_bytes(damaged)
    for arguments in (("list",), ("revalidate",), ("add", "--condition", "Another")):
        error = shop.run(*arguments, code=2).err
        assert str(shop.store) in error and "findings doctor" in error
    advice = shop.run("doctor", code=None)
    assert advice.code != 0
    assert "sync" in advice.out + advice.err and "export" in advice.out + advice.err
    assert shop.store.read_bytes() == damaged


def test_the_database_of_another_program_is_left_untouched(shop, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as connection:
        connection.execute("CREATE TABLE notes (text)")
    before = (tmp_path / "other.db").read_bytes()
    assert "another program" in shop.run("list", "--db", tmp_path / "other.db", code=2).err
    assert (tmp_path / "other.db").read_bytes() == before


def test_a_named_store_may_start_as_an_empty_file_but_not_become_one(shop, tmp_path):
    named = tmp_path / "named.db"
    named.touch()
    finding = shop.add(*EVAL, "--db", named)
    assert finding in shop.run("list", "--db", named).out
    named.write_bytes(b"")
    assert "the file is empty" in shop.run("revalidate", "--db", named, code=2).err
