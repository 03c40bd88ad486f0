import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.recall.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Zoë's CAFÉ", "zoe cafe"),
        ("cafe\u0301", "café"),
        ("Straße in ŁÓDŹ", "STRASSE lodz"),
        ("İstanbul", "istanbul"),
        ("ΟΔΌΣ", "οδος"),
        ("ＴＩＣＫＥＴ－１２", "ticket-12"),
        ("كَتَبَ", "كتب"),
        ("She bought the tickets", "buying a ticket"),
        ("I don’t swim", "swimming"),
    ],
)
def test_spellings_of_the_same_words_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Deploy to https://staging2.acme.com:8443/health.", "staging2.acme.com"),
        ("Deploy to staging2.acme.com", "acme staging"),
        ("Edit /etc/nginx/nginx.conf", "nginx.conf"),
        (r"Logs are in C:\Temp\build_log.txt", "build_log.txt"),
        ("(see TICKET-4821)", "4821"),
        ("Call fetchUserProfile first", "user profile"),
        ("Write to ana@acme.com", "acme.com"),
        ("我每天早上喝咖啡", "咖啡"),
        ("我有一只猫", "猫"),
        ("好きな食べ物はラーメンです", "ラーメン"),
        ("ฉันชอบกินข้าวผัด", "ข้าวผัด"),
        ("저는 서울에서 살아요", "서울"),
        ("我用Python写代码", "python"),
    ],
)
def test_a_part_of_a_longer_run_is_searchable(text, query):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("काम", "कम"), ("バス", "パス")])
def test_different_words_stay_different(one, other):
    assert set(terms(one)).isdisjoint(terms(other))


def test_stop_words_are_dropped():
    assert terms("What is it that you were doing?") == []


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_gives_terms_that_are_neither_empty_nor_spaced(text):
    assert all(term.split() == [term] for term in terms(text))
