"""Each format shows the same report, and a source's markup stays text in all of them."""

import json
from io import BytesIO

import docx
import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from research_agent.citations.markdown import parse_report
from research_agent.errors import ToolError
from research_agent.reports.render import FORMATS, TABLE_FORMATS, render_file
from research_agent.reports.report import Block, Report, Sentence
from research_agent.types import Claim, Skipped, Source

MARKUP = "<img src=x onerror=alert(1)>[押す](javascript:alert(1)) **強調**"
QUOTE = f"収穫量は24万トン{MARKUP}である。"


def report_of(text="収穫量は240,000トンです。", title=f"統計{MARKUP}", url="https://stats.test/a_(b)?c=1&d=2"):
    claims = [
        Claim(text, "supported", url, QUOTE),
        Claim("輸出は倍になりました。", "unsupported", "docs/農業 白書.pdf", None, "No passage says so."),
    ]
    sentences = (Sentence(claims[0], (1,)), Sentence(claims[1], (2,), 3))
    return Report(
        "北見の玉ねぎ",
        "done",
        date="2026-04-01",
        body=[Block("heading", "収穫"), Block("paragraph", sentences=sentences)],
        sources=[
            Source(1, url, title),
            Source(2, "docs/農業 白書.pdf", "白書"),
            Source(3, "https://unused.test/", "他"),
        ],
        claims=claims,
        skipped=[Skipped("https://denied.test/", "HTTP 403"), Skipped("表.xlsx", "A sheet is hidden.", True)],
    )


def text_of(report, extension):
    data = render_file(report, f"Report{extension.upper()}")
    if extension == ".docx":
        return "\n".join(paragraph.text for paragraph in docx.Document(BytesIO(data)).paragraphs)
    return data.decode()


@pytest.mark.parametrize("extension", [each for each in FORMATS if each not in (".json", *TABLE_FORMATS)])
def test_every_format_has_the_body_the_mark_and_the_cited_sources(extension):
    text = text_of(report_of(title="統計\x1b[2J\ud800"), extension)

    for part in ("240,000トン", "【未確認】輸出", "stats.test", "農業 白書.pdf (p. 3)", "denied.test"):
        assert part in text
    assert "unused.test" not in text
    assert "\x1b" not in text


@pytest.mark.parametrize("extension", [".txt", ".md", ".html", ".docx"])
def test_a_file_that_was_read_in_part_is_not_listed_as_unread(extension):
    unread, _, partly = (
        text_of(report_of(), extension).partition("読めなかった資料")[2].partition("読んだ資料についての注意")
    )

    assert ("denied.test" in unread, "表.xlsx" in unread, "表.xlsx" in partly) == (True, False, True)


def test_html_says_what_the_tag_of_an_inference_means():
    claim = Claim("産地は分けるのがよいでしょう。", "uncited", kind="inference")
    report = Report("題", "done", body=[Block("paragraph", sentences=(Sentence(claim),))], claims=[claim])

    (tag,) = lxml.html.fromstring(text_of(report, ".html")).xpath("//article//sup")

    assert tag.text == "[†]"
    assert "考察" in tag.get("title")


def test_json_is_versioned_and_holds_the_quotes():
    saved = json.loads(text_of(report_of(), ".json"))

    assert saved["version"] == 1
    assert saved["claims"][0]["quote"] == QUOTE


def test_an_unknown_extension_names_the_known_ones():
    with pytest.raises(ToolError, match=r"\.docx"):
        render_file(report_of(), "report.pdf")


@pytest.mark.parametrize("extension", [".txt", ".md"])
def test_text_and_markdown_can_be_read_back(extension):
    report = report_of(title="統計")

    blocks = parse_report(text_of(report, extension)).blocks

    cited = [sentence.urls for block in blocks if block.kind != "heading" for sentence in block.sentences]
    assert cited == [(claim.url,) for claim in report.claims]


@given(st.lists(st.sampled_from([*"<>[]()*_`#!&\\-1. あa", MARKUP, "&lt;", "<javascript:x>"])).map("".join))
def test_markup_from_a_source_stays_text(text):
    report = report_of(f"{text}です。", text, "javascript:alert(1)")
    page = lxml.html.fromstring(text_of(report, ".html"))
    rendered = lxml.html.fromstring(MarkdownIt().render(text_of(report, ".md")))

    for tree in (page, rendered):
        assert not tree.xpath("//a[not(starts-with(@href, '#'))] | //img | //script | //em | //code | //article//ol")
        assert " ".join(f"{text}です。".split()) in tree.text_content()
