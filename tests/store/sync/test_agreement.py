"""Whatever a team does, and in whatever order it syncs, all clones agree at the same commit."""

import os
import random

import pytest

from tests.support.project import Project
from tests.support.team import REF, Team, event_ids, sync

SEEDS = range(int(os.environ.get("AGREEMENT_SEEDS", 1)))
STEPS = 40
SITES = {
    "price": "def price(order, formula):\n    total = eval(formula)\n    return order.charge(total)\n",
    "stock": "def count(shelf, text):\n    for item in shelf:\n        item.level += eval(text) * 2\n",
    "route": "class Route:\n    def pick(self, name):\n        return self.table[eval(name.strip())]\n",
}
PROOFS = {
    "price": ("--pattern", "eval($X)"),
    "stock": ("--rule", "python-eval"),
    "route": ("--manual", "Is the name checked?"),
}


class Developer:
    """A clone, with the model of what it knows."""

    def __init__(self, clone, model):
        self.clone, self.model, self.chance = clone, model, model.chance
        self.decisions = set()

    def file(self):
        return f"{self.chance.choice(list(SITES))}.py"

    def finding(self):
        ids = sorted(each["id"] for each in self.clone.findings("list", "--all"))
        return self.chance.choice(ids) if ids else None

    def toggle(self):
        file = self.file()
        self.clone.replace(
            file, *(("eval", "float") if "eval" in self.clone.read(file) else ("float", "eval"))
        )
        self.clone.commit()
        self.clone.revalidate()

    def shift(self):
        file = self.file()
        self.clone.commit({file: f"# {self.chance.random()}\n{self.clone.read(file)}"})

    def add(self):
        file = self.file()
        for number, line in enumerate(self.clone.read(file).split("\n"), 1):
            if "eval" in line:
                site = file.removesuffix(".py")
                self.model.sites[self.clone.add(f"{file}:{number}", *PROOFS[site])] = site

    def run(self):
        self.clone.revalidate()

    def decide(self):
        if finding := self.finding():
            dismissing = self.clone.show(finding)["state"] != "dismissed"
            self.clone.run(*("dismiss", "--reason", "accepted-risk") if dismissing else ["reopen"], finding)
            self.model.superseded |= {each for each in self.decisions if each[1] == finding}
            self.decisions.add((self.chance.random(), finding, dismissing))

    def review(self):
        for each in self.clone.revalidate().values():
            if each["state"] == "pending-revalidation":
                holds = "eval" in self.clone.read(f"{self.model.sites[each['id']]}.py")
                self.clone.run("review", each["id"], "--verdict", "holds" if holds else "gone")

    def sync(self):
        sync(self.clone)
        self.decisions |= self.model.on_remote
        self.model.on_remote = set(self.decisions)

    def wipe(self):
        self.model.team.remote.git("update-ref", "-d", REF)
        self.model.on_remote = set()

    def amend(self):
        if self.clone.git("rev-list", "origin/main..HEAD"):
            self.clone.git("commit", "-q", "--amend", "--allow-empty", "-m", f"Reword {self.chance.random()}")

    def land(self):
        """Brings the branch into main by a merge, a rebase or a squash, and starts it anew."""
        git, how = self.clone.git, self.chance.choice(["merge", "rebase", "squash"])
        git("fetch", "-q")
        if how == "rebase":
            git("rebase", "-q", "-X", "theirs", "origin/main")
        git("switch", "-q", "-C", "main", "origin/main")
        git("merge", "-q", "-X", "theirs", "--squash" if how == "squash" else "--no-edit", "topic")
        self.model.commits.append(self.clone.commit(message=f"Land {self.chance.random()}"))
        git("push", "-q", "origin", "main")
        if self.chance.random() < 0.5:
            self.clone.revalidate()
        git("switch", "-q", "-C", "topic")


WEIGHTS = {
    Developer.toggle: 5,
    Developer.shift: 1,
    Developer.add: 3,
    Developer.run: 1,
    Developer.decide: 1,
    Developer.review: 1,
    Developer.sync: 5,
    Developer.wipe: 0.5,
    Developer.amend: 1,
    Developer.land: 4,
}


class Model:
    def __init__(self, folder, seed):
        source = Project.init(folder / "source")
        self.commits = [source.commit({f"{name}.py": text for name, text in SITES.items()})]
        self.team, self.chance = Team(folder, source), random.Random(seed)
        self.sites, self.on_remote, self.superseded = {}, set(), set()
        self.developers = [Developer(self.team.clone(name), self) for name in "abc"]
        for each in self.developers:
            each.clone.git("switch", "-q", "-c", "topic")

    def play(self):
        for _ in range(3):
            self.chance.choice(self.developers).add()
        for action in self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            action(self.chance.choice(self.developers))

    def sync_all(self):
        for each in (*self.developers, *self.developers[:-1]):
            each.sync()

    def check(self, clone, findings):
        """Against what the code and the decisions say, whatever the log does."""
        for each in findings:
            site = self.sites[each["id"]]
            if each["verdict"] != "unknown" or each["proof"]["kind"] == "rule":
                assert each["verdict"] == ("holds" if "eval" in clone.read(f"{site}.py") else "gone")
            last = {
                dismissing
                for _, key, dismissing in self.on_remote - self.superseded
                if self.sites[key] == site
            }
            assert (each["state"] == "dismissed") in (last or {False})


def alike(results):
    for each in results[1:]:
        assert each == results[0]
    return results[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_all_clones_agree_at_the_same_commit(tmp_path, seed):
    model = Model(tmp_path, seed)
    model.play()
    model.sync_all()
    clones = [each.clone for each in model.developers] + [model.team.synced_clone("fresh")]
    alike([event_ids(each) for each in clones])

    for commit in (model.chance.choice(model.commits), model.commits[-1]):
        for clone in clones:
            clone.git("fetch", "-q")
            clone.git("checkout", "-q", "--detach", commit)
        alike([each.findings("list", "--all") for each in clones])
        model.check(clones[0], alike([list(each.revalidate("--dry-run").values()) for each in clones]))

    for clone in clones:
        clone.git("switch", "-q", "-C", "main", "origin/main")
        clone.revalidate()
    for clone in (*clones, *clones[:-1]):
        sync(clone)
    findings = alike([each.findings("list", "--all") for each in clones])
    model.check(clones[0], findings)
    listed = [model.sites[each["id"]] for each in findings]
    unfixed = {site for site in model.sites.values() if "eval" in clones[0].read(f"{site}.py")}
    assert len(listed) == len(set(listed)) and unfixed <= set(listed)
