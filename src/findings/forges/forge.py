"""What every forge offers, and the records that come from it."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Protocol

from msgspec import Struct

from findings.model.anchor import Location
from findings.model.errors import FindingsError

_REMOTE = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/?([\w.-]+/[\w./-]+?)(?:\.git)?/?")


class Comment(Struct, frozen=True, kw_only=True):
    """A comment in a pull request's conversation."""

    id: int
    author: str
    author_id: int = 0
    body: str
    created_at: str = ""


class PullRequest(Struct, frozen=True, kw_only=True):
    number: int
    head: str
    head_ref: str
    """Where the repository keeps `head`, also for a fork."""
    base_branch: str
    merged_as: str | None = None


class Site(Struct, frozen=True, kw_only=True):
    """One repository on a forge. Knowing it takes no token and no request."""

    api: str
    project: str
    """As the API names it."""
    web: str
    """The repository's page."""


class Forge(Protocol):
    name: str
    comment_bytes: int

    def is_own(self, comment: Comment) -> bool:
        """Whether the token's account wrote it."""
        ...

    def comments(self, number: int) -> list[Comment]:
        """Of every page, oldest first."""
        ...

    def create_comment(self, number: int, body: str) -> None: ...

    def update_comment(self, number: int, comment: Comment, body: str) -> None: ...

    def may_write(self, comment: Comment) -> bool:
        """Whether its author may push to the repository."""
        ...

    def pull_request(self, number: int) -> PullRequest: ...


class SetUp(Struct, frozen=True, kw_only=True):
    """What `init --ci` writes."""

    templates: Mapping[str, str]
    """The template of each file, by its path."""
    entry_point: str | None = None
    """The user's own file, which has to include ours."""
    next_steps: tuple[str, ...]


class ForgeType(Struct, frozen=True, kw_only=True):
    """A row of the table of forges."""

    site: Callable[[str], Site | None]
    """From the environment, or else from the URL of the remote."""
    link: Callable[[Site, str, Location], str]
    """To a place in a commit."""
    connect: Callable[[Site, Callable[[str], None]], AbstractContextManager[Forge]]
    set_up: SetUp


def host_and_path(remote_url: str) -> tuple[str, str]:
    """Of an HTTPS or SSH remote; empty for any other."""
    match = _REMOTE.fullmatch(remote_url)
    return (match[1].lower(), match[2]) if match else ("", "")


def token_from(*variables: str) -> str | None:
    for variable in variables:
        if token := os.environ.get(variable, "").strip():
            # The HTTP library would quote such a value in its error.
            if not re.fullmatch(r"[!-~]+", token):
                raise FindingsError(f"{variable} has characters that no token has.", "Set it again.")
            return token
    return None
