"""GitHub and GitHub Enterprise."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from findings.forges.api import PAGE_SIZE, Api, RefusedError
from findings.forges.forge import Comment, ForgeType, PullRequest, SetUp, Site, host_and_path, token_from
from findings.model.anchor import Location
from findings.model.errors import FindingsError

T = TypeVar("T")

_PUBLIC_SERVER = "https://github.com"
_JOB_ACCOUNT = "github-actions[bot]"
_THREADS = f"""
query($owner: String!, $name: String!, $number: Int!, $cursor: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequest(number: $number) {{
      reviewThreads(first: {PAGE_SIZE}, after: $cursor) {{
        pageInfo {{ hasNextPage endCursor }}
        nodes {{ isResolved resolvedBy {{ login }} comments(first: 1) {{ nodes {{ databaseId }} }} }}
      }}
    }}
  }}
}}"""


class User(Struct, frozen=True):
    login: str


class _Authored(Struct, frozen=True, kw_only=True):
    id: int
    user: User | None = None
    body: str | None = None
    created_at: str = ""

    @property
    def author(self) -> str:
        return self.user.login if self.user else "ghost"


class ReviewComment(_Authored, frozen=True, kw_only=True):
    """A comment on the diff. `line` is the last of its range in `commit_id`, and None once outdated."""

    path: str
    html_url: str = ""
    diff_hunk: str | None = None
    in_reply_to_id: int | None = None
    subject_type: str | None = None
    side: str | None = None
    start_side: str | None = None
    commit_id: str | None = None
    start_line: int | None = None
    line: int | None = None
    original_commit_id: str | None = None
    original_start_line: int | None = None
    original_line: int | None = None


class _End(Struct, frozen=True):
    sha: str = ""
    ref: str = ""


class _Pull(Struct, frozen=True):
    head: _End
    base: _End = _End()
    merged: bool = False
    merge_commit_sha: str | None = None


class _Permission(Struct, frozen=True):
    permission: str


class _Id(Struct, frozen=True, rename="camel"):
    database_id: int | None = None


class _Ids(Struct, frozen=True):
    nodes: list[_Id]


class _Thread(Struct, frozen=True, rename="camel"):
    is_resolved: bool
    comments: _Ids
    resolved_by: User | None = None


class _PageInfo(Struct, frozen=True, rename="camel"):
    has_next_page: bool = False
    end_cursor: str | None = None


class _Threads(Struct, frozen=True, rename="camel"):
    nodes: list[_Thread]
    page_info: _PageInfo = _PageInfo()


class GitHub:
    name = "GitHub"
    comment_bytes = 65_536
    """The limit is in characters, as its 422 says. No text has more of those than bytes."""

    def __init__(self, site: Site, warn: Callable[[str], None]) -> None:
        token = token_from("GITHUB_TOKEN", "GH_TOKEN")
        if token is None:
            raise FindingsError(
                "There is no token for GitHub.", "Set GITHUB_TOKEN; in a workflow, to `${{ github.token }}`."
            )
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}
        self._api = Api(self.name, site.api, headers, token, warn)
        self._site = site
        self._repo = f"/repos/{quote(site.project)}"

    def close(self) -> None:
        self._api.close()

    def is_own(self, comment: Comment) -> bool:
        return comment.author.lower() in (self._login.lower(), f"{self._login.lower()}[bot]")

    @cached_property
    def _login(self) -> str:
        try:
            return self._api.get("/user", User).login
        except RefusedError as refusal:
            # An app's token, such as a job's, belongs to no user.
            if refusal.status not in (403, 404):
                raise
        try:
            return self._graphql("query { viewer { login } }", {}, ("viewer",), User).login
        except RefusedError:
            return _JOB_ACCOUNT

    def comments(self, number: int) -> list[Comment]:
        found = self._api.pages(f"{self._repo}/issues/{number}/comments", list[_Authored])
        return [
            Comment(id=each.id, author=each.author, body=each.body or "", created_at=each.created_at)
            for each in found
        ]

    def create_comment(self, number: int, body: str) -> None:
        self._api.create(f"{self._repo}/issues/{number}/comments", {"body": body})

    def update_comment(self, number: int, comment: Comment, body: str) -> None:
        self._api.replace("PATCH", f"{self._repo}/issues/comments/{comment.id}", {"body": body})

    def may_write(self, comment: Comment) -> bool:
        # A comment's `author_association` is wrong for the private members of an organisation.
        path = f"{self._repo}/collaborators/{quote(comment.author, safe='')}/permission"
        try:
            return self._api.get(path, _Permission).permission in ("admin", "maintain", "write")
        except RefusedError as refusal:
            if refusal.status == 404:
                return False
            raise

    def pull_request(self, number: int) -> PullRequest:
        pull = self._api.get(f"{self._repo}/pulls/{number}", _Pull)
        return PullRequest(
            number=number,
            head=pull.head.sha,
            head_ref=f"refs/pull/{number}/head",
            base_branch=pull.base.ref,
            merged_as=pull.merge_commit_sha if pull.merged else None,
        )

    def review_comments(self, number: int) -> list[ReviewComment]:
        return self._api.pages(f"{self._repo}/pulls/{number}/comments", list[ReviewComment])

    def resolved_threads(self, number: int) -> dict[int, str | None]:
        """Who resolved each thread, by the id of its first comment. The REST API doesn't tell."""
        owner, _, name = self._site.project.partition("/")
        resolved: dict[int, str | None] = {}
        cursors: list[str | None] = [None]
        while True:
            variables = {"owner": owner, "name": name, "number": number, "cursor": cursors[-1]}
            page = self._graphql(
                _THREADS, variables, ("repository", "pullRequest", "reviewThreads"), _Threads
            )
            for thread in page.nodes:
                if thread.is_resolved and thread.comments.nodes:
                    resolver = thread.resolved_by.login if thread.resolved_by else None
                    resolved[thread.comments.nodes[0].database_id or 0] = resolver
            if not page.page_info.has_next_page or page.page_info.end_cursor in cursors:
                return resolved
            cursors.append(page.page_info.end_cursor)

    def _graphql(self, query: str, variables: object, path: tuple[str, ...], shape: type[T]) -> T:
        url = os.environ.get("GITHUB_GRAPHQL_URL") or f"{self._site.api.removesuffix('/v3')}/graphql"
        part: Any = self._api.query(url, {"query": query, "variables": variables}, dict)
        try:
            for key in ("data", *path):
                part = part[key]
            return msgspec.convert(part, shape)
        except (KeyError, TypeError, msgspec.ValidationError):
            # GraphQL refuses with a 200 and a list of errors.
            raise RefusedError(403, f"GitHub's GraphQL API did not give the {path[-1]}.") from None


def site(remote_url: str) -> Site | None:
    """Only the environment can name an Enterprise server: a remote's host is not given a token on a guess."""
    host, path = host_and_path(remote_url)
    api, server = (os.environ.get(name, "").rstrip("/") for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL"))
    project = os.environ.get("GITHUB_REPOSITORY") or (path if api or server or host == "github.com" else "")
    if not project:
        return None
    server = server or (api.removesuffix("/api/v3") if api.endswith("/api/v3") else _PUBLIC_SERVER)
    api = api or ("https://api.github.com" if server == _PUBLIC_SERVER else f"{server}/api/v3")
    return Site(api=api, project=project, web=f"{server}/{quote(project)}")


def link(site: Site, commit: str, place: Location) -> str:
    last = f"-L{place.end_line}" if place.end_line != place.start_line else ""
    return f"{site.web}/blob/{commit}/{quote(place.path)}#L{place.start_line}{last}"


KIND = ForgeType(
    site=site,
    link=link,
    connect=lambda site, warn: closing(GitHub(site, warn)),
    set_up=SetUp(
        templates={
            ".github/actions/findings/action.yml": "github-action.yml",
            ".github/workflows/findings.yml": "github-workflow.yml",
            ".github/workflows/findings-replies.yml": "github-replies.yml",
        },
        next_steps=(
            "List your test commands under `proofs.allow` in the config, or CI will not run them.",
            "Commit these files, and run `findings sync` to share the findings that you have.",
            "Make the check `gate` required in the branch's protection rules.",
        ),
    ),
)
