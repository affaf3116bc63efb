"""Runs a repository's GitHub workflows: their own conditions and scripts, each job in a new clone.

GitHub's own actions are imitated. The step `install` is left out, since the command is on PATH already.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.forge import PULL, READ_TOKEN, WRITE_TOKEN
from tests.support.project import Project

_TOKEN = re.compile(r"'[^']*'|&&|\|\||!=|!|[A-Za-z_][\w.-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "!=": "!="}
_REPOSITORY = {"full_name": "acme/shop", "default_branch": "main"}


def job_environment():
    """This machine's, without a token, and with the command on PATH."""
    inherited = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return inherited | {"PATH": path, "GIT_TERMINAL_PROMPT": "0"}


@dataclass
class Outcome:
    passed: bool
    log: str
    clone: Project
    summary: str = ""


class Actions:
    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.artifacts = {}

    def push(self):
        return self._trigger("push", "refs/heads/main", {})

    def pull_request(self, branch, *, repository="acme/shop"):
        self.server.head = self.server.remote.git("rev-parse", branch)
        self.server.remote.git("update-ref", self.server.head_ref, branch)
        pull = {"number": PULL, "head": {"repo": {"full_name": repository}}}
        ref = self._merge(branch, f"refs/pull/{PULL}/merge")
        return self._trigger("pull_request", ref, {"pull_request": pull}, base_ref="main")

    def merge_queue(self, branch):
        base = self.server.remote.git("rev-parse", "main")
        ref = self._merge(branch, f"refs/heads/gh-readonly-queue/main/pr-{PULL}-{base}")
        return self._trigger("merge_group", ref, {"merge_group": {"base_sha": base}})

    def comment(self, author, body):
        comment = self.server.say(author, body)
        event = {"issue": {"number": PULL, "pull_request": {"url": "…"}}, "comment": comment}
        return self._trigger("issue_comment", "refs/heads/main", event)

    def comment_in(self, thread, author, body):
        self.server.say_in(thread, author, body)
        pull = {"number": PULL, "head": {"repo": _REPOSITORY}}
        event = {"pull_request": pull, "comment": {"body": body}}
        return self._trigger("pull_request_review_comment", f"refs/pull/{PULL}/merge", event)

    def _merge(self, branch, ref):
        git = self.server.remote.git
        tree = git("merge-tree", "--write-tree", "main", branch)
        git("update-ref", ref, git("commit-tree", tree, "-p", "main", "-p", branch, "-m", "Merge"))
        return ref

    def _trigger(self, name, ref, event, base_ref=""):
        """The outcome of each job that ran."""
        git, outcomes = self.server.remote.git, {}
        github = {
            "event_name": name,
            "event": event | {"repository": _REPOSITORY},
            "repository": "acme/shop",
            "ref": ref,
            "sha": git("rev-parse", ref),
            "base_ref": base_ref,
        }
        self.artifacts = {}
        for path in git("ls-tree", "--name-only", ref, ".github/workflows/").split():
            workflow = yaml.safe_load(git("show", f"{ref}:{path}"))
            # YAML reads the key `on` as true.
            for key, job in workflow["jobs"].items() if name in workflow[True] else ():
                if outcome := _Job(self, github, job).run(workflow):
                    outcomes[key] = outcome
        return outcomes


class _Job:
    def __init__(self, actions, github, job):
        self.actions, self.server, self.job = actions, actions.server, job
        self.folder = Path(tempfile.mkdtemp(dir=actions.folder))
        self.clone = Project(self.folder / "shop")
        source = github["event"].get("pull_request", {}).get("head", {}).get("repo", _REPOSITORY)
        may_write = "write" in job["permissions"].values() and source["full_name"] == "acme/shop"
        self.github = github | {"token": WRITE_TOKEN if may_write else READ_TOKEN}
        self.variables, self.log, self.failed = {}, "", False

    def run(self, workflow):
        if not self._evaluate(self.job.get("if", "1"), {}):
            return None
        self.variables = self._expand(workflow.get("env", {}), {})
        (self.folder / "event").write_text(json.dumps(self.github["event"]))
        (self.folder / "summary").touch()
        self._run_steps(self.job["steps"], {})
        return Outcome(not self.failed, self.log, self.clone, (self.folder / "summary").read_text())

    def _run_steps(self, steps, inputs):
        context = {"inputs": inputs, "steps": {}}
        for step in steps:
            condition, outcome = step.get("if", "1"), "skipped"
            if ("cancelled()" in condition or not self.failed) and self._evaluate(condition, context):
                outcome = "success" if self._run_step(step, context) else "failure"
            self.failed |= outcome == "failure"
            context["steps"][step.get("id")] = {"outcome": outcome}

    def _run_step(self, step, context):
        if "run" in step:
            assert "${{" not in step["run"], "an expression in a script is open to injection"
            return step.get("id") == "install" or self._shell(step, context)
        given = self._expand(step.get("with", {}), context)
        match step["uses"].partition("@")[0]:
            case "actions/checkout":
                self._check_out(given)
            case "actions/upload-artifact":
                self.actions.artifacts[given["name"]] = given["path"]
                self.server.artifacts.append((self.server.head, given["path"]))
            case "actions/download-artifact":
                shutil.copytree(self.actions.artifacts[given["name"]], given["path"])
            case "actions/setup-python":
                pass
            case path:
                action = yaml.safe_load(self.clone.read(f"{path}/action.yml"))
                defaults = {name: each["default"] for name, each in action["inputs"].items()}
                self._run_steps(action["runs"]["steps"], self._expand(defaults, context) | given)
        return True

    def _check_out(self, given):
        assert (given["fetch-depth"], given["persist-credentials"]) == ("0", "false")
        git, ref = Project.init(self.clone.path).git, given.get("ref") or self.github["ref"]
        git("remote", "add", "origin", f"{self.server.repository}.git")
        git("fetch", "-q", self.server.remote.path, ref, "+refs/heads/*:refs/remotes/origin/*")
        branch = ["--detach"] if ref.startswith("refs/pull/") else ["-B", ref.removeprefix("refs/heads/")]
        git("checkout", "-q", *branch, "FETCH_HEAD")

    def _shell(self, step, context):
        exported = self.folder / "env"
        exported.write_text("")
        runner = {f"GITHUB_{key.upper()}": self.github[key] for key in ("ref", "sha", "base_ref")} | {
            "GITHUB_EVENT_PATH": str(self.folder / "event"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary"),
            "GITHUB_ENV": str(exported),
            "RUNNER_TEMP": str(self.folder),
        }
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.clone.path,
            env=job_environment() | runner | self.variables | self._expand(step.get("env", {}), context),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        self.variables |= dict(line.split("=", 1) for line in exported.read_text().splitlines())
        return done.returncode == 0

    def _expand(self, values, context):
        def text(value):
            return str(value).lower() if isinstance(value, bool) else str(value)

        return {
            name: re.sub(r"\$\{\{.*?\}\}", lambda match: text(self._evaluate(match[0], context)), text(value))
            for name, value in values.items()
        }

    def _evaluate(self, expression, context):
        known = {"github": self.github, "env": self.variables, "runner": {"temp": self.folder}, **context}

        def look_up(path):
            value = known
            for key in path.split("."):
                value = value.get(key, "") if isinstance(value, dict) else ""
            return value

        def as_python(match):
            token = match[0]
            return token if token[-1] in "'(" else _OPERATORS.get(token) or f"look_up({token!r})"

        functions = {
            "look_up": look_up,
            "cancelled": lambda: False,
            "contains": lambda text, part: part.lower() in text.lower(),
            "format": str.format,
            "hashFiles": lambda path: "hash" if (self.clone.path / path).exists() else "",
        }
        return eval(
            f"({_TOKEN.sub(as_python, expression.removeprefix('${{').removesuffix('}}'))})", functions
        )
