"""The first release, taken from this repository's history, for tests in which a colleague still runs it."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.project import ROOT

RELEASE = "0b94030585380a1f4be68ec750ffadf772d08cea"


class Release:
    def __init__(self, folder):
        archive = subprocess.run(["git", "archive", RELEASE, "src", "rules"], cwd=ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip("this clone lacks the commit of the first release")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)
        self._source = str(folder / "src")

    def run(self, project, *arguments):
        """The JSON that the release's command prints in the project."""
        done = subprocess.run(
            [sys.executable, "-m", "findings", "-C", project.path, *arguments, "--json"],
            env=os.environ | {"PYTHONPATH": self._source},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def add(self, project, *arguments, condition="Something is wrong here"):
        return self.run(project, "add", *arguments, "--condition", condition)["findings"][0]["id"]

    def revalidate(self, project):
        """The findings by id."""
        return {each["id"]: each for each in self.run(project, "revalidate", "--fail-on", "none")["findings"]}
