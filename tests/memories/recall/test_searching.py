import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from memories.access import OPERATOR, Reach
from memories.actions.forget import forget
from memories.actions.remember import remember
from memories.embedding import vectors
from memories.models import Memory
from memories.recall import cache, search
from memories.recall.cache import IndexCache
from memories.tasks import embed_memories

FACTS = ["I am allergic to peanuts.", "Our main repo is acme-org/backend.", "My dog is a beagle."]


def found(notebook, query):
    return [match.memory.text for match in search.search(Reach(notebook), query, limit=10)]


def test_a_save_is_found_by_meaning_at_once(api):
    for fact in FACTS:
        api.save(fact)
    assert api.search("Which foods are unsafe for me?")[0] == FACTS[0]


def test_a_channels_memory_is_found_only_there(api, chat):
    api.save("The client is Acme.", channel=chat.channel)
    assert api.search("client", channel=chat.channel) == ["The client is Acme."]
    assert api.search("client") == api.search("client", channel=api.chat("other").channel) == []


@pytest.mark.parametrize("model", ["none", "/no/such/folder"])
def test_without_the_embedder_keywords_work_and_meaning_catches_up(api, settings, model):
    working, settings.EMBEDDING_MODEL = settings.EMBEDDING_MODEL, model
    for fact in FACTS:
        api.save(fact)
    assert api.search("peanuts") == [FACTS[0]]
    assert vectors.backlog() == (0 if model == "none" else 3)

    settings.EMBEDDING_MODEL = working
    embed_memories()
    assert vectors.backlog() == 0
    assert api.search("Which foods are unsafe for me?")[0] == FACTS[0]


@pytest.mark.parametrize("model", ["0-sorts-first", "z-sorts-last"])
def test_vectors_of_another_model_are_ignored_and_rebuilt(api, model):
    memory = Memory.objects.get(pk=api.save(FACTS[0])["id"])
    memory.vector, memory.vector_model = memory.vector[:64], model
    memory.save()
    assert api.search("peanuts") == [FACTS[0]]
    embed_memories()
    assert api.search("Which foods are unsafe for me?") == [FACTS[0]]


def test_an_embedder_that_fails_on_one_text_loses_nothing(api, embedder, monkeypatch):
    embed = embedder.embed

    def failing(texts):
        if FACTS[1] in texts:
            raise RuntimeError
        return embed(texts)

    with monkeypatch.context() as patch:
        patch.setattr(embedder, "embed", failing)
        for fact in FACTS:
            api.save(fact)
        embed_memories()
        assert vectors.backlog() == 1
        assert api.search("acme-org/backend")[0] == FACTS[1]
    embed_memories()
    assert vectors.backlog() == 0


@pytest.mark.django_db(transaction=True)
def test_another_processs_index_follows_every_change(api):
    elsewhere, notebook = IndexCache(), api.notebook

    def ids(query):
        hits = elsewhere.search(search.NotebookCorpus(notebook), vectors.Query(query), limit=5)
        return [str(hit.id) for hit in hits]

    saved = api.save("The depot is in Ghent.")["id"]
    assert ids("Ghent") == [saved]
    api.patch(f"memories/{saved}/", {"text": "The depot is in Lyon."})
    assert (ids("Ghent"), ids("Lyon")) == ([], [saved])
    api.delete(f"memories/{saved}/")
    assert ids("Lyon") == []


@pytest.mark.django_db(transaction=True)
def test_the_index_survives_a_rollback_that_it_saw(api):
    notebook = api.notebook
    kept = remember(actor=OPERATOR, notebook=notebook, text="The depot is in Ghent.").memory
    found(notebook, "depot")
    with transaction.atomic():
        forget(actor=OPERATOR, memory=kept)
        remember(actor=OPERATOR, notebook=notebook, text="The depot is in Oslo.")
        assert found(notebook, "depot") == ["The depot is in Oslo."]
        transaction.set_rollback(True)
    remember(actor=OPERATOR, notebook=notebook, text="The depot opens at nine.")
    assert sorted(found(notebook, "depot")) == [
        "The depot is in Ghent.",
        "The depot opens at nine.",
    ]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plans")
def test_a_search_reads_its_results_by_id_and_walks_no_other_memory(api, chat):
    for number in range(12):
        api.save(f"Depot {number} opens at nine.")
    api.search("depot")
    for fields in ({}, {"channel": chat.channel}):
        with CaptureQueriesContext(connection) as queries:
            api.search("depot", **fields)
        *_, read = [q["sql"] for q in queries if q["sql"].startswith('SELECT "memories_memory"')]
        with connection.cursor() as cursor:
            [step] = cursor.execute(f"EXPLAIN QUERY PLAN {read}").fetchall()
        assert step[-1].endswith("(id=?)")


def test_the_cache_keeps_to_its_bound_and_still_answers(api, settings):
    settings.INDEX_CACHE_MB = 0
    users = [api.for_user(name) for name in ("ann", "bo")]
    for user in users:
        user.save(f"My name is {user.user_id}.")
    for user in users * 2:
        assert user.search("name") == [f"My name is {user.user_id}."]
    assert len(cache.indexes) == 1
