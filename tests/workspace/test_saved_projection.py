"""Whatever becomes of the saved projection, every answer equals that of folding the whole log.

Set PROJECTION_SEEDS to try more random histories.
"""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from findings.actions.track.list import listing
from findings.actions.track.revalidate import revalidate
from findings.query.present import present
from findings.query.select import Selection
from findings.run.resting import sort_out
from findings.run.skip import is_current
from findings.workspace.catch_up import PORTION
from findings.workspace.workspace import Workspace
from tests.support.release import Release
from tests.support.scanners import result, sarif
from tests.support.shop import EVAL
from tests.support.team import Team, query

RULE = "id: no-exec\nlanguage: python\nmessage: A call of exec\nrule: {pattern: %s($X)}\n"
MODULE = """\
from limits import clamp


def parse_{name}(text):
    value = eval(text)
    return clamp(value, "{name}")


def run_{name}(script, user):
    user.log("{name}")
    exec(script)
    return user
"""
FILES = {
    **{f"{name}.py": MODULE.format(name=name) for name in ("cart", "stock", "users")},
    "limits.py": "def clamp(value, name):\n    return min(value, 10)\n",
    "settings.ini": "debug = 0\n",
    ".findings/rules/exec.yml": RULE % "exec",
}
TOGGLES = [
    ("eval(text)", "float(text)"),
    ("exec(script)", "user.send(script)"),
    ("min(value, 10)", "max(value, 10)"),
    ("debug = 0", "debug = 1"),
    ("pattern: exec", "pattern: compile"),
    ("    return user\n", "    return  user\n"),
]
GATE = "reappeared,pending,stale"
SAVED = "key LIKE 'projection %'"


class Developer:
    """Does random things in one clone. A command may refuse, as when its finding is on another branch."""

    def __init__(self, project, chance, release):
        self.project, self.chance, self.release = project, chance, release
        self.now = datetime.now(UTC)
        self.backups = []

    def run(self, *arguments, stdin=b""):
        self.project.run(*arguments, code=None, stdin=stdin)

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.project.path, capture_output=True).returncode

    def finding(self):
        rows = query(self.project, "SELECT subject FROM events WHERE kind = 'recorded' ORDER BY seq")
        return self.chance.choice(rows)[0]

    def module(self):
        return self.chance.choice(sorted(each.name for each in self.project.path.glob("[!l]*.py")))

    def add(self):
        path, choose = self.module(), self.chance.choice
        options = [
            (f"{path}:5", "--pattern", "eval($X)"),
            (f"{path}:11", "--rule", "no-exec"),
            (f"{path}:6", "--manual", "Is the limit right?"),
            (f"{path}:10", "--watch", "*.ini", "--also", "limits.py:2"),
            (),
        ]
        self.run("add", *choose(options), "--condition", f"Problem {self.chance.randrange(1000)}")

    def scanner(self):
        paths = sorted(each.name for each in self.project.path.glob("*.py") if "eval(" in each.read_text())
        self.run("import", "-", stdin=sarif(*(result(path, 5) for path in paths)))

    def edit(self):
        old, new = self.chance.choice(TOGGLES)
        files = [each for name in sorted(FILES) if (each := self.project.path / name).exists()]
        fitting = [each for each in files if old in each.read_text() or new in each.read_text()]
        for file in self.chance.sample(fitting, min(1, len(fitting))):
            text = file.read_text()
            file.write_text(text.replace(old, new) if old in text else text.replace(new, old))
        if self.chance.random() < 0.75:
            self.project.commit()

    def move(self):
        here, away = self.project.path / "users.py", self.project.path / "people.py"
        if here.exists():
            here.unlink() if self.chance.random() < 0.5 else here.rename(away)
        else:
            self.project.write(
                {"users.py": FILES["users.py"], **({"people.py": None} if away.exists() else {})}
            )
        self.project.commit()

    def decide(self):
        finding, until = self.finding(), f"{self.now + timedelta(days=1):%F}"
        commands = [
            ("review", finding, "--verdict", self.chance.choice(["holds", "gone"])),
            ("dismiss", finding, "--reason", "false-positive"),
            ("dismiss", finding, "--reason", "accepted-risk", "--until", until),
            ("reopen", finding),
            ("address", finding),
            ("edit", finding, "--severity", "high"),
            ("merge", finding, "--into", self.finding()),
        ]
        self.run(*self.chance.choice(commands))

    def take_back(self):
        batches = query(self.project, "SELECT batch FROM events ORDER BY seq")
        if self.chance.random() < 0.7:
            self.run("undo", self.chance.choice(batches)[0])
        else:
            self.run("redact", self.finding(), "--yes")

    def check_out(self):
        self.project.commit()
        other = self.chance.choice(["main", "topic", "origin/main"])
        commands = [
            ("switch", "-C", "topic"),
            ("checkout", other),
            ("checkout", "HEAD~3"),
            ("reset", "--hard", "HEAD~2"),
            ("commit", "--amend", "--allow-empty", "-m", "Amended"),
            ("merge", "--no-edit", other),
            ("merge", "--squash", other),
        ]
        if self.git(*self.chance.choice(commands)):
            self.git("reset", "--hard")
        if not (self.project.path / "limits.py").exists():
            self.git("checkout", "main")

    def sync(self):
        self.git("push", "origin", "HEAD:main")
        self.git("fetch")
        self.project.run("sync")

    def wait(self):
        self.now += timedelta(days=2)

    def use_the_release(self):
        if self.release:
            self.release.revalidate(self.project)

    def damage(self):
        """Loses the projection, cuts it short, flips a bit in it, or puts back an earlier one."""
        for key, value in query(self.project, f"SELECT key, value FROM cache WHERE {SAVED}"):
            at = self.chance.randrange(len(value))
            flipped = value[:at] + bytes([value[at] ^ 1]) + value[at + 1 :]
            damaged = self.chance.choice([b"", value[:at], flipped, *self.backups[-4::2]])
            query(self.project, "UPDATE cache SET value = ? WHERE key = ?", damaged, key)

    def check(self, folder):
        """Returns how many findings the run did not have to read."""
        self.backups += [each for (each,) in query(self.project, f"SELECT value FROM cache WHERE {SAVED}")]
        cold = shutil.copy(self.project.store, folder / "cold.db")
        with closing(sqlite3.connect(cold, isolation_level=None)) as connection:
            connection.execute("DELETE FROM cache")
        if self.chance.random() < 0.4:
            assert_same_list(self.project, cold, self.now)
        return assert_same_run(self.project, cold, self.now, dry_run=self.chance.random() < 0.3)


def assert_same_list(project, cold, now):
    with Workspace(project.path, db=cold, now=now) as ws:
        statuses = list(ws.snapshot.findings.statuses().values())
        expected, elsewhere = present(ws.snapshot, statuses), len(ws.snapshot.findings.elsewhere(statuses))
        in_cart = {each.record.id for each in statuses if each.path == "cart.py"}
    with Workspace(project.path, now=now) as ws:
        listed = listing(ws, everything=True)
        assert (listed.findings, listed.elsewhere) == (expected, elsewhere)
        narrowed = listing(ws, Selection(paths=["cart.py"]), everything=True)
        assert narrowed.findings == [each for each in expected if each.id in in_cart]


def assert_same_run(project, cold, now, *, dry_run=False):
    """A run on findings that are named one by one reads all their events, and not the projection."""
    options = {"fail_on": GATE, "dry_run": dry_run, "list_all": False}
    with Workspace(project.path, db=cold, now=now, batch="B-same") as ws:
        statuses = ws.snapshot.findings.statuses()
        elsewhere = len(ws.snapshot.findings.elsewhere(statuses.values()))
        expected = replace(revalidate(ws, sorted(statuses), **options), elsewhere=elsewhere)
        events = {each.id for each in ws.store.log.all()}
    with Workspace(project.path, now=now, only_reads=True) as ws:
        unread = {each.id for findings in sort_out(ws.snapshot).saved.values() for each in findings}
        assert all(is_current(ws.snapshot, statuses[finding]) for finding in unread)
    with Workspace(project.path, now=now, batch="B-same") as ws:
        assert revalidate(ws, **options) == expected
        assert {each.id for each in ws.store.log.all()} == events
    return len(unread)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROJECTION_SEEDS", "1"))))
def test_answers_equal_those_of_the_whole_log_through_random_work(project, tmp_path, seed):
    project.commit(FILES)
    chance, team = random.Random(seed), Team(tmp_path, project)
    release = Release(tmp_path) if seed == 0 else None
    developers = [Developer(team.clone(name), chance, release) for name in ("one", "other")]
    for developer in developers:
        developer.run("scan", "--rule", "no-exec")
        developer.scanner()
        for _ in range(3):
            developer.add()
    weights = {"edit": 6, "decide": 5, "check_out": 4, "sync": 3, "add": 2, "scanner": 1, "move": 1}
    weights |= {"take_back": 1, "wait": 1, "use_the_release": 1, "damage": 2}
    unread = 0
    for step in chance.choices(list(weights), list(weights.values()), k=35):
        [developer] = chance.choices(developers, [3, 1])
        getattr(developer, step)()
        if chance.random() < 0.7:
            unread += developer.check(tmp_path)
    assert unread > 10


def test_a_run_reads_only_the_findings_of_changed_files(project, tmp_path):
    """There are enough of them for the projection to be made in portions."""
    count = PORTION // 2 + 1
    lines = "".join(f"value_{number} = eval(text_{number})\n" for number in range(count))
    project.commit({"cart.py": lines, "stock.py": lines, "users.py": "user = eval(text)\n"})
    places = [("users.py", 1), *((path, at + 1) for path in ("cart.py", "stock.py") for at in range(count))]
    project.run("import", "-", stdin=sarif(*(result(*place) for place in places)))
    query(project, "DELETE FROM cache")
    now, cold = datetime.now(UTC), shutil.copy(project.store, tmp_path / "cold.db")
    assert_same_list(project, cold, now)
    project.commit({"users.py": "user = int(text)\n"})
    assert assert_same_run(project, cold, now) == 2 * count


def test_a_dismissal_expires_while_nothing_else_changes(shop):
    now = datetime.now(UTC)
    finding = shop.add("cart.py:8", "--pattern", "eval($X)")
    shop.run("dismiss", finding, "--reason", "accepted-risk", "--until", f"{now + timedelta(days=1):%F}")
    for days, state in [(0, "dismissed"), (0, "dismissed"), (1, "dismissed"), (2, "open")]:
        with Workspace(shop.path, now=now + timedelta(days=days)) as ws:
            assert revalidate(ws, list_all=False).states == {state: 1}


@pytest.mark.parametrize(
    ("options", "change"),
    [
        (("cart.py:6",), ("limits.py", "min(", "max(")),
        (("cart.py:10", "--watch", "*.ini"), ("settings.ini", "0", "1")),
    ],
)
def test_a_change_in_another_file_reaches_a_finding_that_needed_no_work(project, options, change):
    project.commit(FILES)
    project.add(*options)
    assert "1 open." in project.run("revalidate").out
    project.replace(*change)
    assert "1 pending-revalidation." in project.run("revalidate").out


def test_two_ids_for_one_match_are_merged_although_neither_needs_work(team):
    one, other = team.clone("one"), team.clone("other")
    one.add(*EVAL)
    other.replace("cart.py", "return 0", "return 0 * total")
    other.commit()
    other.add(*EVAL)
    one.git("pull", "-q", other.path, "main")
    one.revalidate()
    for clone in (other, one):
        clone.run("sync")
    assert len(one.findings("list")) == 2
    one.run("revalidate", "--dry-run")
    assert "1 finding: 1 open." in one.run("revalidate").out


def test_the_projection_of_another_log_is_not_used(project, tmp_path):
    project.commit(FILES)
    other = project.clone(tmp_path / "other")
    expected = other.add("cart.py:5", "--pattern", "eval($X)")
    project.add("stock.py:11", "--rule", "no-exec")
    project.revalidate()
    [row] = query(project, f"SELECT key, value FROM cache WHERE {SAVED}")
    query(other, "INSERT OR REPLACE INTO cache VALUES (?, ?)", *row)
    assert list(other.revalidate()) == [expected]


def test_a_merged_finding_stays_merged_when_it_is_asked_for_alone_after_an_undo(shop):
    merged, kept = shop.add("cart.py:7", condition="One"), shop.add("cart.py:13", condition="Other")
    shop.run("merge", merged, "--into", kept)
    shop.run("undo", shop.run("scan", "--rule", "python-eval", "--json").json["batch"])
    with Workspace(shop.path) as ws:
        assert ws.snapshot.findings.records([merged]) == {}
