import pytest

from tests.support.timeline import Timeline


@pytest.fixture
def team(tmp_path):
    return Timeline.init(tmp_path / "team")
