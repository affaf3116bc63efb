"""Looks past the point where a shallow clone's history is cut off.

`sync` fetches the missing commits into a repository of ours (see `history_fetch.py`). Our own git calls
then borrow its objects, and see the history as a full clone would. The user's clone stays shallow.
"""

import re
from pathlib import Path

from findings.repo.git import Repo

FETCHED_FOR = "fetched-for"
"""A copy of the clone's `shallow` file at the time of the fetch."""
STILL_CUT = "still-cut"
"""The lines of that file whose history was not fetched."""


def history_folder(repo: Repo) -> Path:
    return repo.common_dir / "findings" / "history.git"


def shallow_commits(repo: Repo) -> str:
    return (repo.common_dir / "shallow").read_text()


def deepened(repo: Repo) -> Repo:
    """The repository with the fetched history, or the repository itself if there is none that fits."""
    folder = history_folder(repo)
    try:
        if not repo.shallow or (folder / FETCHED_FOR).read_text() != shallow_commits(repo):
            return repo
        is_still_cut = bool((folder / STILL_CUT).read_text())
    except OSError:
        return repo
    # The quotes keep a colon in the path from being taken for a separator.
    objects = '"' + re.sub(r'["\\]', r"\\\g<0>", str(folder / "objects")) + '"'
    variables = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": objects, "GIT_SHALLOW_FILE": str(folder / STILL_CUT)}
    return repo.with_variables(variables, shallow=is_still_cut)


def cut_points(repo: Repo, head: str) -> dict[str, list[str]]:
    """The commits of HEAD's history whose parents are hidden, each with the parents that it names."""
    points = {}
    for root in (repo.ask("rev-list", "--max-parents=0", head, "--") or "").split():
        header = (repo.ask("cat-file", "commit", root) or "").partition("\n\n")[0]
        if parents := re.findall(r"^parent ([0-9a-f]+)$", header, re.MULTILINE):
            points[root] = parents
    return points
