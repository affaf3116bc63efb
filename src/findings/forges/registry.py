"""The table of forges, and which of them the environment or the remote points to.

Every command imports this module, so a forge's own module is imported only when it is needed.
"""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

from findings.model.errors import FindingsError
from findings.repo.ci import NO_JOB, CiJob

if TYPE_CHECKING:
    from findings.forges.forge import Forge, ForgeType, Site, Warn


class ForgeRow(Struct, frozen=True):
    name: str
    """The value for `init --ci`. In capitals, it is the name of the `ForgeType` in the module."""
    module: str
    prefixes: tuple[str, ...]
    """How the names of its CI variables and of its token variables start."""
    job_variable: str | None = None
    """A variable that only this forge's CI jobs have."""

    def load(self) -> "ForgeType":
        kind: ForgeType = getattr(import_module(f"findings.forges.{self.module}"), self.name.upper())
        return kind


# The first row that fits wins, so a forge that copies GitHub's variables must come before GitHub.
_ROWS = (
    ForgeRow("gitea", "gitea", ("GITEA_",), "GITEA_ACTIONS"),
    ForgeRow("forgejo", "gitea", ("FORGEJO_",), "FORGEJO_ACTIONS"),
    ForgeRow("github", "github", ("GITHUB_", "GH_", "ACTIONS_", "INPUT_")),
    ForgeRow("gitlab", "gitlab", ("GITLAB_", "GL_", "GLAB_", "CI_"), "GITLAB_CI"),
)
FORGES = {row.name: row for row in _ROWS}


def _candidates() -> list[ForgeRow]:
    """In a CI job, only the forge that runs the job."""
    return [row for row in _ROWS if row.job_variable and os.environ.get(row.job_variable)] or list(_ROWS)


def current_job() -> CiJob:
    for row in _candidates():
        is_named = any(name.startswith(row.prefixes) and not is_token_variable(name) for name in os.environ)
        if is_named and (job := row.load().job()) != NO_JOB:
            return job
    return NO_JOB


def is_token_variable(name: str) -> bool:
    """Whether the variable may hold a token for a forge. Tests and scanners never get such a variable."""
    prefixes = ("FINDINGS_", *(prefix for row in _ROWS for prefix in row.prefixes))
    return name.startswith(prefixes) and re.search(r"(?:TOKEN|JWT)(?:_V\d)?$", name) is not None


def find(remote_url: str) -> "tuple[ForgeType, Site] | None":
    """The environment outranks the remote, because a mirror's job runs on another forge than its remote."""
    for url in ("", remote_url):
        for kind in map(ForgeRow.load, _candidates()):
            if site := kind.site(url):
                return kind, site
    return None


def require(remote_url: str) -> "tuple[ForgeType, Site]":
    if found := find(remote_url):
        return found
    raise FindingsError(
        "Could not determine the repository from the environment or from the remote `origin`.",
        f"Set {'; or '.join(row.load().site_variables for row in _ROWS)}.",
    )


@contextmanager
def connect(remote_url: str, warn: "Warn") -> "Iterator[Forge]":
    kind, site = require(remote_url)
    with closing(kind.connect(site, current_job(), warn)) as forge:
        yield forge
