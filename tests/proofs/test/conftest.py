import pytest

from tests.support.proving import ProvedProject, use_runners


@pytest.fixture
def project(tmp_path, monkeypatch):
    use_runners(monkeypatch)
    return ProvedProject.init(tmp_path / "shop")
