from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.recall.cut_passages import cut

PIECES = ["word ", "Stop. ", "\n", "\n\n", "日本語", "。", "x" * 200, "?", " " * 90, ", "]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=120).map("".join))
def test_passages_hold_the_whole_text_once_and_are_short(text):
    spans = cut(text)
    assert "".join("".join(span.of(text) for span in spans).split()) == "".join(text.split())
    assert all(before.end <= after.start for before, after in pairwise(spans))
    assert all(0 < span.end - span.start <= 800 for span in spans)


def test_cuts_fall_between_sentences():
    sentence = "Dr. Okafor moved version 2.5 of the plan to the shelf beside the window."
    text = " ".join([sentence] * 9)
    assert [span.of(text).count(sentence) for span in cut(text)] == [4, 4, 1]
