import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from buzzsite.logs import ContentFreeFormatter
from memories.embedding import model_files
from memories.embedding.embedder import Embedder, current_embedder, fetch_model
from tests.memories.recall.indexed import Indexed
from tests.support.server import free_port

TEXTS = ["I am vegetarian", "The build runs on every push to the main branch. " * 5, "猫", ""]


@pytest.fixture
def cached(embedder, settings):
    return model_files.find(settings.EMBEDDING_MODEL)


def copy_model(files, folder):
    folder.mkdir(exist_ok=True)
    (folder / "tokenizer.json").symlink_to(files.folder / "tokenizer.json")
    (folder / "model.onnx").symlink_to(files.weights)
    return str(folder)


def test_a_text_gets_the_same_unit_vector_in_any_batch_and_thread(cached):
    embedder = Embedder(cached)  # The suite's own remembers its answers.
    together = embedder.embed(TEXTS)
    with ThreadPoolExecutor(4) as pool:
        apart = list(pool.map(lambda text: embedder.embed([text])[0], TEXTS))

    assert together.dtype == np.float32
    assert np.array_equal(together, apart)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert embedder.embed([]).shape == (0, together.shape[1])


def test_a_long_text_is_embedded_by_its_beginning(embedder):
    assert np.array_equal(*embedder.embed(["word " * 300, "word " * 200_000]))


def test_embeddings_can_be_turned_off(settings):
    settings.EMBEDDING_MODEL = "none"
    assert current_embedder() is None
    assert not fetch_model()


def test_a_model_that_arrives_later_is_picked_up(
    cached, embedder, settings, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("memories.embedding.embedder.RETRY_SECONDS", retry := 0.1)
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert current_embedder() is None
    assert not fetch_model()
    assert "must hold tokenizer.json" in ContentFreeFormatter().format(caplog.records[-1])

    copy_model(cached, tmp_path)
    time.sleep(retry)
    assert np.array_equal(current_embedder().embed(TEXTS), embedder.embed(TEXTS))


def test_a_broken_model_is_reported_and_left_out(cached, settings, tmp_path, caplog):
    (tmp_path / "tokenizer.json").symlink_to(cached.folder / "tokenizer.json")
    (tmp_path / "model.onnx").write_bytes(b"half a download")
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert current_embedder() is None
    assert f"Could not load the embedding model {tmp_path}" in caplog.text


def test_a_change_within_a_folder_changes_the_name_with_the_vectors(cached, tmp_path):
    folder = copy_model(cached, tmp_path)
    before = Embedder(model_files.find(folder))
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    after = Embedder(model_files.find(folder))

    assert after.name != before.name
    assert not np.allclose(after.embed(TEXTS), before.embed(TEXTS), atol=0.01)


@pytest.mark.parametrize(
    "config",
    [{"pooling_mode_lasttoken": True}, {"pooling_mode": "max"}, {"pooling_mode": "weightedmean"}],
)
def test_a_models_own_pooling_is_not_taken_for_the_mean(cached, embedder, tmp_path, config):
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(config))
    pooled = Embedder(model_files.find(copy_model(cached, tmp_path)))

    assert not np.allclose(pooled.embed(TEXTS), embedder.embed(TEXTS), atol=0.01)
    assert pooled.embed(["I am vegan", "Cars rust"]).dot(pooled.embed_query("vegan")).argmax() == 0


@pytest.fixture
def put_in_cache(tmp_path, monkeypatch):
    """As any other program would, which leaves that commit as the main branch."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))

    def put(model, commit, weights="model.onnx", model_type="bert"):
        home = tmp_path / f"models--{model.replace('/', '--')}"
        (snapshot := home / "snapshots" / commit).mkdir(parents=True, exist_ok=True)
        (home / "refs").mkdir(exist_ok=True)
        (home / "refs/main").write_text(commit)
        (snapshot / "config.json").write_text(json.dumps({"model_type": model_type}))
        for name in ("tokenizer.json", weights):
            (snapshot / name).touch()
        return snapshot

    return put


def test_the_default_model_keeps_its_revision_when_the_hub_moves_on(put_in_cache, settings):
    model = settings.EMBEDDING_MODEL
    newer = put_in_cache(model, "b" * 40)
    assert model_files.find(model) is None

    pinned = put_in_cache(model, model_files.PINNED[model])
    put_in_cache(model, "b" * 40)
    assert model_files.find(model).folder == pinned
    assert model_files.find(f"{model}@main").folder == newer


def test_any_model_can_be_pinned_and_keeps_its_name(put_in_cache):
    older, newer = (put_in_cache("acme/small", letter * 40) for letter in "ab")

    assert model_files.find("acme/small").folder == newer
    files = model_files.find(f"acme/small@{'a' * 40}")
    assert (files.folder, files.label) == (older, "acme/small")


def test_cached_weights_that_cannot_run_do_not_stand_in_for_an_export(put_in_cache):
    put_in_cache("acme/mpnet", "a" * 40, "model.safetensors", "mpnet")
    assert model_files.find("acme/mpnet") is None

    put_in_cache("acme/mpnet", "a" * 40, "model.onnx", "mpnet")
    assert model_files.find("acme/mpnet").weights.name == "model.onnx"


def test_a_query_prefix_reaches_queries_alone(cached, embedder, tmp_path):
    prompts = {"prompts": {"query": "Find: "}}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    prefixed = Embedder(model_files.find(copy_model(cached, tmp_path)))

    assert np.array_equal(prefixed.embed(TEXTS), embedder.embed(TEXTS))
    assert np.array_equal(prefixed.embed_query("tea"), embedder.embed_query("Find: tea"))


def fetch_offline(**env):
    code = (
        "import django; django.setup();"
        "from memories.embedding.embedder import fetch_model; print(fetch_model())"
    )
    env |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "NO_PROXY": "127.0.0.1"}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    return subprocess.run(
        [sys.executable, "-c", code],
        env={**os.environ, **env},
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
        check=True,
    )


def test_a_cached_model_needs_no_network(embedder):
    assert fetch_offline().stdout == "True\n"


def test_an_unreachable_hub_is_reported(tmp_path):
    result = fetch_offline(HF_HUB_CACHE=str(tmp_path))
    assert result.stdout == "False\n"
    assert "Could not fetch the embedding model" in result.stderr


def downloaded(settings, model):
    settings.EMBEDDING_MODEL = model
    if not fetch_model():
        pytest.skip(f"{model} could not be downloaded.")
    return current_embedder()


@pytest.mark.slow
def test_safetensors_weights_give_the_vectors_of_their_onnx_export(embedder, settings, tmp_path):
    model = "sentence-transformers/all-MiniLM-L6-v2"
    downloaded(settings, model)
    from huggingface_hub import hf_hub_download

    for filename in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / filename).symlink_to(hf_hub_download(model, filename))
    plain = Embedder(model_files.find(str(tmp_path)))
    assert (plain.embed(TEXTS) * embedder.embed(TEXTS)).sum(axis=1).min() > 0.97


@pytest.mark.slow
def test_a_multilingual_model_recalls_across_languages(settings):
    model = downloaded(settings, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    notebook = Indexed(["我对花生过敏", "El coche es rojo", "Ich wohne in Köln"], model)
    assert notebook.relevant("What am I allergic to?")[0] == "我对花生过敏"


@pytest.mark.slow
def test_a_model_whose_vectors_all_lie_close_does_not_make_everything_relevant(settings):
    model = downloaded(settings, "intfloat/e5-small-v2")
    notebook = Indexed(["My beagle is called Biscuit", "The service runs on PostgreSQL"], model)
    assert notebook.relevant("Which database do we use?") == ["The service runs on PostgreSQL"]
