from datetime import UTC, date, datetime

import pytest

from memories.text.dates import split_dates
from tests.memories.recall.indexed import NOW, Indexed


def named(text, today=None):
    periods, _ = split_dates(text, today or NOW.date())
    return [f"{period.first} {period.last}" for period in periods]


def on(year, month, day):
    return datetime(year, month, day, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("2023-05-17", "2023-05-17T09:00:00Z", "17 May, 2023", "the 17th of May 2023"),
        *("May 17, 2023", "17.05.2023", "17/5/2023", "5/17/2023", "在2023年5月17日"),
    ],
)
def test_a_day_is_read_in_its_usual_spellings(text):
    assert named(text) == ["2023-05-17 2023-05-17"]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("in February 2024", "2024-02-01 2024-02-29"),
        ("during 2021", "2021-01-01 2021-12-31"),
        ("winter 2022", "2022-12-01 2023-02-28"),
        ("yesterday", "2025-06-17 2025-06-17"),
        ("the day after tomorrow", "2025-06-20 2025-06-20"),
        ("in two weeks", "2025-06-30 2025-07-06"),
        ("last Friday", "2025-06-13 2025-06-13"),
        ("next Wednesday", "2025-06-25 2025-06-25"),
        ("last week", "2025-06-09 2025-06-15"),
        ("this weekend", "2025-06-21 2025-06-22"),
        ("seven months ago", "2024-11-01 2024-11-30"),
        ("in the last 3 days", "2025-06-15 2025-06-18"),
    ],
)
def test_periods_are_read_from_the_day_of_writing(text, period):
    assert named(text) == [period]


def test_an_ambiguous_date_is_read_both_ways():
    assert named("7/5/2023") == ["2023-05-07 2023-05-07", "2023-07-05 2023-07-05"]


@pytest.mark.parametrize("text", ["You may use port 2048", "31 February 2023", "We march on"])
def test_what_only_looks_like_a_date_is_not_one(text):
    assert named(text) == []


def test_a_date_beyond_the_calendar_is_ignored():
    assert named("tomorrow, or next year", date.max) == named("last week", date.min) == []


@pytest.fixture
def diary():
    diary = Indexed()
    diary.add("Repainted the hallway", on(2024, 3, 4))
    diary.add("Repainted the shed", on(2024, 9, 20))
    diary.add("Sold the piano last Friday", on(2025, 1, 14))
    diary.add("Ines has her birthday on 19 June", on(2023, 2, 1))
    diary.add("Fixed the gate", on(2025, 6, 17))
    diary.add("Ordered compost")
    return diary


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("What did I repaint in March 2024?", "Repainted the hallway"),
        ("What did I repaint in September?", "Repainted the shed"),
        ("What happened on 2024-09-20?", "Repainted the shed"),
        ("What happened on 10 January 2025?", "Sold the piano last Friday"),
        ("What did I do yesterday?", "Fixed the gate"),
        ("Is anything happening tomorrow?", "Ines has her birthday on 19 June"),
    ],
)
def test_a_question_finds_what_was_said_on_its_date_or_names_it(diary, query, found):
    assert diary.relevant(query)[0] == found


def test_small_talk_about_today_does_not_recall_all_that_was_said_today(diary):
    assert diary.relevant("How are you today?") == []
