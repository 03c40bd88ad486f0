"""Find an embedding model's files, in a folder or the Hugging Face cache, and download them."""

import hashlib
import json
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_ARM = platform.machine().lower() in {"arm64", "aarch64"}

# Best first: 8-bit weights are a quarter of the size and about twice as fast.
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
    "onnx/model_qint8_arm64.onnx" if _ARM else "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
SETTINGS = (
    "tokenizer.json",
    "config.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
# Attention is quadratic, and a longer text's mean vector says little more.
MAX_TOKENS = 256
HUB_TIMEOUT_SECONDS = 5
# The ranking's and the reader's weights were fitted to these very vectors.
PINNED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
# The names of sentence-transformers' flags, and of the single setting that replaced them.
POOLINGS = {
    "cls_token": "cls",
    "lasttoken": "lasttoken",
    "max_tokens": "max",
    "weightedmean_tokens": "weightedmean",
}

_E5 = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@\w[\w.-]*)?")


class ModelError(Exception):
    """The embedding model cannot be used, for the reason given."""


@dataclass(frozen=True)
class ModelFiles:
    label: str
    folder: Path
    weights: Path

    def settings(self, filename: str) -> dict[str, Any]:
        path = self.folder / filename
        return json.loads(path.read_bytes()) if path.is_file() else {}

    def fingerprint(self) -> str:
        """Changes whenever the vectors would."""
        digest = hashlib.sha256()
        for path in (self.weights, *(self.folder / filename for filename in SETTINGS)):
            if path.is_file():
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        if (pooling := self.pooling()) not in ("mean", "cls"):  # Stored vectors may be means.
            digest.update(pooling.encode())
        return digest.hexdigest()[:12]

    def max_tokens(self) -> int:
        trained_on = self.settings("sentence_bert_config.json").get("max_seq_length")
        return min(trained_on or MAX_TOKENS, MAX_TOKENS)

    def pooling(self) -> str:
        """How the tokens' vectors become one: "mean", or a value of POOLINGS."""
        config = self.settings("1_Pooling/config.json")
        for flag, name in POOLINGS.items():
            if config.get(f"pooling_mode_{flag}") or config.get("pooling_mode") == name:
                return name
        return "mean"

    def can_run(self) -> bool:
        is_bert = self.settings("config.json").get("model_type", "bert") == "bert"
        return self.weights.suffix == ".onnx" or is_bert

    def prefixes(self) -> tuple[str, str]:
        """What the model expects before a query, and before a stored text."""
        prompts = self.settings("config_sentence_transformers.json").get("prompts") or {}
        if prompts.get("query"):
            return prompts["query"], prompts.get("document") or prompts.get("passage") or ""
        # The E5 family states its prefixes only in prose.
        return ("query: ", "passage: ") if _E5.search(self.label) else ("", "")


def find(model: str) -> ModelFiles | None:
    """The model's files if they are all on this machine. Never uses the network."""
    if _is_folder(model):
        folder = Path(model).expanduser().resolve()
        return _files_in(folder, label=folder.name)
    name, revision = _name_and_revision(model)
    cached = Path(_hub().constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    if (branch := cached / "refs" / revision).is_file():
        revision = branch.read_text().strip()
    files = _files_in(cached / "snapshots" / revision, label=name)
    # Other programs share the cache, and may have fetched only weights that are of no use here.
    return files if files and files.can_run() else None


def download(model: str, *, progress: bool) -> None:
    needs = f"tokenizer.json and one of {', '.join(WEIGHTS)}"
    if _is_folder(model):
        raise ModelError(f"the folder must hold {needs}")
    hub, (name, revision) = _hub(), _name_and_revision(model)
    # Asked first because it fails at once when offline, where a download retries for a while.
    listing = hub.model_info(name, revision=revision, timeout=HUB_TIMEOUT_SECONDS).siblings or []
    offered = {file.rfilename for file in listing}
    weights = next((filename for filename in WEIGHTS if filename in offered), None)
    if weights is None or "tokenizer.json" not in offered:
        raise ModelError(f"the repository must hold {needs}")

    def fetch(filename: str) -> Path:
        shown = progress and filename == weights
        (hub.utils.enable_progress_bars if shown else hub.utils.disable_progress_bars)()
        return Path(hub.hf_hub_download(name, filename, revision=revision))

    folder = fetch("tokenizer.json").parent
    for filename in offered.intersection((*SETTINGS, f"{weights}_data")):
        fetch(filename)
    if not ModelFiles(name, folder, folder / weights).can_run():
        raise ModelError("it is not a BERT model, so it needs an ONNX export, and has none")
    fetch(weights)  # Last, so that another process which finds them finds everything.


def _files_in(folder: Path, *, label: str) -> ModelFiles | None:
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        return None
    return ModelFiles(label, folder, weights)


def _name_and_revision(model: str) -> tuple[str, str]:
    name, _, revision = model.partition("@")
    return name, revision or PINNED.get(name, "main")


def _is_folder(model: str) -> bool:
    return not _HUB_NAME.fullmatch(model) or Path(model).is_dir()


def _hub() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # Read once, on import.
    import huggingface_hub.constants

    return huggingface_hub
