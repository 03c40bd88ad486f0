"""The dates that stand before a line, in a heading or in a file's name."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from memories.exchange.fields.dates import NO_DATE

DATED = re.compile(r"\[([^\[\]]{1,40})\](?!\()\s*(?:[-–—:.](?:\s+|$))?")  # [2025-01-09] - a
DATE_SHAPES = re.compile(
    r"\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{2,4}(?:[T ,].*)?|\d{4}([-/.])\d{1,2}\2\d"  # 2025-01-09
    r"|(?:\w+,? )?\d{1,2}(?:st|nd|rd|th|\.)?[ -][^\W\d]{3,}\.?,?[ -]\d{2,4}(?:[ ,].*)?"  # 9 Jan 25
    r"|(?:\w+,? )?[^\W\d]{3,}\.? \d{1,2}(?:st|nd|rd|th)?,? \d{4}(?:[ ,].*)?"  # Jan 9, 2025
)
DAY = re.compile(r"(?<!\d)(\d{4})[-_.](\d\d)[-_.](\d\d)(?!\d)")


def split_date(text: str) -> tuple[str | None, str]:
    """Other brackets, as in "[urgent] call Sam", belong to the text."""
    if found := DATED.match(text):
        inside = found[1].strip()
        if DATE_SHAPES.fullmatch(inside) or (len(inside) > 3 and inside.lower() in NO_DATE):
            return inside, text[found.end() :]
    return None, text


def past_day_in(text: str) -> str | None:
    """A day to come is what a note is about, and not when it was written."""
    with suppress(ValueError):
        if found := DAY.search(text):
            day = date(*map(int, found.groups()))
            if date(1970, 1, 1) <= day <= datetime.now(UTC).date() + timedelta(days=1):
                return day.isoformat()
    return None


def day_in_heading(heading: str) -> tuple[str | None, str]:
    """A heading that is only a day has no words left to lend."""
    day = past_day_in(heading[:10])
    return day, "" if day and len(heading) == len(day) else heading
