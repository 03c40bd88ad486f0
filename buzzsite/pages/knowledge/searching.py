"""An owner's search, as they type. It spans notebooks and states, and is never use.

The index knows only active memories and whole words. So the rows are also read through, which
finds half a word, and anything in the archive or the review queue.
"""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from memories.embedding.vectors import embed_query
from memories.errors import Unreadable
from memories.models import Memory, Notebook, State
from memories.recall.search import rank
from memories.text.literal import fold
from memories.text.terms import terms

# Reading costs about 20 ms a thousand. Past this, the index still finds active ones by whole words.
MOST_READ = {State.ACTIVE: 2_000, State.PENDING: 20_000, State.ARCHIVED: 20_000}
# Each notebook has an index of its own, and an owner may have thousands of end users.
MOST_RANKED = 4
HITS_EACH = 100
BY_MEANING = 10


@dataclass(frozen=True)
class Matches:
    ids: list[UUID]
    by_words: bool
    # True if there are more memories than it reads through.
    partial: bool


def find_matches(memories: QuerySet[Memory], query: str, *, state: State) -> Matches:
    """Those that hold every word, best first, or else a few that are close in meaning."""
    columns = ("pk", "notebook", "app", "sealed_text", "sealed_key", "sealed_topics")
    listed = memories.filter(state=state).values_list(*columns)
    rows = list(listed.order_by("-last_used_at")[: MOST_READ[state]])
    partial = len(rows) == MOST_READ[state]
    holders = Notebook.objects.filter(pk__in=memories.values("notebook"))
    notebooks = {notebook.pk: notebook for notebook in holders.select_related("account")}
    rows = [row for row in rows if row[1] in notebooks]

    scores: dict[UUID, float] = {}
    if state == State.ACTIVE and rows:
        sizes = Counter(row[1] for row in rows)
        foremost = sorted(notebooks.values(), key=lambda n: (bool(n.user_id), -sizes[n.pk]))
        scores = _scores(foremost[:MOST_RANKED], query)
    if partial and (unread := scores.keys() - {row[0] for row in rows}):
        rows += listed.filter(pk__in=unread)

    words = [(word, terms(word)) for word in fold(query).split()]
    literal = [
        pk
        for pk, notebook, app, *sealed in rows
        if _holds(f"{app}\n{_searchable(notebooks[notebook], pk, *sealed)}", words)
    ]

    # Half a word means nothing, so what is merely close to it would be noise beside real matches.
    found = literal or [row[0] for row in rows if row[0] in scores]
    found.sort(key=lambda pk: scores.get(pk, 0), reverse=True)
    return Matches(found[: None if literal else BY_MEANING], bool(literal), partial)


def _scores(notebooks: list[Notebook], query: str) -> dict[UUID, float]:
    embedded = embed_query(query)
    hits = (hit for notebook in notebooks for hit in rank(notebook, embedded, limit=HITS_EACH))
    return {hit.id: hit.score for hit in hits if hit.relevant}


def _searchable(notebook: Notebook, pk: UUID, text: bytes, key: bytes, topics: bytes) -> str:
    secret = notebook.data_key
    try:
        words = [Memory.text.open(secret, pk, text), Memory.key.open(secret, pk, key)]
        return "\n".join(words + Memory.topics.open(secret, pk, topics))
    except Unreadable:
        message = f"Memory {pk} cannot be read. Forget it at /knowledge/{pk}/ to search again."
        raise Unreadable(message) from None


def _holds(text: str, words: list[tuple[str, list[str]]]) -> bool:
    folded = fold(text)
    missing = [stems for word, stems in words if word not in folded]
    if not missing:
        return True
    wanted = {stem for stems in missing for stem in stems}
    # A missing word that has no terms is a stop word, which matters only if all of them are.
    if not wanted:
        return any(stems for _, stems in words)
    # Stemming is most of the cost, and a stem starts as its word does, irregular verbs aside.
    if text.isascii() and not all(stem[:3] in folded for stem in wanted):
        return False
    return wanted <= set(terms(text))
