"""Puts ranked passages in the order in which a context wants them. It uses no database."""

from collections.abc import Iterable, Sequence

from sessions_app.recall.cutting import Span
from sessions_app.recall.ranking import Hit

# An assistant says ten times as much as people do, and mostly repeats them or speaks in general.
FAVOUR = 0.5
# So many of the very best go first whoever said them, so that neither side can be shut out.
LEADERS = 2


def in_order_of_need(rankings: Sequence[Iterable[Hit]], *, favour_users: bool) -> list[Hit]:
    """There is a ranking for each reading of the turn, best first."""
    relevant = [[hit for hit in ranking if hit.relevant] for ranking in rankings]
    leaders = [hit for hits in relevant for hit in hits[:LEADERS]]
    rest = sorted(
        (hit for hits in relevant for hit in hits[LEADERS:]),
        key=lambda hit: hit.score + FAVOUR * (hit.by_user == favour_users),
        reverse=True,
    )
    chosen: dict[tuple[object, Span], Hit] = {}
    for hit in (*leaders, *rest):
        chosen.setdefault((hit.message, hit.span), hit)
    return list(chosen.values())
