from types import SimpleNamespace

import pytest
import tenacity.nap

from tests.support import gitea as real_gitea
from tests.support.forge import WRITE_TOKEN
from tests.support.github import GitHub
from tests.support.gitlab import GitLab


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept between its retries."""
    slept = []
    monkeypatch.setattr(tenacity.nap, "time", SimpleNamespace(sleep=slept.append))
    return slept


def point_to(server, monkeypatch, token=WRITE_TOKEN):
    variables = {**server.environment, server.token_variable: token, "no_proxy": "127.0.0.1"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture
def github(monkeypatch):
    with GitHub() as server:
        yield point_to(server, monkeypatch)


@pytest.fixture
def gitlab(monkeypatch):
    with GitLab() as server:
        yield point_to(server, monkeypatch)


@pytest.fixture(scope="session")
def gitea_server(tmp_path_factory):
    if not real_gitea.program():
        pytest.skip("gitea is not installed; .ci/install-tools installs it")
    with real_gitea.running(tmp_path_factory.mktemp("gitea")) as server:
        yield server


@pytest.fixture
def gitea(gitea_server, monkeypatch):
    repository = real_gitea.Gitea(gitea_server)
    return point_to(repository, monkeypatch, repository.token)


@pytest.fixture(params=["github", "gitlab"])
def forge(request):
    """Each stand-in. Unlike the real Gitea, they can be made to fail."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["github", "gitlab", "gitea"])
def any_forge(request):
    return request.getfixturevalue(request.param)
