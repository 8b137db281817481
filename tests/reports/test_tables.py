"""Tables, charts, contents and the account of how a report was checked."""

import csv
import io
import zipfile
from dataclasses import replace

import docx
import lxml.html
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.reports.render import parts, render_file, render_text
from research_agent.reports.render.chart import chart_of, figure_of
from research_agent.reports.report import Block, Cell, Report, Sentence, sentences_of
from research_agent.text.report_words import WORDING
from research_agent.types import Claim, SearchScope, Source

URL = "https://www.stats.test/%E7%8E%89"
CROPS = [
    ("産地", "収穫量", "備考"),
    ("北見", "24万トン", "=1+1"),
    ("淡路", "9万8,000トン", "a|b"),
    ("白石", "7.5万トン", "-5%"),
]


def fact(text, verdict="supported", checked_by="model", **place):
    return Sentence(Claim(text, verdict, URL, f"原文: {text}", checked_by=checked_by), (1,), **place)


def table_of(rows, refused=""):
    def cell(text):
        return Cell(text, fact(text, "unsupported" if text == refused else "supported"))

    return Block("table", header=rows[0], rows=tuple((Cell(row[0]), *map(cell, row[1:])) for row in rows[1:]))


def paragraph(*sentences, kind="paragraph"):
    return Block(kind, sentences=sentences)


def report_of(*body, published=None):
    claims = [each.claim for each in sentences_of(body)]
    sources = [Source(1, URL, "統計", published)]
    return Report("調べて", "done", "ja", "2026-04-01", list(body), sources, claims=claims, title="玉ねぎの産地")


def opened(report, extension):
    return io.BytesIO(render_file(report, f"r{extension}"))


def page_of(report):
    return lxml.html.parse(opened(report, ".html"))


def chart(rows, refused=""):
    return chart_of(parts.grid(table_of(rows, refused), WORDING["ja"]))


def test_a_table_keeps_its_cells_in_markdown_html_and_word():
    report = report_of(table_of(CROPS))

    assert "| 淡路 | 9万8,000トン[1] | a\\|b[1] |" in render_file(report, "r.md").decode()
    assert [cell.text_content() for cell in page_of(report).xpath("//tr[2]/td")] == [
        "淡路",
        "9万8,000トン[1]",
        "a|b[1]",
    ]
    assert [cell.text for cell in docx.Document(opened(report, ".docx")).tables[0].rows[0].cells] == list(CROPS[0])


def test_a_workbook_has_text_cells_with_their_sources_and_marks():
    book = openpyxl.load_workbook(opened(report_of(Block("heading", "比較: 量/質"), table_of(CROPS, "a|b")), ".xlsx"))
    sheet = book["表1 比較 量質"]

    assert [cell.value for cell in sheet[2]] == ["北見", "24万トン", "=1+1", "[1]"]
    assert sheet["C2"].data_type == "s"
    assert sheet["C3"].value == "【未確認】a|b"
    assert book["出典"]["C2"].hyperlink.target == URL


def test_csv_defuses_formulas_but_not_signed_figures():
    rows = list(csv.reader(io.StringIO(render_file(report_of(table_of(CROPS)), "r.csv").decode("utf-8-sig"))))

    assert [row[2] for row in rows] == ["備考", "'=1+1", "a|b", "-5%"]
    assert URL in rows[1][3]


def test_a_report_with_no_table_gives_a_row_for_each_sentence():
    report = report_of(Block("heading", "概要"), paragraph(fact("甘い。")))
    sheet = openpyxl.load_workbook(opened(report, ".xlsx")).worksheets[0]

    assert "概要,甘い。,モデルが判定" in render_file(report, "r.csv").decode()
    assert WORDING["ja"].no_table in [cell.value for cell in sheet["A"]]


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("約4万8200人", (48200, "人")),
        ("1億2千万円", (120_000_000, "円")),
        ("3千5百万円", (35_000_000, "円")),
        ("$1.2 million", (1_200_000, "$")),
        ("▲３．５％", (-3.5, "%")),
        ("112 km²", (112, "km2")),
        *((text, None) for text in ("1923年", "2020", "3位", "10〜20個", "4月1日", "500円(税込)", "不明")),
    ],
)
def test_a_cell_is_a_figure_only_if_it_is_one_quantity(text, figure):
    assert figure_of(text) == figure


@given(st.integers(0, 9999), st.integers(1, 9999), st.integers(0, 9999))
def test_japanese_figures_add_up(oku, man, ones):
    assert figure_of(f"{oku:,}億{man}万{ones}円").value == oku * 10**8 + man * 10**4 + ones


def test_a_chart_is_drawn_from_checked_cells_alone():
    assert chart(CROPS).series[0].values == [240_000, 98_000, 75_000]
    assert chart(CROPS, refused="24万トン") is None
    assert chart([*CROPS[:3], ("白石", "75箱", "")]) is None


def test_a_chart_finds_the_things_compared():
    ranked = [("順位", *CROPS[0]), *((str(n), *row) for n, row in enumerate(CROPS[1:], 1))]

    for rows in (list(zip(*CROPS, strict=True)), ranked, [*CROPS, ("合計", "41万3000トン", "")]):
        assert chart(rows).labels == ["北見", "淡路", "白石"]


def test_the_chart_reaches_html_word_and_excel():
    report = report_of(table_of(CROPS))

    bars = [float(width) for width in page_of(report).xpath("//figure//rect/@width")]
    assert bars[1] / bars[0] == pytest.approx(98 / 240, abs=0.001)
    assert b">98000<" in zipfile.ZipFile(opened(report, ".docx")).read("word/charts/chart1.xml")
    assert b">98000<" in zipfile.ZipFile(opened(report, ".xlsx")).read("xl/charts/chart1.xml")


def test_each_numbered_list_counts_from_one():
    one, two = (paragraph(fact(text), kind="numbered") for text in ("一。", "二。"))
    report = report_of(one, two, Block("heading", "次"), one)
    items = [each for each in docx.Document(opened(report, ".docx")).paragraphs if each.style.name == "List Number"]

    assert "1. 一。[1]\n2. 二。[1]\n\n## 次\n\n1. 一。[1]" in render_file(report, "r.md").decode()
    assert len({each._p.pPr.numPr.numId.val for each in items}) == 2


def test_only_a_long_report_has_contents_and_every_link_leads_somewhere():
    sections = [
        block for n in range(4) for block in (Block("heading", f"章{n}"), paragraph(fact(f"{n}{'あ' * 600}。")))
    ]
    page, word = page_of(report_of(*sections)), docx.Document(opened(report_of(*sections), ".docx")).element

    assert page.xpath("//nav//a/text()") == ["章0", "章1", "章2", "章3"]
    assert {link[1:] for link in page.xpath("//a[starts-with(@href, '#')]/@href")} <= set(page.xpath("//@id"))
    assert len(word.xpath("//w:sdt//w:hyperlink")) == 4
    assert set(word.xpath("//w:hyperlink/@w:anchor")) <= set(word.xpath("//w:bookmarkStart/@w:name"))
    assert not page_of(report_of(*sections[:4])).xpath("//nav")


def test_quotes_stand_in_the_appendix_and_not_in_the_body():
    page = page_of(report_of(paragraph(fact("甘い。", checked_by="rules", page=3))))

    assert page.xpath("string(//article)").strip() == "甘い。[1]"
    assert page.xpath("//aside//blockquote/text()") == ["原文: 甘い。"]
    assert "(p. 3) — 語句の一致のみ" in page.xpath("string(//aside)")


def test_a_source_shows_its_site_date_and_place():
    body = paragraph(fact("甘い。", place="sheet 集計"), fact("辛い。", page=2, place="OCR"))

    assert "stats.test/%E7%8E%89 (2025-06-01, p. 2, sheet 集計, OCR)" in render_text(
        report_of(body, published="2025-06-01")
    )
    assert "日付不明" not in render_text(report_of(body))
    assert "日付不明" in render_text(replace(report_of(body), scope=SearchScope(since="2025-01-01")))


def test_inferences_and_gaps_are_no_failures():
    own = [
        Sentence(Claim(text, "uncited", kind=kind)) for text, kind in (("買いだ。", "inference"), ("値は不明。", "gap"))
    ]

    text = render_text(report_of(paragraph(fact("甘い。"), fact("白い。", checked_by="copy"), *own)))

    assert "買いだ。[†] 値は不明。[‡]" in text
    assert "未確認" not in text
    assert "2件のうち2件を出典の本文と照合できました（原文どおり: 1、モデルが判定: 1）" in text


def test_a_report_of_quotations_says_so():
    text = render_text(report_of(paragraph(fact("甘い。", checked_by="copy"))))

    assert "引用1件" in text
    assert "照合" not in text
