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

    def push(self, branch="main"):
        """A branch pipeline. Any other branch than `main` has the merge request."""
        if branch == "main":
            return self._run(branch, {"CI_COMMIT_BRANCH": branch})
        self._update_merge_request(branch)
        return self._run(branch, {"CI_COMMIT_BRANCH": branch, "CI_OPEN_MERGE_REQUESTS": f"acme/shop!{PULL}"})

    def merge_request(self, branch, *, from_fork=False):
        """A fork's pipeline runs in the fork, which has no token and no findings."""
        self._update_merge_request(branch)
        variables = {
            "CI_PIPELINE_SOURCE": "merge_request_event",
            "CI_MERGE_REQUEST_IID": str(PULL),
            "CI_MERGE_REQUEST_EVENT_TYPE": "detached",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_PROJECT_URL": self.server.repository,
        }
        if from_fork:
            self.token_scope = None
            variables["CI_PROJECT_URL"] = f"{self.server.url}/stranger/shop"
        return self._run(self.server.head_ref, variables)

    def _update_merge_request(self, branch):
        self.server.head = self.server.remote.git("rev-parse", branch)
        self.server.remote.git("update-ref", self.server.head_ref, branch)

    def _run(self, ref, variables):
        git, outcomes, artifacts = self.server.remote.git, {}, []
        variables |= {"CI_COMMIT_SHA": git("rev-parse", ref), "CI_DEFAULT_BRANCH": "main"}
        pipeline = yaml.safe_load(git("show", f"{ref}:.gitlab-ci.yml"))
        jobs = yaml.safe_load(git("show", f"{ref}:{pipeline['include'][0]['local']}"))
        for name in (name for name in jobs if not name.startswith(".")):
            job = _extended(jobs, name)
            variables["CI_JOB_NAME"] = name
            failed = (each for each in job["needs"] if each in outcomes and not outcomes[each].passed)
            may_start = job.get("when") == "always" or all(jobs[each].get("allow_failure") for each in failed)
            if may_start and _is_in_pipeline(pipeline, job, variables):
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
            project = variables.get("CI_PROJECT_URL", self.server.repository)
            origin = project.replace("://", f"://gitlab-ci-token:{READ_TOKEN}@")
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


def _is_in_pipeline(pipeline, job, variables):
    """A job without rules joins a merge request pipeline only if the pipeline has `workflow` rules."""
    rule_lists = [part["rules"] for part in (pipeline.get("workflow", {}), job) if "rules" in part]
    if not rule_lists:
        return "CI_MERGE_REQUEST_IID" not in variables
    return all(any(_holds(rule["if"], variables) for rule in rules) for rules in rule_lists)


def _holds(condition, variables):
    return eval(
        re.sub(r"\$(\w+)", lambda match: repr(variables.get(match[1])), condition).replace("&&", "and")
    )
