import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.citations.numbers import agree, figures_in
from research_agent.citations.terms import normalised, terms_of


def borne_out(claimed, source):
    claims, sources = (figures_in(normalised(text)) for text in (claimed, source))
    assert claims
    return all(any(agree(claim, figure) for figure in sources) for claim in claims)


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("1万2千人", "１２，０００名"),
        ("二億三千五百八十万ドル", "$235.8 million"),
        ("3百万円", "300万円"),
        ("twenty-five percent", "25%"),
        ("6割", "60％"),
        ("one in five", "20%"),
        ("4分の1", "25パーセント"),
        ("half a million", "500,000"),
        ("令和元年5月1日", "May 1, 2019"),
        ("2019-05-01", "1 May 2019"),
        ("1990年代", "1997年"),
        ("the 19th century", "1851"),
        ("1926", "1922–26"),
        ("2万人", "2〜3万人"),
        ("3.9 km", "3,900メートル"),
        ("約8万人", "79,000人"),
        ("3000人以上", "3,400人"),
        ("-15℃", "氷点下15度"),
    ],
)
def test_the_same_figure(claimed, source):
    assert borne_out(claimed, source)


@pytest.mark.parametrize(
    ("claimed", "source"),
    [
        ("21万匹", "21万トン"),
        ("1,475ユーロ", "1,475ドル"),
        ("$37.6 million", "$37.6 billion"),
        ("20 km", "20 miles"),
        ("8万人", "76,000人"),
        ("約10万人", "79,000人"),
        ("3000人以上", "3000人未満"),
        ("1997年", "1990年代"),
        ("2019年5月2日", "2019年5月1日"),
        ("2018年5月", "2018年に決まり、2019年5月"),
        ("15度", "氷点下15度"),
    ],
)
def test_another_figure(claimed, source):
    assert not borne_out(claimed, source)


def test_words_that_only_look_like_figures():
    assert not [term.text for term in terms_of("四日市と九州と千葉は一般に十分で、MPEG-4とO157もある。") if term.figure]


@given(st.integers(1, 10**12))
def test_every_notation_of_a_number_agrees(n):
    myriads = "".join(
        f"{part}{unit}" for part, unit in ((n // 10**8, "億"), (n // 10**4 % 10**4, "万"), (n % 10**4, "")) if part
    )
    assert borne_out(f"{myriads}円", f"{n:,}円")


@given(st.text(alphabet="019,.-/万千〇一年月日分の割$%(a 〜令和元٣"))
def test_figures_are_in_order_and_apart(text):
    figures = figures_in(text)
    assert all(one.end <= other.start for one, other in zip(figures, figures[1:], strict=False))  # noqa: RUF007
