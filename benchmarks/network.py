"""Fit a network with one hidden layer to sparse features and a dense vector, by Adagrad."""

from collections import Counter
from collections.abc import Sequence, Set

import numpy as np

PASSES, BATCH = 10, 64
RATES = {"features": 0.02, "vector": 0.2, "output": 0.03}
# Half of the features are hidden at each step, so that no wording is learned by heart.
KEPT = {"features": 0.5, "vector": 0.8, "output": 0.7}
# Rounded weights make a file a third of the size, and judge alike.
GRAIN = 1 / 64


def model(
    name: str,
    labels: Sequence[str],
    examples: Sequence[tuple[Set[str], str]],
    *,
    width: int,
    vectors: np.ndarray | None = None,
    passes: int = PASSES,
) -> dict[str, np.ndarray]:
    """Its entries in the weights file. An example has its features, and one label or "a or b"."""
    counts = Counter(feature for seen, _ in examples for feature in seen)
    names = sorted(feature for feature, count in counts.items() if count > 4)
    places = {feature: place for place, feature in enumerate(names)}
    print(f"{name}: {len(examples)} examples, {len(names)} features")
    rows = [
        sorted(places[feature] for feature in seen if feature in places) for seen, _ in examples
    ]
    allowed = np.array([[label in right.split() for label in labels] for _, right in examples])
    vectors = np.zeros((len(rows), 0), np.float32) if vectors is None else vectors
    layers = fit(rows, vectors, allowed, features=len(names), width=width, passes=passes)
    return {f"{name} {key}": values for key, values in (layers | {"names": packed(names)}).items()}


def packed(lines: Sequence[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def fit(
    rows: Sequence[Sequence[int]],
    vectors: np.ndarray,
    allowed: np.ndarray,
    *,
    features: int,
    width: int,
    passes: int,
) -> dict[str, np.ndarray]:
    """`rows` lists the features that each example has, and `allowed` marks its right labels."""
    chance = np.random.default_rng(0)
    weights = {
        "features": chance.normal(0, 0.02, (features, width)).astype(np.float32),
        "vector": chance.normal(0, 0.5, (vectors.shape[1], width)).astype(np.float32),
        "output": chance.normal(0, 0.05, (width, allowed.shape[1])).astype(np.float32),
    }
    moved = {layer: np.full_like(values, 1e-4) for layer, values in weights.items()}

    def thinned(layer: str, inputs: np.ndarray) -> np.ndarray:
        return inputs * (chance.random(inputs.shape, np.float32) < KEPT[layer]) / KEPT[layer]

    def step(layer: str, slope: np.ndarray, at: np.ndarray | slice = np.s_[:]) -> None:
        moved[layer][at] += slope**2
        weights[layer][at] -= RATES[layer] * slope / np.sqrt(moved[layer][at])

    for _ in range(passes):
        for batch in np.array_split(chance.permutation(len(rows)), len(rows) // BATCH):
            used, places = np.unique(
                np.concatenate([rows[at] for at in batch]), return_inverse=True
            )
            examples = np.repeat(np.arange(len(batch)), [len(rows[at]) for at in batch])
            sparse = np.zeros((len(batch), len(used)), np.float32)
            sparse[examples, places] = thinned("features", np.ones(len(places), np.float32))
            dense = thinned("vector", vectors[batch])
            hidden = sparse @ weights["features"][used] + dense @ weights["vector"]
            hidden = thinned("output", np.maximum(hidden, 0))
            scores = hidden @ weights["output"]
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            wanted = (odds + 1e-9) * allowed[batch]
            errors = odds / odds.sum(1, keepdims=True) - wanted / wanted.sum(1, keepdims=True)
            blame = errors @ weights["output"].T * (hidden > 0)
            step("output", hidden.T @ errors)
            step("vector", dense.T @ blame)
            step("features", sparse.T @ blame, used)
    weights["features"] = np.round(weights["features"] / GRAIN) * GRAIN + 0  # No negative zero.
    return {layer: values.astype(np.float16) for layer, values in weights.items()}
