import pytest

from memories.recall.embedder import current_embedder, fetch_model


@pytest.fixture(scope="session")
def embedder():
    if not fetch_model():
        pytest.skip("The embedding model is not cached and could not be downloaded.")
    assert current_embedder() is not None
    return current_embedder()
