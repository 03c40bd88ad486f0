"""The cast: an owner with an agent, a teammate and a stranger."""

import shutil
from functools import lru_cache

import pytest
from django.db import connection

from memories.embedding.embedder import current_embedder, fetch_model
from memories.models import Owner
from tests.support.api import Api
from tests.support.database import empty_database
from tests.support.scripted_model import ScriptedModel

pytest_plugins = ["tests.support.garbage", "tests.support.selection", "tests.support.skips"]

PASSWORD = "correct horse battery"


@pytest.fixture(scope="session")
def embedder():
    """The real one. It is fetched once, and then comes from the Hugging Face cache."""
    assert fetch_model(), "The tests need the embedding model, and could not fetch it."
    embedder = current_embedder()
    # Tests say the same things again and again, and the model gives the same answer each time.
    encode = embedder._encode
    remembered = lru_cache(4096)(lambda *token_ids: encode(list(token_ids)))
    embedder._encode = lambda token_ids: remembered(*token_ids).copy()
    return embedder


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb, django_db_modify_db_settings):
    """On SQLite, Django finds its test database already migrated."""
    if connection.vendor != "sqlite":
        return django_db_keepdb
    shutil.copy(empty_database(), connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, embedder):
    """Whatever is stored gets embedded."""


@pytest.fixture
def owner(db):
    return Owner.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def teammate(db):
    return Owner.objects.create_user("teammate", password=PASSWORD)


@pytest.fixture
def stranger(db):
    return Owner.objects.create_user("stranger", password=PASSWORD)


@pytest.fixture
def api(owner):
    """The token of the owner's agent, scout."""
    return Api(owner, "scout")


@pytest.fixture
def owner_api(owner):
    return Api(owner)


@pytest.fixture
def chat(api):
    return api.chat("general")


@pytest.fixture
def room(api, owner_api, teammate):
    """Scout's session in a channel that the teammate belongs to as well."""
    session = api.chat("team")
    owner_api.put(f"channels/{session.channel}/people/teammate/")
    return session


@pytest.fixture
def model(settings):
    with ScriptedModel() as scripted:
        settings.MODEL_BASE_URL, settings.MODEL = scripted.url, "scripted"
        yield scripted
