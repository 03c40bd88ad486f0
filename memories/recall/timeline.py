"""Match the periods that a query names against when entries were said, and the dates in them.

Days are numbered as if every month had 31, so that the same date is always a whole number of
years away.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.recall.query import Query
from memories.recall.ranking import NEAR_A_DATE, Flags, Places, Scores
from memories.recall.table import Table
from memories.text.dates import Period

YEAR = 12 * 31
# People mostly tell of a thing in the week after it, and seldom before.
DAYS_AFTER = 7
DAYS_BEFORE = 1

_MENTION = np.dtype([("row", "i4"), ("first", "i4"), ("last", "i4"), ("yearly", "?")])


def day_number(day: date) -> int:
    return day.year * YEAR + (day.month - 1) * 31 + day.day - 1


def nearness(days: NDArray[np.int32], period: Period) -> NDArray[np.floating]:
    """1 for each day within the period, falling towards 0 outside it."""
    first, last = day_number(period.first), day_number(period.last)
    if period.yearly:
        days = days + _years_between(days, (first + last) / 2)
    late, early = np.maximum(days - last, 0), np.maximum(first - days, 0)
    return np.exp(-np.minimum(late / DAYS_AFTER + early / DAYS_BEFORE, 30))


def within(days: NDArray[np.int32], period: Period) -> Flags:
    """A quick stand-in for `nearness`: the days of the period, and of the week after it."""
    first, last = day_number(period.first), day_number(period.last) + DAYS_AFTER
    if period.yearly:
        return (days - first) % YEAR <= last - first
    return (days >= first) & (days <= last)


class Mentions:
    """The periods named in each row's text."""

    def __init__(self) -> None:
        self.table = Table(_MENTION)

    @property
    def nbytes(self) -> int:
        return self.table.nbytes

    def add(self, row: int, periods: Sequence[Period]) -> None:
        for first, last, yearly in periods:
            self.table.append((row, day_number(first), day_number(last), yearly))

    def overlap(self, period: Period, row_count: int) -> NDArray[np.floating]:
        """For each row, 1 if it names a time within the period, less if it names a wider one."""
        named = self.table.rows
        first, last = day_number(period.first), day_number(period.last)
        shift = _years_between((named["first"] + named["last"]) / 2, (first + last) / 2)
        shift *= named["yearly"] | period.yearly
        shared = np.minimum(named["last"] + shift, last) - np.maximum(named["first"] + shift, first)
        share = np.maximum(shared + 1, 0) / (named["last"] - named["first"] + 1)
        best = np.zeros(row_count)
        np.maximum.at(best, named["row"], np.sqrt(share))
        return best

    def keep(self, kept: NDArray[np.bool_]) -> None:
        """Drop the other rows, and renumber these from zero."""
        self.table.keep(kept[self.table.rows["row"]])
        self.table.rows["row"] = (np.cumsum(kept) - 1)[self.table.rows["row"]]


def fit(
    asked: Query, days: NDArray[np.int32], mentions: Mentions, rows: Places, today: date
) -> tuple[Scores, Flags]:
    """How well each row fits the query's dates, and whether that alone makes it an answer."""
    dated, answers = np.zeros(len(rows)), np.zeros(len(rows), bool)
    for period in asked.periods:
        said = nearness(days[rows], period)
        named = mentions.overlap(period, len(days))[rows]
        dated = np.maximum(dated, np.maximum(said, named))
        if asked.about_a_date:
            answers |= named >= NEAR_A_DATE
            # "How are you today?" does not ask for everything that was said today.
            if period.yearly or period.first < today:
                answers |= said >= NEAR_A_DATE
    return dated, answers


def _years_between(days: NDArray[Any], target: float) -> NDArray[np.int32]:
    """The whole years, in days, that bring each day nearest to the target."""
    return np.rint((target - days) / YEAR).astype(np.int32) * YEAR
