"""Turn text into vectors, in process, with the model that the operator chose."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memories.embedding import model_files
from memories.embedding.background import backgrounds
from memories.embedding.bert_encoder import BertEncoder
from memories.embedding.onnx_encoder import OnnxEncoder

logger = logging.getLogger(__name__)

RETRY_SECONDS = 2
# More than any token is long, so cutting the text first only spares the tokenizer a megabyte.
CHARACTERS_PER_TOKEN = 16

Vectors = NDArray[np.float32]


class Embedder:
    """A loaded model. Threads may share it."""

    def __init__(self, files: model_files.ModelFiles) -> None:
        self.name = f"{files.label[-80:]}@{files.fingerprint()}"
        self._tokenizer = _tokenizer(files)
        self._max_characters = files.max_tokens() * CHARACTERS_PER_TOKEN
        self._query_prefix, self._text_prefix = files.prefixes()
        self._pooling = files.pooling()
        self._encode: Callable[[list[int]], Vectors] = (
            OnnxEncoder(files.weights)
            if files.weights.suffix == ".onnx"
            else BertEncoder(files.weights, files.settings("config.json"))
        )
        self._text_background, self._query_background = backgrounds(
            self._text_vector, self._query_vector
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit row for each text that is to be stored."""
        # One at a time: in a batch, an 8-bit model's vectors shift with the other texts.
        rows = [_unit(self._text_vector(text) - self._text_background) for text in texts]
        return np.array(rows, dtype=np.float32).reshape(len(texts), len(self._text_background))

    def embed_query(self, text: str) -> Vectors:
        """The unit vector to search with."""
        return _unit(self._query_vector(text) - self._query_background)

    def _text_vector(self, text: str) -> Vectors:
        return _unit(self._states(self._text_prefix + text).sum(axis=0))

    def _query_vector(self, text: str) -> Vectors:
        # Tokens that carry meaning have longer vectors than those of "could you suggest".
        states = self._states(self._query_prefix + text)
        return _unit((states * states).sum(axis=1) @ states)

    def _states(self, text: str) -> Vectors:
        """The vectors of the tokens that are to be pooled."""
        states = self._encode(self._tokenizer.encode(text[: self._max_characters]).ids)
        match self._pooling:
            case "cls":
                return states[:1]
            case "lasttoken":
                return states[-1:]
            case "max":
                return states.max(axis=0, keepdims=True)
            case "weightedmean":
                return states * np.arange(1, len(states) + 1, dtype=np.float32)[:, None]
        return states


def _tokenizer(files: model_files.ModelFiles) -> Any:
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_file(str(files.folder / "tokenizer.json"))
    if not hasattr(tokenizer, "compile"):  # Before 1.0, which other packages may still require.
        tokenizer.no_padding()
        tokenizer.enable_truncation(files.max_tokens())
        return tokenizer
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(max_length=files.max_tokens())
    return tokenizer.compile()


def _unit(vector: Vectors) -> Vectors:
    return (vector / np.linalg.norm(vector)).astype(np.float32)


@dataclass
class _Slot:
    """This process's attempts to load one model."""

    embedder: Embedder | None = None
    retry_at: float = 0
    failures: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


_slots: dict[str, _Slot] = {}


def current_embedder() -> Embedder | None:
    """The configured model, or None while it is off, missing or broken. Never uses the network."""
    model = _configured_model()
    if model is None:
        return None
    slot = _slots.get(model) or _slots.setdefault(model, _Slot())
    if slot.embedder is None:
        with slot.lock:
            if slot.embedder is None and time.monotonic() >= slot.retry_at:
                _load(model, slot)
    return slot.embedder


def fetch_model(*, progress: bool = False) -> bool:
    """Download the configured model if it is missing, and say whether its files are now here."""
    model = _configured_model()
    if model is None:
        return False
    try:
        if model_files.find(model) is None:
            model_files.download(model, progress=progress)
            _slots.pop(model, None)  # This process need not wait for its next retry.
    except Exception as error:  # The hub's client raises its HTTP library's errors as they are.
        logger.warning(
            "Could not fetch the embedding model %s (%s). Search uses keywords alone until "
            "it is here. BUZZSITE_EMBEDDING_MODEL takes a hub name, a folder or 'none'.",
            model,
            _reason(error),
        )
        return False
    return True


def _configured_model() -> str | None:
    model = str(settings.EMBEDDING_MODEL).strip()
    return None if model.lower() in {"", "none"} else model


def _load(model: str, slot: _Slot) -> None:
    try:
        if files := model_files.find(model):
            slot.embedder = Embedder(files)
    except Exception as error:  # onnxruntime's errors share no narrower base class.
        slot.failures += 1
        logger.error(
            "Could not load the embedding model %s (%s). Search uses keywords alone.",
            model,
            _reason(error),
        )
    # Looking for files is cheap. Loading broken ones is not, so that backs off.
    slot.retry_at = time.monotonic() + RETRY_SECONDS * 2 ** min(slot.failures, 7)


def _reason(error: Exception) -> str:
    """As text, since the log hides an exception's message. No user's words have been read yet."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"
