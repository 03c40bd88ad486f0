import pytest

from tests.buzzsite.pages.chat.visitor import Visitor as Talker
from tests.buzzsite.pages.visitor import Visitor


@pytest.fixture
def visitor(owner):
    return Visitor(owner)


@pytest.fixture
def me(owner):
    return Talker(owner)


@pytest.fixture
def mate(teammate):
    return Talker(teammate)


@pytest.fixture
def scout(api):
    return api.agent.pk
