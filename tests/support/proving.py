"""A real repository with one finding that has a test proof, driven without the store."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from findings.anchors.locator import Locator
from findings.model.anchor import Sighting
from findings.model.bodies import MemoryBodies
from findings.model.draft import Place
from findings.model.proof import TestProof
from findings.model.vocabulary import Verdict
from findings.proofs.claim import Claim
from findings.proofs.test.scheduler import TestScheduler
from findings.repo.git import Repo
from findings.repo.trees import CommitTree, WorkTree
from tests.support.project import ROOT, Project

TOOLS = ROOT / ".tools"


def use_runners(monkeypatch):
    """Puts this interpreter and the installed runners on PATH."""
    folders = (Path(sys.executable).parent, TOOLS / "bin", os.environ["PATH"])
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed; .ci/run installs it")


class ProvedProject(Project):
    """Carries the claim from one run to the next, as the store would."""

    def __init__(self, path):
        super().__init__(path)
        self.bodies = MemoryBodies()
        self.claim = None
        self.anchored = None

    def tree(self):
        repo = Repo(self.path)
        return WorkTree(repo, CommitTree(repo, None, repo.commit("HEAD")))

    def prove(self, claims, **options):
        settings = {"permitted": lambda _: True, "timeout": 120, "jobs": 1} | options
        return TestScheduler(root=self.path, tree=self.tree(), bodies=self.bodies, **settings).prove(claims)

    def record(self, command, *, anchored=None, expect=None):
        """A finding on the code as it is now, whose test has not run."""
        self.anchored = anchored
        self.claim = Claim(finding="F-example", proof=TestProof(command, expect), verdict=Verdict.HOLDS)
        self._hold()

    def attach(self, command, *, anchored=None, expect=None, **options):
        self.record(command, anchored=anchored, expect=expect)
        self.claim = replace(self.claim, verdict=None)
        outcome = self.outcome(**options)
        self.claim = replace(self.claim, verdict=Verdict.HOLDS)
        return outcome

    def outcome(self, **options):
        sighting = self.anchored and Sighting(anchor=self._anchor())
        [outcome] = self.prove([replace(self.claim, sighting=sighting)], **options)
        self.claim = replace(
            self.claim,
            verdict=self.claim.verdict if outcome.verdict is Verdict.UNKNOWN else outcome.verdict,
            memo=outcome.memo or self.claim.memo,
            failures=self.claim.failures | ({outcome.failed} - {None}),
        )
        if outcome.verdict is Verdict.HOLDS:
            self._hold()
        return outcome

    def result(self, **options):
        outcome = self.outcome(**options)
        return f"{outcome.verdict}: {outcome.cause}"

    def _anchor(self):
        return Locator(self.tree(), self.bodies).anchor(Place(self.anchored, 1, 1))

    def _hold(self):
        held = self.anchored and self._anchor()
        self.claim = replace(self.claim, held=held, held_commit=Repo(self.path).commit("HEAD"))
