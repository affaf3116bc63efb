"""A real git repository, with the `findings` command run in it."""

import io
import json
import shlex
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from findings.cli.main import main

ROOT = Path(__file__).parents[2]
FINDINGS = [sys.executable, "-m", "findings"]
"""The command, for tests that need a process of their own."""
PYTHON = shlex.quote(sys.executable)


def shared(*parts):
    """A path in the data folder beside the checkout. The test is skipped where that is absent."""
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        pytest.skip(f"../shared/{'/'.join(parts)} is not on this machine")
    return path


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_findings(*arguments, stdin=b""):
    """Runs the command in this process, which saves the start-up time."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")),
    ):
        code = main([str(argument) for argument in arguments])
    return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


class Project:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path, *options):
        Path(path).mkdir(parents=True, exist_ok=True)
        project = cls(path)
        project.git("init", "-q", "-b", "main", *options)
        return project

    def clone(self, path, *options):
        """By URL, so that `--depth` works."""
        self.git("clone", "-q", *options, self.path.as_uri(), str(path))
        return Project(path)

    def git(self, *arguments):
        command = ["git", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(
                    content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
                )

    def read(self, name):
        return (self.path / name).read_text()

    def replace(self, name, old, new):
        text = self.read(name)
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, code=0, stdin=b""):
        """`code` is the exit code that the command must give; None takes any."""
        result = run_findings("-C", self.path, *arguments, stdin=stdin)
        assert "Traceback" not in result.err, result.err
        assert code in (None, result.code), f"exit {result.code}\n{result.out}\n{result.err}"
        return result

    def findings(self, *arguments, **options):
        return self.run(*arguments, "--json", **options).json["findings"]

    def add(self, *arguments, condition="Something is wrong here"):
        """The new finding's id."""
        return self.findings("add", *arguments, "--condition", condition)[0]["id"]

    def show(self, finding):
        return self.findings("show", finding)[0]

    def revalidate(self, *arguments):
        """The findings by id. The gate is off."""
        return {each["id"]: each for each in self.findings("revalidate", "--fail-on", "none", *arguments)}

    def state_after_run(self, finding):
        return self.revalidate()[finding]["state"]

    @property
    def store(self):
        return self.path / ".git" / "findings" / "findings.db"
