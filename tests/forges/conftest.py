import time
from types import SimpleNamespace

import pytest

from findings.forges import api, posting
from tests.support.forge import WRITE_TOKEN, GitHub, GitLab


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    slept = []
    for module in (api, posting):
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=slept.append, time=time.time))
    return slept


def _serving(kind, monkeypatch):
    with kind() as server:
        variables = {**server.environment, server.token_variable: WRITE_TOKEN, "no_proxy": "127.0.0.1"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(params=[GitHub, GitLab])
def forge(request, monkeypatch):
    yield from _serving(request.param, monkeypatch)


@pytest.fixture
def github(monkeypatch):
    yield from _serving(GitHub, monkeypatch)


@pytest.fixture
def gitlab(monkeypatch):
    yield from _serving(GitLab, monkeypatch)
