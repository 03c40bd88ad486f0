"""Embeds records and queries. A failing embedder costs recall by meaning, and never a write."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from django.conf import settings
from django.db.models import Model, QuerySet
from numpy.typing import NDArray

from memories.embedding.ahead import vectors_of
from memories.embedding.embedder import current_embedder
from memories.models import Memory

logger = logging.getLogger(__name__)

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Embedding:
    model: str
    vector: NDArray[np.float32]


@dataclass(frozen=True)
class Query:
    text: str
    model: str = ""
    vector: NDArray[np.float32] | None = None


def embed(texts: Sequence[str]) -> Sequence[Embedding | None]:
    """None stands for a text that could not be embedded now, which the worker tries again."""
    return vectors_of(texts, _embed)


def embed_query(text: str) -> Query:
    return vectors_of([text], _embed_queries)[0]


def by_keyword(text: str) -> Query:
    """With no vector, for the same index that an embedded query searches."""
    embedder = current_embedder()
    return Query(text, embedder.name if embedder else "")


def _embed(texts: Sequence[str]) -> Sequence[Embedding | None]:
    if (embedder := current_embedder()) is None:
        return [None] * len(texts)
    try:
        return [Embedding(embedder.name, vector) for vector in embedder.embed(texts)]
    except Exception:
        if len(texts) > 1:
            return [_embed([text])[0] for text in texts]
        logger.exception("The embedder failed on a record.")
        return [None]


def _embed_queries(texts: Sequence[str]) -> list[Query]:
    return [_embed_query(text) for text in texts]


def _embed_query(text: str) -> Query:
    if (embedder := current_embedder()) is None:
        return Query(text)
    try:
        return Query(text, embedder.name, embedder.embed_query(text))
    except Exception:
        logger.exception("The embedder failed on a query, which is matched by keywords alone.")
        return Query(text, embedder.name)


def without_vector(rows: QuerySet[M], *, suffix: str = "") -> QuerySet[M]:
    """Those that the current model has yet to embed, if such rows add `suffix` to its name."""
    if settings.EMBEDDING_MODEL.lower() == "none":
        return rows.none()
    if (embedder := current_embedder()) is None:
        return rows.filter(vector_model="")
    name = embedder.name + suffix
    # "Not equal" reads every row, so it is kept for when some other model's name sorts later.
    if rows.filter(vector_model__gt=name).exists():
        return rows.exclude(vector_model=name)
    return rows.filter(vector_model__lt=name)


def backlog() -> int:
    return without_vector(Memory.objects.all()).count()
