"""Which commits were earlier forms of a branch's present work."""

from findings.repo.git import Repo

_STARTS = ("branch: Created", "branch: Reset", "clone: ", "commit (initial)")


class LineOfWork:
    """It goes back through amends and rebases to where the branch's name was last taken."""

    def __init__(self, repo: Repo, branch: str) -> None:
        self._repo = repo
        self._kept: set[str] = set()
        self._abandoned: set[str] = set()
        self._complete = False
        log = (
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--format=%H %gs",
            f"refs/heads/{branch}",
            "--",
        )
        self._read([line.partition(" ")[::2] for line in (repo.ask(*log) or "").split("\n") if line])

    def __contains__(self, commit: str | None) -> bool:
        """What is older than the reflog gets the benefit of the doubt."""
        return commit in self._kept or not (self._complete or commit in self._abandoned)

    def _read(self, entries: list[tuple[str, str]]) -> None:
        """Newest first. A reset that threw work away goes on from when the branch was last at its target."""
        target = None
        for at, (commit, action) in enumerate(entries):
            if target in (None, commit):
                self._kept.add(commit)
                is_reset = action.startswith("reset: ") and at + 1 < len(entries)
                resumed = (
                    is_reset and at > 0 and self._resumes(entries[at + 1][0], commit, entries[at - 1][0])
                )
                target = commit if is_reset and not resumed else None
            else:
                self._abandoned.add(commit)
            if action.startswith(_STARTS):
                self._complete = True
                return

    def _resumes(self, before: str, target: str, after: str) -> bool:
        """Whether the commit after a reset took the work up again, as after `reset --soft`."""
        return self._distance(before, after) < self._distance(before, target)

    def _distance(self, one: str, other: str) -> int:
        """In changed lines."""
        rows = (self._repo.ask("diff-tree", "-r", "--numstat", one, other) or "").splitlines()
        return sum(int(count) if count.isdigit() else 1 for row in rows for count in row.split("\t")[:2])
