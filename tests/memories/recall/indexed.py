from datetime import UTC, datetime
from uuid import uuid4

from memories.recall.index import Entry, Index

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)  # A Wednesday.


class Indexed:
    """An index that is written and read by text. Without an embedder it has keywords alone."""

    def __init__(self, texts=(), embedder=None):
        self.index = Index()
        self.embedder = embedder
        self.texts = {}
        for text in texts:
            self.add(text)

    def add(self, text, when=NOW, embedded=True, **fields):
        vector = self.embedder.embed([text])[0] if self.embedder and embedded else None
        entry = Entry(uuid4(), text, when, vector, **fields)
        self.index.put(entry)
        self.texts[entry.id] = text
        return entry

    def hits(self, query, limit=10, **options):
        vector = self.embedder.embed_query(query) if self.embedder else None
        return self.index.search(query, vector, limit=limit, now=NOW, **options)

    def search(self, query, **options):
        return [self.texts[hit.id] for hit in self.hits(query, **options)]

    def relevant(self, query, **options):
        return [self.texts[hit.id] for hit in self.hits(query, **options) if hit.relevant]
