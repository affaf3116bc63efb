import pytest

from tests.support.team import Team


@pytest.fixture
def team(tmp_path, shop):
    return Team(tmp_path, shop)
