"""mem0 on embedded Qdrant with Buzzsite's embedder, in a process and environment of its own.

That environment needs: mem0ai==2.2.1 fastembed spacy django, and spaCy's en_core_web_sm.
The benchmarks use `Mem0`, which starts this module there. Calls are timed inside that process.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODES = ("hybrid", "dense")


class Mem0:
    """Use it in a `with` block. Each call returns its result and the seconds that mem0 took."""

    def __init__(self, python, mode):
        self.name = f"mem0 {mode}"
        self._folder = tempfile.TemporaryDirectory(prefix="mem0-")
        self._process = subprocess.Popen(
            [python, "-m", "benchmarks.mem0_peer", mode, self._folder.name],
            cwd=Path(__file__).parents[1],
            env={**os.environ, "MEM0_TELEMETRY": "False", "MEM0_DIR": self._folder.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._process.communicate()
        self._folder.cleanup()

    def empty(self):
        """Start a new store, since others' memories in the same one would slow mem0 down."""
        return self._call("empty")

    def add(self, text):
        return self._call("add", text)

    def search(self, query, limit):
        return self._call("search", query, limit)

    def _call(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise RuntimeError("mem0's process ended. Its error is printed above.")
        return json.loads(line)


class SharedEmbedder:
    """Buzzsite's model and runtime, with the plain mean pooling that mem0's embedders use."""

    def __init__(self):
        from memories.embedding import model_files
        from memories.embedding.embedder import Embedder

        self._embedder = Embedder(model_files.find("Xenova/all-MiniLM-L6-v2"))

    def embed(self, text, memory_action=None):
        return self.embed_batch([text])[0]

    def embed_batch(self, texts, memory_action=None):
        return self._embedder.embed(texts).tolist()


class Store:
    def __init__(self, mode, folder):
        self._hybrid = mode == "hybrid"
        self._folder = folder
        self._embedder = SharedEmbedder()
        if self._hybrid:
            import en_core_web_sm  # noqa: F401  Without it, mem0 would carry on as less than hybrid.
        else:
            sys.modules["spacy"] = None  # As after a plain `pip install mem0ai`.

    def empty(self):
        from fastembed.sparse.bm25 import Bm25
        from mem0 import Memory

        from memories.text.keywords import STOP_WORDS

        folder = tempfile.mkdtemp(dir=self._folder)
        never_called = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"path": f"{folder}/qdrant", "embedding_model_dims": len(self._embedder.embed(""))}
        self._memory = Memory.from_config(
            {
                "llm": never_called,
                "embedder": never_called,
                "vector_store": {"provider": "qdrant", "config": store},
                "history_db_path": f"{folder}/history.db",
            }
        )
        self._memory.embedding_model = self._embedder
        # A stop list is all that fastembed would download for BM25.
        Path(folder, "english.txt").write_text("\n".join(STOP_WORDS))
        self._memory.vector_store._bm25_encoder = self._hybrid and Bm25(
            "Qdrant/bm25", cache_dir=folder, specific_model_path=folder
        )

    def add(self, text):
        return self._memory.add(text, user_id="person", infer=False)["results"][0]["id"]

    def search(self, query, limit):
        found = self._memory.search(query, filters={"user_id": "person"}, top_k=limit)
        return [memory["id"] for memory in found["results"]]


def main():
    replies, sys.stdout = sys.stdout, sys.stderr  # What mem0 prints must not pass for a reply.
    store = Store(*sys.argv[1:])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        began = time.perf_counter()
        result = getattr(store, method)(*arguments)
        print(json.dumps([result, time.perf_counter() - began]), file=replies, flush=True)


if __name__ == "__main__":
    main()
