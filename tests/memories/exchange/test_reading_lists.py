import pytest

from tests.memories.exchange.reading import read, skipped_lines, texts, utc


@pytest.mark.parametrize(
    "line",
    [
        "Rows on Sundays",
        "- Rows on Sundays",
        "\x1b[32m- Rows on Sundays\x1b[0m",
        "* Rows on Sundays",
        "•Rows on Sundays",
        "12. Rows on Sundays",
        "3) Rows on Sundays",
        "[unknown] - Rows on Sundays",
    ],
)
def test_markers_are_not_part_of_the_text(line):
    assert texts(read(line)) == ["Rows on Sundays"]


@pytest.mark.parametrize(
    "start", ["[2025-01-09] -", "1. [2025-01-09].", "- [9 Jan 2025]:", "[January 9, 2025]"]
)
def test_a_leading_date_becomes_the_memorys_date(start):
    [entry] = read(f"{start} Moved to Porto").entries
    assert (entry.text, entry.created_at) == ("Moved to Porto", utc(2025, 1, 9))


@pytest.mark.parametrize(
    "line",
    [
        "[urgent] Call Sam",
        "-5 is too cold",
        "3.5 is our version",
        "[[mem/tea]] is related",
        "#design is quiet",
        "[1.2.3] is the release",
        "Likes chess, memory, and tea",
    ],
)
def test_text_that_only_resembles_markup_stays_whole(line):
    assert texts(read(line)) == [line]


def test_headings_label_what_follows_and_are_not_memories():
    bundle = read("# Mine\n\nOwns a kayak\n\n## Preferences\n- Short answers\n---\n**Work**\nNurse")
    assert [(entry.text, entry.kind, entry.topics) for entry in bundle.entries] == [
        ("Owns a kayak", "fact", ()),
        ("Short answers", "preference", ("Preferences",)),
        ("Nurse", "fact", ("Work",)),
    ]


def test_chat_around_a_fenced_list_is_reported_and_left_out():
    bundle = read("Here is all I know.\n```text\n[2025-01-09] - Has a cat\n```\nAnything else?")
    assert texts(bundle) == ["Has a cat"]
    assert skipped_lines(bundle) == [1, 5]


def test_code_and_wrapped_lines_stay_with_their_item():
    bundle = read("- Lint with\n```\nmake lint\n```\n- Deploys on\n  Tuesdays\n")
    assert texts(bundle) == ["Lint with\n```\nmake lint\n```", "Deploys on\nTuesdays"]


def test_nested_items_keep_their_parents_words():
    bundle = read("What I know:\n- Allergies:\n  - peanuts\n  - latex\n- Lives in Cork")
    assert texts(bundle) == ["Allergies: peanuts", "Allergies: latex", "Lives in Cork"]


def test_an_impossible_date_skips_its_line_only():
    bundle = read("[2025-01-09] - Kept\n[2025-02-30] - Not kept")
    assert (texts(bundle), skipped_lines(bundle)) == (["Kept"], [2])
