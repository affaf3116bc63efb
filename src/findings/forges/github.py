"""GitHub and GitHub Enterprise."""

import io
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from findings.forges import workflows
from findings.forges.api import PAGE_SIZE, Api, RefusedError
from findings.forges.forge import (
    COMMON_STEPS,
    CiProject,
    Comment,
    CommentedLines,
    Forge,
    ForgeType,
    NewThread,
    PullRequest,
    SetUp,
    Site,
    Thread,
    Warn,
    first_set,
    host_and_path,
    token_from,
)
from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.repo.ci import CiJob

T = TypeVar("T")

_PUBLIC_SERVER = "https://github.com"
_API_VERSION = "2022-11-28"
_JOB_ACCOUNT = "github-actions[bot]"
_MAX_HANDOVER_BYTES = 256 * 1024 * 1024
_THREADS = f"""
query($owner: String!, $name: String!, $number: Int!, $cursor: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequest(number: $number) {{
      reviewThreads(first: {PAGE_SIZE}, after: $cursor) {{
        pageInfo {{ hasNextPage endCursor }}
        nodes {{ id isResolved resolvedBy {{ login }} comments(first: 1) {{ nodes {{ fullDatabaseId }} }} }}
      }}
    }}
  }}
}}"""


class _Account(Struct, frozen=True):
    login: str


class _IssueComment(Struct, frozen=True, kw_only=True):
    id: int
    user: _Account | None = None
    body: str | None = None
    created_at: str = ""

    def as_comment(self, id_prefix: str = "") -> Comment:
        author = self.user.login if self.user else "ghost"
        return Comment(
            id=self.id, author=author, body=self.body or "", created_at=self.created_at, id_prefix=id_prefix
        )


class _ReviewComment(_IssueComment, frozen=True, kw_only=True):
    """A comment on the diff. `line` is the last line of its range in `commit_id`, or None once outdated."""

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

    def lines(self, commit: str | None, first: int | None, last: int | None) -> CommentedLines | None:
        if last is None or self.subject_type == "file" or self.side == "LEFT":
            return None
        if first is None or first > last or self.start_side == "LEFT":
            first = last
        return CommentedLines(commit, first, last)


class _Review(_IssueComment, frozen=True, kw_only=True):
    state: str = ""
    submitted_at: str | None = None


class _Tip(Struct, frozen=True):
    sha: str = ""
    ref: str = ""


class _Pull(Struct, frozen=True):
    head: _Tip
    base: _Tip = _Tip()
    merged: bool = False
    merge_commit_sha: str | None = None


class _Permission(Struct, frozen=True):
    permission: str


class _CommentId(Struct, frozen=True, rename="camel"):
    full_database_id: str | int | None = None


class _CommentIds(Struct, frozen=True):
    nodes: list[_CommentId]


class _ThreadState(Struct, frozen=True, rename="camel"):
    id: str = ""
    is_resolved: bool = False
    comments: _CommentIds = _CommentIds([])
    resolved_by: _Account | None = None


class _PageInfo(Struct, frozen=True, rename="camel"):
    has_next_page: bool = False
    end_cursor: str | None = None


class _ThreadStates(Struct, frozen=True, rename="camel"):
    nodes: list[_ThreadState]
    page_info: _PageInfo = _PageInfo()


class _WorkflowRun(Struct, frozen=True):
    head_sha: str = ""


class _Artifact(Struct, frozen=True):
    id: int
    expired: bool = False
    workflow_run: _WorkflowRun | None = None


class _Artifacts(Struct, frozen=True):
    artifacts: list[_Artifact]


class GitHubStyleForge(Forge):
    """The part of GitHub's REST API that other forges have copied."""

    def __init__(self, api: Api, site: Site) -> None:
        self._api = api
        self._site = site
        self._repo = f"/repos/{quote(site.project)}"

    def close(self) -> None:
        self._api.close()

    @cached_property
    def _login(self) -> str:
        return self._ask_login().lower()

    def _ask_login(self) -> str:
        return self._api.get("/user", _Account).login

    def is_own(self, login: str) -> bool:
        # GraphQL gives an app's login without the suffix that REST adds.
        return login.lower() in (self._login, f"{self._login}[bot]")

    def may_write(self, comment: Comment) -> bool:
        # A comment's `author_association` is wrong for the private members of an organisation.
        path = f"{self._repo}/collaborators/{quote(comment.author, safe='')}/permission"
        try:
            return self._api.get(path, _Permission).permission in ("owner", "admin", "maintain", "write")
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

    def comments(self, number: int) -> list[Comment]:
        found = self._api.pages(f"{self._repo}/issues/{number}/comments", list[_IssueComment])
        # A server that ignores the page number repeats its comments.
        return list({each.id: each.as_comment() for each in found}.values())

    def reviews(self, number: int) -> list[Comment]:
        found = self._api.pages(f"{self._repo}/pulls/{number}/reviews", list[_Review])
        return [
            replace(each.as_comment(id_prefix="v"), created_at=each.submitted_at or "")
            for each in found
            if each.body and each.state != "PENDING"
        ]

    def create_comment(self, number: int, body: str) -> None:
        self._api.create(f"{self._repo}/issues/{number}/comments", {"body": body})

    def update_comment(self, number: int, comment: Comment, body: str) -> None:
        self._api.replace("PATCH", f"{self._repo}/issues/comments/{comment.id}", {"body": body})


class GitHub(GitHubStyleForge):
    name = "GitHub"
    comment_bytes = 65_536
    """GitHub counts characters, and no text has more characters than bytes."""

    def __init__(self, site: Site, job: CiJob, warn: Warn) -> None:
        token = token_from("GITHUB_TOKEN", "GH_TOKEN")
        if token is None:
            raise FindingsError(
                "There is no token for GitHub.", "Set GITHUB_TOKEN; in a workflow, to `${{ github.token }}`."
            )
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": _API_VERSION,
        }
        api = Api(
            self.name,
            site.api,
            headers=headers,
            token=token,
            warn=warn,
            certificates_file=job.certificates_file,
        )
        super().__init__(api, site)
        self._warn = warn
        self._graphql_refused = False

    def _ask_login(self) -> str:
        try:
            return super()._ask_login()
        except RefusedError as refusal:
            # An app's token, such as a job's, belongs to no user.
            if refusal.status not in (403, 404):
                raise
        try:
            return self._graphql("query { viewer { login } }", {}, ("viewer",), _Account).login
        except RefusedError:
            return _JOB_ACCOUNT

    def threads(self, number: int) -> list[Thread]:
        groups: defaultdict[int, list[_ReviewComment]] = defaultdict(list)
        for comment in self._api.pages(f"{self._repo}/pulls/{number}/comments", list[_ReviewComment]):
            groups[comment.in_reply_to_id or comment.id].append(comment)
        states = self._thread_states(number) if groups else {}
        return [_thread(group, states.get(str(group[0].id), _ThreadState())) for group in groups.values()]

    def _thread_states(self, number: int) -> dict[str, _ThreadState]:
        """By the id of each thread's first comment. Only GraphQL knows whether a thread is resolved."""
        try:
            states = [] if self._graphql_refused else list(self._read_thread_states(number))
        except RefusedError as refusal:
            self._graphql_refused = True
            self._warn(f"No thread counts as resolved: {refusal.message}")
            return {}
        return {str(first.full_database_id): each for each in states for first in each.comments.nodes[:1]}

    def _read_thread_states(self, number: int) -> Iterator[_ThreadState]:
        owner, _, name = self._site.project.partition("/")
        path = ("repository", "pullRequest", "reviewThreads")
        cursors: list[str | None] = [None]
        while True:
            variables = {"owner": owner, "name": name, "number": number, "cursor": cursors[-1]}
            page = self._graphql(_THREADS, variables, path, _ThreadStates)
            yield from page.nodes
            if not page.page_info.has_next_page or page.page_info.end_cursor in cursors:
                return
            cursors.append(page.page_info.end_cursor)

    def start_threads(self, pull: PullRequest, threads: Sequence[NewThread]) -> None:
        """Posts one review, so that people get one notification."""
        review = {
            "commit_id": pull.head,
            "event": "COMMENT",
            "body": "Findings on the changed lines. The summary comment lists every finding.",
            "comments": [
                {"path": each.path, "line": each.line, "side": "RIGHT", "body": each.body} for each in threads
            ],
        }
        self._api.create(f"{self._repo}/pulls/{pull.number}/reviews", review)

    def reply(self, number: int, thread: Thread, body: str) -> None:
        self._api.create(f"{self._repo}/pulls/{number}/comments/{thread.first.id}/replies", {"body": body})

    def resolve(self, number: int, thread: Thread, resolved: bool) -> bool:
        name = "resolveReviewThread" if resolved else "unresolveReviewThread"
        if not thread.handle:
            raise RefusedError(403, "GitHub's GraphQL API did not list the thread.")
        mutation = (
            f"mutation($threadId: ID!) {{ {name}(input: {{threadId: $threadId}}) {{ thread {{ id }} }} }}"
        )
        self._graphql(mutation, {"threadId": thread.handle}, (name,), dict)
        return True

    def handover(self, pull: PullRequest) -> bytes | None:
        import zipfile

        folder = f"{self._repo}/actions/artifacts"
        listed = self._api.get(
            f"{folder}?name={workflows.HANDOVER_ARTIFACT}&per_page={PAGE_SIZE}", _Artifacts
        )
        ids = [
            each.id
            for each in listed.artifacts
            if each.workflow_run == _WorkflowRun(pull.head) and not each.expired
        ]
        if not ids:
            return None
        content = self._api.download(f"{folder}/{max(ids)}/zip", _MAX_HANDOVER_BYTES)
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("handover.json") as file:
                return file.read(_MAX_HANDOVER_BYTES)
        except (zipfile.BadZipFile, KeyError):
            return None

    def _graphql(self, query: str, variables: object, path: tuple[str, ...], shape: type[T]) -> T:
        url = os.environ.get("GITHUB_GRAPHQL_URL") or f"{self._site.api.removesuffix('/v3')}/graphql"
        part: Any = self._api.query(url, {"query": query, "variables": variables}, dict)
        try:
            for key in ("data", *path):
                part = part[key]
            return msgspec.convert(part, shape)
        except (KeyError, TypeError, msgspec.ValidationError):
            # GraphQL refuses with the status 200 and a list of errors.
            raise RefusedError(403, f"GitHub's GraphQL API refused `{path[-1]}`.") from None


def _thread(comments: list[_ReviewComment], state: _ThreadState) -> Thread:
    first = comments[0]
    current = first.lines(first.commit_id, first.start_line, first.line)
    return Thread(
        comments=tuple(each.as_comment(id_prefix="r") for each in comments),
        handle=state.id,
        url=first.html_url,
        resolved=state.is_resolved,
        resolved_by=state.resolved_by.login if state.resolved_by else None,
        path=first.path,
        commit=first.original_commit_id,
        lines=first.lines(first.original_commit_id, first.original_start_line, first.original_line)
        or current,
        current_lines=current,
        hunk=first.diff_hunk or "",
    )


def site(remote_url: str) -> Site | None:
    """Only the environment can name an Enterprise server, so that no host gets the token on a guess."""
    host, path = host_and_path(remote_url)
    api, server = first_set("GITHUB_API_URL"), first_set("GITHUB_SERVER_URL")
    project = first_set("GITHUB_REPOSITORY") or (path if api or server or host == "github.com" else "")
    if not project:
        return None
    server = server or (api.removesuffix("/api/v3") if api.endswith("/api/v3") else _PUBLIC_SERVER)
    api = api or ("https://api.github.com" if server == _PUBLIC_SERVER else f"{server}/api/v3")
    return Site(api=api, project=project, web=f"{server}/{quote(project)}")


def link(site: Site, commit: str, place: Location) -> str:
    last = f"-L{place.end_line}" if place.end_line != place.start_line else ""
    return f"{site.web}/blob/{commit}/{quote(place.path)}#L{place.start_line}{last}"


def set_up(project: CiProject) -> SetUp:
    """Enterprise Server has only version 3 of the artifact actions, and github.com refuses that version."""
    server = first_set("GITHUB_SERVER_URL")
    host, _ = host_and_path(f"{server}/owner/name" if server else project.remote_url)
    # A name without a dot, or one like `github.com-work`, is an alias from the user's SSH config.
    is_enterprise_server = "." in host and "github.com" not in host and not host.endswith(".ghe.com")
    upload, download = ("v3.2.2", "v3.1.0") if is_enterprise_server else ("v6", "v7")
    steps = [*COMMON_STEPS, "Make the check `gate` required in the branch's protection rules."]
    if is_enterprise_server:
        steps.append(
            f"These files are for GitHub Enterprise Server, since the repository is on {host}. "
            f"For github.com, run this again with --force and GITHUB_SERVER_URL={_PUBLIC_SERVER}."
        )
    return SetUp(
        templates=workflows.templates(".github", "github"),
        values={
            "FORGE": "github",
            "SETUP_PYTHON": "actions/setup-python@v6",
            "UPLOAD": f"actions/upload-artifact@{upload}",
            "UPLOAD_OPTIONS": "" if is_enterprise_server else "\n        overwrite: true",
            "DOWNLOAD": f"actions/download-artifact@{download}",
        },
        next_steps=tuple(steps),
    )


GITHUB = ForgeType(
    site_variables="GITHUB_REPOSITORY and GITHUB_API_URL for GitHub",
    job=workflows.job,
    site=site,
    link=link,
    connect=GitHub,
    set_up=set_up,
)
