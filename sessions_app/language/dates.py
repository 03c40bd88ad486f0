"""Pin relative dates to the calendar, since a memory is read long after it was said."""

import re
from datetime import date, datetime, timedelta

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AWAY = {
    "the day after tomorrow": 2,
    "the day before yesterday": -2,
    **dict.fromkeys(("today", "tonight"), 0),
    **dict.fromkeys(("tomorrow", "demain", "mañana", "domani", "amanhã"), 1),
    **dict.fromkeys(("yesterday", "gestern", "ayer", "ieri", "ontem", "gisteren"), -1),
}
_COUNTS = {"a": 1, "an": 1} | {
    name: number
    for number, name in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), start=1
    )
}
_DIRECTIONS = {"last": -1, "this": 0, "next": 1}
_UNIT = "day|week|month|year"
_COUNT = rf"\d{{1,2}}|{'|'.join(_COUNTS)}"
_RELATIVE = re.compile(
    rf"\b(?:(?P<day>{'|'.join(_DAYS_AWAY)})"
    rf"|(?<!the )(?<!my )(?P<which>last|this|next) "
    rf"(?P<period>week|month|year|{'|'.join(_WEEKDAYS)})"
    rf"|in (?P<ahead>{_COUNT}) (?P<ahead_unit>{_UNIT})s?"
    rf"|(?P<ago>{_COUNT}) (?P<ago_unit>{_UNIT})s? ago)\b(?!['’]| \()",
    re.I,
)


def resolve_dates(text: str, said_at: datetime) -> str:
    """The text with the date after each relative one: "next Monday (2026-03-09)"."""

    def annotate(found: re.Match[str]) -> str:
        try:
            return f"{found[0]} ({_resolve(found, said_at.date())})"
        except (OverflowError, KeyError):  # Off the calendar, or a look-alike letter.
            return found[0]

    return _RELATIVE.sub(annotate, text)


def _resolve(found: re.Match[str], today: date) -> str:
    part = {name: value.lower() for name, value in found.groupdict().items() if value}
    if "day" in part:
        return _shift(today, _DAYS_AWAY[part["day"]], "day")
    if "ahead" in part:
        return _shift(today, _count(part["ahead"]), part["ahead_unit"])
    if "ago" in part:
        return _shift(today, -_count(part["ago"]), part["ago_unit"])
    direction = _DIRECTIONS[part["which"]]
    if part["period"] not in _WEEKDAYS:
        return _shift(today, direction, part["period"])
    ahead = (_WEEKDAYS.index(part["period"]) - today.weekday()) % 7
    return _shift(today, {-1: ahead - 7, 0: ahead, 1: ahead or 7}[direction], "day")


def _count(word: str) -> int:
    return int(word) if word.isdigit() else _COUNTS[word]


def _shift(today: date, count: int, unit: str) -> str:
    """The date so many units away, no more exact than the unit."""
    if unit == "day":
        return (today + timedelta(days=count)).isoformat()
    if unit == "week":
        return f"week of {today + timedelta(weeks=count, days=-today.weekday())}"
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        return f"{year}-{month + 1:02}"
    return str(today.year + count)
