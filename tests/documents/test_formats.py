import contextlib
import io
import json
import os
import zipfile
import zlib
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pdfs import page, pdf

from research_agent.documents.readers import limits
from research_agent.documents.readers.extract import extract, read_file
from research_agent.errors import ToolError

URL = "http://127.0.0.1/data"
WRAPPED = [
    "北海道の東部では秋になると鮭の水揚げが",
    "始まり、港は朝早くから多くの人でにぎわ",
    "う。",
    "冬は流氷が来る。",
]


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("vertical", [False, True])
def test_wrapped_pdf_lines_become_paragraphs(vertical):
    data = pdf(page(*WRAPPED, vertical=vertical), page("次の頁です。", vertical=vertical))
    assert extract(data, URL, "text/html").text == f"{''.join(WRAPPED[:3])}\n{WRAPPED[3]}\f次の頁です。"


def test_english_pdf_words_are_mended_and_the_title_is_read():
    lines = [
        "Salmon return to the rivers of eastern Hok-",
        "kaido every autumn, when the water cools to",
        "ten degrees.",
    ]
    document = extract(pdf(page(*lines) + b"\n0 0 m\n9 9 l\nS", trailer="/Info << /Title (Salmon) >>"), URL)
    assert document.title == "Salmon"
    assert (
        document.text.strip()
        == "Salmon return to the rivers of eastern Hokkaido every autumn, when the water cools to ten degrees."
    )


LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"%PDF-1.4 cut off", "damaged"),
        (pdf(b"BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI\n"), "(?i)scanned"),
        (pdf(page("secret"), trailer=LOCK), "encrypted"),
        (pdf(*[b""] * 1001), "1,000 pages"),
        (b"\x89PNG\r\n\x1a\n....", "an image"),
        (b"\x7fELF" + bytes(100), "binary"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Office"),
        (zipped("notes.txt", "a"), "zip archive"),
        (zipped("word/document.xml", " " * 30_000_000), "20 MB"),
        (zipped("word/document.xml", "<a/>")[:40], "damaged"),
        (b"[" * 100_000 + b"]" * 100_000, "100 levels"),
        (b'{"a":' * 150 + b"1" + b"}" * 150, "100 levels"),
        (b"[" + b"[]," * 600_000 + b"[]]", "values"),
        (b'<?xml version="1.0"?>' + b"<a>" * 1000, "too deeply"),
        (b" \n", "empty"),
        (b"a\n" * 1_000_001, "lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_reason(data, reason):
    with pytest.raises(ToolError, match=reason):
        extract(data, URL)


def test_a_pdf_that_unpacks_without_end_is_refused():
    packer = zlib.compressobj()
    start, more = (packer.compress(bytes(1_000_000)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    with pytest.raises(ToolError, match="200 MB"):
        extract(pdf(start + more * 1000, packed=True), URL)


def test_a_slow_pdf_is_stopped_and_the_next_is_read(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ToolError, match="seconds"):
        patch.setattr(limits, "MAX_PDF_SECONDS", 0.05)
        extract(pdf(b"q Q " * 3_000_000), URL)
    assert extract(pdf(page("fine")), URL).text == "fine\f"


def test_a_word_file_keeps_headings_and_tables():
    word = docx.Document()
    word.add_heading("水揚げ", 1)
    word.add_paragraph("今年は").add_run("豊漁だった。").bold = True
    cells = word.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "網走", "12トン"
    word.save("報告.DOCX")
    document = read_file(Path("報告.DOCX"))
    assert (document.url, document.title) == ("報告.DOCX", "報告")
    assert document.text == "# 水揚げ\n今年は豊漁だった。\n網走 | 12トン"


def test_json_reads_as_lines_without_escapes():
    value = {"office": "気象庁", "text": "晴れ。\n\n夜は雨。", "areas": [{"name": "東京", "temps": [8, 15.5]}]}
    text = extract(json.dumps(value).encode(), URL, "text/html").text
    assert text == "office: 気象庁\ntext: 晴れ。\n夜は雨。\nareas: name: 東京, temps: 8, 15.5"


def test_json_lines_and_broken_json_are_still_read():
    assert extract(b'{"a": 1}\n{"a": 2}\n', "log.jsonl").text == "a: 1\na: 2"
    assert extract(b'{"a": "cut', "log.json").text == '{"a": "cut'


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf_8_sig", "cp932", "utf_16"])
def test_a_table_reads_the_same_however_it_was_saved(separator, encoding):
    saved = '今年の水揚げ\r\n\r\n港|水揚げの量\r\n網走|"1,200"\r\n|\r\n根室|"不漁の\nため休み"\r\n'.replace(
        "|", separator
    )
    text = extract(saved.encode(encoding), "量.CSV").text
    assert (
        text == "[table: 今年の水揚げ]\n| 港 | 水揚げの量 |\n| --- | --- |\n| 網走 | 1,200 |\n| 根室 | 不漁のため休み |"
    )


def test_a_feed_gives_its_entries():
    feed = """<?xml version="1.0" encoding="Shift_JIS"?><rss><channel><title>港だより</title>
    <item><title>初水揚げ</title>
    <link>http://127.0.0.1/1</link><description>&lt;p&gt;鮭が揚がった。&lt;/p&gt;</description>
    </item></channel></rss>"""
    document = extract(feed.encode("cp932"), URL)
    assert (document.title, document.text) == ("港だより", "# 初水揚げ\n鮭が揚がった。")
    assert document.links == ("http://127.0.0.1/1",)


def test_xml_cannot_read_other_files(tmp_path):
    (tmp_path / "private").write_text("private words")
    xml = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e SYSTEM "{tmp_path}/private">]><port id="1">網走&e;</port>'
    assert extract(xml.encode(), URL).text == "port (id=1): 網走"


def test_markdown_loses_its_markup_but_not_its_text():
    text = "---\ntitle: 鮭\n---\n漁期\n====\n**秋**に[網走](http://127.0.0.1/a)で。<img src=x>\n```\n# comment\n```\n"
    document = extract(text.encode(), "メモ.md")
    assert (document.title, document.links) == ("鮭", ("http://127.0.0.1/a",))
    assert document.text == "# 漁期\n秋に網走で。<img src=x>\n#\xa0comment"


def test_hard_wrapped_text_is_joined_but_a_list_is_not():
    first = "Salmon return to the rivers of eastern Hokkaido every autumn, when the"
    text = extract(f"{first}\r\nwater cools.\r\n\r\nmilk\r\neggs".encode(), "notes.txt").text
    assert text == f"{first} water cools.\nmilk\neggs"


def test_only_regular_files_are_opened():
    os.mkfifo("pipe.txt")
    for name, reason in [("pipe.txt", "regular"), (".", "folder"), ("gone.txt", "No such file")]:
        with pytest.raises(ToolError, match=reason):
            read_file(Path(name))


@given(
    st.sampled_from([b"", b"PK\x03\x04", b"<?xml ", b"<rss><item>", b'{"', b"<html>", b"\xff\xfe", b'a,"']),
    st.binary() | st.text().map(str.encode),
    st.sampled_from(["a.txt", "a.md", "a.csv", "a.json", "a.xml", "a.html", URL]),
)
def test_any_bytes_give_printable_text_or_a_reason(start, rest, url):
    with contextlib.suppress(ToolError):
        text = extract(start + rest, url).text
        assert text.strip() and "\x1b" not in text and text.encode()


def test_an_emoji_written_as_two_halves_does_not_spoil_a_feed():
    feed = "<rss><channel><item><title>大漁&#xD83D;&#56351;です&#55176;</title></item></channel></rss>"
    assert extract(feed.encode(), URL).text == "# 大漁です히"


@pytest.mark.parametrize(
    ("start", "text", "encoding", "content_type"),
    [
        ("", "北海道の名産品は鮭です。", "iso2022_jp", "text/plain; charset=ISO-2022-JP"),
        ("", "北京欢迎你", "gbk", "text/plain; charset=gb2312"),
        ("<html><p>", "北海道の名産品は鮭です。", "cp932", ""),
    ],
)
def test_a_page_of_any_content_type_is_decoded_as_a_page(start, text, encoding, content_type):
    assert extract((start + text).encode(encoding), "https://example.test/a", content_type).text == text


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "utf-8"), ("cp932", "Shift_JIS"), ("euc_jp", "EUC-JP")])
def test_a_character_that_was_cut_in_half_costs_only_itself(encoding, name):
    page = "<p>北海道の名産品は鮭です。</p><p>続きを読".encode(encoding)[:-1] + b"</p>"
    assert "北海道の名産品は鮭です。" in extract(page, "https://example.test/a", f"text/html; charset={name}").text


def test_a_page_that_its_declared_encoding_garbles_is_refused():
    with pytest.raises(ToolError, match="encoding"):
        extract("<p>北海道の名産品は鮭です。</p>".encode("cp932"), "https://example.test/a", "text/html; charset=utf-8")


def test_iso_2022_jp_is_read_if_declared_and_is_never_shown_garbled():
    data = "朝市は日曜日に開かれる。".encode("iso2022_jp")
    assert extract(data, "a.txt", "text/plain; charset=iso-2022-jp").text == "朝市は日曜日に開かれる。"
    with pytest.raises(ToolError, match="does not declare"):
        extract(data, "a.txt")
