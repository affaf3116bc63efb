"""GitLab, hosted or self-managed. It says merge request, note and discussion for our three terms."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from findings.forges.api import Api, RefusedError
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
    as_number,
    first_set,
    host_and_path,
    token_from,
)
from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.repo.ci import CiJob

_DEVELOPER = 30
"""The lowest access level that may push."""
_PIPELINE = ".gitlab-ci.yml"
_OUR_JOBS = ".gitlab/findings.yml"
_MERGE_REQUEST_RULES = """
  # The project's own jobs ask for merge request pipelines, so these jobs do too.
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"""


class _User(Struct, frozen=True):
    id: int = 0
    username: str = ""


class _RangeEnd(Struct, frozen=True):
    new_line: int | None = None


class _LineRange(Struct, frozen=True):
    start: _RangeEnd | None = None


class _Position(Struct, frozen=True):
    head_sha: str | None = None
    new_path: str | None = None
    old_path: str | None = None
    new_line: int | None = None
    line_range: _LineRange | None = None

    @property
    def lines(self) -> CommentedLines | None:
        if self.new_line is None:
            return None
        start = self.line_range.start if self.line_range else None
        first = start.new_line if start and start.new_line else self.new_line
        return CommentedLines(self.head_sha, min(first, self.new_line), self.new_line)


class _Note(Struct, frozen=True):
    id: int
    author: _User = _User()
    body: str | None = None
    created_at: str = ""
    system: bool = False
    type: str | None = None
    position: _Position | None = None
    resolved: bool | None = None
    resolved_by: _User | None = None

    def as_comment(self) -> Comment:
        return Comment(
            id=self.id,
            author=self.author.username,
            author_id=self.author.id,
            body=self.body or "",
            created_at=self.created_at,
        )


class _Discussion(Struct, frozen=True):
    id: str
    notes: list[_Note]


class _DiffVersion(Struct, frozen=True):
    head_commit_sha: str
    base_commit_sha: str | None = None
    start_commit_sha: str | None = None


class _Member(Struct, frozen=True):
    access_level: int
    state: str = "active"


class _MergeRequest(Struct, frozen=True):
    sha: str
    target_branch: str = ""
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None


class GitLab(Forge):
    name = "GitLab"
    comment_bytes = 1_000_000
    """The notes API takes this many characters."""

    def __init__(self, site: Site, job: CiJob, warn: Warn) -> None:
        token = token_from("GITLAB_TOKEN")
        if token is None:
            hint = "Set GITLAB_TOKEN to an access token with the `api` scope."
            if os.environ.get("CI_JOB_TOKEN"):
                raise RefusedError(403, f"The job's own token cannot write notes. {hint}")
            raise FindingsError("There is no token for GitLab.", hint)
        headers = {"PRIVATE-TOKEN": token}
        self._api = Api(
            self.name,
            site.api,
            headers=headers,
            token=token,
            warn=warn,
            certificates_file=job.certificates_file,
        )
        self._site = site
        self._project = f"/projects/{quote(site.project, safe='')}"

    def close(self) -> None:
        self._api.close()

    def is_own(self, login: str) -> bool:
        return login == self._user.username

    @cached_property
    def _user(self) -> _User:
        return self._api.get("/user", _User)

    def may_write(self, comment: Comment) -> bool:
        try:
            member = self._api.get(f"{self._project}/members/all/{comment.author_id}", _Member)
        except RefusedError as refusal:
            if refusal.status == 404:
                return False
            raise
        return member.access_level >= _DEVELOPER and member.state == "active"

    def _path(self, number: int) -> str:
        return f"{self._project}/merge_requests/{number}"

    def pull_request(self, number: int) -> PullRequest:
        request = self._api.get(self._path(number), _MergeRequest)
        return PullRequest(
            number=number,
            head=request.sha,
            head_ref=f"refs/merge-requests/{number}/head",
            base_branch=request.target_branch,
            merged_as=request.merge_commit_sha or request.squash_commit_sha,
        )

    def comments(self, number: int) -> list[Comment]:
        notes = self._api.pages(f"{self._path(number)}/notes?sort=asc&order_by=created_at", list[_Note])
        return [note.as_comment() for note in notes if not note.system and note.type != "DiffNote"]

    def create_comment(self, number: int, body: str) -> None:
        self._api.create(f"{self._path(number)}/notes", {"body": body})

    def update_comment(self, number: int, comment: Comment, body: str) -> None:
        self._api.replace("PUT", f"{self._path(number)}/notes/{comment.id}", {"body": body})

    def threads(self, number: int) -> list[Thread]:
        threads = []
        for discussion in self._api.pages(f"{self._path(number)}/discussions", list[_Discussion]):
            notes = [note for note in discussion.notes if not note.system]
            if not notes or notes[0].position is None:
                continue
            first, position = notes[0], notes[0].position
            thread = Thread(
                comments=tuple(note.as_comment() for note in notes),
                handle=discussion.id,
                url=f"{self._site.web}/-/merge_requests/{number}#note_{first.id}",
                resolved=bool(first.resolved),
                resolved_by=first.resolved_by.username if first.resolved_by else None,
                path=position.new_path or position.old_path or "",
                commit=position.head_sha,
                lines=position.lines,
            )
            threads.append(thread)
        return threads

    def start_threads(self, pull: PullRequest, threads: Sequence[NewThread]) -> None:
        versions = self._api.get(f"{self._path(pull.number)}/versions", list[_DiffVersion])
        version = next((each for each in versions if each.head_commit_sha == pull.head), None)
        if version is None:
            raise RefusedError(422, f"GitLab has no diff for the commit {pull.head[:12]} yet.")
        for thread in threads:
            position = {
                "position_type": "text",
                "base_sha": version.base_commit_sha,
                "start_sha": version.start_commit_sha,
                "head_sha": version.head_commit_sha,
                "old_path": thread.old_path,
                "new_path": thread.path,
                "new_line": thread.line,
            }
            # GitLab needs both numbers for an unchanged line, and refuses the old one for an added line.
            if thread.old_line is not None:
                position["old_line"] = thread.old_line
            self._api.create(
                f"{self._path(pull.number)}/discussions", {"body": thread.body, "position": position}
            )

    def reply(self, number: int, thread: Thread, body: str) -> None:
        self._api.create(f"{self._path(number)}/discussions/{thread.handle}/notes", {"body": body})

    def resolve(self, number: int, thread: Thread, resolved: bool) -> bool:
        self._api.replace("PUT", f"{self._path(number)}/discussions/{thread.handle}", {"resolved": resolved})
        return True


def job() -> CiJob:
    number = as_number(os.environ.get("CI_MERGE_REQUEST_IID"))
    # A branch pipeline lists its merge requests like `acme/shop!7,acme/shop!9`.
    first_open = os.environ.get("CI_OPEN_MERGE_REQUESTS", "").partition(",")[0].partition("!")[2]
    branch, default_branch = os.environ.get("CI_COMMIT_BRANCH"), os.environ.get("CI_DEFAULT_BRANCH")
    is_topic_branch = bool(branch) and branch != default_branch
    return CiJob(
        pull_request=number or (as_number(first_open) if is_topic_branch else None),
        discussed_pull_request=number or as_number(first_open),
        head_branch=os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") or None,
        base_branch=os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") or None,
        commit=os.environ.get("CI_COMMIT_SHA"),
        branch=branch or None,
        default_branch=default_branch or None,
        user=os.environ.get("GITLAB_USER_LOGIN") or None,
        certificates_file=os.environ.get("CI_SERVER_TLS_CA_FILE") or None,
    )


def site(remote_url: str) -> Site | None:
    """In a fork's pipeline, the merge request belongs to another project than the job."""
    host, path = host_and_path(remote_url)
    api, server = first_set("CI_API_V4_URL"), first_set("CI_SERVER_URL")
    if not (api or server or host == "gitlab.com"):
        return None
    server = server or api.removesuffix("/api/v4") or "https://gitlab.com"
    path = first_set("CI_PROJECT_PATH") or path
    project = first_set("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID") or path
    web = first_set("CI_PROJECT_URL") or f"{server}/{quote(path)}"
    return Site(api=api or f"{server}/api/v4", project=project, web=web) if project else None


def link(site: Site, commit: str, place: Location) -> str:
    last = f"-{place.end_line}" if place.end_line != place.start_line else ""
    return f"{site.web}/-/blob/{commit}/{quote(place.path)}#L{place.start_line}{last}"


def set_up(project: CiProject) -> SetUp:
    """Fits our jobs into the project's pipeline, so that they never start a pipeline of their own.

    A job without rules runs wherever `workflow` allows, or in branch pipelines if there is no `workflow`.
    """
    texts, has_unread_includes = _pipeline_files(project)
    has_workflow = any(re.search(r"^workflow:", text, re.MULTILINE) for text in texts)
    has_merge_request_jobs = any(re.search(r"^[^#\n]*merge_request", text, re.M | re.I) for text in texts)
    return SetUp(
        templates={_OUR_JOBS: "gitlab.yml"},
        values={
            "STAGE": _stage(texts, has_unread_includes),
            "RULES": _MERGE_REQUEST_RULES if has_merge_request_jobs and not has_workflow else "",
            "PROJECT": f'"{host_and_path(project.remote_url)[1]}"',
        },
        entry_point=(_PIPELINE, "gitlab-pipeline.yml"),
        next_steps=(
            f"Create the CI/CD variable GITLAB_TOKEN, as the top of {_OUR_JOBS} says.",
            *COMMON_STEPS,
        ),
    )


def _top_level(text: str, key: str) -> object:
    """The value of one key of a pipeline file, as plain lists, mappings and strings, whatever its tags."""
    import yaml

    try:
        document = next(yaml.load_all(text, yaml.BaseLoader), None)
    except (yaml.YAMLError, RecursionError):
        return None
    return document.get(key) if isinstance(document, dict) else None


def _pipeline_files(project: CiProject) -> tuple[list[str], bool]:
    """The texts of the project's own pipeline files, and whether they include files from elsewhere."""
    paths, texts, has_unread_includes = [_PIPELINE], [], False
    for path in paths:
        texts.append(project.read(path))
        includes = _top_level(texts[-1], "include") or []
        for include in includes if isinstance(includes, list) else [includes]:
            local = include.get("local") if isinstance(include, dict) else include
            if not isinstance(local, str) or re.search(r"://|[*$]|\.\.", local):
                has_unread_includes = True
            elif (local := local.lstrip("/")) not in (*paths, _OUR_JOBS):
                paths.append(local)
    return texts, has_unread_includes


def _stage(texts: list[str], has_unread_includes: bool) -> str:
    """A stage that the pipeline has. `.post` always exists, but never starts a pipeline alone."""
    import json

    for text in texts:
        stages = _top_level(text, "stages")
        if isinstance(stages, list):
            own = [stage for stage in stages if isinstance(stage, str) and stage not in (".pre", ".post")]
            return "test" if "test" in own else json.dumps(own[-1] if own else ".post")
    return ".post" if has_unread_includes else "test"


GITLAB = ForgeType(
    site_variables="CI_PROJECT_ID and CI_API_V4_URL for GitLab",
    job=job,
    site=site,
    link=link,
    connect=GitLab,
    set_up=set_up,
)
