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

_E5 = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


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
        return digest.hexdigest()[:12]

    def max_tokens(self) -> int:
        trained_on = self.settings("sentence_bert_config.json").get("max_seq_length")
        return min(trained_on or MAX_TOKENS, MAX_TOKENS)

    def pools_first_token(self) -> bool:
        pooling = self.settings("1_Pooling/config.json")
        return bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls"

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
        label = folder.name
    else:
        cached = Path(_hub().constants.HF_HUB_CACHE) / f"models--{model.replace('/', '--')}"
        if not (cached / "refs/main").is_file():
            return None
        folder = cached / "snapshots" / (cached / "refs/main").read_text().strip()
        label = model
    weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        return None
    return ModelFiles(label, folder, weights)


def download(model: str, *, progress: bool) -> None:
    needs = f"tokenizer.json and one of {', '.join(WEIGHTS)}"
    if _is_folder(model):
        raise ModelError(f"the folder must hold {needs}")
    hub = _hub()
    # Asked first because it fails at once when offline, where a download retries for a while.
    listing = hub.model_info(model, timeout=HUB_TIMEOUT_SECONDS).siblings or []
    offered = {file.rfilename for file in listing}
    weights = next((name for name in WEIGHTS if name in offered), None)
    if weights is None or "tokenizer.json" not in offered:
        raise ModelError(f"the repository must hold {needs}")
    # The weights come last, so that another process which finds them finds everything.
    for filename in (*SETTINGS, f"{weights}_data", weights):
        if filename in offered:
            shown = progress and filename == weights
            (hub.utils.enable_progress_bars if shown else hub.utils.disable_progress_bars)()
            hub.hf_hub_download(model, filename)


def _is_folder(model: str) -> bool:
    return not _HUB_NAME.fullmatch(model) or Path(model).is_dir()


def _hub() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # Read once, on import.
    import huggingface_hub.constants

    return huggingface_hub
