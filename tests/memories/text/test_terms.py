import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.text.terms import terms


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


# What release 0.1.0 gave. Its tombstones hold digests of these, and stop matching if they change.
RELEASED = {
    "I live in Ghent.": ("live ghent"),
    "My sister's children were studying happily, and she bought two batteries": (
        "sister child studi happili buy two batteri"
    ),
    "I don’t eat peanuts; we've never been swimming": ("eat peanut never swim"),
    "Zoë Märklin, Straße 12, ŁÓDŹ, İstanbul, ΟΔΌΣ": ("zoe marklin strass 12 lodz istanbul οδοσ"),
    "Deploy TICKET-4821 to https://staging2.acme.com:8443/health at 09:15": (
        "deploy ticket-4821 ticket 4821 https://staging2.acme.com:8443/health https "
        "staging2.acme.com staging2 stage 2 acm com 8443 health 09:15 09 15"
    ),
    "fetchUserProfile in C++ or C#, ana@acme.com, build_log.txt, $71,000.50": (
        "fetchuserprofil fetch user profil c++ c# ana@acme.com ana acme.com acm com "
        "build_log.txt build log txt 71 000.50 000 50"
    ),
    "我每天喝咖啡 ラーメン 서울에서 ข้าวผัด": (
        "我每 每天 天喝 喝咖 咖啡 我 每 天 喝 咖 啡 ラー ーメ メン 서울 울에 에서 "
        "서 울 에 서 ข้ ้า าว วผ ผั ัด"
    ),
    "Мой врач живёт в Москве, كَتَبَ, काम 🐝": ("мои врач живет в москве كتب काम"),
}


@pytest.mark.parametrize(("text", "released"), RELEASED.items())
def test_terms_are_those_that_stored_tombstones_were_made_from(text, released):
    assert set(terms(text)) == set(released.split())
