"""Gitea, and its fork Forgejo.

Their API has no threads, only reviews with comments on lines, and it cannot add a reply to a review.
So this module groups the comments into threads, and our replies are appended to our own comment.
"""

import os
from collections.abc import Sequence
from functools import cached_property, partial
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from findings.forges import markers, workflows
from findings.forges.api import Api, RefusedError
from findings.forges.forge import (
    COMMON_STEPS,
    CiProject,
    Comment,
    CommentedLines,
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
from findings.forges.github import GitHubStyleForge
from findings.forges.reply import command_lines
from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.repo.ci import CiJob

_API = "/api/v1"
_NEXT_REPLY = "\n\n---\n\n<!-- findings:next -->\n"
_PAGE_SIZE = "limit=50"
"""The most that a server gives by default."""


class _Login(Struct, frozen=True):
    login: str = "Ghost"


class _Review(Struct, frozen=True):
    id: int
    state: str = ""
    commit_id: str = ""
    comments_count: int = 0


class _LineComment(Struct, frozen=True, kw_only=True):
    id: int
    pull_request_review_id: int
    user: _Login | None = None
    resolver: _Login | None = None
    body: str = ""
    created_at: str = ""
    html_url: str = ""
    path: str
    diff_hunk: str = ""
    position: int = 0
    """The line in the new version of the file, or 0."""
    original_position: int = 0
    """The line in the old version, for a comment on a deleted line."""

    @property
    def author(self) -> str:
        return (self.user or _Login()).login

    @property
    def spot(self) -> tuple[str, int, int]:
        return self.path, self.position, self.original_position


class _Team(Struct, frozen=True):
    units_map: dict[str, str] | None = None


class Gitea(GitHubStyleForge):
    name = "Gitea"
    comment_bytes = 65_535
    """The API has no limit. This is the size of a text column in older MySQL installations."""

    def __init__(self, site: Site, job: CiJob, warn: Warn) -> None:
        variables = ["GITEA_TOKEN", "FORGEJO_TOKEN"]
        # A token for github.com must not go to another server.
        if site.api in (first_set("GITHUB_API_URL"), first_set("GITHUB_SERVER_URL") + _API):
            variables.append("GITHUB_TOKEN")
        token = token_from(*variables)
        if token is None:
            raise FindingsError(
                "There is no token for Gitea or Forgejo.", "Set GITEA_TOKEN or FORGEJO_TOKEN."
            )
        headers = {"Authorization": f"token {token}"}
        api = Api(
            self.name,
            site.api,
            headers=headers,
            token=token,
            warn=warn,
            certificates_file=job.certificates_file,
        )
        super().__init__(api, site)

    def may_write(self, comment: Comment) -> bool:
        try:
            return super().may_write(comment)
        except RefusedError as refusal:
            # Only an administrator of the repository may ask for another user's permission.
            if refusal.status != 403:
                raise
        # Anyone may list the assignees: the writers, and the members of teams that only read.
        assignees = self._api.get(f"{self._repo}/assignees", list[_Login])
        if _Login(comment.author) not in assignees:
            return False
        if self._every_team_writes:
            return True
        raise FindingsError(
            f"Could not find out whether {comment.author} may write, since a team has read-only access.",
            "Use the token of a repository administrator. In CI, store it as the secret FINDINGS_TOKEN.",
        )

    @cached_property
    def _every_team_writes(self) -> bool:
        try:
            teams = self._api.get(f"{self._repo}/teams", list[_Team])
        except RefusedError as refusal:
            # The answer for a user's own repository, which has no teams.
            return refusal.status == 405
        return all((team.units_map or {}).get("repo.code") in ("write", "admin", "owner") for team in teams)

    def threads(self, number: int) -> list[Thread]:
        folder = f"{self._repo}/pulls/{number}/reviews"
        reviews = {
            review.id: review
            for review in self._api.pages(folder, list[_Review], _PAGE_SIZE)
            if review.comments_count and review.state != "PENDING"
        }
        comments = [
            comment
            for review in reviews
            for comment in self._api.get(f"{folder}/{review}/comments", list[_LineComment])
        ]
        groups = _group(sorted(comments, key=lambda comment: comment.id))
        return [self._thread(group, reviews[group[0].pull_request_review_id]) for group in groups]

    def _thread(self, group: list[_LineComment], review: _Review) -> Thread:
        first, commit = group[0], review.commit_id or None
        return Thread(
            comments=tuple(part for comment in group for part in self._parts(comment)),
            handle=str(first.original_position),
            url=first.html_url,
            resolved=first.resolver is not None,
            resolved_by=first.resolver.login if first.resolver else None,
            path=first.path,
            commit=commit,
            lines=CommentedLines(commit, first.position, first.position) if first.position else None,
            hunk=first.diff_hunk,
        )

    def _parts(self, found: _LineComment) -> list[Comment]:
        """The comment, and the replies that we have appended to it."""
        body = found.body.replace("\r\n", "\n")
        whole = Comment(id=found.id, author=found.author, body=body, created_at=found.created_at)
        if not self._is_ours(whole):
            return [whole]
        return [replace(whole, body=part) for part in body.split(_NEXT_REPLY)]

    def _is_ours(self, comment: Comment) -> bool:
        return markers.is_marked(comment.body) and self.is_own(comment.author)

    def start_threads(self, pull: PullRequest, threads: Sequence[NewThread]) -> None:
        comments = [{"path": each.path, "new_position": each.line, "body": each.body} for each in threads]
        self._review(pull.number, pull.head, comments)

    def reply(self, number: int, thread: Thread, body: str) -> None:
        # The comment is written whole, so a reply that was appended since `thread` was read must be in it.
        thread = next((each for each in self.threads(number) if each.first.id == thread.first.id), thread)
        if ours := next(filter(self._is_ours, thread.comments), None):
            parts = [each.body for each in thread.comments if each.id == ours.id]
            self.update_comment(number, ours, _NEXT_REPLY.join([*parts, body]))
            return
        # The page shows the comments on one line as one conversation.
        position = (
            {"new_position": thread.lines.last} if thread.lines else {"old_position": int(thread.handle)}
        )
        self._review(number, thread.commit, [{"path": thread.path, "body": body, **position}])

    def _review(self, number: int, commit: str | None, comments: Sequence[object]) -> None:
        review = {"event": "COMMENT", "commit_id": commit or "", "comments": comments}
        self._api.create(f"{self._repo}/pulls/{number}/reviews", review)

    def resolve(self, number: int, thread: Thread, resolved: bool) -> bool:
        action = "resolve" if resolved else "unresolve"
        try:
            self._api.replace("POST", f"{self._repo}/pulls/comments/{thread.first.id}/{action}")
        except RefusedError as refusal:
            # Forgejo, and Gitea up to 1.25, lack this endpoint.
            if refusal.status not in (404, 405):
                raise
            return False
        return True


def _group(comments: list[_LineComment]) -> list[list[_LineComment]]:
    """Groups comments into threads. A reply joins every thread that it may belong to."""
    groups: list[list[_LineComment]] = []
    for comment in comments:
        on_line = [group for group in groups if group[0].spot == comment.spot]
        # The page files a reply under the review of the comment that it answers.
        in_review = [
            each for each in on_line if each[0].pull_request_review_id == comment.pull_request_review_id
        ]
        follows_another = any(other.author != comment.author for group in in_review for other in group)
        is_reply = follows_another or bool(command_lines(comment.body)) or markers.is_reply(comment.body)
        if on_line and is_reply:
            for group in in_review or on_line:
                group.append(comment)
        else:
            groups.append([comment])
    return groups


def _site(prefix: str, public_host: str, remote_url: str) -> Site | None:
    host, path = host_and_path(remote_url)
    server = first_set(f"{prefix}_SERVER_URL")
    # A job gets GitHub's variables.
    if not server and (api := first_set("GITHUB_API_URL")).endswith(_API):
        server = api.removesuffix(_API)
    if not server and os.environ.get(f"{prefix}_ACTIONS"):
        server = first_set("GITHUB_SERVER_URL")
    if server:
        path = first_set(f"{prefix}_REPOSITORY", "GITHUB_REPOSITORY") or "/".join(path.split("/")[-2:])
    elif host == public_host:
        server = f"https://{host}"
    return Site(api=server + _API, project=path, web=f"{server}/{quote(path)}") if server and path else None


def link(site: Site, commit: str, place: Location) -> str:
    last = f"-L{place.end_line}" if place.end_line != place.start_line else ""
    return f"{site.web}/src/commit/{commit}/{quote(place.path)}#L{place.start_line}{last}"


def _set_up(name: str, _: CiProject) -> SetUp:
    # A server may look for a short name on another host, which has only some of GitHub's actions.
    actions = "https://github.com/actions"
    return SetUp(
        templates=workflows.templates(f".{name}", "gitea"),
        values={
            "FORGE": name,
            "SETUP_PYTHON": f"{actions}/setup-python@v5",
            "UPLOAD": f"{actions}/upload-artifact@v3.2.2-node20",
            "UPLOAD_OPTIONS": "",
            "DOWNLOAD": f"{actions}/download-artifact@v3.1.0-node20",
        },
        next_steps=(
            *COMMON_STEPS,
            f"Move any other workflows into .{name}/workflows, since the server reads only one folder.",
            "Make the check `Findings / gate` required in the branch's protection rules.",
        ),
    )


def _forge_type(name: str, public_host: str) -> ForgeType:
    prefix = name.upper()
    return ForgeType(
        site_variables=f"{prefix}_REPOSITORY and {prefix}_SERVER_URL for {name.title()}",
        job=workflows.job,
        site=partial(_site, prefix, public_host),
        link=link,
        connect=Gitea,
        set_up=partial(_set_up, name),
    )


GITEA = _forge_type("gitea", "gitea.com")
FORGEJO = _forge_type("forgejo", "codeberg.org")
