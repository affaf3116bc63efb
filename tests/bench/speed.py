"""Times `findings` beside semgrep, ast-grep and CodeChecker, on Django's source release.

    python -m tests.bench.speed WORK_FOLDER [--only revalidate,scan,import,scaling,large] [--against COMMAND]

The peers and the source are installed into the folder once, with pip. `--against` names another release's
`findings`, and adds the part `release`, in which that takes turns with this one.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
from collections import Counter
from functools import partial
from pathlib import Path

import yaml

from tests.bench.timing import Cost, compared, paired, run

DJANGO = "5.2.20"
PEERS = {"semgrep": ["semgrep", "ast-grep-cli"], "codechecker": ["codechecker"]}
BIN = Path(sys.executable).parent
FINDINGS, RUFF = BIN / "findings", BIN / "ruff"
QUIET = ("--metrics=off", "--disable-version-check", "--quiet", "--json")
CALLS = (
    *("eval", "exec", "open", "print", "getattr", "mark_safe"),
    *("pickle.loads", "subprocess.run", "warnings.warn", "$CURSOR.execute"),
)
RUFF_RULES = "E,W,F,B,S,C4,SIM,RET,PLR,PLW,TRY,N,UP,RUF,ARG,PTH"
RESULTS = 10_000
COMMENTS = 200
IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")


class Bench:
    def __init__(self, work, repeats, against=None):
        self.work, self.repeats, self.against = work, repeats, against
        self.repo = work / "django"
        self.db = work / "findings.db"
        self.semgrep = (work / "semgrep/bin/semgrep", "scan", "--config", work / "semgrep.yml", *QUIET)
        self.install()
        self.create_repository()

    def install(self):
        for name, packages in PEERS.items():
            if not (self.work / name).exists():
                run(self.work, sys.executable, "-m", "venv", name)
                run(self.work, self.work / name / "bin/pip", "install", *packages)
        if not (self.work / f"django-{DJANGO}.tar.gz").exists():
            pip = self.work / "semgrep/bin/pip"
            run(self.work, pip, "download", "--no-deps", "--no-binary", "django", f"django=={DJANGO}")

    def create_repository(self):
        shutil.rmtree(self.repo, ignore_errors=True)
        with tarfile.open(self.work / f"django-{DJANGO}.tar.gz") as archive:
            archive.extractall(self.work, filter="data")
        (self.work / f"django-{DJANGO}").rename(self.repo)
        self.rule_ids = [f"call-{number}" for number in range(len(CALLS))]
        rules = self.repo / "bench-rules"
        rules.mkdir()
        theirs = []
        for name, call in zip(self.rule_ids, CALLS, strict=True):
            common = {"id": name, "message": f"A call of {call.replace('$', '')}"}
            ours = common | {"language": "python", "rule": {"pattern": f"{call}($$$ARGUMENTS)"}}
            (rules / f"{name}.yml").write_text(yaml.safe_dump(ours))
            theirs.append(
                common | {"languages": ["python"], "severity": "WARNING", "pattern": f"{call}(...)"}
            )
        (self.work / "semgrep.yml").write_text(yaml.safe_dump({"rules": theirs}))
        (self.repo / "sgconfig.yml").write_text("ruleDirs: [bench-rules]\n")
        # Without this file semgrep leaves out tests/, which is most of the source.
        (self.repo / ".semgrepignore").write_text("")
        self.git("init", "-q", "-b", "main")
        self.commit()

    def git(self, *arguments):
        done = subprocess.run(["git", *IDENTITY, *arguments], cwd=self.repo, capture_output=True, check=True)
        return done.stdout.decode()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")

    def findings(self, *arguments, start=None, command=FINDINGS, **options):
        """`start` is a store to begin from; by default there is none."""
        self.db.unlink(missing_ok=True)
        if start:
            shutil.copy(start, self.db)
            os.sync()  # Or the command's first commit would pay for writing the copy.
        return run(self.repo, command, "--db", self.db, *arguments, **options)

    def saved(self, name):
        return shutil.copy(self.db, self.work / f"{name}.db")

    def listed(self, store):
        self.findings("list", "--all", "--json", start=store, output=self.work / "list.json")
        return json.loads((self.work / "list.json").read_text())["findings"]

    def ruff(self, form, select=RUFF_RULES):
        report = self.work / f"ruff.{form}"
        options = ("--isolated", "--no-cache", "--exit-zero", "--select", select, "--output-format", form)
        run(self.repo, RUFF, "check", *options, ".", output=report)
        return report

    def report(self, count):
        """`count` of ruff's results, spread evenly over the repository, as SARIF and as ruff's own JSON."""
        sarif, plain = (json.loads(self.ruff(form).read_text()) for form in ("sarif", "json"))
        chosen = sorted(random.Random(0).sample(range(len(plain)), count))
        sarif["runs"][0]["results"] = [sarif["runs"][0]["results"][at] for at in chosen]
        files = self.work / f"{count}.sarif", self.work / f"{count}.json"
        files[0].write_text(json.dumps(sarif))
        files[1].write_text(json.dumps([plain[at] for at in chosen]))
        return files

    @property
    def scan(self):
        return ("scan", *(word for name in self.rule_ids for word in ("--rule", name)))

    def edit_files(self, paths):
        """In each file: a new line at the top, and a new statement in its last function."""
        for path in paths:
            lines = (self.repo / path).read_text().split("\n")
            heads = [
                at
                for at, line in enumerate(lines)
                if line.lstrip().startswith("def ") and line.endswith("):")
            ]
            for at in heads[-1:]:
                lines.insert(at + 1, " " * (len(lines[at]) - len(lines[at].lstrip()) + 4) + "started = True")
            (self.repo / path).write_text("\n".join(["# Edited.", *lines]))
        self.commit()

    def with_findings(self, store, count, seed=0):
        paths = sorted({each["location"]["path"] for each in self.listed(store) if each["location"]})
        return random.Random(seed).sample(paths, min(count, len(paths)))


def row(work, ours, *peers):
    cells = [
        f"{name} {cost.seconds:.2f} s ({cost.seconds / ours.seconds:.1f} times ours)" for name, cost in peers
    ]
    print(f"| {work} | {ours} | {'; '.join(cells)} |", flush=True)


def time_scan(bench):
    ast_grep = bench.work / "semgrep/bin/ast-grep"
    ours, semgrep, grep = paired(
        bench.repeats,
        lambda: bench.findings(*bench.scan),
        lambda: run(bench.repo, *bench.semgrep, output=bench.work / "semgrep.json"),
        lambda: run(bench.repo, ast_grep, "scan", "--json"),
    )
    theirs = len(json.loads((bench.work / "semgrep.json").read_text())["results"])
    count = len(bench.listed(bench.saved("scanned")))
    row(f"scan: {count:,} matches (semgrep {theirs:,})", ours, ("semgrep", semgrep), ("ast-grep", grep))


def time_revalidate(bench):
    bench.findings(*bench.scan)
    scanned = bench.saved("scanned")
    bench.findings("import", bench.report(RESULTS - len(bench.listed(scanned)))[0], start=scanned)
    store = bench.saved("full")
    count = len(bench.listed(store))
    bench.edit_files(bench.with_findings(store, 20))
    ours, semgrep = paired(
        bench.repeats,
        lambda: bench.findings("revalidate", start=store),
        lambda: run(bench.repo, *bench.semgrep, "--baseline-commit", "HEAD~"),
    )
    row(f"revalidate {count:,} findings after a 20-file commit", ours, ("semgrep", semgrep))
    after = {each["id"]: each for each in bench.listed(bench.saved("revalidated"))}
    lost = [finding for finding, each in after.items() if each["location"] is None]
    states = dict(Counter(each["state"] for each in after.values()))
    print(f"| after it | {len(after):,} findings: {states} | lost: {', '.join(lost) or 'none'} |", flush=True)
    bench.git("reset", "-q", "--hard", "HEAD~")


def time_release(bench):
    """Each release fills a store of its own, and runs once before the commit."""
    commands = FINDINGS, bench.against

    def compare(what, repeats, stores, *arguments):
        contenders = zip(commands, stores, strict=True)
        ours, theirs = paired(
            repeats,
            *(partial(bench.findings, *arguments, start=store, command=each) for each, store in contenders),
        )
        print(f"| {what} | {ours} | {compared(ours, theirs)} |", flush=True)

    def filled(name, starts, *steps):
        stores = []
        for number, (command, store) in enumerate(zip(commands, starts, strict=True)):
            for arguments in (*steps, ["revalidate"]):
                bench.findings(*arguments, start=store, command=command)
                store = bench.saved(f"{name}-{number}")
            stores.append(store)
        return stores

    empty = None, None
    single = filled("single", empty, ["add", "django/__init__.py:9", "--condition", "It logs too early"])
    compare("start-up: `list` with one finding", 4 * bench.repeats, single, "list")
    scanned = filled("scanned", empty, bench.scan)
    full = filled("full", scanned, ["import", bench.report(RESULTS - len(bench.listed(scanned[0])))[0]])
    places = [each["location"] for each in bench.listed(full[0]) if each["location"]]
    comments = [
        {"condition": f"Review comment {number} on {place['symbol']}", "location": place}
        for number, place in enumerate(random.Random(0).sample(places, COMMENTS))
    ]
    (bench.work / "comments.json").write_text(json.dumps(comments))
    with_prose = filled("prose", full, ["import", bench.work / "comments.json"])
    bench.edit_files(bench.with_findings(full[0], 20))
    compare("revalidate after a 20-file commit", bench.repeats, full, "revalidate")
    compare(f"the same with {COMMENTS:,} prose findings more", bench.repeats, with_prose, "revalidate")
    bench.git("reset", "-q", "--hard", "HEAD~")


def time_import(bench):
    sarif, plain = bench.report(RESULTS)
    tools, new, old = bench.work / "codechecker/bin", bench.work / "converted", bench.work / "baseline"
    os.environ["PATH"] += os.pathsep + str(tools)
    convert = (tools / "report-converter", "--type", "ruff", "--clean", plain, "--output")
    run(bench.repo, *convert, old)

    def codechecker():
        diff = (tools / "CodeChecker", "cmd", "diff", "--basename", old, "--newname", new, "--new")
        costs = run(bench.repo, *convert, new), run(bench.repo, *diff, codes=(0, 2))
        return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))

    ours, theirs = paired(bench.repeats, lambda: bench.findings("import", sarif), codechecker)
    row(f"import {RESULTS:,} results", ours, ("CodeChecker", theirs))


def time_large(bench):
    report = bench.ruff("sarif", "ALL")
    cost = bench.findings("import", report)
    row(f"import of `ruff --select ALL`, {report.stat().st_size / 1e6:.0f} MB", cost)


def growth(what, small, large):
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    ratios = f"{time:.1f} times the time, {memory:.1f} times the memory"
    print(f"| ten times the {what} | {small} to {large} | {ratios} |", flush=True)


def time_scaling(bench):
    reports = [bench.report(count)[0] for count in (RESULTS // 10, RESULTS)]
    stores = []
    for report in reports:
        bench.findings("import", report)
        stores.append(bench.saved(report.stem))
    imports = [lambda report=report: bench.findings("import", report) for report in reports]
    growth("findings: import", *paired(bench.repeats, *imports))

    def revalidations(*starts):
        return paired(
            bench.repeats, *(lambda each=each: bench.findings("revalidate", start=each) for each in starts)
        )

    bench.edit_files(bench.with_findings(stores[0], 20))
    growth("findings: revalidate", *revalidations(*stores))

    # Each round gives every finding one more observation: 2 events a finding become 20.
    aged, paths = stores[0], bench.with_findings(stores[0], RESULTS)
    for _ in range(18):
        bench.edit_files(paths)
        bench.findings("revalidate", start=aged)
        aged = bench.saved("aged")
    bench.findings("revalidate", start=stores[0])
    young = bench.saved("young")
    bench.edit_files(paths[:20])
    growth("events: revalidate", *revalidations(young, aged))

    large = paired(bench.repeats, lambda: bench.findings(*bench.scan))[0]
    files = [
        path
        for path in bench.git("ls-files", "-z").split("\0")
        if path and not path.startswith(("bench-", "sgc"))
    ]
    for path in set(files) - set(files[::10]):
        (bench.repo / path).unlink()
    bench.commit()
    growth("files: scan", paired(bench.repeats, lambda: bench.findings(*bench.scan))[0], large)
    bench.create_repository()


PARTS = {
    "revalidate": time_revalidate,
    "scan": time_scan,
    "import": time_import,
    "scaling": time_scaling,
    "large": time_large,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only")
    parser.add_argument("--against", type=Path, metavar="COMMAND")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    prepared = Bench(options.work.resolve(), options.repeats, options.against)
    parts = PARTS | {"release": time_release} if options.against else PARTS
    for part in options.only.split(",") if options.only else parts:
        parts[part](prepared)
