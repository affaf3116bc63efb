"""The commit that `git commit` is about to make."""

import os
import re
import subprocess

from findings.model.errors import FindingsError
from findings.repo.git import Repo, git_environment

_IDENTITY = ("-c", "user.name=findings", "-c", "user.email=findings@localhost")


def parents_of_next_commit(repo: Repo) -> list[str]:
    """HEAD and, during a merge, the commits that are being merged. Empty before the first commit."""
    merge_head = repo.git_dir / "MERGE_HEAD"
    merged = merge_head.read_text().split() if merge_head.exists() else []
    # A merge without conflicts runs its hook before it writes that file, and names its heads in variables.
    merged += [match[1] for name in os.environ if (match := re.fullmatch(r"GITHEAD_([0-9a-f]{40,64})", name))]
    head = repo.commit("HEAD")
    return list(dict.fromkeys([head, *merged])) if head else []


def is_replaying(repo: Repo) -> bool:
    """Whether a rebase, a cherry-pick or a revert is making the commit. They skip the pre-commit hook."""
    present = {name for name in ("rebase-merge", "MERGE_MSG", "MERGE_HEAD") if (repo.git_dir / name).exists()}
    # A cherry-pick and a revert prepare their message as a merge does, but name no second parent.
    return "rebase-merge" in present or present == {"MERGE_MSG"}


def commit_staged(repo: Repo, parents: list[str]) -> str:
    """Makes a commit of what is staged. No ref points to it, so git deletes it in time."""
    # `git commit -a` and `git commit PATH` stage into an index of their own, which they name to hooks.
    index = {name: value for name, value in os.environ.items() if name == "GIT_INDEX_FILE"}
    written = subprocess.run(
        ["git", "write-tree"], cwd=repo.root, env=git_environment() | index, capture_output=True, text=True
    )
    if written.returncode:
        raise FindingsError("What is staged cannot be committed yet.", "Resolve the conflicts first.")
    options = [word for parent in parents for word in ("-p", parent)]
    made = repo.run(
        *_IDENTITY, "commit-tree", "--no-gpg-sign", "-m", "Staged", *options, written.stdout.strip()
    )
    return made.decode().strip()
