"""Runs a repository's GitLab pipeline: its own rules and scripts, each job in a new folder.

The script that installs the command is left out, since that is on PATH already.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from tests.support.forge import PULL, READ_TOKEN, WRITE_TOKEN
from tests.support.github_actions import Outcome, job_environment
from tests.support.project import Project


class Pipelines:
    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.token_scope = "findings"
        """The environment that GITLAB_TOKEN is limited to; `*` for all, and None if it is not set."""

    def push(self):
        return self._run("main", {"CI_COMMIT_BRANCH": "main"})

    def merge_request(self, branch):
        self.server.head = self.server.remote.git("rev-parse", branch)
        self.server.remote.git("update-ref", self.server.head_ref, branch)
        variables = {
            "CI_MERGE_REQUEST_IID": str(PULL),
            "CI_MERGE_REQUEST_EVENT_TYPE": "detached",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        }
        return self._run(self.server.head_ref, variables)

    def _run(self, ref, variables):
        git, outcomes, artifacts = self.server.remote.git, {}, []
        variables |= {"CI_COMMIT_SHA": git("rev-parse", ref), "CI_DEFAULT_BRANCH": "main"}
        [include] = yaml.safe_load(git("show", f"{ref}:.gitlab-ci.yml"))["include"]
        jobs = yaml.safe_load(git("show", f"{ref}:{include['local']}"))
        for name in (name for name in jobs if not name.startswith(".")):
            job = _extended(jobs, name)
            rule = next((each for each in job["rules"] if _holds(each["if"], variables)), None)
            needed = [each if isinstance(each, str) else each["job"] for each in job["needs"]]
            failed = (each for each in needed if each in outcomes and not outcomes[each].passed)
            if rule and (rule.get("when") == "always" or all(jobs[e].get("allow_failure") for e in failed)):
                script = [*job["before_script"], *job["script"]]
                script = [line for line in script if line not in jobs[".findings-install"]["script"]]
                outcomes[name] = outcome = self._job(job, ref, script, variables, artifacts)
                paths = (outcome.clone.path / path for path in job.get("artifacts", {}).get("paths", ()))
                artifacts += filter(Path.exists, paths)
        return outcomes

    def _job(self, job, ref, script, variables, artifacts):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        clone = Project(folder)
        if job["variables"]["GIT_STRATEGY"] != "none":
            origin = self.server.repository.replace("://", f"://gitlab-ci-token:{READ_TOKEN}@")
            Project.init(folder).git("remote", "add", "origin", f"{origin}.git")
            clone.git("fetch", "-q", self.server.remote.path, ref)
            clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
        for file in artifacts:
            shutil.copy(file, folder)
        runner = {"CI_PROJECT_DIR": str(folder), "CI_JOB_TOKEN": READ_TOKEN, "TMPDIR": str(self.folder)}
        if self.token_scope in ("*", job.get("environment", {}).get("name", "")):
            runner["GITLAB_TOKEN"] = WRITE_TOKEN
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", "\n".join(script)],
            cwd=folder,
            env=job_environment() | job["variables"] | variables | runner,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return Outcome(done.returncode == 0, done.stdout, clone)


def _extended(jobs, name):
    job = jobs[name]
    parent = _extended(jobs, job["extends"]) if "extends" in job else {}
    return parent | job | {"variables": parent.get("variables", {}) | job.get("variables", {})}


def _holds(condition, variables):
    return eval(
        re.sub(r"\$(\w+)", lambda match: repr(variables.get(match[1])), condition).replace("&&", "and")
    )
