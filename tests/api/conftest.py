import pytest
from cases import quick
from simulate import World

from panelwise.spelling import as_keyword, spelled


@pytest.fixture(autouse=True)
def messages_name_keywords():
    with spelled(as_keyword):
        yield


@pytest.fixture(scope="session")
def world():
    return World(n=60, p=20, markers=3, effect=2)


@pytest.fixture(scope="session")
def result(world):
    return quick(*world.draw(0), min_features=3, max_features=3)
