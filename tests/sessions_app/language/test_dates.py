from datetime import datetime, timedelta

import pytest

from sessions_app.language.dates import expiry, resolve_dates

WEDNESDAY = datetime.fromisoformat("2026-03-04T07:00:00+10:00")


@pytest.mark.parametrize(
    ("said", "date"),
    [
        ("I start next Monday", "2026-03-09"),
        ("I moved last month", "2026-02"),
        ("İpek moved yesterday", "2026-03-03"),
        ("We fly the day after tomorrow", "2026-03-06"),
        ("We married last weekend", "weekend of 2026-02-28"),
        ("I retire in two weeks", "week of 2026-03-16"),
        ("I moved three years ago", "2023"),
        ("Começo amanhã", "2026-03-05"),
    ],
)
def test_relative_date_keeps_its_words_and_gains_the_date_once(said, date):
    assert resolve_dates(said, WEDNESDAY) == f"{said} ({date})"
    assert resolve_dates(f"{said} ({date})", WEDNESDAY) == f"{said} ({date})"


@pytest.mark.parametrize("said", ["It is my last week", "Use today's rate", "We meet on Friday"])
def test_words_that_name_no_one_day_are_left(said):
    assert resolve_dates(said, WEDNESDAY) == said


@pytest.mark.parametrize(
    ("said", "last"),
    [
        ("Until Friday, answer in French", "2026-03-06"),
        ("Until the end of the month, always copy Dana", "2026-03-31"),
        ("Don't book anything till next Tuesday", "2026-03-10"),
        ("I'm on leave until 12 January", "2027-01-12"),
        ("no dairy for the next two weeks", "2026-03-18"),
        ("Jo covers for me through April", "2026-04-30"),
        ("keep it short for the rest of the week", "2026-03-08"),
        ("I'm in Oslo until the 2nd", "2026-04-02"),
        ("We go through it until tomorrow", "2026-03-05"),
    ],
)
def test_what_has_an_end_expires_after_its_last_day_on_the_speakers_clock(said, last):
    midnight = datetime.fromisoformat(f"{last}T00:00:00+10:00") + timedelta(days=1)
    assert expiry(said, WEDNESDAY) == midnight


@pytest.mark.parametrize(
    "said",
    [
        "I lived in Oslo until March",
        "The lease doesn't start until May",
        "Never ring until 10am",
        "Until further notice, copy Dana on Friday",
        "I work Monday through Friday",
        "The shop is open Tuesday till Saturday",
        "I'm on the lease until 31 February",
    ],
)
def test_other_uses_of_until_set_no_end(said):
    assert expiry(said, WEDNESDAY) is None
