import pytest

from tests.buzzsite.pages.visitor import Visitor


@pytest.fixture
def visitor(owner):
    return Visitor(owner)


@pytest.fixture
def mate(teammate):
    return Visitor(teammate)


@pytest.fixture
def scout(api):
    return api.agent.pk
