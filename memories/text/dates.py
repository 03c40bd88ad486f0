"""Find the days that a text names, in English or in digits.

dateparser's search takes milliseconds a sentence, and this runs on every entry and query.
"""

import calendar
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple


class Period(NamedTuple):
    first: date
    last: date
    # No year was given, so the same days of any other year will do.
    yearly: bool = False


_MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {
    **{"a": 1, "an": 1, "one": 1, "two": 2, "couple of": 2, "three": 3, "few": 3, "four": 4},
    **{"five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10},
}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1}
_NEAR_DAYS = {
    **{"day before yesterday": -2, "day after tomorrow": 2, "last night": -1},
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
    **dict.fromkeys(("tomorrow", "demain", "mañana", "domani", "amanhã"), 1),
    **dict.fromkeys(("yesterday", "gestern", "ayer", "ieri", "ontem", "gisteren"), -1),
}

_UNIT_DAYS = {"day": 1, "weekend": 7, "week": 7, "month": 31, "year": 365}

_MONTH = f"(?P<month>{'|'.join(_MONTHS)}|sept|{'|'.join(_MONTH_NUMBERS)})\\b\\.?"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})(?![0-9])"
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_WEEKDAY = f"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_UNIT = "(?P<unit>day|weekend|week|month|year)"
# Alone, "may" and "2048" are seldom dates.
_LEAD_IN = "(?:in|during|of|since|until|by|from|early|late|mid|last|this|next|and)[ -]"

Parts = dict[str, str]


def _calendar(parts: Parts, today: date) -> Period:
    # With no year given, take a leap year, in which every date exists.
    year = int(parts.get("year", today.year - today.year % 4))
    if "month" not in parts:
        return _months(year, 1, 12)
    month = _MONTH_NUMBERS.get(parts["month"][:3]) or int(parts["month"])
    if "day" not in parts:
        return _months(year, month, 1)._replace(yearly="year" not in parts)
    day = date(year, month, int(parts["day"]))
    return Period(day, day, yearly="year" not in parts)


def _season(parts: Parts, today: date) -> Period:
    season = _months(int(parts.get("year", today.year)), _SEASON_STARTS[parts["season"]], 3)
    return season._replace(yearly="year" not in parts)


def _near_day(parts: Parts, today: date) -> Period:
    return _shifted(today, "day", _NEAR_DAYS[parts["name"]])


def _count(parts: Parts) -> int:
    return _COUNTS.get(parts.get("count", "one")) or int(parts["count"])


def _ago(parts: Parts, today: date) -> Period:
    return _shifted(today, parts["unit"], -_count(parts))


def _ahead(parts: Parts, today: date) -> Period:
    return _shifted(today, parts["unit"], _count(parts))


def _lately(parts: Parts, today: date) -> Period:
    return Period(today - timedelta(_count(parts) * _UNIT_DAYS[parts["unit"]]), today)


def _stepped(parts: Parts, today: date) -> Period:
    return _shifted(today, parts["unit"], _STEPS[parts["step"]])


def _weekday(parts: Parts, today: date) -> Period:
    ahead = (_WEEKDAYS.index(parts["weekday"]) - today.weekday()) % 7
    days = {"this": ahead, "next": ahead or 7}.get(parts.get("step", "last"), ahead - 7)
    return _shifted(today, "day", days)


_COUNT = f"(?P<count>[0-9]{{1,3}}|{'|'.join(_COUNTS)})"
# The first form to match a stretch of text takes it.
_FORMS: list[tuple[str, Callable[[Parts, date], Period]]] = [
    (rf"{_YEAR}[-/.年](?P<month>[01]?[0-9])[-/.月](?P<day>[0-3]?[0-9])(?:t[0-9]+)?", _calendar),
    (rf"(?P<day>[0-3]?[0-9])\.(?P<month>[01]?[0-9])\.{_YEAR}", _calendar),  # 7.5.2023
    # 7/5/2023 is read both ways: the first form only looks ahead, and so takes no text.
    (rf"(?=(?P<day>[0-3]?[0-9])/(?P<month>[01]?[0-9])/{_YEAR})", _calendar),
    (rf"(?P<month>[0-3]?[0-9])/(?P<day>[0-3]?[0-9])/{_YEAR}", _calendar),
    (rf"{_YEAR}[-年](?P<month>0?[1-9]|1[0-2])", _calendar),  # 2023-05
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),  # 7th of May, 2023
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),  # May 7, 2023
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),  # May 2023
    (rf"(?P<season>{'|'.join(_SEASON_STARTS)}) (?:of )?{_YEAR}", _season),  # summer 2023
    (rf"(?P<name>{'|'.join(_NEAR_DAYS)})", _near_day),  # yesterday
    (rf"{_COUNT} {_UNIT}s? ago", _ago),  # two weeks ago
    (rf"in {_COUNT} {_UNIT}s?", _ahead),  # in two weeks
    (rf"the (?:last|past) (?:{_COUNT} )?{_UNIT}s?(?! of)", _lately),  # the last 3 days
    (rf"{_STEP} {_UNIT}(?! of)", _stepped),  # last week
    (rf"(?:{_STEP}|on) {_WEEKDAY}", _weekday),  # next Friday
    (rf"{_LEAD_IN}(?:the )?(?P<season>{'|'.join(_SEASON_STARTS)})", _season),  # in the summer
    (rf"{_LEAD_IN}{_MONTH}", _calendar),  # in May
    (rf"{_LEAD_IN}{_YEAR}", _calendar),  # in 2023
]
_PATTERNS = [(re.compile(rf"\b{form}(?:\b|(?<=ã))", re.ASCII), read) for form, read in _FORMS]
# Most texts hold none of these, and are spared the patterns.
_CUES = frozenset(
    {*_MONTHS, *_MONTH_NUMBERS, *_WEEKDAYS, *_SEASON_STARTS, *_NEAR_DAYS, *_STEPS, "sept", "ago"}
) - {"this"}
_WORDS = re.compile("[a-zñã]+")
_OTHER_CUES = re.compile(
    f"(?:19|20)[0-9]{{2}}|this (?:week|month|year|morning|afternoon|evening)|in {_COUNT} {_UNIT}"
)
_UNTIL = re.compile(
    rf"\b(?:for the next (?:{_COUNT} )?{_UNIT}|(?:until|till?|through|thru|for the rest of)"
    r" (?:the )?(?P<closes>end of (?:the )?)?(?=(?P<end>.{1,30})))"
)
_DAY_OF_MONTH = re.compile(r"([0-3]?[0-9])(?:st|nd|rd|th)\b")
# Dates deep inside a long text say little about what it is about.
MAX_CHARACTERS = 2000


def split_dates(text: str, today: date) -> tuple[list[Period], str]:
    """The periods named in a text that was written on `today`, and what is left of its start."""
    text, found = _lowered(text), []
    for start, end, period, _ in _mentions(text, today):
        found.append(period)
        text = text[:start] + "#" * (end - start) + text[end:]
    return list(dict.fromkeys(found)), text


def relative_dates(text: str, today: date) -> list[tuple[int, int, Period]]:
    """The start, end and meaning of the words that mean other days when read on another day."""
    return sorted(
        (start, end, period)
        for start, end, period, read in _mentions(_lowered(text), today)
        # "On Friday" may be the last one or the next.
        if read not in (_calendar, _season, _lately) and text[start : start + 3].lower() != "on "
    )


def last_day(text: str, today: date) -> tuple[int, date] | None:
    """Where a text says "until Friday" or "for the next two weeks", and the last day of that."""
    for found in _UNTIL.finditer(_lowered(text)):
        parts = {name: part for name, part in found.groupdict().items() if part}
        with suppress(ValueError, OverflowError):
            if "unit" in parts:
                return found.start(), today + timedelta(_count(parts) * _UNIT_DAYS[parts["unit"]])
            if day := _coming(parts["end"], today):
                return found.start(), day
    return None


def _coming(words: str, today: date) -> date | None:
    """The last day of the next period that these words open with. Late is safer than early."""
    # "Friday" and "month" are read as "this Friday" and "this month", and "May" as "this May".
    for lead in ("", "this "):
        for start, _, period, _ in _mentions(lead + words, today):
            if start == 0 and period.yearly:
                last = period.last - timedelta((period.last.month, period.last.day) == (2, 29))
                years = (today.year, today.year + 1)
                return min(day for year in years if (day := last.replace(year=year)) >= today)
            if start == 0:
                return period.last
    if found := _DAY_OF_MONTH.match(words):
        month = _shifted(today, "month", int(int(found[1]) < today.day))
        return month.first.replace(day=int(found[1]))
    return None


def _lowered(text: str) -> str:
    """Offsets stay as they were: only this letter has a lower case of two characters."""
    return text[:MAX_CHARACTERS].replace("İ", "i").lower()


def _mentions(text: str, today: date) -> Iterator[tuple[int, int, Period, object]]:
    if _CUES.isdisjoint(_WORDS.findall(text)) and not _OTHER_CUES.search(text):
        return
    for pattern, read in _PATTERNS:
        for match in pattern.finditer(text):
            parts = {name: part for name, part in match.groupdict().items() if part}
            with suppress(ValueError, OverflowError):  # 31 February, or past the calendar's end.
                yield *match.span(), read(parts, today), read
            text = text[: match.start()] + "#" * len(match[0]) + text[match.end() :]


def _shifted(today: date, unit: str, count: int) -> Period:
    """The day, weekend, week, month or year that is `count` of them from today's."""
    if unit == "year":
        return _months(today.year + count, 1, 12)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        return _months(year, month + 1, 1)
    if unit == "day":
        return Period(today + timedelta(count), today + timedelta(count))
    sunday = today + timedelta(6 - today.weekday() + 7 * count)
    return Period(sunday - timedelta(1 if unit == "weekend" else 6), sunday)


def _months(year: int, month: int, count: int) -> Period:
    last_year, last_month = divmod(year * 12 + month + count - 2, 12)
    days = calendar.monthrange(last_year, last_month + 1)[1]
    return Period(date(year, month, 1), date(last_year, last_month + 1, days))
