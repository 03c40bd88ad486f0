"""Pin what is said of time to the calendar, since a memory is read long after it was said."""

from datetime import date, datetime, time, timedelta

from memories.text.dates import Period, last_day, relative_dates

from .lexicon import WEEKDAYS
from .words import table, words

_PAST = table("was were had did used lived worked stayed")
_UNDATED = table("the my")  # "My last week at work"


def resolve_dates(text: str, said_at: datetime) -> str:
    """The text with the date after each relative one: "next Monday (2026-03-09)"."""
    for start, end, period in reversed(relative_dates(text, said_at.date())):
        is_undated = _UNDATED.intersection(text[:start].lower().split()[-1:])
        is_named = not is_undated or "day " in text[start:end]
        if is_named and not text.startswith(("'", "’", " ("), end):
            text = f"{text[:end]} ({_written(period)}){text[end:]}"
    return text


def expiry(text: str, said_at: datetime) -> datetime | None:
    """When "until Friday" or "for the next two weeks" is over, by the speaker's clock."""
    found = last_day(text, said_at.date())
    if found is None or not said_at.date() <= found[1] < date.max:
        return None
    before = words(text[: found[0]])
    # "It doesn't start until May" tells of a beginning, and "Don't call until May" of an end.
    begins = "not" in before[2:] and not {"start", "begin", "open", "due"}.isdisjoint(before)
    recurs = bool(before) and before[-1].removesuffix("s") in WEEKDAYS  # "Monday till Friday"
    if begins or recurs or not _PAST.isdisjoint(before[:4]):
        return None
    return datetime.combine(found[1] + timedelta(days=1), time.min, said_at.tzinfo)


def _written(period: Period) -> str:
    """No more exact than the words were."""
    days, first = (period.last - period.first).days, period.first.isoformat()
    if days < 7:
        return {0: first, 1: f"weekend of {first}"}.get(days, f"week of {first}")
    return first[:7] if days < 31 else first[:4]
