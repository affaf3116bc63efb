"""Short ways to fill the agents' memory and to ask it."""

import os
import sqlite3
import subprocess
from contextlib import closing

from tests.support.project import FINDINGS


def note(project, text, *options, **keywords):
    return project.run("note", text, *options, "--json", **keywords).json["results"][0]


def recall(project, *arguments):
    return project.run("recall", *arguments, "--json").json


def results(project, *arguments):
    return recall(project, *arguments)["results"]


def texts(project, *arguments):
    return [result["text"] for result in results(project, *arguments)]


def rows(project, sql, values=()):
    with closing(sqlite3.connect(project.store)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


def run_without(package, folder, project, *arguments):
    """Runs the command where importing the package fails, as if it were not installed."""
    (folder / f"{package}.py").write_text(f"raise ModuleNotFoundError(name={package!r})")
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [*FINDINGS, *arguments]
    return subprocess.run(command, cwd=project.path, env=environment, capture_output=True, text=True)
