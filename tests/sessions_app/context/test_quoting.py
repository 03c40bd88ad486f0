from datetime import UTC, datetime
from uuid import UUID

from django.utils import timezone

from sessions_app.context.quoting import Passages
from sessions_app.recall.cut_passages import Span
from sessions_app.recall.passages import Passage

LATE = datetime(2025, 6, 9, 23, 30, tzinfo=UTC)
REGATTA, FERRY = "The regatta starts at two.", "The last ferry leaves at nine."


def passages(*texts):
    return Passages(
        [
            Passage(UUID(int=n), Span(0, len(text)), text, "user", "", UUID(int=0), "", LATE, n)
            for n, text in enumerate(texts)
        ]
    )


def texts(fitted):
    return [passage.text for passage in fitted.kept]


def test_fitting_again_follows_the_room():
    part = passages(REGATTA, FERRY)
    assert [texts(part.fit(tokens)) for tokens in (22, 100, 22)] == [
        [REGATTA],
        [REGATTA, FERRY],
        [REGATTA],
    ]


def test_fitting_again_leaves_out_what_other_parts_have_gained():
    part = passages(f"{REGATTA} {FERRY}")
    assert texts(part.fit(100)) == [f"{REGATTA} {FERRY}"]
    assert texts(part.fit(100, [REGATTA])) == [FERRY]
    assert texts(part.fit(100, [REGATTA], [FERRY])) == []


def test_a_passage_stands_under_its_local_date():
    with timezone.override("Asia/Tokyo"):
        assert "[2025-06-10]" in passages(REGATTA).fit(100).text
