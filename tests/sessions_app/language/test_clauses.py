import pytest

from sessions_app.language.clauses import cut


@pytest.mark.parametrize(
    "sentence",
    [
        "I buy plain, unscented soaps that are made locally",
        "I avoid dark, poorly ventilated rooms",
        "I hope my brother and I are on the same flight",
        "My old sofa feels so worn",
        "I avoid crowded, densely populated cities",
        "I dislike cramped, dimly lit basements",
        "I generally prefer brisk, hilly walks over flat ones",
        "I tend to buy sharper, more acidic apples for baking",
        "I usually like to rent basic, self-catering cabins",
        "I cook a gluten-free and nut-free menu",
        "I live in Tacoma, Washington",
        "I tend to buy plain, oil-free soaps that are sold loose",
        "I own m2x5z and a canoe.",
        "I still own the flat I grew up in",
        "I keep two goats (Nubian, both female)",
    ],
)
def test_one_statement_is_not_cut_in_two(sentence):
    assert [clause.text for clause in cut(sentence)] == [sentence]


@pytest.mark.parametrize(
    ("fact", "rest"),
    [
        ("I keep goats in Powys", ", fencing ideas?"),
        ("my uncle has glaucoma", " can he still drive"),
        ("our choir meets in the old library", ", poster wording pls"),
    ],
)
def test_a_statement_is_parted_from_a_request_however_it_is_put(fact, rest):
    assert cut(fact + rest)[0].text == fact
