import docx
import pytest
from zips import saved, zipped

from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.lines import Row, read_lines
from research_agent.documents.readers.numerals import numeral
from research_agent.errors import ToolError

NAMESPACES = (
    'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def read(body, **parts):
    members = {f"word/{name}.xml": f"<{name} {NAMESPACES}>{xml}</{name}>" for name, xml in parts.items()}
    return extract(zipped(members | {"word/document.xml": f"<document {NAMESPACES}>{body}</document>"}), "a.docx")


def r(text, style=""):
    return f"<r><rPr>{style}</rPr><t>{text}</t></r>"


def p(text, style=""):
    return f"<p><pPr>{style}</pPr>{r(text)}</p>"


def m(name, **parts):
    inside = "".join(f"<m:{part}><m:r><m:t>{text}</m:t></m:r></m:{part}>" for part, text in parts.items())
    return f"<m:oMath><m:{name}>{inside}</m:{name}></m:oMath>"


def field(code, result="", form=""):
    shown = f'<r><fldChar fldCharType="separate"/></r>{r(result)}' if result else ""
    start = f'<r><fldChar fldCharType="begin"><ffData>{form}</ffData></fldChar></r>'
    return f'{start}<r><instrText>{code}</instrText></r>{shown}<r><fldChar fldCharType="end"/></r>'


def item(text, level=0, list_id=1):
    return p(text, f'<numPr><ilvl val="{level}"/><numId val="{list_id}"/></numPr>')


def table(*rows):
    cells = ([cell if isinstance(cell, tuple) else (cell, "") for cell in row] for row in rows)
    made = ("".join(f"<tc><tcPr>{style}</tcPr>{p(text)}</tc>" for text, style in row) for row in cells)
    return "<tbl>" + "".join(f"<tr>{row}</tr>" for row in made) + "</tbl>"


RAISED = '<vertAlign val="superscript"/>'
STYLES = '<style styleId="Old"><rPr><strike/></rPr></style><style styleId="Older"><basedOn val="Old"/></style>'


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (r("5", "<strike/>") + r("9"), "9"),
        (r("5", "<dstrike/>") + r("9"), "9"),
        (r("5", '<rStyle val="Older"/>') + r("9"), "9"),
        (r("5", '<rStyle val="Old"/><strike val="0"/>'), "5"),
        (r("5", "<vanish/>") + r("9"), "9"),
        (r("5", '<color val="FFFFFF"/>') + r("9"), "9"),
        (r("5", '<color val="FFFFFF"/><shd fill="000080"/>'), "5"),
        (f"<del><r><delText>5</delText></r></del><moveFrom>{r('6')}</moveFrom><ins>{r('9')}</ins>", "9"),
        (r("9", "<rPrChange><rPr><strike/></rPr></rPrChange>"), "9"),
        (f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{r('入力')}</sdtContent></sdt>", ""),
        (r("10") + r("-", RAISED) + r("12", RAISED), "10^-12"),
        (r("10") + r("4", '<position val="6"/>'), "10^4"),
        (r("人口") + r("1", RAISED) + r("500"), "人口^1 500"),
        (r("30m") + r("2", RAISED), "30m²"),
        (r("1") + m("f", num="2", den="3"), "1 2/3"),
        (m("f", num="a+b", den="2"), "(a+b)/2"),
        (m("sSup", e="2", sup="10"), "2^10"),
        (m("rad", e="16"), "√16"),
        (field(r"EQ \f(2,3)"), " 2/3"),
        (r("20") + r("m", '<rFonts ascii="Symbol"/>') + r("g"), "20μg"),
        ('<r><sym font="Symbol" char="F0B3"/></r>' + r("5"), "≥5"),
        ('<r><sym font="Wingdings" char="F0FE"/></r>', "☑"),
        (field("FORMCHECKBOX", form='<checkBox><default val="0"/><checked/></checkBox>'), "☑"),
        (field("FORMCHECKBOX", form='<checkBox><default val="0"/></checkBox>'), "☐"),
        (
            field("FORMDROPDOWN", form='<ddList><result val="1"/><listEntry val="朝"/><listEntry val="夜"/></ddList>'),
            "夜",
        ),
        (field("REF total", "310"), "310"),
        (f"<r><ruby><rt>{r('さけ')}</rt><rubyBase>{r('鮭')}</rubyBase></ruby></r>", "鮭"),
        (field(r"EQ \* jc2 \o\ad(\s\up 9(さけ),鮭)"), "鮭"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_runs_read_as_word_shows_them(runs, expected):
    assert read(f"<p>{r('値は')}{runs}{r('だ')}</p>", styles=STYLES).text == f"値は{expected}だ"


def test_numbers_count_by_level_and_start_again_where_a_list_says_so():
    levels = [("decimalFullWidth", "第%1条"), ("aiueoFullWidth", "(%2)")]
    design = "".join(
        f'<lvl ilvl="{n}"><start val="1"/><numFmt val="{style}"/><lvlText val="{pattern}"/></lvl>'
        for n, (style, pattern) in enumerate(levels)
    )
    numbering = (
        f'<abstractNum abstractNumId="7">{design}</abstractNum><num numId="1"><abstractNumId val="7"/></num>'
        '<num numId="2"><abstractNumId val="7"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>'
    )
    body = item("目的") + item("甲", 1) + item("乙", 1) + item("範囲") + item("丙", 1) + item("附則", 0, 2)
    expected = ["第１条 目的", "(ア) 甲", "(イ) 乙", "第２条 範囲", "(ア) 丙", "第１条 附則"]
    assert read(body, numbering=numbering).text.split("\n") == expected


@pytest.mark.parametrize(
    ("number", "style", "written"),
    [(114, "japaneseCounting", "百十四"), (49, "upperRoman", "XLIX"), (28, "lowerLetter", "bb"), (3, "iroha", "ハ")],
)
def test_numerals(number, style, written):
    assert numeral(number, style) == written


def test_merged_cells_belong_to_every_row_and_column_that_they_cover():
    down, more, across = '<vMerge val="restart"/>', ("", "<vMerge/>"), '<gridSpan val="2"/>'
    rows = [("便", down), ("運賃", across)], [more, "大人", "小人"], [("朝", down), "900", "450"], [more, "", "300"]
    found = [line.labelled for line in read_lines(read(table(*rows)).text) if isinstance(line, Row)]
    assert found == ["便: 朝 | 運賃 大人: 900 | 運賃 小人: 450", "便: 朝 | 運賃 小人: 300"]


def test_a_footnote_keeps_its_mark_and_one_of_struck_text_goes_with_it():
    marks = '<r><footnoteReference id="4"/></r><r><rPr><strike/></rPr><footnoteReference id="5"/></r>'
    notes = f'<footnote id="4">{p("速報値")}</footnote><footnote id="5">{p("古い注")}</footnote>'
    assert read(f"<p>{r('310')}{marks}</p>", footnotes=notes).text == "310^1\n^1 速報値"


def test_a_text_box_and_an_outline_level_are_read():
    box = f"<p>{r('本文')}<r><pict><txbxContent>{p('囲み')}</txbxContent></pict></r></p>"
    assert read(p("港", '<outlineLvl val="1"/>') + box).text == "## 港\n本文\n囲み"


def test_headers_footers_and_styled_numbers_are_read_and_comments_are_not():
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "2024年2月9日 発行"
    word.sections[0].footer.paragraphs[0].text = "漁港組合"
    word.add_paragraph("洗う", "List Number")
    word.add_comment(word.add_paragraph("焼く", "List Number").runs, "煮るのでは")
    document = extract(saved(word), "a.docx")
    assert document.text == "2024年2月9日 発行\n1. 洗う\n2. 焼く\n漁港組合"
    assert document.published == "2024-02-09"


def test_an_embedded_file_is_named_as_unread():
    assert "embedded" in read(p("別表のとおり") + "<p><r><object/></r></p>").notes[0]


def test_a_cell_that_is_repeated_without_end_is_refused():
    wide = '<gridSpan val="60"/>'
    with pytest.raises(ToolError, match="characters"):
        read(table([("あ" * 100_000, wide), "a"], *[[("", wide + "<vMerge/>"), "a"]] * 20))
