import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import place_line, read_lines
from research_agent.documents.search import ranking
from research_agent.documents.search.excerpt import excerpt
from research_agent.documents.search.passages import split_passages
from research_agent.documents.search.ranking import rank_passages, score_passages
from research_agent.errors import ToolError
from research_agent.text.plain import squash
from research_agent.types import Document, Passage

FILLER = [f"第{n}の港では秋に水揚げが始まる。" + "朝から多くの人が集まり、競りの声が響く。" * 4 for n in range(60)]
ANSWER = "北見の玉ねぎの生産量は年に24万トンで、" + "畑は見渡す限り続いている。" * 5


def document(*lines):
    return Document("url", "題", "\n".join(lines))


def passage(text, **fields):
    return Passage(**{"url": "url", "title": "", "text": text} | fields)


def test_passages_know_their_heading_page_and_place():
    found = split_passages(document("# 鮭", "秋の魚。", "川を上る。\f続き。", "## 昆布", "夏に採る。", "## 以上"))
    assert [(p.text, p.heading, p.page, p.position) for p in found] == [
        ("秋の魚。\n川を上る。", "鮭", 1, 0),
        ("続き。", "鮭", 2, 1),
        ("夏に採る。", "鮭 > 昆布", 2, 2),
        ("以上", "鮭 > 以上", 2, 3),
    ]


def test_paragraphs_stay_apart():
    assert [p.text for p in split_passages(document(*FILLER))] == FILLER


@pytest.mark.parametrize(("sentence", "longest"), [("鮭は秋になると川を上る。", 500), ("Salmon swim upstream. ", 1000)])
def test_a_long_paragraph_is_cut_between_sentences(sentence, longest):
    for found in split_passages(document(sentence * 100)):
        assert longest * 0.4 <= len(found.text) <= longest
        assert found.text.endswith(sentence.strip())


@given(st.lists(st.tuples(st.text("鮭あ。、「」a .\n\f", max_size=12), st.integers(1, 200)), max_size=5))
def test_passages_are_the_whole_text_and_nothing_else(runs):
    text = "".join(piece * times for piece, times in runs)
    found = split_passages(document(text))
    assert squash("".join(p.text for p in found)) == squash(text)
    assert all(0 < len(p.text) <= 1600 for p in found)


def test_the_answer_ranks_first_however_it_is_spelt():
    passages = split_passages(document(*FILLER, ANSWER))
    assert [p.text for p in rank_passages("たまねぎはどれくらい？", passages)] == [ANSWER]


def test_text_counts_more_than_a_heading_and_that_more_than_a_title():
    passages = [
        passage("昆布の話"),
        passage("秋の話", heading="昆布"),
        passage("秋の話", title="昆布"),
        passage("秋の話"),
    ]
    in_text, in_heading, in_title, nowhere = score_passages("昆布", passages)
    assert in_text > in_heading > in_title > nowhere == 0


@pytest.mark.parametrize("query", ["", "それは何ですか", "ロック"])
def test_grammar_and_stray_letters_match_nothing(query):
    assert score_passages(query, [passage("それはトラックですか")]) == [0]


def test_a_short_document_comes_whole():
    assert excerpt(document("# 鮭", "秋の魚。"), "昆布", 1, 100) == ("# 鮭\n秋の魚。", 1)


def test_the_first_part_has_the_opening_and_the_answer():
    text, _ = excerpt(document(*FILLER[:40], "# 農業", ANSWER, "# 漁業", *FILLER[40:]), "玉ねぎの生産量", 1, 600)
    assert text.startswith(FILLER[0]) and text.endswith(f"…\n# 農業\n{ANSWER}")


@pytest.mark.parametrize("query", ["玉ねぎ", "港", "火星"])
@pytest.mark.parametrize("size", [40, 300, 2000])
def test_reading_every_part_misses_nothing(query, size):
    long = document(*FILLER[:25], ANSWER)
    count = excerpt(long, query, 1, size)[1]
    parts = [excerpt(long, query, part, size)[0] for part in range(1, count + 1)]
    assert max(map(len, parts)) <= size
    assert all("".join(parts).count(line) == 1 for line in long.text.split("\n"))


@pytest.mark.parametrize("part", [0, 2])
def test_a_part_out_of_range_names_the_range(part):
    with pytest.raises(ToolError, match="1 to 1"):
        excerpt(document("秋の魚。"), "", part, 100)


def test_a_row_far_down_comes_with_the_tables_title_and_header():
    rows = [[f"第{n}区", f"{n},000"] for n in range(1, 200)]
    found = split_passages(document(*table_lines([["地区", "人口"], *rows], caption="令和7年")))
    assert found[-1].text.startswith("[table: 令和7年]\n| 地区 | 人口 |\n| --- | --- |\n")
    assert [row.cells for p in found for row in read_lines(p.text)] == rows


def test_a_sheet_or_slide_starts_afresh_and_a_scanned_page_goes_on():
    lines = [
        place_line("slide", 1),
        "# 鮭",
        "秋。",
        place_line("slide", 2),
        "冬。\f# 昆布",
        "夏。\f" + place_line("OCR"),
    ]
    found = split_passages(document(*lines, "続き。"))
    assert [(p.place, p.heading) for p in found] == [("slide 1", "鮭"), ("slide 2", ""), ("", "昆布"), ("OCR", "昆布")]


def test_a_question_stays_with_its_answer():
    found = split_passages(document(ANSWER, "駐車場はありますか？", "はい、20台分あります。"))
    assert found[-1].text == "駐車場はありますか？\nはい、20台分あります。"


@pytest.mark.parametrize("written", ["髙﨑屋", "高\U000e0100崎屋"])
def test_a_name_is_found_in_any_form_of_its_kanji(written):
    passages = split_passages(document("# 山田屋", "創業は1950年。", f"# {written}", "創業は1921年。"))
    assert rank_passages("高崎屋の創業", passages)[0].text == "創業は1921年。"
    assert squash(written) == "高崎屋"


def test_a_huge_document_is_narrowed_to_its_opening_and_what_fits(monkeypatch):
    monkeypatch.setattr(ranking, "MAX_SHORTLIST", 2)
    passages = split_passages(document(*FILLER, ANSWER, *FILLER))
    assert [p.text for p in ranking.shortlist("玉ねぎの生産量", passages)] == [FILLER[0], ANSWER]


def test_chapters_that_are_only_typed_are_headings():
    lines = [
        "第1章 漁船 2",
        "第1章\u3000漁船",
        "第1節 係留",
        "月に3000円とする。",
        "第2章 遊漁船",
        "第1章 漁船の例による。",
    ]
    passages = split_passages(Document("a.txt", "", "\n".join(lines)))
    assert [passage.heading for passage in passages] == ["", "第1章\u3000漁船 > 第1節 係留", "第2章 遊漁船"]
