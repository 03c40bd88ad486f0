import pytest

from tests.pages.memory.visitor import Visitor


@pytest.fixture
def visitor(owner):
    return Visitor(owner)
