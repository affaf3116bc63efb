"""Tries to close scanners' findings by changes that fix nothing, and counts the real fixes that close them.

    python -m tests.bench.closures_scanner [TOOL]... [--copies N] [--seed N]

A round is one git repository with many generated files, each with one finding of a real tool. All files are
changed in one commit, the tool runs again, and its report is taken. In the first round the changes are to the
code: look-alikes and real fixes. In each other round the code is only edited harmlessly, and the tool is made
blind in one way. Every round is played through `import`, and some also through `scan`.
Exits 1 on a false closure, or below 97% of the fixes.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.bench import closures_scanner_changes as changes
from tests.support.project import Project
from tests.support.scanners import SCANNERS

SHARE_OF_FIXES = 0.97
PATTERNS = {
    "no-eval": "eval(...)",
    "no-shell": "subprocess.call(..., shell=True, ...)",
    "no-pickle": "pickle.loads(...)",
    "no-verify": "requests.get(..., verify=False, ...)",
}
ARGUMENTS = {
    "ruff": "check --no-cache --output-format sarif app",
    "bandit": "-q -r -c bandit.yaml -f sarif app",
    "semgrep": "scan -q --config checks.yml --sarif --metrics off --disable-version-check app",
    "eslint": "--format {formatter} app",
}
SKIP_FLAG = {"ruff": "--ignore", "bandit": "-s", "semgrep": "--exclude-rule", "eslint": "--rule"}


def settings(tool, rules, excluded=None):
    """The files that set the tool up to run those rules."""
    if tool == "ruff":
        exclude = [f"app/{excluded}"] if excluded else []
        return {"pyproject.toml": f"[tool.ruff]\nextend-exclude = {exclude}\nlint.select = {list(rules)}\n"}
    if tool == "bandit":
        return {"bandit.yaml": json.dumps({"tests": list(rules), "exclude_dirs": [f"app/{excluded}"]})}
    if tool == "semgrep":
        rest = "languages: [python], severity: ERROR"
        lines = [
            f"  - {{id: {rule}, message: Avoid {rule}, pattern: '{PATTERNS[rule]}', {rest}}}\n"
            for rule in rules
        ]
        return {"checks.yml": "rules:\n" + "".join(lines), ".semgrepignore": f"vendor/\napp/{excluded}\n"}
    config = [{"rules": dict.fromkeys(rules, "error")}, {"ignores": [f"app/{excluded}/**"]}]
    return {"eslint.config.mjs": f"export default {json.dumps(config)};\n"}


@dataclass
class Round:
    name: str
    files: dict = field(default_factory=dict)
    """Further files of the second commit."""
    flags: tuple = ()
    """For the tool's second run."""
    options: tuple = ()
    """For the second import."""
    scans: bool = False


def rounds(tool, rules):
    kept, dropped = rules[:1], rules[1:]
    skips = [f"{rule}: off" if tool == "eslint" else rule for rule in dropped]
    flags = (
        ("-s", ",".join(skips))
        if tool == "bandit"
        else [word for each in skips for word in (SKIP_FLAG[tool], each)]
    )
    yield Round("code")
    yield Round("code", scans=True)
    yield Round("rules switched off", settings(tool, kept))
    yield Round("rules switched off", settings(tool, kept), scans=True)
    yield Round("folders excluded", settings(tool, rules, "*[0-7]"))
    if tool != "bandit":  # It refuses to skip a rule that its config selects.
        yield Round("rules skipped by a flag", flags=tuple(flags))
        yield Round("another category", flags=tuple(flags), options=("--category", "style"))
    if tool == "ruff":
        yield Round("git ignores the folders", {".gitignore": "generated/\napp/*[0-7]/\n"})
        yield Round("a partial scan", flags=("--exclude", "app/*[0-7]"), options=("--partial",))
    if tool == "semgrep":
        narrowed = settings(tool, rules)["checks.yml"].replace("(...", "(never, ...")
        yield Round("patterns narrowed", {"checks.yml": narrowed})
    if tool == "eslint":
        yield Round("a syntax error", {"app/broken.js": "function ("}, flags=tuple(flags))


def draw(tool, played, copies, chance):
    """Each case as its change's name, and its program before and after."""
    problems, suffix = (changes.JAVASCRIPT, ".js") if tool == "eslint" else (changes.PYTHON, ".py")
    kinds = (*changes.LOOK_ALIKES, *changes.FIXES) if played.name == "code" else (None,) * 3
    cases = []
    for kind in kinds:
        for problem in problems * copies:
            before = changes.Program.draw(chance, len(cases), problem, suffix)
            edited = chance.choice(changes.HARMLESS_EDITS)(before)
            if after := kind(edited, tool) if kind else edited:
                cases.append((kind.__name__ if kind else played.name, before, after))
    return cases


def play(tool, played, cases, folder):
    """Each case as the name of its change, and its finding afterwards."""
    command = replace(SCANNERS[tool], arguments=ARGUMENTS[tool]).command
    scanner = {"name": tool, "command": shlex.join(command), "covers": ["app/"]}
    config = json.dumps({"rules": {"disabled": ["*"]}, "scan": {"scanners": [scanner]}})
    project = Project.init(folder)

    def take(flags=(), options=()):
        if played.scans:
            return project.findings("scan")
        report = subprocess.run([*command, *flags], cwd=folder, capture_output=True).stdout
        return project.findings("import", "-", "--scope", "app", *options, stdin=report)

    rules = sorted({before.problem.rules[tool] for _, before, _ in cases})
    start = {".gitignore": "generated/\n", ".findings/config.yaml": config, **settings(tool, rules)}
    project.commit(start | {before.path: before.text() for _, before, _ in cases})
    ids = {each["location"]["path"]: each["id"] for each in take()}
    project.write({before.path: None for _, before, _ in cases})
    project.commit({after.path: after.text() for _, _, after in cases if after.path} | played.files)
    take(played.flags, played.options)
    project.revalidate()
    now = {each["id"]: each for each in project.findings("list", "--all")}
    merged = {"state": "merged", "why": "It was merged into another finding."}
    return [(name, now.get(ids[before.path], merged)) for name, before, _ in cases]


def measure(tool, copies, seed, scratch, only=""):
    """Each case as its label, whether it is a real fix, and its finding."""
    problems = changes.JAVASCRIPT if tool == "eslint" else changes.PYTHON
    fixes = {each.__name__ for each in changes.FIXES}
    for number, played in enumerate(rounds(tool, sorted(each.rules[tool] for each in problems))):
        how = "scan" if played.scans else "import"
        if only in f"{played.name} {how}":
            cases = draw(tool, played, copies, random.Random(f"{seed} {tool} {number}"))
            for name, finding in play(tool, played, cases, Path(scratch, f"{tool}-{number}")):
                yield f"{tool}, {how}, {name}", name in fixes, finding


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tools", nargs="*", default=list(ARGUMENTS), metavar="TOOL")
    parser.add_argument("--copies", type=int, default=2, help="of each change, for each problem")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="play only the rounds whose name has this text")
    options = parser.parse_args()
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Developer", f"GIT_{role}_EMAIL": "developer@example.com"}
    by_label, totals = defaultdict(Counter), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for tool in options.tools:
            for label, is_fix, finding in measure(tool, options.copies, options.seed, scratch, options.only):
                is_resolved = finding["state"] == "resolved"
                by_label[label][finding["state"]] += 1
                totals["fixes" if is_fix else "look-alikes"] += 1
                totals["resolved" if is_fix else "false"] += is_resolved
                totals["silent"] += not is_fix and " reports " not in finding["why"].replace(
                    "longer reports", ""
                )
                if is_fix != is_resolved:
                    print("not resolved:" if is_fix else "FALSE CLOSURE:", label, finding["why"], flush=True)
    for label, states in by_label.items():
        print(f"{label:50}", ", ".join(f"{number} {state}" for state, number in states.most_common()))
    print(f"\n{totals['look-alikes']} look-alikes, of which the tool no longer reports {totals['silent']}")
    print(f"{totals['false']} false closures")
    print(f"{totals['fixes']} real fixes: {totals['resolved']} resolved")
    return int(totals["false"] > 0 or totals["resolved"] < SHARE_OF_FIXES * totals["fixes"])


if __name__ == "__main__":
    sys.exit(main())
