"""The reader's trained models, which `python -m benchmarks.train_reader` writes to weights.npz.

Each is a network with one hidden layer. `frame` says what a sentence does in its message. `words`
says whether a clause is worth keeping, and `meaning` says it better, with the clause's vector.
`joint` says where a clause ends, and `change` what a statement does to an older one.
"""

from collections.abc import Sequence, Set
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memories.embedding.embedder import Embedder

from .features import features
from .lexicon import CLASSES
from .words import stem

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
TRAINED_WITH = "all-MiniLM-L6-v2"
FRAMES = ("own", "handing_over", "staging", "prose")
VERDICTS = ("passing", "lasting", "ended")
JOINTS = ("joins", "parts")
CHANGES = ("beside", "likely", "sure")
# A vector costs 2 or 3 ms, so only the likeliest clauses of a long message are given one.
_MOST_EMBEDDED = 12
_HOPELESS = 0.995

Odds = dict[str, float]
Vector = NDArray[np.float32]


def frame_of(sentence: str) -> str:
    """Anything but "own" hides words from the reader, so it must be far likelier."""
    odds = _odds("frame", FRAMES, features(sentence, common_stems()))
    return next((frame for frame in FRAMES if odds[frame] > 0.7), "own")


def judge(clauses: Sequence[str], embedder: Embedder | None) -> list[Odds]:
    seen = [features(clause, common_stems()) for clause in clauses]
    verdicts = [_odds("words", VERDICTS, found) for found in seen]
    if embedder is not None and TRAINED_WITH in embedder.name:
        likeliest = sorted(range(len(seen)), key=lambda at: verdicts[at]["passing"])
        for at in likeliest[:_MOST_EMBEDDED]:
            if verdicts[at]["passing"] < _HOPELESS:
                [vector] = embedder.embed([clauses[at]])
                odds = _odds("meaning", VERDICTS, seen[at], vector)
                # A vector is swayed by the topic, so the words keep a say.
                verdicts[at] = {v: 0.7 * odds[v] + 0.3 * verdicts[at][v] for v in VERDICTS}
        return verdicts
    # Words alone err more often, so less is kept on their say.
    return [{**odds, "passing": min(odds["passing"] * 1.6, 1)} for odds in verdicts]


def parts_at(seen: Set[str]) -> bool:
    return _odds("joint", JOINTS, seen)["parts"] > 0.5


def weigh_change(seen: Set[str], vectors: Sequence[Vector]) -> Odds:
    return _odds("change", CHANGES, seen, pair_vector(*vectors) if vectors else None)


def pair_vector(new: Vector, old: Vector) -> Vector:
    """The statement's own, and where the two agree, scaled to the same size."""
    return np.concatenate([new, 12 * new * old])


def is_common(word: str) -> bool:
    """Whether a lower-case word is an everyday one, and so no name."""
    return any(word in each or stem(word) in each for each in (common_stems(), *CLASSES.values()))


def common_stems() -> Set[str]:
    return _listed("common").keys()


def _odds(model: str, labels: Sequence[str], seen: Set[str], vector: Vector | None = None) -> Odds:
    weights, places = _weights(), _listed(f"{model} names")
    rows = sorted(places[name] for name in seen if name in places)
    hidden = weights[f"{model} features"][rows].sum(axis=0, dtype=np.float32)
    if vector is not None:
        hidden += vector @ weights[f"{model} vector"]
    scores = np.maximum(hidden, 0) @ weights[f"{model} output"]
    shares = np.exp(scores - scores.max())
    return dict(zip(labels, (shares / shares.sum()).tolist(), strict=True))


@cache
def _listed(key: str) -> dict[str, int]:
    return {name: at for at, name in enumerate(_weights()[key].tobytes().decode().split("\n"))}


@cache
def _weights() -> dict[str, NDArray[np.float16]]:
    with np.load(WEIGHTS_FILE) as stored:
        return dict(stored)
