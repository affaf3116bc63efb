"""Tries to get findings closed by changes that fix nothing, and counts the real fixes that close them.

    python -m tests.bench.mutation python=DIR javascript=DIR go=DIR java=DIR [--rounds N] [--seed N]

Each case is a git repository with three real files, and a finding on a real call in one of them. One
seeded change is committed, half the time with an unrelated edit beside it, and `revalidate` runs, in
every third case in a depth-1 clone. A fix is then reverted, and the finding must come back.
Exits 1 on a false closure, or below 95% of the fixes.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from findings.actions.track.add import add
from findings.actions.track.revalidate import revalidate
from findings.model.vocabulary import State
from findings.workspace.workspace import Workspace
from tests.bench.mutation_changes import BREAK_SYNTAX, FIXES, LOOK_ALIKES, NEED_A_TWIN, Scene
from tests.bench.mutation_sites import DIALECTS, RULE_FILE, SHAPES, parses, rule_text, sites_in, source_files

SHARE_OF_FIXES = 0.95
ATTEMPTS = 500


@dataclass(frozen=True)
class Case:
    name: str
    change: str
    is_fix: bool
    shallow: bool
    scene: Scene
    before: dict
    after: dict


@dataclass(frozen=True)
class Result:
    case: Case
    state: State
    why: str
    twin_state: State | None
    reverted: State | None

    @property
    def closed_falsely(self):
        closed_twin = self.case.is_fix and self.twin_state is State.RESOLVED
        return closed_twin or (not self.case.is_fix and self.state is State.RESOLVED)


def with_twin(site, rng):
    """Copies the statement to elsewhere in its function, and gives both sites in random order."""
    statement = site.part(site.statement)
    neighbours = [
        one.statement
        for one in sites_in(site.text, site.dialect)
        if one.function == site.function and one.indent == site.indent and one.statement != site.statement
    ]
    # Of two twins side by side, nothing could tell which one was deleted.
    start, end = site.statement
    places = [
        at for extent in neighbours for at in extent if (site.text[at:start] + site.text[end:at]).strip()
    ]
    if not places:
        return None
    at = rng.choice(places)
    twins = [
        one
        for one in sites_in(site.text[:at] + statement + site.text[at:], site.dialect)
        if one.callee == site.callee and one.part(one.statement) == statement and one.name == site.name
    ]
    return rng.sample(twins, 2) if len(twins) == 2 else None


def draw(seed, language, files, change, number):
    name = f"{language}/{change.__name__}/{number}"
    rng, dialect = random.Random(f"{seed}/{name}"), DIALECTS[language]
    for _ in range(ATTEMPTS):
        main, *others = (file.read_text("utf-8", "replace") for file in rng.sample(files, 3))
        sites = sites_in(main, dialect) if parses(main, dialect) else []
        if not sites:
            continue
        site = rng.choice(sites)
        pair = with_twin(site, rng) if change in NEED_A_TWIN else (site, None)
        scene = pair and Scene(pair[0], rng.choice(SHAPES), pair[1], noisy=rng.random() < 0.5)
        after = scene and change(scene)
        if not after:
            continue
        code = [text for path, text in after.items() if text and path.endswith(dialect.suffix)]
        if all(parses(text, dialect) for text in code) != (change in BREAK_SYNTAX):
            before = {scene.path: scene.site.text, RULE_FILE: rule_text(scene.site, scene.shape)}
            before |= {scene.file(f"Other{n}"): text for n, text in enumerate(others)}
            return Case(name, change.__name__, change in FIXES, rng.random() < 1 / 3, scene, before, after)
    raise SystemExit(f"No call in the {language} source suits {change.__name__}.")


def git(folder, *arguments):
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.org")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder, files):
    for path, text in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink() if text is None else file.write_text(text, "utf-8")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "change")


def record(folder, db, scene, site):
    with Workspace(folder, db=db, actor="bench") as ws:
        place = "{}:{}-{}".format(scene.path, *site.lines)
        return add(ws, place, condition=scene.shape, rule="flagged").id


def states(folder, db):
    with Workspace(folder, db=db, actor="bench") as ws:
        return {finding.id: finding for finding in revalidate(ws).findings}


def play(case, top):
    folder, db, scene = top / "repository", top / "findings.db", case.scene
    git(top, "init", "-b", "main", folder.name)
    commit(folder, case.before)
    own = record(folder, db, scene, scene.site)
    twin = scene.twin and record(folder, db, scene, scene.twin)
    commit(folder, case.after)
    if case.shallow:
        git(top, "clone", "--depth", "1", folder.as_uri(), "shallow")
        folder = top / "shallow"
    found = states(folder, db)
    reverted = None
    if case.is_fix and found[own].state is State.RESOLVED:
        commit(folder, {path: case.before.get(path) for path in case.after})
        reverted = states(folder, db)[own].state
    return Result(case, found[own].state, found[own].why, twin and found[twin].state, reverted)


def run(job):
    case = draw(*job)
    with tempfile.TemporaryDirectory() as top:
        return play(case, Path(top))


def report(results):
    by_change = defaultdict(Counter)
    for result in results:
        by_change[result.case.change][result.state] += 1
    for change, counts in by_change.items():
        print(f"{change:34}", ", ".join(f"{number} {state}" for state, number in counts.most_common()))
    fixes = [result for result in results if result.case.is_fix]
    resolved = [result for result in fixes if result.state is State.RESOLVED]
    false = [result for result in results if result.closed_falsely]
    returned = [result for result in resolved if result.reverted is State.REAPPEARED]
    for label, missed in (
        ("false closure", false),
        ("not resolved", [result for result in fixes if result not in resolved]),
        ("not back", [result for result in resolved if result not in returned]),
    ):
        for result in missed:
            print(f"{label}: {result.case.name} ({result.case.scene.shape}): {result.state}: {result.why}")
    look_alikes = Counter(result.state for result in results if not result.case.is_fix)
    print(f"\n{len(results)} changes, {len(false)} false closures")
    print(
        f"{look_alikes.total()} look-alikes:", ", ".join(f"{n} {state}" for state, n in look_alikes.items())
    )
    print(f"{len(fixes)} real fixes: {len(resolved)} resolved ({len(resolved) / max(len(fixes), 1):.1%})")
    print(f"{len(resolved)} reverts: {len(returned)} reappeared")
    return not false and len(resolved) >= SHARE_OF_FIXES * len(fixes)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", metavar="LANGUAGE=DIR")
    parser.add_argument(
        "--rounds", type=int, default=4, help="cases for each look-alike; twice that for a fix"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only the cases whose name has this text")
    parser.add_argument(
        "--keep", type=Path, help="play the first case in this new folder, and leave it there"
    )
    options = parser.parse_args()
    jobs = []
    for language, folder in (source.split("=", 1) for source in options.sources):
        files = source_files(folder, DIALECTS[language])
        jobs += [
            (options.seed, language, files, change, number)
            for change in (*FIXES, *LOOK_ALIKES)
            for number in range(options.rounds * (2 if change in FIXES else 1))
            if options.only in f"{language}/{change.__name__}/{number}"
        ]
    if options.keep:
        options.keep.mkdir()
        return report([play(draw(*jobs[0]), options.keep.resolve())])
    with ProcessPoolExecutor() as pool:
        return report(list(pool.map(run, jobs)))


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
