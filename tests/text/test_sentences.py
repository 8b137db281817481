import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["雨が降った。", "川が増えた！", "本当か？"],
        ["彼は「行く。すぐ戻る。」と言った。", "誰も信じなかった。"],
        ["人口（2020年。速報値）は増えた。", "面積は3.5km²だ。"],
        ["括弧（が閉じない。", "次の文も読む。"],
        ["Yahoo!ニュースで読んだ。", "『熱ラジ!』も聴いた。"],
        ["収穫は多い。[1][2]", "値は安い[3]。", "味もよい。[^a]", "色もよい。【4】"],
        ["https://example.com/a?b=1 を見た。", "円周率は３．１４である．", "以上．"],
    ],
)
def test_japanese(sentences):
    assert split_sentences("".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee lives on St. Mark's Place.", "It is No. 5."],
        ["J. K. Rowling toured the U.S. in May.", "She liked the U.S.", "The tour ended."],
        ["Some fruit, e.g. Fuji apples, cost $1.50.", "Is that much?", "No!"],
        ['He said "Stop. Go home."', "Nobody moved."],
        ["Sales rose (see p. 3. It has a chart).", "Yahoo! Japan agreed."],
        ["It grew. [1]", "It fell.[^note]", "See https://example.com/a.html.", "That is all."],
        ["Y. pestis was found by Smith et al. in 2010.", "It survives at 30 °C.", "Rats carry it."],
        ['The 12" record sold.', 'The 7" one did not.'],
    ],
)
def test_english(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_line_end_ends_a_sentence():
    assert split_sentences("見出し\r\n\n 「本文\n続き」。") == ["見出し", "「本文", "続き」。"]


@given(st.text(alphabet='aA1 .。!?「」()"[]^\nと'))
def test_nothing_is_lost_or_changed(text):
    sentences = split_sentences(text)
    assert all(sentence in text and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
