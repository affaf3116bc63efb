import pytest

from tests.support.proving import Project, use_runners


@pytest.fixture
def project(tmp_path, monkeypatch):
    use_runners(monkeypatch)
    return Project(tmp_path / "shop")
