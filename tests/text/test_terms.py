import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.text.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("たまねぎ", "玉ねぎ"),
        ("ﾒﾛﾝ", "メロン"),
        ("作られました", "作る"),
        ("1万2千円", "１２，０００円"),
        ("12,000", "12000"),
        ("Cities", "city"),
        ("stopped running", "stops runs"),
        ("Japan's café", "japan cafe"),
    ],
)
def test_spelling_and_inflection_do_not_count(one, other):
    assert terms(one) == terms(other) != []


def test_a_question_keeps_only_what_it_is_about():
    assert terms("札幌の人口はどこで、何について教えてください？") == ["札幌", "人口"]
    assert terms("What is the capital of Peru?") == ["capit", "peru"]


def test_latin_words_inside_japanese_are_the_same_terms():
    assert terms("iPhoneの価格") == [*terms("iphone"), "価格"]


def test_text_longer_than_sudachi_takes_is_read_to_the_end():
    assert terms("㍿鮭の話。" * 10_000 + "札幌")[-1] == "札幌"


@given(st.text(st.characters() | st.sampled_from("鮭のア１\ud800")))
def test_any_text_gives_single_words(text):
    assert all(term.split() == [term] for term in terms(text))
