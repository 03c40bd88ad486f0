"""Reads dates as people and programs spell them. A time with no zone is taken as UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache

from memories.errors import Invalid
from memories.exchange.records import Place
from memories.limits import check_time

ORDERS = ("dmy", "mdy")
# 03/04/2025, 3.4.25 or 03-04-2025 10:30: which is the day depends on who wrote it.
NUMERIC = re.compile(r"(\d{1,2})([/.\- ]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d|:)[.,T ]*(.*)", re.ASCII)
NO_SUCH_MONTH = re.compile(r"\d{4}[/.\- ]+(?:1[3-9]|[2-9]\d)")  # dateparser would swap 2025-13-02.
TIMED = re.compile(r"([\d/.\-]{6,10}),? (\d\d:\d\d(?::\d\d)?)", re.ASCII)
NUMBER = re.compile(r"\d{5,13}([.,]\d+)?", re.ASCII)
NO_DATE = {"", "-", "?", "unknown", "unknown date", "date unknown", "no date", "n/a", "na"}
NO_DATE |= {"#n/a", "none", "null", "nan", "nat"}
LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru", "ja", "zh"]
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119
LONGEST = 64


def settle_order(values: Iterable[tuple[Place, object]]) -> str:
    """Tells day-first from month-first by a source's own dates, or stops if they cannot say."""
    proof: dict[str, str] = {}
    doubt = ""
    for place, value in values:
        if not (isinstance(value, str) and (match := NUMERIC.fullmatch(value.strip()))):
            continue
        first, second = int(match[1]), int(match[3])
        quoted = f"{value.strip()[:LONGEST]} ({place})"
        if second <= 12 < first <= 31:
            proof.setdefault("dmy", quoted)
        elif first <= 12 < second <= 31:
            proof.setdefault("mdy", quoted)
        elif first != second and max(first, second) <= 12 and match[2] != ".":
            # Nobody who writes dots puts the month first.
            doubt = doubt or quoted
    if len(proof) == 1:
        return next(iter(proof))
    if not doubt:
        return "dmy"
    cause = (
        f"{proof['dmy']} has the day first but {proof['mdy']} has the month first"
        if proof
        else "no other date shows whether the day or the month comes first"
    )
    raise Invalid(
        f"The date {doubt} is ambiguous: {cause}. "
        "Choose a date order (--date-order dmy or mdy), or write dates as YYYY-MM-DD."
    )


def read_date(value: object, order: str = "dmy") -> datetime | None:
    if value is None or (isinstance(value, str) and value.strip().lower() in NO_DATE):
        return None
    try:
        moment = value if isinstance(value, datetime) else _parse(str(value).strip(), order)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        raise Invalid(f"{str(value)[:LONGEST]!r} is not a date. Write YYYY-MM-DD.") from None
    check_time(moment, field="date")
    return moment


def write_date(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).isoformat() if moment else None


def _parse(text: str, order: str) -> datetime:
    if len(text) > LONGEST or not re.search(r"\d\d", text) or NO_SUCH_MONTH.match(text):
        raise ValueError
    if NUMBER.fullmatch(text) and len(text) != len("20250109"):
        return _from_number(float(text.replace(",", ".")))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    order = "ymd" if text[:4].isdigit() else order
    # dateparser takes a millisecond, and a large table has far fewer days than moments.
    if timed := TIMED.fullmatch(text):
        return datetime.combine(_ask_dateparser(timed[1], order), time.fromisoformat(timed[2]))
    return _ask_dateparser(text, order)


def _from_number(number: float) -> datetime:
    if int(number) in SPREADSHEET_DAYS:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise ValueError
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


@lru_cache(maxsize=4096)
def _ask_dateparser(text: str, order: str) -> datetime:
    import dateparser  # A third of a second to load, and few files need it.

    # Only whole, absolute dates: "March 3" or "yesterday" would depend on the day of the import.
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": order.upper()}
    if not (moment := dateparser.parse(text, languages=LANGUAGES, settings=settings)):
        raise ValueError
    return moment
