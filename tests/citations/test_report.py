import threading

import pytest

from research_agent.citations.formats import markdown_of
from research_agent.citations.report import MAX_SOURCES, verify_report
from research_agent.errors import ToolError, UserError
from research_agent.reports.render import render_file
from research_agent.reports.report import Block, Cell, Report, Sentence
from research_agent.text.report_words import WORDING
from research_agent.types import Claim, Document, Skipped, Source

URL = "https://farm.example/onions"
TABLE = "| 市 | 2022年 | 2023年 |\n| --- | --- | --- |\n| 富良野市 | 2,100 | 1,900 |"
PAGE = "北見市の収穫量は24万トンである。秋には貨物列車が走る。\n" + TABLE


def read(target):
    if target not in (URL, "my docs/玉ねぎ メモ.pdf"):
        raise ToolError("HTTP 404")
    return Document(target, "玉ねぎ", PAGE)


def verdicts(markdown):
    return [claim.verdict for claim in verify_report(markdown, read)]


def test_a_closing_citation_covers_what_the_page_speaks_of():
    paragraph = (
        f"以下にまとめる。北見市の収穫量は24万トンだ。北見市の収穫量は42万トンだ。秋には貨物列車が走る（{URL}）。以上。"
    )
    assert verdicts(paragraph) == ["uncited", "supported", "unsupported", "supported", "uncited"]


def test_each_cell_is_read_with_its_row_and_column():
    table = "| 市 | 2022年 | 2023年 | 備考 | 出典 |\n|-|-|-|-|-|\n| 富良野市 | 2,100 | 2,100 | — | 1 |"
    assert [(claim.text, claim.verdict) for claim in verify_report(f"{table}\n\n[1]: {URL}", read)] == [
        ("富良野市 / 2022年: 2,100", "supported"),
        ("富良野市 / 2023年: 2,100", "unsupported"),
    ]


@pytest.mark.parametrize(("above", "below"), [("", "出典: [1]"), ("作付けは次のとおり。[1]", "")])
def test_a_table_may_be_cited_as_a_whole(above, below):
    assert (
        verdicts(f"{above}\n\n| 市 | 2023年 |\n|-|-|\n| 富良野市 | 1,900 |\n\n{below}\n\n[1]: {URL}")[-1] == "supported"
    )


def test_a_rank_names_no_row():
    table = "| 順位 | 市 | 収穫量 |\n|-|-|-|\n| 1 | 北見市 | 24万トン |"
    assert [claim.text for claim in verify_report(table, read)] == [
        "順位 1 / 市: 北見市",
        "順位 1 北見市 / 収穫量: 24万トン",
    ]


def test_an_unreadable_page_says_why():
    [claim] = verify_report("甘い。<https://farm.example/gone>", read)
    assert (claim.verdict, claim.url, claim.reason) == ("unreadable", "https://farm.example/gone", "HTTP 404")


def test_a_number_that_the_source_list_lacks_is_unsupported():
    [claim] = verify_report(f"秋には貨物列車が走る。[7]\n\n[1] {URL}", read)
    assert claim.verdict == "unsupported"
    assert "[7]" in claim.reason


def test_a_title_before_a_file_name_with_spaces():
    assert verdicts("秋には貨物列車が走る。[1]\n\n[1] 農協の 年報 my docs/玉ねぎ メモ.pdf (p. 3)") == ["supported"]


def test_pages_are_read_once_and_side_by_side():
    both = threading.Barrier(2, timeout=20)
    asked = []

    def read_together(target):
        asked.append(target)
        both.wait()
        return Document(target, "", PAGE)

    verify_report(f"甘い。<{URL}#a>\n\n白い。<{URL}#b>\n\n安い。<{URL}2>", read_together)
    assert sorted(asked) == [URL, f"{URL}2"]


def test_too_many_sources_are_refused():
    with pytest.raises(UserError, match="in parts"):
        verify_report("\n\n".join(f"甘い。<{URL}{n}>" for n in range(MAX_SOURCES + 1)), read)


@pytest.mark.parametrize("name", ["r.md", "r.txt", "r.html", "r.docx", "r.json"])
@pytest.mark.parametrize("language", ["ja", "en"])
@pytest.mark.parametrize("target", [URL, "my docs/玉ねぎ メモ.pdf"])
def test_our_own_reports_verify_again(name, language, target):
    claims = [
        Claim("北見市の収穫量は24万トンである。", "supported", target),
        Claim("収穫量は42万トンだ。", "unsupported", target),
        Claim("早めの手配がよいだろう。", "uncited", kind="inference"),
        Claim("価格は資料にない。", "uncited", kind="gap"),
        Claim("秋には貨物列車が走る。", "supported", target),
        Claim("富良野市 / 2023年: 1,900", "supported", target),
    ]
    *prose, cell = (Sentence(claim, (1,), 3) if claim.url else Sentence(claim) for claim in claims)
    report = Report(
        "玉ねぎの収穫量は？",
        "done",
        language,
        "2026-01-05",
        body=[
            Block("heading", "概要", 3),
            Block("paragraph", sentences=tuple(prose)),
            Block("table", header=("市", "2023年"), rows=((Cell("富良野市"), Cell("1,900", cell)),)),
        ],
        sources=[Source(1, target, "玉ねぎ [速報] 1/2")],
        claims=claims,
        skipped=[Skipped("https://farm.example/gone", "HTTP 404"), Skipped("a.xlsx", "A sheet is hidden.", True)],
        notices=[WORDING[language].cut_short.format(reason="time"), WORDING[language].figures_differ],
    )
    again = verify_report(markdown_of(render_file(report, name), name), read)
    assert [(c.text, c.verdict, c.url, c.kind) for c in again] == [(c.text, c.verdict, c.url, c.kind) for c in claims]
