"""Puts ranked passages in the order in which a context wants them. It uses no database."""

from collections.abc import Sequence
from heapq import nlargest

from sessions_app.recall.ranking import Hit

# An assistant says ten times as much as people do, and mostly repeats them or speaks in general.
FAVOUR = 0.4
# So many of the very best go first whoever said them, so that neither side can be shut out.
LEADERS = 2
# Once more passages than this are relevant, the turn is about something that was discussed.
CHANCE_MATCHES = 1
# Each further one then lets in so many that match less plainly, such as a bare answer.
BROUGHT_ALONG = 6
LEAST_SHARE_OF_BEST = 0.25


def in_order_of_need(rankings: Sequence[Sequence[Hit]], *, favour_users: bool) -> list[Hit]:
    """There is a ranking for each reading of the turn, best first."""

    def need(hit: Hit) -> float:
        return hit.score + FAVOUR * (hit.by_user == favour_users)

    leaders: list[Hit] = []
    rest: list[Hit] = []
    for hits in filter(None, rankings):
        relevant = [hit for hit in hits if hit.relevant]
        floor = LEAST_SHARE_OF_BEST * hits[0].score
        weaker = [hit for hit in hits if not hit.relevant and hit.score >= floor]
        places = BROUGHT_ALONG * max(len(relevant) - CHANCE_MATCHES, 0)
        leaders += relevant[:LEADERS]
        rest += relevant[LEADERS:] + nlargest(places, weaker, key=need)
    chosen: dict[int, Hit] = {}
    replies = [hit.reply for hit in leaders if hit.reply]
    for hit in (*leaders, *sorted(rest, key=need, reverse=True), *replies):
        chosen.setdefault(hit.row, hit)
    return list(chosen.values())
