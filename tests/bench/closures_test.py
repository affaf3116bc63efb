"""Counts how many look-alikes of a fix, and how many real fixes, close a finding with a test proof.

    python -m tests.bench.closures_test [--seed N] [--part I/N] [--log FILE]

Each case is a new repository, driven through the command with real test runners. The seed chooses its test
command, a harmless change of the code to go with a look-alike, and what git has of the code that held.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from tests.bench.closures_test_changes import SHOPS
from tests.support.project import Project
from tests.support.proving import TOOLS

REPEATS = {"python": (7, 11), "javascript": (4, 5), "go": (2, 3), "rust": (2, 3)}
"""How many cases each look-alike and each fix gets."""
HISTORIES = {"committed": 6, "never committed": 1, "shallow clone": 1}


@dataclass
class Case:
    language: str
    kind: str
    is_fix: bool
    command: str
    history: str
    harmless: str | None = None
    test_comes_later: bool = False

    def __str__(self):
        later = "the test comes with the fix" if self.test_comes_later else None
        return ", ".join(
            filter(None, (self.language, self.kind, self.command, self.history, self.harmless, later))
        )


def cases(seed):
    chance = random.Random(seed)

    def weighted(weights):
        return chance.choices(list(weights), list(weights.values()))[0]

    for language, shop in SHOPS.items():
        for kind in shop.look_alikes:
            words = shop.only_with.get(kind, ("",))
            commands = {
                each: share for each, share in shop.commands.items() if any(map(each.__contains__, words))
            }
            for _ in range(REPEATS[language][0]):
                history, harmless = weighted(HISTORIES), chance.choice([None, *shop.harmless])
                yield Case(language, kind, False, weighted(commands), history, harmless)
        for kind in shop.fixes:
            for _ in range(REPEATS[language][1]):
                later = kind in ("in place", "in a callee", "through a new helper") and chance.random() < 0.5
                history = weighted(HISTORIES)
                yield Case(language, kind, True, weighted(shop.commands), history, None, later)


def apply(project, edits):
    for path, old, new in edits:
        if path.startswith("$"):
            os.environ[path[1:]] = new
        elif new is None:
            project.write({path: None})
        elif old is None:
            with (project.path / path).open("a") as file:
                file.write(new)
        else:
            project.replace(path, old, new)


def play(case, folder):
    """The finding after the change."""
    shop = SHOPS[case.language]
    project = Project.init(folder / "shop")
    project.commit()
    files = {path: text.encode() for path, text in shop.files.items()}
    project.write(files)
    if case.test_comes_later:
        code, inline, _ = files[shop.test_file].partition(b"#[cfg(test)]")
        project.write({shop.test_file: code if inline else None})
    if case.history != "never committed":
        project.commit()
    finding = project.add(shop.place, "--test", case.command)
    assert case.test_comes_later or project.show(finding)["state"] == "open", case
    project.write(files)
    with mock.patch.dict(os.environ):
        apply(project, (shop.fixes if case.is_fix else shop.look_alikes)[case.kind])
        apply(project, shop.harmless.get(case.harmless, ()))
        project.commit()
        if case.history == "shallow clone":
            project = shallow_clone(project, folder, finding)
        return project.revalidate()[finding]


def shallow_clone(project, folder, finding):
    clone = project.clone(folder / "clone", "--depth", "1")
    clone.run("import", "-", stdin=project.run("export").out)
    clone.run("trust", finding, "--yes")
    return clone


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--part", default="1/1", help="run only one of N equal parts")
    parser.add_argument("--log", type=Path, help="keep the results here, and skip the cases that it has")
    options = parser.parse_args()
    part, parts = map(int, options.part.split("/"))
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "maintainer", f"GIT_{role}_EMAIL": "maintainer@example.com"}
    path = os.pathsep.join((str(Path(sys.executable).parent), str(TOOLS / "bin"), os.environ["PATH"]))
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    tried, resolved = Counter(), Counter()
    log = json.loads(options.log.read_text()) if options.log and options.log.exists() else {}
    distinct = list({str(case): case for case in cases(options.seed)}.values())
    random.Random(options.seed).shuffle(distinct)
    for case in distinct[part - 1 :: parts]:
        if str(case) not in log:
            with tempfile.TemporaryDirectory() as folder:
                finding = play(case, Path(folder))
            log[str(case)] = {"state": finding["state"], "why": finding["why"]}
            if options.log:
                options.log.write_text(json.dumps(log))
        finding = log[str(case)]
        group = "real fixes" if case.is_fix else "look-alikes", case.history
        tried[group] += 1
        resolved[group] += finding["state"] == "resolved"
        if case.is_fix != (finding["state"] == "resolved"):
            print("HELD BACK" if case.is_fix else "CLOSED", f"{case}: {finding['why']}", flush=True)
    for group in sorted(tried):
        print(f"{', '.join(group)}: {resolved[group]} of {tried[group]} resolved")
    return any(count for (kind, _), count in resolved.items() if kind == "look-alikes")


if __name__ == "__main__":
    sys.exit(main())
