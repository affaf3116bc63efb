"""What a developer can do. Each step takes two numbers that make its choices, and may have nothing to do."""

import shutil

from tests.support.simulation.oracle import MANUAL_SITES
from tests.support.simulation.program import BUG, REFACTORINGS, SAFE, changed
from tests.support.simulation.world import Desk

STEPS = {}
WEIGHTS = {}
_FIXES = ("Decimal", "parse_number", "int", "Fraction", "checked", "to_number", "lookup", "complex")


def step(weight):
    def register(function):
        STEPS[function.__name__], WEIGHTS[function.__name__] = function, weight
        return function

    return register


def _pick(options, number):
    options = list(options)
    return options[number % len(options)] if options else None


def _is_published(desk):
    return desk.ask("merge-base", "--is-ancestor", "HEAD", f"origin/{desk.world.main}") is not None


def _edit(desk, site, how, **values):
    """Edits a site, and then commits, amends, or leaves the edit uncommitted."""
    desk.note("edit site", site, *(f"{name}={value}" for name, value in values.items()))
    desk.write(changed(desk.program, site, **values))
    if how % 5 == 0:
        return
    if how % 5 == 1 and not _is_published(desk):
        old = desk.learn()
        desk.commit("--amend")
        desk.rewrote(old)
    else:
        desk.commit()


@step(4)
def write_bug(desk, which, how):
    """Adds a function with the bug, or puts the bug into a safe line. It is often recorded at once."""
    world = desk.world
    unused = (
        n for n, site in enumerate(desk.program) if site.call in (SAFE, None) and n not in world.introduced
    )
    if (site := _pick(unused, which)) is not None:
        world.introduced.add(site)
        _edit(desk, site, how, call=BUG)
        if how % 3:
            _record(desk, site)


@step(3)
def record(desk, which, _):
    bugs = (n for n, site in enumerate(desk.program) if site.call == BUG and n not in desk.world.oracle.ids)
    if (site := _pick(bugs, which)) is not None:
        _record(desk, site)


def _record(desk, site):
    proof = ("--manual", "Is it safe?") if site in MANUAL_SITES else ("--pattern", "eval($X)")
    place = desk.world.renderer.place(desk.program, site)
    [finding] = desk.findings("add", place, *proof, "--condition", f"Site-{site}")["findings"]
    oracle = desk.world.oracle
    if finding["id"] in oracle.ids.values() and site not in MANUAL_SITES:
        # `add` saw the move that `note_moves` describes before a run did.
        oracle.followed_elsewhere.add(finding["id"])
    oracle.ids[site] = finding["id"]
    desk.facts.add(("recorded", site))
    if desk.program != desk.program_at("HEAD"):
        desk.recorded_here.add(site)


@step(5)
def fix(desk, which, how):
    """Each fix calls another function, so the oracle knows it again after any rewrite."""
    world = desk.world
    site = _pick(
        (n for n, site in enumerate(desk.program) if site.call == BUG and n in world.oracle.ids), which
    )
    call = next((name for name in _FIXES if (site, name) not in world.introduced), None)
    if site is not None and call:
        world.introduced.add((site, call))
        _edit(desk, site, how, call=call)
        if how % 3:
            desk.review_pending()


@step(4)
def undo_fix(desk, which, how):
    if (site := _pick((n for n, site in enumerate(desk.program) if site.call in _FIXES), which)) is not None:
        _edit(desk, site, how, call=BUG)


@step(5)
def refactor(desk, which, how):
    program = desk.program
    site = _pick((n for n, site in enumerate(program) if site.call), which)
    field = _pick(REFACTORINGS, which // 7)
    _edit(desk, site, how, **{field: (getattr(program[site], field) + 1) % REFACTORINGS[field]})


@step(0.5)
def leave_a_stray_file(desk, *_):
    desk.note("touch scratch.py")
    (desk.path / "scratch.py").write_text("answer = 42\n")


@step(3)
def start_branch(desk, which, how):
    """From the remote's default branch or from here, with a name that may have been used before."""
    desk.commit_edits()
    desk.git("fetch", "-q", "--prune")
    start = f"origin/{desk.world.main}" if how % 3 else "HEAD"
    desk.attempt("switch", "-q", "--no-track", "-C", f"{desk.name}-{which % 3}", start)


@step(3)
def switch(desk, which, how):
    """To a local branch, or to what the remote has of anybody's branch, or to a detached older commit."""
    desk.commit_edits()
    desk.git("fetch", "-q", "--prune")
    refs = desk.ask("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes").split()
    ref = _pick((each for each in refs if not each.endswith("HEAD")), which)
    if how % 4 == 0:
        desk.attempt("switch", "-q", "--detach", ref + "~1" * (how % 8 == 0))
    elif ref.startswith("origin/"):
        desk.attempt("switch", "-q", "-C", ref.removeprefix("origin/"), ref)
    else:
        desk.attempt("switch", "-q", ref)


@step(0.5)
def rename_branch(desk, which, _):
    if desk.branch not in (None, desk.world.main):
        desk.attempt("branch", "-m", f"{desk.name}-renamed-{which % 3}")


@step(0.3)
def rename_default_branch(desk, *_):
    world = desk.world
    if world.main == "main":
        world.remote.git("branch", "-m", "main", "trunk")
        world.main = "trunk"
        for each in world.desks.values():
            each.git("fetch", "-q", "--prune")
            each.ask("branch", "-m", "main", "trunk")


@step(2)
def force_push(desk, *_):
    if desk.branch not in (None, desk.world.main):
        desk.git("push", "-q", "--force", "origin", "HEAD")


@step(2)
def catch_up(desk, _, how):
    desk.commit_edits()
    desk.git("fetch", "-q", "--prune")
    (desk.rebase if how % 3 else desk.merge)(f"origin/{desk.world.main}")


@step(5)
def land(desk, which, how):
    """Brings the work into the default branch by a squash, a merge, a rebase or a cherry-pick."""
    main = desk.world.main
    desk.commit_edits()
    desk.git("fetch", "-q", "--prune")
    if _is_published(desk):
        return
    way = _pick(("squash", "squash", "merge", "rebase", "cherry-pick"), how)
    if way == "rebase":
        desk.rebase(f"origin/{main}")
    branch, tip = desk.branch, desk.learn()
    if not desk.attempt("switch", "-q", "-C", main, f"origin/{main}"):
        desk.git("switch", "-q", "--detach", f"origin/{main}")
    if way == "rebase":
        desk.git("merge", "-q", "--ff-only", tip)
    elif way == "cherry-pick":
        desk.apply("cherry-pick", tip)
    else:
        desk.merge(tip, squash=way == "squash")
    desk.learn()
    desk.git("push", "-q", "origin", f"HEAD:refs/heads/{main}")
    if branch not in (None, main) and which % 3:
        desk.attempt("branch", "-q", "-D", branch)
        desk.ask("push", "-q", "origin", "--delete", branch)


@step(1)
def revert(desk, *_):
    desk.commit_edits()
    desk.apply("revert", desk.learn())


@step(1.5)
def stash_or_pop(desk, *_):
    if desk.program != desk.program_at("HEAD"):
        desk.git("stash", "-q")
    elif desk.ask("rev-parse", "--verify", "--quiet", "refs/stash") and not desk.attempt(
        "stash", "pop", "-q"
    ):
        desk.resolve("stash^", "stash")
        desk.ask("reset", "-q")
        desk.ask("stash", "drop")


@step(0.7)
def collect_garbage(desk, *_):
    desk.git("reflog", "expire", "--expire-unreachable=now", "--all")
    desk.git("gc", "-q", "--prune=now")


@step(1)
def add_or_remove_work_tree(desk, which, _):
    desks = desk.world.desks
    owner = desks["a"]
    if linked := desks.pop("w", None):
        linked.commit_edits()
        owner.git("worktree", "remove", "--force", linked.path)
    else:
        desks["w"] = Desk(desk.world, "w", owner.facts, owner.skew)
        owner.git("worktree", "add", "-q", "-b", f"w-{desk.world.tick()}", desks["w"].path)


@step(3)
def run(desk, _, how):
    if how % 3:
        desk.run()
    else:
        desk.review_pending()


@step(3)
def sync(desk, *_):
    desk.sync()


@step(1)
def ci_job(desk, which, how):
    """A fresh clone, usually shallow and of the default branch, which syncs, runs and syncs again."""
    world = desk.world
    desk.sync()
    branches = world.remote.ask("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
    branch = world.main if which % 3 else _pick(branches, which // 3)
    shallow = how % 4 > 0
    job = world.clone("job", "-b", branch, *(["--depth", "1"] if shallow else ["--single-branch"]))
    world.remote.learn(branch)
    job.sync()
    job.run(shallow=shallow)
    if how % 3 == 0:
        job.sync()
    shutil.rmtree(job.path)
