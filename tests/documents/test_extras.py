"""The formats of the `legacy` and `ocr` extras, and EPUB."""

import io
import sys
from pathlib import Path

import pytest
from pdfs import page, pdf
from PIL import Image, ImageDraw, ImageFont
from zips import zipped

from research_agent.documents.readers import ocr
from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.ocr_layout import Found, recognised_text
from research_agent.documents.search.passages import split_passages

RTF = (
    rb"{\rtf1\ansi{\fonttbl{\f0\froman Times;}{\f1\ftech\fcharset2 Symbol;}}\f0 "
    rb"Up to {\strike 30}20 {\f1 m}g in 10{\super 5} cells.{\v  Secret.}\par}"
)


def opendocument(kind, styles, body):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "text", "table")
    )
    content = (
        f"<office:document-content {names}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def test_rtf_reads_as_it_appears():
    assert extract(RTF, "a.rtf").text == "Up to 20 μg in 10^5 cells."


def test_odt_reads_as_it_appears():
    looks = {"up": 'style:text-position="super 58%"', "off": 'text:display="none"'}
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    spans = '<text:span text:style-name="up">5</text:span>個<text:span text:style-name="off">内密</text:span>'
    assert extract(opendocument("text", styles, f"<text:p>菌は10{spans}</text:p>"), "a.odt").text == "菌は10^5個"


def test_an_e_book_is_read_in_the_order_of_its_spine():
    manifest = '<item id="a" href="a.xhtml"/><item id="b" href="b.xhtml"/><item id="c" href="c.css"/>'
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
        "book/index.opf": "<package><metadata><title>港の話</title><date>2024-02-09</date></metadata>"
        f'<manifest>{manifest}</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>',
        "book/c.css": ".old { text-decoration: line-through; }",
        "book/a.xhtml": '<html><head><title/></head><body><p><span class="old">朝</span>夜に帰る。</p></body></html>',
        "book/b.xhtml": "<html><body><h1>出港</h1></body></html>",
    }
    document = extract(zipped(book), "a.epub")
    assert (document.title, document.published, document.text) == ("港の話", "2024-02-09", "# 出港\n夜に帰る。")


@pytest.mark.parametrize(
    ("content", "module", "extra"),
    [(RTF, "anydoc", "[legacy]"), (b"\x89PNG\r\n", "rapidocr", "[ocr]")],
    ids=["rtf", "png"],
)
def test_a_missing_extra_is_named(cli, monkeypatch, content, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    Path("file").write_bytes(content)
    result = cli("read", "file")
    assert result.code == 2
    assert extra in result.err


def test_a_scan_is_read_marked_and_cached(tmp_path, monkeypatch, capsys):
    picture = Image.new("L", (1000, 120), "white")
    ImageDraw.Draw(picture).text((30, 30), "The fare is 940 yen.", font=ImageFont.load_default(48))
    scan = io.BytesIO()
    picture.save(scan, "PDF")
    first = extract(scan.getvalue(), "scan.pdf", home=tmp_path)
    [passage] = split_passages(first)
    assert (passage.text, passage.place, passage.page) == ("The fare is 940 yen.", "OCR", 1)
    assert "OCR scan.pdf 1/1" in capsys.readouterr().err
    monkeypatch.setattr(ocr, "_workers", None)
    assert extract(scan.getvalue(), "scan.pdf", home=tmp_path) == first
    assert ocr.prune_ocr_cache(tmp_path, 0) == 1


def test_pages_past_the_limit_of_ocr_and_without_text_are_named(monkeypatch):
    monkeypatch.setattr(ocr.limits, "MAX_OCR_PAGES", 1)
    blank = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI\nQ\n"
    notes = extract(pdf(page("Cover"), blank, blank, blank), "a.pdf").notes
    assert notes == (
        "Scanned pages in which OCR found no text: 2.",
        "Pages past the OCR limit of 1 were not read: 3-4.",
    )


def found(text, x, y, vertical=False):
    right, bottom = (x + 26, y + 20 * len(text)) if vertical else (x + 20 * len(text), y + 26)
    return Found(text, [[x, y], [right, y], [right, bottom], [x, bottom]])


def test_recognised_columns_are_read_one_after_the_other():
    lines = [
        found(f"{side}の段の{n}行目はここで終わる。", x, 70 * n)
        for n in (1, 2, 3)
        for side, x in (("左", 0), ("右", 400))
    ]
    assert [line[0] for line in recognised_text(lines).split("\n")] == list("左左左右右右")


def test_recognised_vertical_lines_are_read_from_the_right():
    assert (
        recognised_text([found("次に焼く。", 0, 0, True), found("先に洗う。", 50, 0, True)]) == "先に洗う。\n次に焼く。"
    )
