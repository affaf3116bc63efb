"""GitLab, hosted or self-managed. It calls a pull request a merge request, and a comment a note."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from findings.forges.api import Api, RefusedError
from findings.forges.forge import Comment, ForgeType, PullRequest, SetUp, Site, host_and_path, token_from
from findings.model.anchor import Location
from findings.model.errors import FindingsError

_DEVELOPER = 30
"""The lowest access level that may push."""


class _User(Struct, frozen=True):
    id: int = 0
    username: str = ""


class _Note(Struct, frozen=True):
    id: int
    author: _User = _User()
    body: str | None = None
    created_at: str = ""
    system: bool = False


class _Member(Struct, frozen=True):
    access_level: int
    state: str = "active"


class _MergeRequest(Struct, frozen=True):
    sha: str
    target_branch: str = ""
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None


class GitLab:
    name = "GitLab"
    comment_bytes = 1_000_000
    """The notes API takes this many characters."""

    def __init__(self, site: Site, warn: Callable[[str], None]) -> None:
        token = token_from("GITLAB_TOKEN")
        if token is None:
            hint = "Set GITLAB_TOKEN to an access token with the `api` scope."
            if os.environ.get("CI_JOB_TOKEN"):
                raise RefusedError(403, f"The job's own token cannot write notes. {hint}")
            raise FindingsError("There is no token for GitLab.", hint)
        self._api = Api(self.name, site.api, {"PRIVATE-TOKEN": token}, token, warn)
        self._project = f"/projects/{quote(site.project, safe='')}"

    def close(self) -> None:
        self._api.close()

    def is_own(self, comment: Comment) -> bool:
        return (comment.author_id, comment.author) == (self._user.id, self._user.username)

    @cached_property
    def _user(self) -> _User:
        return self._api.get("/user", _User)

    def _notes(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}/notes"

    def comments(self, number: int) -> list[Comment]:
        notes = self._api.pages(f"{self._notes(number)}?sort=asc&order_by=created_at", list[_Note])
        return [
            Comment(
                id=note.id,
                author=note.author.username,
                author_id=note.author.id,
                body=note.body or "",
                created_at=note.created_at,
            )
            for note in notes
            if not note.system
        ]

    def create_comment(self, number: int, body: str) -> None:
        self._api.create(self._notes(number), {"body": body})

    def update_comment(self, number: int, comment: Comment, body: str) -> None:
        self._api.replace("PUT", f"{self._notes(number)}/{comment.id}", {"body": body})

    def may_write(self, comment: Comment) -> bool:
        try:
            member = self._api.get(f"{self._project}/members/all/{comment.author_id}", _Member)
        except RefusedError as refusal:
            if refusal.status == 404:
                return False
            raise
        return member.access_level >= _DEVELOPER and member.state == "active"

    def pull_request(self, number: int) -> PullRequest:
        request = self._api.get(f"{self._project}/merge_requests/{number}", _MergeRequest)
        return PullRequest(
            number=number,
            head=request.sha,
            head_ref=f"refs/merge-requests/{number}/head",
            base_branch=request.target_branch,
            merged_as=request.merge_commit_sha or request.squash_commit_sha,
        )


def _first(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), "").rstrip("/")


def site(remote_url: str) -> Site | None:
    """In a fork's pipeline, the merge request belongs to another project than the job."""
    host, path = host_and_path(remote_url)
    api, server = _first("CI_API_V4_URL"), _first("CI_SERVER_URL")
    if not (api or server or host == "gitlab.com"):
        return None
    server = server or api.removesuffix("/api/v4") or "https://gitlab.com"
    path = _first("CI_PROJECT_PATH") or path
    project = _first("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID") or path
    web = _first("CI_PROJECT_URL") or f"{server}/{quote(path)}"
    return Site(api=api or f"{server}/api/v4", project=project, web=web) if project else None


def link(site: Site, commit: str, place: Location) -> str:
    last = f"-{place.end_line}" if place.end_line != place.start_line else ""
    return f"{site.web}/-/blob/{commit}/{quote(place.path)}#L{place.start_line}{last}"


KIND = ForgeType(
    site=site,
    link=link,
    connect=lambda site, warn: closing(GitLab(site, warn)),
    set_up=SetUp(
        templates={".gitlab/findings.yml": "gitlab.yml"},
        entry_point=".gitlab-ci.yml",
        next_steps=(
            "Create the CI/CD variable GITLAB_TOKEN, as the top of .gitlab/findings.yml says.",
            "List your test commands under `proofs.allow` in the config, or CI will not run them.",
            "Commit these files, and run `findings sync` to share the findings that you have.",
        ),
    ),
)
