"""Ranks passages with the signals of `memories.recall.ranking`.

A large index is first narrowed to a shortlist by rough scores, so that the cost of a search hardly
grows with it. Rows that the searcher may not see affect neither order nor scores.
"""

from collections.abc import Collection
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memories.recall import ranking, timeline
from memories.recall.meaning import Meaning
from memories.recall.postings import fingerprint
from memories.recall.query import Query, is_identifier
from memories.recall.ranking import Flags, Keywords, Places, Scores
from memories.text.terms import terms
from sessions_app.recall.index import NO_ROW, PassageIndex

# Up to this many rows are all scored in full. Of more, the best few hundred and their neighbours.
FEW_ROWS = 2000
SHORTLIST = 300
# So many rows, evenly spread, show what all have in common.
SAMPLE = 256
# So many of the best come with their answer, which seldom repeats its question's words.
ANSWERED = 2


class Hit(NamedTuple):
    row: int  # Of the index, so it holds only while the index is this thread's.
    score: float
    by_user: bool
    relevant: bool  # Good enough to put into a prompt unasked.
    reply: "Hit | None" = None  # The start of the answer to a user's passage.


def rank(
    index: PassageIndex,
    visible: Flags,
    text: str,
    vector: NDArray[Any] | None,
    *,
    limit: int,
    today: date,
    known: Collection[str] = (),
    one_a_message: bool = False,
    company: float = 1,
) -> list[Hit]:
    """The best of the users' passages and the best of the others, `limit` of each, best first.

    Messages with one of the `known` texts are left out. `company` weighs what a passage earns from
    its neighbours and its speaker.
    """
    if not (count := int(np.count_nonzero(visible))):
        return []
    asked = Query.read(text, today)
    holders = [rows[visible[rows]] for rows in index.postings.find(asked.terms)]
    rarity = ranking.rarity_of(holders, count)
    rows = np.flatnonzero(visible)
    typical = rows[:: -(-count // SAMPLE)]
    if count > max(FEW_ROWS, 4 * limit):
        rough = _rough_scores(index, asked, vector, holders, rarity)
        rows = _shortlist(index, visible, rough, max(SHORTLIST, limit))
    if known:
        rows = rows[~np.isin(index.rows.rows["content"][rows], list(map(fingerprint, known)))]
    if not len(rows):
        return []
    rows, stretches = _in_conversation_order(index, rows)
    columns = index.rows.rows.take(rows)  # Several times faster than [], for records.

    place_of = np.full(len(index), -1, np.intp)
    place_of[rows] = np.arange(len(rows))
    places = [found[found >= 0] for found in map(place_of.take, holders)]
    keywords = Keywords.of(asked.terms, places, len(rows), rarity=rarity, among=count)
    dated, on_the_date = timeline.fit(asked, index.days.rows, index.mentions, rows, today)
    meaning = Meaning(index.matrix, vector, rows, typical=typical)
    similarity = np.where(meaning.known, meaning.similarity(), ranking.likely_similarity(keywords))

    scores = ranking.merit(similarity, keywords, dated, columns["length"])
    scores += company * ranking.context(
        similarity,
        keywords,
        threads=stretches,
        questions=columns["question"],
        by_named_speaker=_named(index, asked, columns["speaker"]),
    )
    scores = ranking.with_episodes(scores, columns["episode"])

    found = meaning.known | on_the_date | (keywords.coverage > 0)
    if one_a_message:
        found &= _best_of_each(scores, columns["first"])
    by_user = index.by_user.rows[rows]
    sides = (np.flatnonzero(found & side) for side in (by_user, ~by_user))
    most = max(limit, ranking.SHORTLIST)
    best = np.concatenate([side[ranking.best_first(scores[side], most)] for side in sides])
    best = best[np.argsort(-scores[best], kind="stable")]
    scores[best] -= ranking.off_topic(meaning.likeness(best, best[: ranking.LEADERS]))
    best = best[np.argsort(-scores[best], kind="stable")]

    relevant = ranking.relevant(meaning.cosines(best), keywords, best) | on_the_date[best]
    fields = (rows[best], scores[best], by_user[best], relevant)
    hits = list(map(Hit, *(field.tolist() for field in fields)))
    for at in np.flatnonzero(relevant)[:ANSWERED].tolist():
        hit, after = hits[at], int(columns["after"][best[at]])
        is_followed = after != NO_ROW and place_of[after] >= 0
        if hit.by_user and is_followed and not index.by_user.rows[after]:
            hits[at] = hit._replace(reply=Hit(after, hit.score, by_user=False, relevant=True))
    return hits


def _rough_scores(
    index: PassageIndex,
    asked: Query,
    vector: NDArray[Any] | None,
    holders: list[Places],
    rarity: Scores,
) -> NDArray[np.float32]:
    if index.sketches is None or vector is None:
        rough = np.zeros(len(index), np.float32)
    else:
        rough = index.sketches.likeness(vector)
    shares = (ranking.KEYWORDS + ranking.CONTEXT) * rarity / max(rarity.sum(), 1e-9)
    for term, rows, share in zip(asked.terms, holders, shares.tolist(), strict=True):
        rough[rows] += share + ranking.IDENTIFIER * is_identifier(term)
    for period in asked.periods:
        rough += ranking.DATE * timeline.within(index.days.rows, period)
    return rough


def _shortlist(
    index: PassageIndex, visible: Flags, rough: NDArray[np.float32], size: int
) -> Places:
    """Each side has its own, or an assistant's long answers would leave no room for the users."""
    by_user = index.by_user.rows
    sides = (np.flatnonzero(visible & side) for side in (by_user, ~by_user))
    best = np.concatenate([side[ranking.best_first(rough[side], size)] for side in sides])
    near = index.rows.rows.take(best)
    rows = np.concatenate([best, near["before"], near["after"]])
    listed = np.zeros(len(index), bool)
    listed[rows[rows != NO_ROW]] = True
    return np.flatnonzero(listed & visible)


def _in_conversation_order(index: PassageIndex, rows: Places) -> tuple[Places, Places]:
    """The rows, and for each a number that it shares with those that it follows on from."""
    rows = rows[np.argsort(index.rows.rows["thread"][rows], kind="stable")]
    follows = index.rows.rows["before"][rows] == np.append(NO_ROW - 1, rows[:-1])
    return rows, np.cumsum(~follows)


def _best_of_each(scores: Scores, groups: NDArray[np.int32]) -> Flags:
    order = np.argsort(-scores, kind="stable")
    best = np.zeros(len(scores), bool)
    best[order[np.unique(groups[order], return_index=True)[1]]] = True
    return best


def _named(index: PassageIndex, asked: Query, speakers: NDArray[np.int32]) -> Flags:
    wanted, names = set(asked.terms), list(index.speakers)
    named = np.zeros(len(names), bool)
    for speaker in np.flatnonzero(np.bincount(speakers)).tolist():
        named[speaker] = not wanted.isdisjoint(terms(names[speaker]))
    return named[speakers]
