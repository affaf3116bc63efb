"""The table of forges."""

import os

from findings.forges import github, gitlab
from findings.forges.forge import ForgeType, Site
from findings.model.errors import FindingsError

FORGES = {"github": github.KIND, "gitlab": gitlab.KIND}


def find(remote_url: str) -> tuple[ForgeType, Site] | None:
    """What the environment names comes first: a mirror's job runs on another forge than its remote's."""
    kinds = [gitlab.KIND] if os.environ.get("GITLAB_CI") else FORGES.values()
    for url in ("", remote_url):
        for kind in kinds:
            if site := kind.site(url):
                return kind, site
    return None


def require(remote_url: str) -> tuple[ForgeType, Site]:
    if found := find(remote_url):
        return found
    raise FindingsError(
        "Neither the environment nor the remote `origin` names a repository on GitHub or GitLab.",
        "Set GITHUB_REPOSITORY and GITHUB_API_URL, or CI_PROJECT_ID and CI_API_V4_URL.",
    )
