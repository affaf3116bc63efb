"""Draws the cases, and plays a round of them in one git repository."""

import json
import random
import re
from dataclasses import dataclass

from tests.bench.closures.dialects import DIALECTS
from tests.bench.closures.fixes import FIXES
from tests.bench.closures.look_alikes import LOOK_ALIKES
from tests.bench.closures.programs import generated
from tests.bench.closures.scenes import RULE_FILE, Scene, Shape, harmful_value
from tests.bench.closures.sites import parses, sites_in
from tests.support.project import Project

CHANGES = (*FIXES, *LOOK_ALIKES)
ATTEMPTS = 12
"""A change that suits no call in this many programs has no form in the language."""


@dataclass(frozen=True)
class Case:
    language: str
    change: str
    is_fix: bool
    shape: Shape
    drafts: list
    """The finding, and its twin's if it has one."""
    before: dict
    after: dict
    undone: dict
    """The commit that brings the flagged code back."""


@dataclass(frozen=True)
class Result:
    case: Case
    state: str
    why: str
    twin_state: str | None
    state_when_undone: str | None

    @property
    def closed_falsely(self):
        return (self.twin_state if self.case.is_fix else self.state) == "resolved"

    def __str__(self):
        return f"{self.case.language}/{self.case.change} ({self.case.shape.name}): {self.state}: {self.why}"


def draw_round(seed, language, changes=CHANGES, files=()):
    """One case of each change that suits the language, in generated programs or else in `files`."""
    cases = (_draw(seed, DIALECTS[language], change, files) for change in changes)
    return [case for case in cases if case]


def _draw(seed, dialect, change, files):
    name = change.__name__
    rng = random.Random(f"{seed}/{dialect.name}/{name}")
    # In a shell command, a pattern with one argument matches any number of them.
    shapes = [shape for shape in Shape if shape is not Shape.PATTERN or "(" in dialect.call]
    for _ in range(ATTEMPTS):
        text = rng.choice(files).read_text("utf-8", "replace") if files else generated(dialect, rng)
        choices = [(site, shape) for site in sites_in(text, dialect) for shape in shapes]
        tried = rng.sample(choices, min(len(choices), 20))
        chosen, shape = next((one for one in tried if change(Scene(*one, twin=one[0]))), (None, None))
        site = chosen and _prepared(chosen, shape)
        pair = site and (_with_twin(site, rng) if name.endswith("twin") else (site, None))
        scene = pair and Scene(pair[0], shape, pair[1], noisy=rng.random() < 0.5)
        after = scene and change(scene)
        if not after:
            continue
        code = [text for path, text in after.items() if text and path.endswith(dialect.suffix)]
        is_broken = name in ("break_the_syntax", "extract_to_a_broken_file")
        if parses(scene.site.text, dialect) and all(parses(text, dialect) for text in code) != is_broken:
            return _case(scene, change, after)
    return None


def _prepared(chosen, shape):
    """The call, once its callee has a name of its own and the arguments that the shape needs."""
    text, dialect = chosen.text, chosen.dialect
    sites = sites_in(text, dialect)
    same = [site for site in sites if site.callee == chosen.callee]
    value = harmful_value(dialect, shape)
    for site in reversed(same):
        start, end = site.arguments
        if shape is Shape.PATTERN:
            text = text[:start] + dialect.using(f"item{site.lines[0]}") + text[end:]
        elif value:
            text = text[:end] + dialect.comma + value + text[end:]
    text = re.sub(rf"\b{chosen.member}\b", f"{chosen.member}__N", text)
    renamed = [site for site in sites_in(text, dialect) if site.member == f"{chosen.member}__N"]
    renamed = [site for site in renamed if site.owner == chosen.owner]
    return renamed[same.index(chosen)] if len(renamed) == len(same) else None


def _with_twin(site, rng):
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


def _case(scene, change, after):
    before = {scene.path: scene.site.text, RULE_FILE: scene.rule_text()}
    undone = {path: before.get(path) for path in after}
    if change.__name__.endswith("restore_it_elsewhere"):
        undone = {scene.file("Restored"): scene.site.text}
    drafts = [
        {
            "condition": scene.shape.value,
            "location": "{}:{}-{}".format(scene.path, *site.lines),
            "proof": scene.proof,
        }
        for site in filter(None, (scene.site, scene.twin))
    ]
    numbered = json.dumps([drafts, before, after, undone]).replace("__N", f"_{CHANGES.index(change)}")
    return Case(scene.dialect.name, change.__name__, change in FIXES, scene.shape, *json.loads(numbered))


def play_round(cases, folder, shallow):
    """Records all the findings, commits all the changes, and then undoes the fixes."""
    project = Project.init(folder / "repository")
    store = ("--db", folder / "findings.db")
    _commit(project, [case.before for case in cases])
    drafts = json.dumps([draft for case in cases for draft in case.drafts])
    recorded = project.findings("import", "-", *store, stdin=drafts)
    ids = {(one["location"]["path"], one["location"]["start_line"]): one["id"] for one in recorded}
    _commit(project, [case.after for case in cases])
    if shallow:
        project = project.clone(folder / "shallow", "--depth", "1")
    changed = project.revalidate(*store)
    _commit(project, [case.undone for case in cases if case.is_fix])
    undone = project.revalidate(*store)
    results = []
    for case in cases:
        places = (re.fullmatch(r"(.+):(\d+)-\d+", draft["location"]) for draft in case.drafts)
        own, *twin = (ids[place[1], int(place[2])] for place in places)
        state, twin_state = changed[own]["state"], changed[twin[0]]["state"] if twin else None
        results.append(Result(case, state, changed[own]["why"], twin_state, undone[own]["state"]))
    return results


def _commit(project, file_sets):
    for files in file_sets:
        project.write({path: None if text is None else text.encode() for path, text in files.items()})
    # Emptying the index first makes git drop the files that it now ignores.
    project.git("read-tree", "--empty")
    project.git("add", "-A")
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.org")
    project.git(*identity, "commit", "-q", "--allow-empty", "-m", "Change")
