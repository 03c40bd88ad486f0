import pytest

from sessions_app.language.clauses import cut


@pytest.mark.parametrize(
    "sentence",
    [
        "I buy plain, unscented soaps that are made locally",
        "I avoid dark, poorly ventilated rooms",
        "I hope my brother and I are on the same flight",
        "My old sofa feels so worn",
    ],
)
def test_one_statement_is_not_cut_in_two(sentence):
    assert [clause.text for clause in cut(sentence)] == [sentence]
