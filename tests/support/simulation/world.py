"""A remote, its clones and their work trees, with the git plumbing that the steps of a history share."""

import os
import subprocess
from pathlib import Path

from tests.support.project import Project
from tests.support.simulation.oracle import Oracle
from tests.support.simulation.program import BUG, FILES, START, Renderer, merged

_EPOCH = 1_700_000_000


class World:
    def __init__(self, folder, skews):
        """`skews` says by how many seconds the clocks of the two clones are wrong."""
        self.folder = Path(folder)
        self.renderer, self.oracle = Renderer(), Oracle()
        self.transcript = []
        self.main = "main"
        self.on_remote = set()
        self.introduced = set()
        self._ticks = 0
        self.remote = Desk(self, "remote.git", set())
        self.remote.path.mkdir()
        self.remote.git("init", "-q", "--bare", "--template=", "-b", "main")
        self.remote.git("config", "uploadpack.allowFilter", "true")
        first = self.clone("a", skew=skews[0])
        first.write(START)
        first.git("add", *FILES)
        first.commit()
        first.git("push", "-q", "origin", "main")
        self.desks = {"a": first, "b": self.clone("b", skew=skews[1])}

    def tick(self):
        self._ticks += 1
        return self._ticks

    def clone(self, name, *options, skew=0):
        self.remote.git("clone", "-q", "--template=", *options, self.remote.path.as_uri(), self.folder / name)
        desk = Desk(self, name, set(), skew)
        # Every file that both sides changed is a conflict, which the simulation resolves by construction.
        (desk.path / ".git" / "info").mkdir()
        (desk.path / ".git" / "info" / "attributes").write_text("* merge=binary\n")
        return desk


class Desk:
    """One work tree. The work trees of a clone share their `facts`, as they share the store."""

    def __init__(self, world, name, facts, skew=0):
        self.world, self.name, self.facts, self.skew = world, name, facts, skew
        self.path = world.folder / name
        self.recorded_here = set()

    def ask(self, *arguments):
        """What git prints, or None if it fails."""
        date = f"@{_EPOCH + 60 * self.world.tick() + self.skew} +0000"
        variables = {"GIT_COMMITTER_DATE": date, "GIT_AUTHOR_DATE": date, "GIT_EDITOR": "true"}
        command = ["git", "-c", "maintenance.auto=false", "-c", "core.fsync=none", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.path, env=os.environ | variables, capture_output=True, text=True
        )
        self.complaint = done.stderr
        return None if done.returncode else done.stdout.strip()

    def attempt(self, *arguments):
        self.note("git", *(each for each in arguments if each != "-q"))
        return self.ask(*arguments) is not None

    def git(self, *arguments):
        assert self.attempt(*arguments), self.complaint

    def note(self, *words):
        self.world.transcript.append(f"{self.name}$ {' '.join(map(str, words))}")

    def findings(self, *arguments):
        self.note("findings", *arguments)
        return Project(self.path).run(*arguments, "--json").json

    @property
    def branch(self):
        return self.ask("symbolic-ref", "--quiet", "--short", "HEAD")

    def _loose_head(self):
        """HEAD's commit, if plain files tell it. Starting git is most of what a history costs."""
        try:
            head = (self.path / ".git" / "HEAD").read_text().strip()
            if head.startswith("ref: "):
                return (self.path / ".git" / head.removeprefix("ref: ")).read_text().strip()
        except OSError:
            return None
        return head

    def learn(self, revision="HEAD"):
        """Tells the oracle about the commits behind a revision, and returns the revision's commit."""
        oracle = self.world.oracle
        if (commit := self._loose_head() if revision == "HEAD" else revision) in oracle.programs:
            return commit
        rows = [line.split() for line in self.ask("rev-list", "--parents", revision, "--").splitlines()]
        for commit, *parents in rows:
            if commit not in oracle.programs:
                texts = self.ask("show", *(f"{commit}:{file}" for file in FILES)).split('"""The module')[1:]
                oracle.programs[commit] = self.world.renderer.program(
                    f'"""The module{each}' for each in texts
                )
                oracle.parents[commit] = parents
        return rows[0][0]

    def program_at(self, revision):
        return self.world.oracle.programs[self.learn(revision)]

    @property
    def program(self):
        return self.world.renderer.program((self.path / file).read_text() for file in FILES)

    def write(self, program):
        for file, text in self.world.renderer.files(program).items():
            (self.path / file).write_text(text)

    def commit(self, *options):
        self.git("commit", "-q", "-a", "--allow-empty", "-m", f"Change-{self.world.tick()}", *options)

    def commit_edits(self):
        if self.program != self.program_at("HEAD"):
            self.commit()

    def resolve(self, base, theirs):
        self.write(merged(self.program_at(base), self.program_at("HEAD"), self.program_at(theirs)))
        self.ask("add", *FILES)

    def rewrote(self, old):
        """Notes that HEAD was made from that commit."""
        if (head := self.learn()) != old:
            self.world.oracle.sources[head].append(old)

    def merge(self, other, *, squash=False):
        tip = self.learn(other)
        options = ["--squash"] if squash else ["--no-ff", "--no-commit"]
        if not self.attempt("merge", "-q", *options, other):
            self.resolve(self.ask("merge-base", "HEAD", other), other)
        self.commit()
        if squash:
            self.rewrote(tip)

    def rebase(self, onto):
        old = self.learn()
        is_done = self.attempt("rebase", "-q", onto)
        while not is_done:
            self.resolve("REBASE_HEAD^", "REBASE_HEAD")
            is_done = self.ask("rebase", "--continue") is not None
        if self.learn() != self.learn(onto):
            self.rewrote(old)

    def apply(self, command, commit):
        """Cherry-picks or reverts a commit that has one parent."""
        if len(self.world.oracle.parents[self.learn(commit)]) != 1:
            return
        if not self.attempt(command, "--no-commit", commit):
            ends = (f"{commit}^", commit)
            self.resolve(*(ends if command == "cherry-pick" else reversed(ends)))
        self.commit()

    def run(self, *, shallow=False):
        """Revalidates, and holds the result against the oracle."""
        oracle, head, program = self.world.oracle, self.learn(), self.program
        findings = {each["id"]: each for each in self.findings("revalidate", "--fail-on", "none")["findings"]}
        sites = {finding: site for site, finding in oracle.ids.items()}
        self.world.transcript[-1] += "  # " + ", ".join(
            f"{sites[key]} {each['state']}" for key, each in findings.items()
        )
        bugs = (number for number, site in enumerate(program) if site.call == BUG)
        oracle.note_moves(program, findings, {self.world.renderer.place(program, bug) for bug in bugs})
        oracle.check(head, program, findings, self.facts, shallow=shallow, recorded_here=self.recorded_here)
        self.facts |= set(oracle.fixes_seen(head, program, findings))
        return findings

    def review_pending(self):
        """Answers truthfully for each finding that a run leaves pending."""
        ids, program = self.world.oracle.ids, self.program
        findings = self.run()
        pending = [site for site in ids if findings.get(ids[site], {}).get("state") == "pending-revalidation"]
        for site in pending:
            self.findings("review", ids[site], "--verdict", "holds" if program[site].call == BUG else "gone")
        if pending:
            self.run()

    def sync(self):
        uncommitted = self.findings("sync")["uncommitted"]
        self.facts |= self.world.on_remote
        self.world.on_remote |= {
            fact for fact in self.facts if self.world.oracle.ids[fact[1]] not in uncommitted
        }
