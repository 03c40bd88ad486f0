import pytest

from tests.pages.rooms.visitor import Visitor


@pytest.fixture
def me(owner):
    return Visitor(owner)


@pytest.fixture
def mate(teammate):
    return Visitor(teammate)


@pytest.fixture
def scout(api):
    return api.agent.pk
