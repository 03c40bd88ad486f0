"""Bring any model's cosines onto one scale, on which unrelated texts score about zero.

MiniLM is there already. E5 gives any two texts about 0.75, so that everything would seem relevant.
Such a model has the mean of some unrelated sentences subtracted from its vectors. Changing the
statements changes those vectors, and so needs a change to `Embedder.name`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

STATEMENTS = (
    "The meeting was moved to a later time.",
    "I like this one more than the other",
    "My neighbour has lived there for years.",
    "I never wear green",
    "We use the same method every time.",
    "The river runs past an old stone wall.",
    "My bicycle is in the cellar",
    "Sam keeps the spare one in a drawer.",
    "The system reported an unknown error",
    "Copper conducts heat well.",
    "I am left-handed",
    "They won the second match.",
)
QUESTIONS = (
    "What do you recommend?",
    "When did the shop open?",
    "Where is my umbrella?",
    "Who painted this?",
    "How does a lock work?",
    "What should I do next?",
    "Which size do we need?",
    "Tell me about whales",
    "Why did they change the rules?",
    "Write a short note for me",
    "How long will it take?",
    "What is my number?",
)
# Between these typical cosines, the share that is subtracted rises from nothing to all.
SPREAD_OUT, CROWDED = 0.2, 0.4


def backgrounds(
    text_vector: Callable[[str], Vector], query_vector: Callable[[str], Vector]
) -> tuple[Vector, Vector]:
    """What to subtract from the unit vectors of stored texts, and from those of queries."""
    mean = np.mean([text_vector(text) for text in STATEMENTS], axis=0)
    typical_cosine = (len(STATEMENTS) * float(mean @ mean) - 1) / (len(STATEMENTS) - 1)
    share = min((typical_cosine - SPREAD_OUT) / (CROWDED - SPREAD_OUT), 1)
    if share <= 0:
        return np.zeros_like(mean), np.zeros_like(mean)
    return share * mean, share * np.mean([query_vector(text) for text in QUESTIONS], axis=0)
