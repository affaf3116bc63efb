"""A pull request's code, read from git's objects. It is never checked out, so none of it can run."""

import re

from msgspec.structs import replace

from findings.forges.forge import PullRequest
from findings.model.errors import FindingsError
from findings.model.events import Event
from findings.repo.ci import CiJob
from findings.repo.git import Repo
from findings.workspace.workspace import Workspace

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def remote_url(repo: Repo) -> str:
    return repo.settings.get("remote.origin.url", "")


def number_of(ws: Workspace, given: int | None) -> int:
    if number := given or ws.job.discussed_pull_request:
        return number
    raise FindingsError(
        "Could not determine the pull request from the environment.", "Give its number with --pr."
    )


def obtain(repo: Repo, commit: str | None, ref: str | None = None) -> bool:
    """Whether the clone has the commit, after fetching it if need be. No ref is moved."""
    if not commit or not _COMMIT.fullmatch(commit):
        return False
    for wanted in filter(None, (ref, commit) if remote_url(repo) else ()):
        if not repo.commit(commit):
            repo.ask("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", wanted)
    return repo.commit(commit) is not None


def require_head(repo: Repo, pull: PullRequest) -> None:
    if not obtain(repo, pull.head, pull.head_ref):
        raise FindingsError(
            f"The code of pull request {pull.number} cannot be fetched.",
            f"Run `git fetch origin {pull.head_ref}` to see why.",
        )


def as_in_job(ws: Workspace, revision: str | None, pull_request: int | None = None) -> Workspace:
    """The workspace for a commit as the CI job would see it. For None, it is for the work tree."""
    job = ws.job
    job = replace(job, pull_request=pull_request or job.pull_request)
    if revision is None:
        return ws.at(ws.checkout_of(None, job=job))
    obtain(ws.repo, revision)
    commit = ws.repo.commit(revision)
    if commit is None:
        raise FindingsError(
            f"The commit {revision} is not in this clone, and could not be fetched from origin.",
            "Check --commit.",
        )
    return ws.at(ws.checkout_of(commit, job.branch_at(commit), job=job))


def looking_at(
    ws: Workspace, commit: str | None, number: int | None, *, actor: str | None = None
) -> Workspace:
    """The workspace for a commit of that pull request. For None, it is for the work tree."""
    job = CiJob(pull_request=number, default_branch=ws.job.default_branch)
    return ws.at(ws.checkout_of(commit, job=job), actor=actor)


def by_source(ws: Workspace, *kinds: str) -> dict[str, Event]:
    """The events that a comment or a thread caused. Retracted ones count, so that `undo` lasts."""
    return {event.source: event for event in ws.store.log.of_kinds(*kinds) if event.source}
