"""Finds the commit at which a branch left its base, or names the fetch that is needed first."""

import re
import shlex

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.repo.git import Repo
from findings.repo.shallow import cut_points


class Fork(Struct, frozen=True, kw_only=True):
    commit: str
    """The newest commit that the branch and the base share."""
    tip: str
    """The newest commit of the base."""
    branch: str | None
    """The name of the base, if it is a branch and `commit` is its tip."""


def find_fork(repo: Repo, ref: str, head: str | None) -> Fork:
    if not ref.strip():
        raise FindingsError("--base is empty.", "Name a branch, or leave it out.")
    remote, branch = _remote_and_branch(repo, ref)
    tip = repo.commit(ref) or repo.commit(f"refs/remotes/{remote}/{branch}")
    if tip is None:
        raise FindingsError(f"This clone doesn't have the base {ref}.", _fetch_hint(repo, ref))
    if head is None:
        raise FindingsError(f"There is no commit yet to compare with {ref}.", "Leave --base out.")
    commit = repo.ask("merge-base", tip, head)
    if commit is None and tip in cut_points(repo, head).get(head, ()):
        commit = tip
    if commit is None:
        hint = f"Run `git fetch --unshallow {remote}`." if repo.shallow else "Check --base."
        raise FindingsError(f"HEAD and {ref} have no common commit in this clone.", hint)
    names = (f"refs/heads/{branch}", f"refs/remotes/{remote}/{branch}")
    named = commit == tip and any(repo.ask("show-ref", "--verify", name) for name in names)
    return Fork(commit=commit, tip=tip, branch=branch if named else None)


def _remote_and_branch(repo: Repo, ref: str) -> tuple[str, str]:
    name = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
    remote, _, branch = name.partition("/")
    is_remote = remote == "origin" or f"remote.{remote}.url" in repo.settings
    return (remote, branch) if branch and is_remote else ("origin", name)


def _fetch_hint(repo: Repo, ref: str) -> str:
    remote, branch = _remote_and_branch(repo, ref)
    if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", ref):
        wanted = [ref]
    elif re.search(r"[~^]|@\{", ref):
        wanted = []
    else:
        wanted = [f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}"]
    options = ["--unshallow"] if repo.shallow else []
    return f"Run `{shlex.join(['git', 'fetch', *options, remote, *wanted])}`."
