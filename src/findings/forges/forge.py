"""The interface that every forge implements, and the records that pass through it."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from findings.model.anchor import Location
from findings.model.errors import FindingsError
from findings.repo.ci import CiJob

Warn = Callable[[str], None]

_REMOTE = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/?([\w.-]+/[\w./-]+?)(?:\.git)?/?")


class Comment(Struct, frozen=True, kw_only=True):
    """A comment in a pull request's conversation or in one of its threads."""

    id: int
    author: str
    author_id: int = 0
    body: str
    created_at: str = ""
    id_prefix: str = ""
    """For a forge that numbers the comments in threads separately."""

    @property
    def key(self) -> str:
        """Unique within the pull request."""
        return f"{self.id_prefix}{self.id}"


class CommentedLines(Struct, frozen=True):
    commit: str | None
    first: int
    last: int


class Thread(Struct, frozen=True, kw_only=True):
    """A discussion on a pull request's diff."""

    comments: tuple[Comment, ...]
    """Oldest first. There is at least one."""
    handle: str = ""
    """Whatever else the forge needs to reply to the thread or to resolve it."""
    url: str = ""
    resolved: bool = False
    resolved_by: str | None = None
    path: str
    commit: str | None = None
    """The commit that the first comment's author saw."""
    lines: CommentedLines | None = None
    """None for a comment on a whole file or on deleted lines."""
    current_lines: CommentedLines | None = None
    """Where the forge has followed those lines to, if it has."""
    hunk: str = ""
    """The part of the diff that ends at the last commented line."""

    @property
    def first(self) -> Comment:
        return self.comments[0]


class NewThread(Struct, frozen=True, kw_only=True):
    body: str
    path: str
    line: int
    """In the pull request's head."""
    old_path: str
    old_line: int | None
    """The same line on the base. None for a line that the pull request adds."""


class PullRequest(Struct, frozen=True, kw_only=True):
    number: int
    head: str
    head_ref: str
    """The ref under which the repository keeps `head`, even if it comes from a fork."""
    base_branch: str
    merged_as: str | None = None


class Site(Struct, frozen=True, kw_only=True):
    """One repository on a forge. It is worked out without a token and without a request."""

    api: str
    project: str
    """The repository's name or number in the API."""
    web: str
    """The address of the repository's page."""


class Forge(Protocol):
    """A connection to one repository. A method that creates something sends its request only once."""

    name: str
    """It is also stored with each imported comment, so it must not change."""
    comment_bytes: int
    """The size limit of a comment."""

    def close(self) -> None: ...

    def is_own(self, login: str) -> bool:
        """Whether the token belongs to that account."""
        ...

    def may_write(self, comment: Comment) -> bool:
        """Whether the comment's author may push to the repository."""
        ...

    def pull_request(self, number: int) -> PullRequest: ...

    def comments(self, number: int) -> list[Comment]:
        """The whole conversation outside the threads, oldest first."""
        ...

    def reviews(self, number: int) -> list[Comment]:
        """The texts with which reviews were submitted, on a forge that keeps them out of `comments`."""
        return []

    def create_comment(self, number: int, body: str) -> None: ...

    def update_comment(self, number: int, comment: Comment, body: str) -> None: ...

    def threads(self, number: int) -> list[Thread]: ...

    def start_threads(self, pull: PullRequest, threads: Sequence[NewThread]) -> None: ...

    def reply(self, number: int, thread: Thread, body: str) -> None: ...

    def resolve(self, number: int, thread: Thread, resolved: bool) -> bool:
        """Resolves or reopens the thread. Returns False if the server has no API for that."""
        ...

    def handover(self, pull: PullRequest) -> bytes | None:
        """The hand-over that the gate job left for the pull request's head, if the forge can deliver it."""
        return None


class CiProject(Struct, frozen=True, kw_only=True):
    """What `init --ci` knows about the repository that it sets up."""

    remote_url: str
    read: Callable[[str], str]
    """Gives the text of a file in the work tree, or an empty text if there is no such file."""


class SetUp(Struct, frozen=True, kw_only=True):
    """What `init --ci` writes."""

    templates: Mapping[str, str]
    """The name of the template for each path."""
    values: Mapping[str, str]
    """The text for each `%NAME%` in the templates. `init` adds those that are the same on every forge."""
    entry_point: tuple[str, str] | None = None
    """The path of the user's own CI file, which must include ours, and the template for a missing one.

    The template's first paragraph is the include.
    """
    next_steps: tuple[str, ...]


class ForgeType(Struct, frozen=True, kw_only=True):
    """What a forge's module offers, besides the `Forge` itself."""

    site_variables: str
    """The variables that name a repository, for an error message."""
    job: Callable[[], CiJob]
    site: Callable[[str], Site | None]
    """Finds the repository from the environment, or else from the URL of the remote."""
    link: Callable[[Site, str, Location], str]
    """The address of some lines in a commit."""
    connect: Callable[[Site, CiJob, Warn], Forge]
    set_up: Callable[[CiProject], SetUp]


COMMON_STEPS = (
    "List your test commands under `proofs.allow` in the config, or CI will not run them.",
    "Run `findings scan --baseline`, so that no pull request is blamed for the warnings that exist today.",
    "Commit these files, and run `findings sync` to share the findings that you have.",
)


def host_and_path(remote_url: str) -> tuple[str, str]:
    """The parts of an HTTPS or SSH remote. Both are empty for any other remote."""
    match = _REMOTE.fullmatch(remote_url)
    return (match[1].lower(), match[2]) if match else ("", "")


def first_set(*variables: str) -> str:
    """The value of the first variable that has one, without a slash at its end."""
    return next(filter(None, map(os.environ.get, variables)), "").rstrip("/")


def as_number(value: object) -> int | None:
    return int(str(value)) if re.fullmatch(r"[0-9]{1,9}", str(value)) else None


def token_from(*variables: str) -> str | None:
    for variable in variables:
        if token := os.environ.get(variable, "").strip():
            # The HTTP library would quote such a value in its error.
            if not re.fullmatch(r"[!-~]+", token):
                raise FindingsError(f"{variable} has characters that no token has.", "Set it again.")
            return token
    return None
