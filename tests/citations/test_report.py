import threading

import pytest

from research_agent.citations.report import MAX_SOURCES, verify_report
from research_agent.errors import ToolError, UserError
from research_agent.reports.render.text import as_markdown, as_text
from research_agent.reports.report import Block, Report, Sentence
from research_agent.text.report_words import WORDING
from research_agent.types import Claim, Document, Skipped, Source

URL = "https://farm.example/onions"
PAGE = "北見市の収穫量は24万トンである。秋には貨物列車が走る。\n市 | 2022年 | 2023年\n富良野市 | 2,100 | 1,900"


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


def test_table_rows_are_claims_and_their_header_is_not():
    table = "| 市 | 2023年 | 出典 |\n|-|-|-|\n| 富良野市 | 1,900 | [1] |\n| 富良野市 | 2,100 | [1] |"
    assert verdicts(f"{table}\n\n[1]: {URL}") == ["supported", "unsupported"]


def test_an_unreadable_page_says_why():
    [claim] = verify_report("甘い。<https://farm.example/gone>", read)
    assert (claim.verdict, claim.url, claim.reason) == ("unreadable", "https://farm.example/gone", "HTTP 404")


def test_a_number_that_the_source_list_lacks_is_unsupported():
    [claim] = verify_report(f"秋には貨物列車が走る。[7]\n\n[1] {URL}", read)
    assert claim.verdict == "unsupported" and "[7]" in claim.reason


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


@pytest.mark.parametrize("render", [as_markdown, as_text])
@pytest.mark.parametrize("language", ["ja", "en"])
@pytest.mark.parametrize("target", [URL, "my docs/玉ねぎ メモ.pdf"])
def test_our_own_reports_verify_again(render, language, target):
    claims = [
        Claim("北見市の収穫量は24万トンである。", "supported", target),
        Claim("収穫量は42万トンだ。", "unsupported", target),
    ]
    report = Report(
        "玉ねぎの収穫量は？",
        "done",
        language,
        "2026-01-05",
        body=[
            Block("heading", "概要", 3),
            Block("paragraph", sentences=tuple(Sentence(claim, (1,), 3) for claim in claims)),
        ],
        sources=[Source(1, target, "玉ねぎ [速報] 1/2")],
        claims=claims,
        skipped=[Skipped("https://farm.example/gone", "HTTP 404")],
        notices=[WORDING[language].cut_short.format(reason="time"), WORDING[language].figures_differ],
    )
    again = verify_report(render(report), read)
    assert [(claim.text, claim.verdict, claim.url) for claim in again] == [(c.text, c.verdict, c.url) for c in claims]
