import pytest

from tests.support.judges import JudgedProject


@pytest.fixture
def project(tmp_path):
    return JudgedProject.init(tmp_path / "site")
