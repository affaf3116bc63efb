"""A pull request's code, read from git's objects. It is never checked out, so none of it can run."""

import re

from findings.model.errors import FindingsError
from findings.model.events import Event
from findings.repo import ci
from findings.repo.git import Repo
from findings.workspace.workspace import Workspace

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def remote_url(repo: Repo) -> str:
    return repo.settings.get("remote.origin.url", "")


def number_of(given: int | None) -> int:
    if number := given or ci.discussed_pull_request():
        return number
    raise FindingsError("The environment names no pull request.", "Give its number with --pr.")


def obtain(repo: Repo, commit: str | None, ref: str | None = None) -> bool:
    """Whether the clone has the commit, after fetching it if need be. No ref is moved."""
    if not commit or not _COMMIT.fullmatch(commit):
        return False
    for wanted in filter(None, (ref, commit) if remote_url(repo) else ()):
        if not repo.commit(commit):
            repo.ask("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", wanted)
    return repo.commit(commit) is not None


def as_in_job(ws: Workspace, revision: str | None, pull_request: int | None = None) -> Workspace:
    """The workspace for a commit as the CI job would see it. For None, it is for the work tree."""
    if revision is None:
        return ws.at(ws.checkout_of(None, pull_request=pull_request))
    obtain(ws.repo, revision)
    commit = ws.repo.commit(revision)
    if commit is None:
        raise FindingsError(
            f"The commit {revision} is neither in this clone nor to be had from origin.", "Check --commit."
        )
    checkout = ws.checkout_of(
        commit,
        ci.branch(commit),
        pull_request=pull_request or ci.pull_request(),
        on_merge_commit=ci.builds_merge_commit(),
    )
    return ws.at(checkout)


def looking_at(
    ws: Workspace, commit: str | None, number: int | None, *, actor: str | None = None
) -> Workspace:
    """The workspace for a commit of that pull request. For None, it is for the work tree."""
    return ws.at(ws.checkout_of(commit, pull_request=number), actor=actor)


def by_source(ws: Workspace, *kinds: str) -> dict[str, Event]:
    """The events that something outside caused. Retracted ones count, or `undo` would not last."""
    return {event.source: event for event in ws.store.log.of_kinds(*kinds) if event.source}


def reply_source(number: int, comment: int, position: int) -> str:
    """Names one command in one comment."""
    return f"reply:{number}/{comment}/{position}"


def is_reply_to(number: int | None, source: str | None) -> bool:
    return source is not None and source.startswith(f"reply:{number}/")
