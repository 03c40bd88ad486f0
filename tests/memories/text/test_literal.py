import pytest

from memories.errors import Invalid
from memories.text.literal import Words, fold
from memories.text.terms import plain


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("mull", "Frau MÜLLER", ["MÜLL"]),
        ("müller", "Mu\u0308ller and Muller", ["Mu\u0308ller", "Muller"]),
        ("strasse 5", "Die Straße 5", ["Straße", "5"]),
        ("it's", "It’s late", ["It’s"]),
        ('"spare key"', "a spare\n  key", ["spare\n  key"]),
        ("“spare key”", "the key is spare", None),
        ("東京", "私は東京に住む", ["東京"]),
        ("a.c (", "abc (", None),
        ("fern key", "the key alone", None),
        ("end", "ß" * 900 + " the end " + "x" * 900, ["end"]),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_words_are_found_and_marked_as_they_were_written(query, text, marked):
    words = Words.of(query)
    assert words.are_in(text) == (marked is not None)
    if marked:
        assert [piece for piece, is_match in words.excerpt(text) if is_match] == marked


@pytest.mark.parametrize(
    "text",
    [
        "It’s the CAFÉ on Mu\u0308llerstraße — ﬁne\u00a0🙂",
        "ΟΔΥΣΣΕΥΣ и ЁЛКА, İstanbul",
        "A Letter Of Each Kind " * 40 + "".join(map(chr, range(0xC0, 0x250))),
    ],
    ids=["a few accents", "other scripts", "many accents"],
)
def test_a_character_folds_alike_whatever_surrounds_it(text):
    assert fold(text) == "".join(map(plain, text))


@pytest.mark.parametrize("query", ['""', '" "', "\u0301", "a\x00", "x" * 256])
def test_a_query_that_would_match_everything_or_is_malformed_is_refused(query):
    with pytest.raises(Invalid):
        Words.of(query)
