"""How likely a clause is to state something lasting: a logistic regression.

weights.tsv has two columns, written by `python -m benchmarks.train_learner`. One uses words
alone. The other adds the sentence's vector, and holds only for the model it was trained with.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .features import features

if TYPE_CHECKING:
    from memories.embedding.embedder import Embedder

WEIGHTS_FILE = Path(__file__).with_name("weights.tsv")
TRAINED_WITH = "all-MiniLM-L6-v2"

# Both are above one half, because junk costs more than a miss. Between them, a memory waits.
DOUBTFUL = 0.65
SURE = 0.75


def lasting_odds(clauses: Sequence[str], embedder: "Embedder | None" = None) -> list[float]:
    if embedder is not None and TRAINED_WITH not in embedder.name:
        embedder = None
    weights = _weights()[embedder is not None]
    scores = (
        sum(weights.get(name, 0) * value for name, value in row.items())
        for row in describe(clauses, embedder)
    )
    return [(1 + math.tanh(score / 2)) / 2 for score in scores]


def describe(clauses: Sequence[str], embedder: "Embedder | None") -> list[dict[str, float]]:
    """The classifier's inputs for each clause, by name."""
    rows = [dict.fromkeys(features(clause), 1.0) for clause in clauses]
    if embedder is not None and clauses:
        for row, vector in zip(rows, embedder.embed(clauses), strict=True):
            row.update({f"dimension {at}": value for at, value in enumerate(vector.tolist())})
    return rows


@cache
def _weights() -> tuple[dict[str, float], dict[str, float]]:
    rows = [line.split("\t") for line in WEIGHTS_FILE.read_text("utf-8").splitlines()[1:]]
    return {row[0]: float(row[1]) for row in rows}, {row[0]: float(row[2]) for row in rows}
