"""A pull request's code, read from git's objects. It is never checked out, so none of it can run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from findings.model.errors import FindingsError
from findings.model.events import Event
from findings.repo import ci
from findings.repo.checkout import Checkout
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


def job_checkout(ws: Workspace, revision: str | None) -> Checkout:
    """A commit as the CI job would see it if it had checked it out; for None, the work tree."""
    if revision is None:
        return Checkout(ws.repo, ws.objects)
    obtain(ws.repo, revision)
    commit = ws.repo.commit(revision)
    if commit is None:
        raise FindingsError(
            f"The commit {revision} is neither in this clone nor to be had from origin.", "Check --commit."
        )
    checkout = Checkout(ws.repo, ws.objects, commit, ci.branch(commit))
    checkout.pull_request, checkout.on_merge_commit = ci.pull_request(), ci.builds_merge_commit()
    return checkout


@contextmanager
def looking_at(
    ws: Workspace, commit: str | None, number: int | None, *, actor: str | None = None
) -> Iterator[Workspace]:
    """The same store, config and batch, on a commit of that pull request; for None, on the work tree."""
    with Workspace(
        ws.repo.root, db=ws.db_path, actor=actor or ws.stamp.actor, warn=ws.warn, now=ws.now
    ) as other:
        other.config, other.batch = ws.config, ws.batch
        checkout = Checkout(other.repo, other.objects, commit)
        checkout.pull_request = number
        other.snapshot = other.view_of(checkout)
        yield other


def by_source(ws: Workspace, *kinds: str) -> dict[str, Event]:
    """The events that something outside caused. Retracted ones count, or `undo` would not last."""
    return {event.source: event for event in ws.store.log.of_kinds(*kinds) if event.source}


def reply_source(number: int, comment: int, position: int) -> str:
    """Names one command in one comment."""
    return f"reply:{number}/{comment}/{position}"


def is_reply_to(number: int | None, source: str | None) -> bool:
    return source is not None and source.startswith(f"reply:{number}/")
