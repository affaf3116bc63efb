"""Which forge and repository are meant. Nothing here makes a request."""

import pytest

from findings.forges import registry
from findings.model.errors import FindingsError


@pytest.mark.parametrize(
    ("remote", "variables", "api", "project"),
    [
        ("git@github.com:acme/shop.git", {}, "https://api.github.com", "acme/shop"),
        ("https://me:secret@github.com/acme/shop/", {}, "https://api.github.com", "acme/shop"),
        ("ssh://git@gitlab.com:22/acme/web/shop.git", {}, "https://gitlab.com/api/v4", "acme/web/shop"),
        ("git@codeberg.org:acme/shop.git", {}, "https://codeberg.org/api/v1", "acme/shop"),
        (
            "https://example.com/forge/acme/shop.git",
            {"FORGEJO_SERVER_URL": "https://example.com/forge"},
            "https://example.com/forge/api/v1",
            "acme/shop",
        ),
        (
            "",
            {"GITHUB_API_URL": "https://example.com/api/v1", "GITHUB_REPOSITORY": "acme/shop"},
            "https://example.com/api/v1",
            "acme/shop",
        ),
        (
            "git@git.example.com:acme/shop",
            {"GITHUB_SERVER_URL": "https://git.example.com/"},
            "https://git.example.com/api/v3",
            "acme/shop",
        ),
        (
            "https://github.com/acme/mirrored",
            {
                "CI_SERVER_URL": "https://example.com",
                "CI_PROJECT_ID": "5",
                "CI_MERGE_REQUEST_PROJECT_ID": "1",
            },
            "https://example.com/api/v4",
            "1",
        ),
    ],
)
def test_the_environment_comes_before_the_remote(monkeypatch, remote, variables, api, project):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    _, site = registry.require(remote)
    assert (site.api, site.project) == (api, project)
    assert "secret" not in site.web


@pytest.mark.parametrize("remote", ["", "../shop.git", "https://github.example.com/acme/shop"])
def test_no_host_is_guessed(remote):
    with pytest.raises(FindingsError, match="Could not determine the repository"):
        registry.require(remote)
