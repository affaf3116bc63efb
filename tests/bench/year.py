"""Lives through a year of a team's work on Django's source release, and times `sync` at the end of it.

    python -m tests.bench.year WORK_FOLDER [--findings N] [--events N] [--days N] [--repeats N]

Five days go through the real use cases. On the others a commit appends a comment to some files, and the
observations that a run would make of it are written directly. The year is built once, and kept in the folder.
`--against` names another release's `findings`, which then takes turns with this one.
"""

import argparse
import ast
import gc
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tarfile
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from findings.actions.decide.dismiss import dismiss
from findings.actions.decide.review import review
from findings.actions.share.sync import sync
from findings.actions.track.revalidate import revalidate
from findings.intake.record import record
from findings.model.draft import Draft, Place
from findings.model.errors import FindingsError
from findings.model.proof import ManualProof, RuleProof, ScannerProof
from findings.model.vocabulary import Reason, State, Verdict
from findings.workspace.workspace import Workspace
from tests.bench.speed import CALLS, DJANGO, FINDINGS, IDENTITY, RUFF, RUFF_RULES
from tests.bench.timing import compared, paired, run

START = datetime(2025, 1, 1, tzinfo=UTC)
IMPORTS = 4
COMMITS_A_DAY = 4
CALLED = {*CALLS, "isinstance", "hasattr", "setattr"}
CALL = re.compile(r"\b([a-z]\w*)\(")


def git(folder, *arguments, stdin=None):
    done = subprocess.run(
        ["git", *IDENTITY, *map(str, arguments)], cwd=folder, input=stdin, capture_output=True, check=True
    )
    return done.stdout.decode()


def statements(text):
    """Those that fill one line of a function."""
    lines, top = text.split("\n"), ast.parse(text).body
    members = (member for each in top if isinstance(each, ast.ClassDef) for member in each.body)
    functions = (each for each in (*top, *members) if isinstance(each, ast.FunctionDef))
    return [
        each
        for function in functions
        for each in function.body
        if isinstance(each, ast.Assign | ast.Expr | ast.Return)
        and each.lineno == each.end_lineno
        and not lines[each.lineno - 1][: each.col_offset].strip()
    ]


class Year:
    """Each day is a pull request. Every other one is checked on its branch first, and then squashed."""

    def __init__(self, repo):
        self.repo = repo
        self.chance = random.Random(0)
        self.now = START
        self.places = {}
        """Where each finding was last seen, by id."""
        self.paths = git(repo, "grep", "-l", "    def ", "--", "*.py").splitlines()
        lines = (line.strip() for path in self.paths for line in self.read(path).split("\n"))
        self.sentences = [line[2:] for line in lines if line.startswith("# ") and len(line) > 50]

    def read(self, path):
        return (self.repo / path).read_text()

    def prose(self, lines):
        return " ".join(self.chance.sample(self.sentences, lines))

    def act(self, use_case, *arguments, **options):
        with Workspace(self.repo, actor="Developer <developer@example.com>", now=self.now) as ws:
            return use_case(ws, *arguments, **options)

    def events(self):
        return self.act(lambda ws: ws.store.database.query("SELECT count(*) FROM events")[0][0])

    def note(self, findings):
        self.places |= {each.id: each.location for each in findings if not isinstance(each, FindingsError)}

    def report(self, count):
        """A quarter have a rule, a hundredth are review comments, and the others are a scanner's results."""
        drafts = [[], [], []]
        options = (
            "--isolated",
            "--no-cache",
            "--exit-zero",
            "--select",
            f"{RUFF_RULES},ANN201,ANN202",
            "--output-format",
            "json",
        )
        answer = subprocess.run([RUFF, "check", *options, *self.paths], cwd=self.repo, capture_output=True)
        for each in json.loads(answer.stdout):
            path = Path(each["filename"]).relative_to(self.repo).as_posix()
            place = Place(path, each["location"]["row"], each["end_location"]["row"])
            proof = ScannerProof("ruff", each["code"])
            drafts[0].append(Draft(condition=each["message"], place=place, proof=proof, agent="ruff"))
        for path in self.chance.sample(self.paths, min(count // 10, len(self.paths))):
            text = self.read(path)
            drafts[1] += self.calls(path, text)
            drafts[2] += [self.comment(path, each.lineno) for each in statements(text)]
        flagged = {(place.path, place.start_line) for place in self.places.values() if place}
        drafts = [
            [each for each in kind if (each.place.path, each.place.start_line) not in flagged]
            for kind in drafts
        ]
        shares = zip(drafts, (count - count // 4 - count // 100, count // 4, count // 100), strict=True)
        chosen = [each for kind, n in shares for each in self.chance.sample(kind, min(n, len(kind)))]
        self.note(self.act(record, chosen))

    def calls(self, path, text):
        for each in ast.walk(ast.parse(text)):
            if isinstance(each, ast.Call) and (name := ast.unparse(each.func)) in CALLED:
                place, proof = Place(path, each.lineno, each.end_lineno), RuleProof(pattern=f"{name}($$$A)")
                yield Draft(condition=f"A call of {name}", place=place, proof=proof, agent="rules")

    def comment(self, path, line):
        proof = ManualProof("Does it still hold?")
        return Draft(
            condition=self.prose(2), evidence=self.prose(2), place=Place(path, line), proof=proof, agent="bot"
        )

    def edit(self, path, flagged):
        """Adds a statement to a function. Every other time it also changes a flagged call, as a fix does."""
        text = self.read(path)
        lines, found = text.split("\n"), statements(text)
        fixable = [each for each in found if each.lineno in flagged and CALL.search(lines[each.lineno - 1])]
        if fixable and self.chance.random() < 0.5:
            at = self.chance.choice(fixable).lineno - 1
            lines[at] = CALL.sub(r"safe_\1(", lines[at], count=1)
        for before in self.chance.sample(found, min(1, len(found))):
            lines.insert(before.lineno - 1, f"{' ' * before.col_offset}trace({self.chance.randrange(10**6)})")
        (self.repo / path).write_text("\n".join(lines))

    def choose(self, count):
        """Files with `count` findings in all, with each one's line. Those with many findings change most."""
        by_path = defaultdict(dict)
        for finding, place in self.places.items():
            if place:
                by_path[place.path][finding] = place.start_line
        weights = [len(each) for each in by_path.values()]
        chosen = {}
        while sum(map(len, chosen.values())) < count and len(chosen) < len(by_path):
            [path] = self.chance.choices(list(by_path), weights)
            chosen[path] = by_path[path]
        return chosen

    def change(self, count):
        """Edits files with `count` findings in all, and gives their ids."""
        chosen = self.choose(count)
        for at in range(COMMITS_A_DAY):
            for path in list(chosen)[at::COMMITS_A_DAY]:
                self.edit(path, set(chosen[path].values()))
            self.commit()
        return [finding for each in chosen.values() for finding in each]

    def commit(self):
        self.now += timedelta(minutes=1)
        os.environ["GIT_COMMITTER_DATE"] = os.environ["GIT_AUTHOR_DATE"] = self.now.isoformat()
        git(self.repo, "commit", "-qam", "Change", "--allow-empty")

    def day(self, number, events):
        squashed = number % 2
        if squashed:
            git(self.repo, "switch", "-qc", "topic")
        ids = self.change(events // (1 + squashed))
        if squashed:
            self.act(revalidate, ids)
            git(self.repo, "switch", "-q", "main")
            git(self.repo, "merge", "-q", "--squash", "topic")
            self.commit()
            git(self.repo, "branch", "-qD", "topic")
        findings = self.act(revalidate, ids).findings
        self.note(findings)
        for verdict in (Verdict.HOLDS, Verdict.GONE):
            pending = (each for each in findings if each.state is State.PENDING)
            if chosen := [each.id for each in pending if bool(each.location) == (verdict is Verdict.HOLDS)]:
                self.act(review, chosen, verdict=verdict, note=self.prose(1))
        dismissed = self.chance.sample(ids, min(5, len(ids)))
        self.act(dismiss, dismissed, reason=Reason.ACCEPTED_RISK, note=self.prose(1))

    def quick_days(self, times, events):
        """Writes about that many observations, on one pull request for each of the times."""
        latest = self.act(
            lambda ws: {each.record.id: each.latest for each in ws.snapshot.findings.overview()}
        )
        commits, runs, texts = [], [], {}
        tip = git(self.repo, "rev-parse", "HEAD").strip()
        for number, time in enumerate(times):
            squashed = number % 2
            chosen = self.choose(events // (len(times) - number) // (1 + squashed))
            ids = [finding for each in chosen.values() for finding in each]
            events -= len(ids) * (1 + squashed)
            for path in chosen:
                texts[path] = texts.get(path, (self.repo / path).read_bytes()) + b"# %a\n" % time.isoformat()
            files = {path: texts[path] for path in chosen}
            parent = tip
            for at in range(COMMITS_A_DAY):
                part = dict(list(files.items())[at::COMMITS_A_DAY])
                parent = add_commit(commits, "topic" if squashed else "main", parent, time, part)
            runs.append((time, "topic" if squashed else "main", parent, ids, files))
            tip = add_commit(commits, "main", tip, time, files) if squashed else parent
            if squashed:
                runs.append((time, "main", tip, ids, files))
        marks = self.repo / ".git/marks"
        git(
            self.repo, "fast-import", "--quiet", "--force", f"--export-marks={marks}", stdin=b"".join(commits)
        )
        git(self.repo, "update-ref", "-d", "refs/heads/topic")
        git(self.repo, "reset", "-q", "--hard")
        commit_of = dict(map(str.split, marks.read_text().splitlines()))
        for self.now, branch, mark, ids, files in runs:
            blobs = {
                path: hashlib.sha1(b"blob %d\0%s" % (len(t), t)).hexdigest() for path, t in files.items()
            }
            made = {"commit": commit_of[mark], "commit_time": int(self.now.timestamp()), "branch": branch}
            stored = self.act(append, [carried(latest[each], blobs, made) for each in ids])
            if branch == "main":
                latest |= {each.subject: each for each in stored}

    def season(self, imports, findings, events, days):
        """The days up to the next import. `imports` are still to come; without any, the year ends."""
        first, end = (1 + days * (IMPORTS - imports + step) // (IMPORTS + 1) for step in (0, 1))
        *quick, last = (START + timedelta(days=365 * number // days) for number in range(first, end))
        missing = findings - len(self.places)
        daily = max((events - self.events() - 2 * missing) // (days - first + 1), 2)
        self.quick_days(quick, daily * len(quick))
        self.now = last
        self.day(imports, daily)
        if imports:
            self.report(missing // imports)
        else:
            self.act(revalidate)
        self.act(sync)
        print(f"{last:%B}: {len(self.places):,} findings, {self.events():,} events", file=sys.stderr)


def add_commit(commits, branch, parent, time, files):
    """Adds a commit to a stream for `git fast-import`, and gives its mark."""
    mark = f":{len(commits) + 1}"
    head = f"commit refs/heads/{branch}\nmark {mark}\ncommitter bench <bench@example.com> {time:%s} +0000\n"
    changes = (b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(t), t) for path, t in files.items())
    commits.append(f"{head}data 7\nChange\nfrom {parent}\n".encode() + b"".join(changes))
    return mark


def carried(last, blobs, made):
    """The observation that follows `last` when its file has changed, but not its code or its lines."""
    anchor = replace(last.anchor, blob=blobs[last.anchor.path])
    once = {"move": None, "provenance": None, "overturns": False, "proved": False}
    return replace(last, after=last.id, anchor=anchor, was=last.state, **once, **made)


def append(ws, events):
    changes = ws.changes()
    stored = list(changes.add(events))
    changes.commit()
    return stored


def build(work, findings, events, days):
    """Leaves the code in code.git, and the log in log.git."""
    if not (work / f"django-{DJANGO}.tar.gz").exists():
        run(work, sys.executable, "-m", "venv", "tools")
        run(
            work,
            work / "tools/bin/pip",
            "download",
            "--no-deps",
            "--no-binary",
            "django",
            f"django=={DJANGO}",
        )
    repo = work / f"django-{DJANGO}"
    for folder in (repo, work / "log.git"):
        shutil.rmtree(folder, ignore_errors=True)
    with tarfile.open(work / f"django-{DJANGO}.tar.gz") as archive:
        archive.extractall(work, filter="data")
    git(work, "init", "-q", "--bare", "log.git")
    git(repo, "init", "-q", "-b", "main")
    git(repo, "remote", "add", "origin", (work / "log.git").as_uri())
    git(repo, "add", "-A")
    year = Year(repo)
    year.commit()
    year.report(findings * 2 // 5)
    for imports in range(IMPORTS, -1, -1):
        year.season(imports, findings, events, days)
    year.change(events // days)  # No run has seen this pull request yet.
    git(work, "clone", "-q", "--bare", "--no-local", repo, "code.git")


class Clone:
    def __init__(self, work, name, command, *options):
        self.path, self.command = work / name, command
        shutil.rmtree(self.path, ignore_errors=True)
        git(work, "clone", "-q", *options, (work / "code.git").as_uri(), name)
        self.sync = (command, "sync", "--remote", (work / "copy.git").as_uri())

    def first_run(self):
        shutil.rmtree(self.path / ".git/findings", ignore_errors=True)
        os.sync()  # Or the store's first commit would pay for writing the clone.
        return run(
            self.path, "sh", "-c", '"$@" --pull-only && "$1" revalidate --fail-on none', "sh", *self.sync
        )

    def later_run(self, paths):
        for path in paths:
            (self.path / path).write_text(f"# {self.path.name}\n{(self.path / path).read_text()}")
        git(self.path, "commit", "-qam", "Change")
        os.sync()
        return run(self.path, self.command, "revalidate", "--fail-on", "none")

    def count(self, what):
        with Workspace(self.path) as ws:
            return ws.store.database.query(f"SELECT count(*) FROM {what}")[0][0]


def megabytes(repository):
    return sum(each.stat().st_size for each in (repository / "objects").rglob("*") if each.is_file()) / 1e6


def measure(work, repeats, against):
    remote = work / "copy.git"
    shutil.rmtree(remote, ignore_errors=True)
    shutil.copytree(work / "log.git", remote)
    pushed = megabytes(remote)
    git(remote, "gc", "-q", "--prune=now")
    print(f"| the log on the remote | {pushed:.1f} MB as pushed, {megabytes(remote):.1f} MB after `git gc` |")
    full, shallow = Clone(work, "full", FINDINGS), Clone(work, "shallow", FINDINGS, "--depth", "1")
    clones = [full, Clone(work, "other", against)] if against else [full]

    def row(what, ours, theirs=None):
        print(f"| {what} | {ours} | {compared(ours, theirs) if theirs else ''} |", flush=True)

    *costs, in_shallow = paired(repeats, *(each.first_run for each in (*clones, shallow)))
    findings = full.count("(SELECT DISTINCT subject FROM events)")
    print(f"| the store | {findings:,} findings, {full.count('events'):,} events |")
    row("first sync and revalidation in a fresh clone", *costs)
    row("the same in a depth-1 clone", in_shallow)
    touched = git(full.path, "diff", "--name-only", f"origin/main~{COMMITS_A_DAY}", "origin/main").split()
    costs = paired(repeats, *(partial(each.later_run, touched) for each in clones))
    row(f"a later revalidation, after a change of {len(touched)} files", *costs)
    run(full.path, *full.sync)

    def later_sync():
        """Each side has a day's observations that the other lacks."""
        for clone in (shallow, full):
            clone.later_run(touched)
        run(shallow.path, *shallow.sync)
        return run(full.path, *full.sync)

    row("a later sync, which receives and sends a day's events", *paired(repeats, later_sync))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    for option, default in (("findings", 20_000), ("events", 200_000), ("days", 250), ("repeats", 3)):
        parser.add_argument(f"--{option}", type=int, default=default)
    parser.add_argument("--against", type=Path, metavar="COMMAND")
    given = parser.parse_args()
    gc.set_threshold(2_000_000)  # As the command does.
    given.work.mkdir(parents=True, exist_ok=True)
    if not (given.work / "code.git").exists():
        build(given.work.resolve(), given.findings, given.events, given.days)
    if given.repeats:
        measure(given.work.resolve(), given.repeats, given.against)
