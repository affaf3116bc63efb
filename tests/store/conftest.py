import pytest

from tests.support.team import Team


@pytest.fixture
def team(tmp_path, shop):
    return Team(tmp_path, shop)


@pytest.fixture
def first(team):
    return team.clone("first")


@pytest.fixture
def second(team):
    return team.clone("second")
