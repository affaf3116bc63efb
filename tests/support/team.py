"""A bare remote with the shop on its main branch, and clones of it."""

import sqlite3
import subprocess
from contextlib import closing

from tests.support.project import Project

REF = "refs/findings/log"


class Team:
    def __init__(self, folder, source):
        self.folder = folder
        source.git("clone", "-q", "--bare", source.path, folder / "remote.git")
        self.remote = Project(folder / "remote.git")

    def clone(self, name, *options):
        return self.remote.clone(self.folder / name, *options)

    def synced_clone(self, name, *options):
        clone = self.clone(name, *options)
        clone.run("sync")
        return clone

    def tip(self, ref=REF):
        return self.remote.git("for-each-ref", "--format=%(objectname)", ref)

    def history(self, ref=REF):
        """All that the ref's commits hold."""
        return self.remote.git("log", "-p", "--text", "--format=%H", ref)

    def tamper(self, change):
        """Commits `change(content)` in place of each file of the log."""
        editor = Project.init(self.folder / f"editor-{self.tip()}")
        editor.git("pull", "-q", self.remote.path, REF)
        for file in (editor.path / "log").rglob("*"):
            if file.is_file():
                file.write_bytes(change(file.read_bytes()))
        editor.commit()
        editor.git("push", "-q", self.remote.path, f"HEAD:{REF}")


def sync(project, *options):
    return project.run("sync", "--json", *options).json


def states(project, *command):
    return {each["id"]: each["state"] for each in project.findings(*command or ("list", "--all"))}


def query(project, sql, *parameters):
    with closing(sqlite3.connect(project.store)) as connection, connection:
        return connection.execute(sql, parameters).fetchall()


def event_ids(project):
    return {each for (each,) in query(project, "SELECT id FROM events")}


def kept_bytes(project):
    """Everything that findings keeps in a clone: its files, and the objects of its mirror."""
    folder = project.store.parent
    found = [file.read_bytes() for file in folder.rglob("*") if file.is_file()]
    if (folder / "mirror.git").exists():
        objects = ["git", "--git-dir=mirror.git", "cat-file", "--batch-all-objects", "--batch"]
        found.append(subprocess.run(objects, cwd=folder, capture_output=True, check=True).stdout)
    return b"".join(found)


def install_hook(folder, name, script):
    hook = folder / "hooks" / name
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)


def run(project):
    """The states after a run, by id."""
    return states(project, "revalidate", "--fail-on", "none")


def branch(project, name="topic", *start):
    project.git("switch", "-q", "-c", name, *start)


def switch(project, name):
    project.git("checkout", "-q", name)


def squash(project, name="topic"):
    switch(project, "main")
    project.git("merge", "-q", "--squash", name)
    project.commit(message="Squashed")
    project.git("branch", "-q", "-D", name)
