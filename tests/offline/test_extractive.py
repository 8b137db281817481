"""Reports written with no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library import Library, research

from research_agent.reports.render import render_text
from research_agent.types import Skipped

YIELD = "北見市の玉ねぎの収穫量は？"


def said(report):
    return [claim.text for claim in report.claims]


def test_a_pointed_question_is_answered_first_with_its_quote():
    library = Library()
    url = library.publish(
        "北見の農業",
        "北見市は道東の都市で、玉ねぎの栽培が盛んである。\n北見市の玉ねぎの収穫量は24万トンに達する[4]。秋には列車で運ばれる。",
    )

    report = research(YIELD, library)

    first = report.claims[0]
    assert (first.text, first.verdict, first.url) == ("北見市の玉ねぎの収穫量は24万トンに達する。", "supported", url)
    assert first.quote in library.pages[url].text
    assert report.status == "done" and "[4]" not in render_text(report)


@pytest.mark.parametrize(("other", "differ"), [("21万トン", True), ("240,000トン", False), ("２４万t", False)])
def test_sources_that_disagree_are_both_shown(other, differ):
    library = Library()
    library.publish("市の統計", "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い産地として知られている。")
    library.publish("農協の資料", f"北見市の玉ねぎの収穫量は{other}で、全国で最も多い産地として知られている。")

    report = research(YIELD, library)

    assert any("異なります" in notice for notice in report.notices) == differ
    assert not differ or ("24万" in said(report)[0] and other in said(report)[1])


def test_a_broad_question_gets_its_own_subject_from_several_files():
    library = Library()
    library.add_file(
        "北海道の海.md", "# ホタテ\nホタテは水揚げが全国で最も多い。\n# 歴史\n開拓使は1869年に置かれた役所である。"
    )
    library.add_file("夕張.txt", "夕張は北海道の中部にある市である。夕張メロンが特産で、果肉はオレンジ色をしている。")
    library.add_file("沖縄県.txt", "沖縄県は南の県である。\nゴーヤーは沖縄県の名産品で、夏によく食べられている。")
    library.add_file("秋田県.txt", "米の名産地で、産出額は新潟県、北海道に次いで全国3位である。")

    text = render_text(research("北海道の名産品", library))

    assert "ホタテ" in text and "夕張メロン" in text
    assert "ゴーヤー" not in text and "秋田" not in text and "開拓使" not in text


def test_excerpts_stand_alone_and_are_not_repeated():
    library = Library()
    dish = "「三平汁」は塩漬けの魚と根菜を煮た汁物である。これは北海道の郷土料理として広く親しまれている。"
    library.publish(
        "北海道の郷土料理", f"ホーム | ログイン | サイトマップ\n{dish}\n郷土料理の一覧はこちらをご覧ください。\n写真"
    )
    library.publish("北海道の郷土料理（転載）", dish.replace("広く", "広くも"))

    report = research("北海道の郷土料理", library)

    assert len(said(report)) == 2 and said(report)[0].startswith("「三平汁」")
    assert not any("ログイン" in evidence.text for evidence in report.evidence)


def test_english_questions_get_english_reports():
    library = Library()
    library.publish("Otaru Canal", "The canal runs along the port. The Otaru Canal was completed in 1923.[2]")

    text = render_text(research("When was the Otaru Canal completed?", library))

    assert "- The Otaru Canal was completed in 1923. [1]" in text and "Sources" in text


def test_a_row_of_a_table_can_answer_and_comes_with_its_header():
    library = Library()
    library.add_file(
        "収穫.csv",
        "| 市 | 品目 | 収穫量 |\n| --- | --- | --- |\n| 帯広市 | 小豆 | 1万トン |\n| 北見市 | 玉ねぎ | 24万トン |",
    )

    report = research(YIELD, library)

    assert said(report) == ["市: 北見市 | 品目: 玉ねぎ | 収穫量: 24万トン"]
    assert report.claims[0].quote == "| 北見市 | 玉ねぎ | 24万トン |"


def test_a_local_file_is_cited_with_its_page_and_unreadable_ones_are_named():
    library = Library()
    library.add_file(
        "docs/白書.pdf", "はじめに述べることは特にない。\f北見市の玉ねぎの収穫量は24万トンである。", "農業白書"
    )
    library.unreadable = [Skipped("docs/壊れた.pdf", "It is cut off.")]

    text = render_text(research(YIELD, library))

    assert "[1] 農業白書 — docs/白書.pdf (p. 2)" in text and "docs/壊れた.pdf: It is cut off." in text


@pytest.mark.parametrize("question", ["", "要約して", "火星の衛星はいくつ？"])
def test_a_named_page_is_briefed_when_nothing_matches(question):
    library = Library()
    url = library.publish("運河の話", "小樽運河は1923年に完成した水路である。\n倉庫は今では店として使われている。")

    report = research(question, library, urls=[url])

    assert said(report)[0].startswith("小樽運河") and library.searches == []


def test_a_report_says_when_the_sources_only_come_close():
    library = Library()
    library.publish("北海道", "北海道は日本の北にある島で、冬は雪が多い。")

    report = research("北海道の半導体", library)

    assert "「半導体」" in report.notices[0]


PIECES = [
    *"北見の玉ねぎは。？、「」#-|, \n\f1",
    "[4]",
    "これは",
    "収穫量は24万トンである。",
    "Onions grow. ",
    "when",
    "\ud800",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(TEXT, TEXT, TEXT, st.booleans())
def test_whatever_the_pages_say_every_sentence_is_their_own(question, one, other, named):
    library = Library()
    urls = [library.publish(one[:10], other), library.publish("記事", one)]

    report = research(question, library, urls=urls if named else ())

    assert all(claim.quote in library.pages[claim.url].text for claim in report.claims)
    assert (report.status == "done") == bool(report.claims) == bool(report.evidence)
    assert render_text(report).encode()


def headings(report):
    return [block.text for block in report.body if block.kind == "heading"]


def test_headings_are_topics_and_not_the_names_of_sites_or_files():
    on_web, on_disk = Library(), Library()
    on_web.publish("笹巻き（ささまき） 秋田県 | 食の図鑑", "笹巻きは秋田県の郷土料理で、米を笹の葉で包む。")
    on_disk.add_file("memo_03.md", "# 鍋物\nしょっつる鍋は秋田県の郷土料理で、魚醤で味をつける。")

    assert headings(research("秋田県の郷土料理", on_web)) == ["笹巻き"]
    assert headings(research("秋田県の郷土料理", on_disk)) == ["鍋物"]


def test_a_related_word_alone_does_not_put_a_paragraph_on_the_subject():
    library = Library()
    wanted = [f"岩手県は{crop}の産地として知られている。" for crop in ("りんどう", "ホップ", "生うるし")]
    aside = "土器の原料となった粘土の産地は、遺跡の北の谷である。"
    library.publish("岩手県", "\n# 節\n".join(["岩手県は東北の県である。", aside, *wanted]))

    assert said(research("岩手県の特産", library)) == wanted


def test_an_outline_gives_the_sections_and_names_those_that_stay_empty():
    library = Library()
    library.publish("青森県", "青森県の漁港ではイカが水揚げされる。\n# 山\n青森県の温泉は山あいに多く湧いている。")

    report = research("青森県について", library, outline="## 温泉\n## 宇宙港\n## 漁港")

    assert headings(report) == ["温泉", "漁港"]
    assert "宇宙港" in report.notices[0]


def test_a_length_limits_the_excerpts():
    library = Library()
    for n in range(1, 9):
        library.publish(f"岩手県の郷土料理 {n}", f"岩手県の郷土料理の{n}番目は、{n * 11}年前から伝わる汁物である。")

    assert 50 < len("".join(said(research("岩手県の郷土料理", library, length=100)))) <= 100


def test_a_word_that_is_a_pages_title_is_the_subject():
    library = Library()
    library.publish("たこ焼き 大阪府", "大阪の屋台では小麦粉の生地にタコを入れて焼く。台風の日には屋台も店を閉める。")
    library.publish("台風 - 百科事典", "台風は、熱帯の海の上で発達する低気圧である。")

    assert said(research("台風の仕組み", library)) == ["台風は、熱帯の海の上で発達する低気圧である。"]


def test_a_page_on_something_else_gives_only_its_paragraphs_on_the_subject():
    library = Library()
    history = "函館は開港の歴史を持ち、古い洋館が今も残っている。"
    opening = "道内には広い平野と高い山地があり、冬には多くの雪が降る。" * 30
    library.publish("北海道", f"{opening}\n歴史をたどると、明治政府は開拓使を置いていた。\n{history}")

    assert said(research("函館の歴史", library)) == [history]
