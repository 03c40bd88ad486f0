import pytest


@pytest.fixture
def model(served_model):
    return served_model
