import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from memories.embedding import model_files
from memories.embedding.embedder import RETRY_SECONDS, Embedder, current_embedder, fetch_model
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


def test_a_text_gets_the_same_unit_vector_in_any_batch_and_thread(embedder):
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


def test_a_model_that_arrives_later_is_picked_up(cached, embedder, settings, tmp_path, caplog):
    settings.EMBEDDING_MODEL = str(tmp_path)
    assert current_embedder() is None
    assert not fetch_model()
    assert "must hold tokenizer.json" in caplog.text

    copy_model(cached, tmp_path)
    time.sleep(RETRY_SECONDS)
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
