import contextlib
import io
import zipfile
from urllib.parse import quote

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from pdfs import pdf, text

from research_agent.citations.claims import claims_by_block
from research_agent.citations.formats import markdown_of
from research_agent.citations.markdown import parse_report
from research_agent.errors import ToolError

A, B = "https://a.example/x_1?p=1&copy=2", "https://b.example/2"


def cited(data, name):
    blocks = parse_report(markdown_of(data, name)).blocks
    return [(each.text, *each.urls) for own in claims_by_block(blocks) for each in own.values()]


def test_html():
    page = f"""<nav>Home</nav><h1>Farm</h1><script>let a;</script>
    <p>Onions are <a href="{A.replace("&", "&amp;")}">sweet</a>. <span hidden>Buy now.</span></p>
    <div>The *field* is 5 km<sup>2</sup>.<sup><a href="#n">2</a></sup></div>
    <table><tr><th>Crop<th>Season<th>Yield<tr><td rowspan=2>Rice<td>May<td>4 t<sup>2</sup><tr><td>June<td>—</table>
    <footer><h2>References</h2><ol start=2><li id=n><a href="{B}">Survey</a></ol></footer>"""
    assert cited(page.encode(), "a.html") == [
        ("Onions are sweet.", A),
        ("The *field* is 5 km².", B),
        ("Rice / Season: May", B),
        ("Rice / Yield: 4 t", B),
        ("Rice / Season: June", B),
    ]


def test_word_with_raised_numbers_and_a_numbered_source_list():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("畑", 1)
    paragraph = document.add_paragraph("玉ねぎは甘い")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run("。")
    document.add_heading("引用文献", 4)
    for url in (B, A):
        document.add_paragraph(f"農協 {url}", "List Number")
    document.save(file)
    assert cited(file.getvalue(), "a.docx") == [("玉ねぎは甘い。", A)]


def test_html_from_a_word_processor():
    page = f"""<style>.c1{{color:red}}.c3{{vertical-align:super}}</style>
    <p><span class=c1>甘い。</span><span class="c1 c3">1</span>白い<span style="vertical-align: super">1</span>。</p>
    <h4>引用文献</h4><ol><li><a href="https://www.google.com/url?q={quote(A)}&amp;sa=D">農協</a></ol>"""
    assert cited(page.encode(), "a.html") == [("甘い。", A), ("白い。", A)]


def test_word_with_numbers_raised_by_style_or_position_and_a_closing_list():
    document, file = docx.Document(), io.BytesIO()
    document.styles.add_style("Citation", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    paragraph = document.add_paragraph("甘い。")
    paragraph.add_run("1", "Citation")
    paragraph.add_run("白い。")
    paragraph.add_run("2")._r.get_or_add_rPr().append(parse_xml(f'<w:position {nsdecls("w")} w:val="8"/>'))
    for url in (A, B):
        numbering = document.add_paragraph(url)._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId()
        numbering.val = document.styles["List Number"].element.pPr.numPr.numId.val
    document.save(file)
    assert cited(file.getvalue(), "a.docx") == [("甘い。", A), ("白い。", B)]


def test_word_with_footnotes_fields_and_deleted_text():
    space, file = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"', io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr(
            "word/document.xml",
            f"<w:document {space}><w:body><w:p><w:r><w:t>Rice is </w:t></w:r><w:del><w:r><w:t>not </w:t></w:r></w:del>"
            '<w:r><w:t>white.</w:t><w:footnoteReference w:id="4"/></w:r></w:p></w:body></w:document>',
        )
        package.writestr(
            "word/footnotes.xml",
            f'<w:footnotes {space}><w:footnote w:id="4"><w:p><w:r><w:instrText>HYPERLINK "{B}"</w:instrText></w:r>'
            '<w:r><w:t>Survey</w:t><w:fldChar w:fldCharType="end"/></w:r></w:p></w:footnote></w:footnotes>',
        )
    assert cited(file.getvalue(), "a.docx") == [("Rice is white.", B)]


@pytest.mark.parametrize("name", ["a.html", "a.docx", "a.json"])
@given(st.lists(st.sampled_from([*"<>|[]a ", "<td>", "<table>", "<li>", "<ol>", "<a href=#>", "<sup>1", "<!--"])))
def test_any_file_is_read_or_refused(name, parts):
    with contextlib.suppress(ToolError):
        assert isinstance(markdown_of("".join(parts).encode(), name), str)


def linked_pdf(*lines):
    """Each line is a list of pieces, and a piece is words, or words with their address."""
    commands, links = b"", []
    for n, pieces in enumerate(lines):
        x, y = 50, 700 - 15 * n
        for words, url in ((piece, "") if isinstance(piece, str) else piece for piece in pieces):
            end = x + sum(5 if character.isascii() else 10 for character in words)
            commands += text(x, y, words)
            links += [f"<< /Subtype /Link /Rect [{x} {y - 2} {end} {y + 10}] /A << /URI ({url}) >> >>"] if url else []
            x = end
    return pdf(commands, entries=f"/Annots [{' '.join(links)}]")


@pytest.mark.parametrize(
    "pieces",
    [
        ["玉ねぎは甘い。", ("[1]", A)],
        ["玉ねぎは甘い[", ("1", A), "]。"],
        ["玉ねぎは甘い。", ("example.org", A)],
        ["玉ねぎは", ("甘い", A), "。"],
    ],
)
def test_a_pdf_cites_by_its_links(pieces):
    data = linked_pdf([*pieces, "芋は安い。", ("2", B)])
    assert cited(data, "a.pdf") == [("玉ねぎは甘い。", A), ("芋は安い。", B)]


def test_a_pdf_source_list_may_give_its_addresses_only_as_links():
    data = linked_pdf(["玉ねぎは甘い。[2]"], [], ["出典"], [], ["[1] ", ("芋の話", B)], ["[2] ", ("玉ねぎの話", A)])
    assert cited(data, "a.pdf") == [("玉ねぎは甘い。", A)]


def test_a_pdf_link_may_run_over_two_lines():
    opening = "北の台地で育つ玉ねぎは昼と夜の気温の差が大きいために"
    data = linked_pdf([opening, ("糖度が", A)], [("高くなる", A), "。"])
    assert cited(data, "a.pdf") == [(f"{opening}糖度が高くなる。", A)]


def test_a_pdf_with_no_text_is_refused():
    with pytest.raises(ToolError, match="no text"):
        markdown_of(pdf(b""), "a.pdf")


@pytest.mark.parametrize("corners", ["(a) 1 2 3", "1", ""])
def test_a_damaged_pdf_link_does_not_cost_its_page(corners):
    broken = f"/Annots [<< /Subtype /Link /Rect [{corners}] /A << /URI ({B}) >> >>]"
    assert cited(pdf(text(50, 700, "芋は安い。"), entries=broken), "a.pdf") == [("芋は安い。",)]
