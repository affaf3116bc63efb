"""Reads the reflog to find the commits that an amend or a rebase has turned into the current work."""

from findings.repo.git import Repo

_BRANCH_STARTS = ("branch: Created", "branch: Reset", "clone: ", "commit (initial)")
_DETACHED_STARTS = ("checkout: ", "rebase", "pull", "clone: ")
_ENTRIES = 500


def rewritten_commits(repo: Repo, branch: str | None, head: str | None) -> set[str]:
    """The earlier tips of the line of work that ends in `head`, on a branch or a detached HEAD.

    The line starts where the branch was created or HEAD was detached. A reflog follows a renamed branch,
    and a new branch with an old name starts a new one, so the name itself has no bearing.
    """
    ref, starts = (f"refs/heads/{branch}", _BRANCH_STARTS) if branch else ("HEAD", _DETACHED_STARTS)
    options = ("--walk-reflogs", f"--max-count={_ENTRIES}", "--no-show-signature", "--format=%H %gs")
    lines = (repo.ask("log", *options, ref, "--") or "").split("\n")
    entries = [line.partition(" ")[::2] for line in lines if line]
    if not entries or entries[0][0] != head:
        return set()
    tips: set[str] = set()
    resume_at = None
    for position, (commit, action) in enumerate(entries):
        if action.startswith(starts):
            # The starting point belongs to another line of work, unless this line began by amending it.
            if position > 0 and resume_at is None and entries[position - 1][1].startswith("commit (amend)"):
                tips.add(commit)
            break
        if resume_at in (None, commit):
            tips.add(commit)
            # Work that a reset threw away is skipped, back to when the line was last at the reset's target.
            threw_away = action.startswith("reset: ") and not _was_taken_up(repo, entries, position)
            resume_at = commit if threw_away else None
    return tips


def _was_taken_up(repo: Repo, entries: list[tuple[str, str]], reset: int) -> bool:
    """Whether the commit after a reset took the work up again, as it does after `reset --soft`."""
    if not 0 < reset < len(entries) - 1:
        return False
    after, target, before = (commit for commit, _ in entries[reset - 1 : reset + 2])
    return _changed_lines(repo, before, after) < _changed_lines(repo, before, target)


def _changed_lines(repo: Repo, one: str, other: str) -> int:
    rows = (repo.ask("diff-tree", "-r", "--numstat", one, other) or "").splitlines()
    counts = (count for row in rows for count in row.split("\t")[:2])
    # git prints a dash for a binary file.
    return sum(int(count) if count.isdigit() else 1 for count in counts)
