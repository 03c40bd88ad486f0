"""Run a BERT encoder from `model.safetensors` with numpy, for models that have no ONNX export.

The file is mapped, not read. Most of a multilingual model is its vocabulary, of which only the
rows in use become resident, and processes share those.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.embedding.model_files import ModelError

Matrix = NDArray[np.float32]

_SUPPORTED = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_FLOATS = {"F32": "<f4", "F16": "<f2"}


class BertEncoder:
    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        for setting, supported in _SUPPORTED.items():
            if config.get(setting, supported) != supported:
                raise ModelError(f"a model with {setting} {config[setting]} needs an ONNX export")
        self._tensors = _map_tensors(weights)
        self._layers = config["num_hidden_layers"]
        self._heads = config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)

    def __call__(self, token_ids: list[int]) -> Matrix:
        """One vector for each token."""
        states = (
            self._tensors["embeddings.word_embeddings.weight"][token_ids].astype(np.float32)
            + self._tensors["embeddings.position_embeddings.weight"][: len(token_ids)]
            + self._tensors["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalise(states, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, f"{layer}.attention.self")
            states += self._linear(attended, f"{layer}.attention.output.dense")
            states = self._normalise(states, f"{layer}.attention.output")
            expanded = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states += self._linear(expanded, f"{layer}.output.dense")
            states = self._normalise(states, f"{layer}.output")
        return states

    def _attend(self, states: Matrix, name: str) -> Matrix:
        query, key, value = (
            self._linear(states, f"{name}.{part}")
            .reshape(len(states), self._heads, -1)
            .swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        shares /= shares.sum(axis=-1, keepdims=True)
        return (shares @ value).swapaxes(0, 1).reshape(states.shape)

    def _linear(self, states: Matrix, name: str) -> Matrix:
        return states @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]

    def _normalise(self, states: Matrix, name: str) -> Matrix:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        weight, bias = (self._tensors[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * weight + bias


def _gelu(x: Matrix) -> Matrix:
    """The usual tanh form, since numpy has no erf."""
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))


def _map_tensors(path: Path) -> dict[str, Matrix]:
    """A safetensors file is an 8-byte length, a JSON header of that length, then the data."""
    mapped = np.asarray(np.memmap(path, mode="r"))
    header_end = 8 + int.from_bytes(mapped[:8].tobytes(), "little")
    header, data = json.loads(mapped[8:header_end].tobytes()), mapped[header_end:]
    tensors = {}
    for name, tensor in header.items():
        if tensor.get("dtype") in _FLOATS:
            values = data[slice(*tensor["data_offsets"])].view(_FLOATS[tensor["dtype"]])
            tensors[name.removeprefix("bert.")] = values.reshape(tensor["shape"])
    if not tensors:
        raise ModelError(f"{path.name} must hold 16- or 32-bit IEEE floats")
    return tensors
