"""What the learner's benchmark and its training share: labelled text, and the default embedder."""

from pathlib import Path

from memories.embedding import model_files
from memories.embedding.embedder import Embedder

DATA = Path(__file__).with_name("data")
MODEL = "Xenova/all-MiniLM-L6-v2"


def labelled(name: str) -> list[str]:
    lines = (DATA / f"{name}.txt").read_text("utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line and not line.startswith("# ")]


def default_embedder() -> Embedder:
    if model_files.find(MODEL) is None:
        model_files.download(MODEL, progress=True)
    files = model_files.find(MODEL)
    if files is None:
        raise SystemExit(f"Could not download {MODEL}.")
    return Embedder(files)
