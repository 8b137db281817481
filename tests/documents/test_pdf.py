import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import pdf, text

from research_agent.documents.readers import ocr
from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.lines import Row, read_lines
from research_agent.documents.readers.pdf_flow import page_texts
from research_agent.documents.readers.pdf_layout import page_blocks
from research_agent.documents.readers.pdf_lines import Box, Glyph
from research_agent.documents.search.passages import split_passages

SHOWN = text(50, 700, "乗船料は900円です。")
OTHER = text(50, 300, "荷物は200円です。")
PICTURE = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI\nQ\n"
LONG = "港の組合は前の年に集めた漁師の声をもとにして新しい製氷場をどこに置くかを話し合い、"


def read(*pages, **options):
    return extract(pdf(*pages, **options), "a.pdf")


def body(*pages, **options):
    return read(*pages, **options).text.strip()


def rows(*pages):
    return [line.labelled for line in read_lines(body(*pages)) if isinstance(line, Row)]


def rule(x0, y0, x1, y1):
    return f" {x0} {y0} m {x1} {y1} l S\n".encode()


def cells(table, by_column=False, top=700):
    placed = [(c, r, cell) for r, row in enumerate(table) for c, cell in enumerate(row) if cell]
    return b"".join(text(50 + 100 * c, top - 20 * r, cell) for c, r, cell in (sorted(placed) if by_column else placed))


def hexed(value):
    return f"<feff{value.encode('utf_16_be').hex()}>"


@pytest.mark.parametrize(
    ("drawing", "options"),
    [
        (OTHER, {"entries": "/CropBox [0 400 600 800]"}),
        (text(900, 300, "荷物は200円です。"), {}),
        (b"q 0 400 600 400 re W n " + OTHER + b"Q", {}),
        (b"q 3 Tr " + OTHER + b"Q", {}),
        (b"q 1 g " + OTHER + b"Q", {}),
        (b"q /Clear gs " + OTHER + b"Q", {"resources": "/ExtGState << /Clear << /ca 0 >> >>"}),
        (text(50, 300, "荷物は200円です。", 0.1), {}),
        (OTHER + b"1 g 40 290 200 30 re f", {}),
        (b" 40 290 200 30 re f " + OTHER, {}),
        (OTHER + rule(50, 303.5, 135, 303.5), {}),
        (OTHER + b" 50 303 85 0.6 re f", {}),
        (OTHER, {"entries": "/Annots [<< /Subtype /StrikeOut /Rect [50 297 140 310] >>]"}),
        (b"", {"entries": f"/Annots [<< /Subtype /Text /Rect [50 297 60 310] /Contents {hexed('高い')} >>]"}),
        (
            b"/OC /Draft BDC " + OTHER + b"EMC",
            {"resources": "/Properties << /Draft 2 0 R >>", "catalog": "/OCProperties << /D << /OFF [2 0 R] >> >>"},
        ),
    ],
    ids=str.split("cropped outside clipped invisible white clear tiny covered black line bar struck comment layer"),
)
def test_what_no_reader_sees_or_no_longer_holds_is_left_out(drawing, options):
    assert body(SHOWN + drawing, **options) == "乗船料は900円です。"


@pytest.mark.parametrize(
    ("drawing", "options"),
    [
        (b"q 0 0 1 rg 40 290 200 30 re f 1 g " + OTHER + b"Q", {}),
        (b"q 30 280 m 30 340 300 340 300 280 c f 1 g " + OTHER + b"Q", {}),
        (OTHER + rule(50, 298.5, 135, 298.5), {}),
        (OTHER + rule(20, 303.5, 500, 303.5), {}),
        (OTHER + b"/Pale gs 1 1 0 rg 40 290 200 30 re f", {"resources": "/ExtGState << /Pale << /ca 0.3 >> >>"}),
    ],
    ids=["white on blue", "white on a curve", "underlined", "grid line", "highlighted"],
)
def test_what_is_only_decorated_stays(drawing, options):
    assert body(SHOWN + drawing, **options) == "乗船料は900円です。\n荷物は200円です。"


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        (text(50, 700, "菌は10") + text(80, 704, "5", 6) + text(83, 700, "個"), "菌は10^5個"),
        (text(50, 700, "菌は10") + text(83, 700, "個") + text(80, 704, "5", 6), "菌は10^5個"),
        (text(50, 700, "CO") + text(60, 698, "2", 6) + text(63, 700, "の量"), "CO2の量"),
        (text(50, 704, "2", 6) + text(53, 700, "1998年の値"), "2 1998年の値"),
        (text(50, 700, "⻘森と江⼾の⻑い⽇"), "青森と江戸の長い日"),
        (text(50, 700, "上限20") + text(80, 700, "m", font="S") + text(86, 700, "g"), "上限20μg"),
        (text(50, 700, "定員18人") + text(50.4, 700.2, "定員18人"), "定員18人"),
        (text(50, 700, "1100人") + text(50, 650, "1100人"), "1100人\n1100人"),
        (text(80, 700, "7度") + text(75, 700, ".") + text(50, 700, "水温8"), "水温8.7度"),
        (text(50, 650, "次に焼く。") + text(50, 700, "先に洗う。"), "先に洗う。\n次に焼く。"),
        (text(50, 700, "締切は5日9日です。") + rule(80, 703.5, 95, 703.5), "締切は9日です。"),
        (b"q 0 1 -1 0 600 0 cm " + text(50, 500, "水深は35mです。") + b"Q", "水深は35mです。"),
        (b"q -1 0 0 -1 600 800 cm " + text(50, 500, "水深は35mです。") + b"Q", "水深は35mです。"),
        (SHOWN + b"q 0.7 0.7 -0.7 0.7 200 0 cm " + text(200, 100, "DRAFT") + b"Q", "乗船料は900円です。\nDRAFT"),
        (
            text(50, 700, "全体の")
            + text(81, 705, "2", 7)
            + text(81, 696, "3", 7)
            + rule(80.5, 703.5, 85, 703.5)
            + text(86, 700, "です。"),
            "全体の2/3です。",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_reads_as_it_stands_on_the_page(drawing, expected):
    assert body(drawing) == expected


@pytest.mark.parametrize("by_column", [False, True])
def test_a_table_without_rules_keeps_its_blank_cells(by_column):
    table = [["魚", "春", "夏", "秋"], ["鮭", "", "", "310"], ["鱈", "45", "12", "80"], ["蟹", "", "66", ""]]
    assert rows(cells(table, by_column)) == ["魚: 鮭 | 秋: 310", "魚: 鱈 | 春: 45 | 夏: 12 | 秋: 80", "魚: 蟹 | 夏: 66"]


def test_a_label_between_two_rows_and_a_wrapped_cell_join_their_rows():
    drawing = cells([["港", "船", "積荷"]]) + text(50, 670, "網走") + text(150, 680, "北星丸") + text(250, 680, "鮭")
    drawing += text(150, 660, "白鳥丸") + text(250, 660, "冷凍した") + text(250, 648, "帆立")
    drawing += cells([["根室", "大和丸", "昆布"]], top=628)
    assert rows(drawing)[:2] == ["港: 網走 | 船: 北星丸 | 積荷: 鮭", "港: 網走 | 船: 白鳥丸 | 積荷: 冷凍した帆立"]


def test_a_merged_cell_of_a_ruled_table_belongs_to_each_row():
    drawing = cells([["便", "席", "運賃"], ["朝", "一等", "3000"], ["", "二等", "1800"], ["夜", "一等", ""]])
    drawing += b"".join(rule(x, 635, x, 715) for x in (45, 145, 245, 345))
    drawing += b"".join(rule(145 if y == 675 else 45, y, 345, y) for y in (635, 655, 675, 695, 715))
    assert rows(drawing) == ["便: 朝 | 席: 一等 | 運賃: 3000", "便: 朝 | 席: 二等 | 運賃: 1800", "便: 夜 | 席: 一等"]


def test_rows_of_figures_with_no_rules_between_them_stay_apart():
    drawing = cells([["港", "隻数"], ["網走", "31"], ["根室", "58"]]) + rule(145, 655, 145, 715)
    drawing += b"".join(rule(45, y, 245, y) for y in (655, 695, 715))
    assert rows(drawing) == ["港: 網走 | 隻数: 31", "港: 根室 | 隻数: 58"]


def test_two_columns_of_prose_are_no_table():
    left, right = "左の段の文章はこのように続いてい", "右の段の文章もこのように続いてい"
    drawing = b"".join(text(x, 700 - 15 * n, line) for x, line in ((50, left), (300, right)) for n in range(4))
    assert body(drawing) == left * 4 + right * 4


def test_a_table_gets_its_header_again_on_the_next_page():
    first = cells([["港", "隻数", "人数"], ["網走", "31", "90"], ["根室", "58", "140"]], top=200)
    assert rows(first, cells([["稚内", "22", "61"], ["紋別", "17", "40"]]))[-2] == "港: 稚内 | 隻数: 22 | 人数: 61"


def test_a_sentence_is_finished_on_its_page_and_a_running_header_is_read_once():
    bodies = [text(50, 120, LONG), text(50, 700, "北の岸壁に決めた。工事は春に始まる。"), text(50, 700, "以上。")]
    pages = [text(50, 770, "漁港だより", 8) + each + text(300, 30, str(n), 8) for n, each in enumerate(bodies, 1)]
    assert body(*pages) == f"漁港だより\n{LONG}北の岸壁に決めた。\f工事は春に始まる。\f以上。"


def test_top_lines_that_differ_in_a_figure_are_no_running_header():
    pages = [text(50, 770, f"請求額 {amount} 円") + SHOWN for amount in (400, 900, 700)]
    assert body(*pages).count("請求額") == 3


def test_larger_lines_are_the_headings_above_a_passage():
    drawing = (
        text(50, 700, "臨時職員", 16) + text(50, 660, "休暇", 13) + text(50, 630, "休暇は年に6日まで取ることができる。")
    )
    assert split_passages(read(drawing))[0].heading == "臨時職員 > 休暇"


def test_form_values_follow_their_labels():
    fields = [
        f"/FT /Tx /V {hexed('北星丸')} /Rect [100 697 200 711]",
        "/FT /Btn /V /Yes /AS /Yes /Rect [38 647 48 661]",
        "/FT /Btn /V /Off /Rect [38 597 48 611]",
        f"/FT /Ch /V (b) /Opt [[(a) (Abashiri)] [(b) {hexed('根室')}]] /Rect [100 547 200 561]",
        "/FT /Tx /Ff 8192 /V (password) /Rect [100 497 200 511]",
    ]
    labels = text(50, 700, "船名") + text(50, 650, "保険") + text(50, 600, "無線") + text(50, 550, "母港")
    annotations = "".join(f"<< /Subtype /Widget {field} >>" for field in fields)
    assert body(labels, entries=f"/Annots [{annotations}]") == "船名 北星丸\n☑ 保険\n☐ 無線\n母港 根室"


def test_a_character_that_cannot_be_decoded_leaves_a_mark_and_a_note():
    document = read(text(50, 700, "運賃は") + text(80, 700, "\x01", font="E") + text(86, 700, "円です。"))
    assert document.text.strip() == "運賃は\ufffd円です。"
    assert "decoded" in document.notes[0]


def test_without_ocr_the_scanned_pages_and_the_extra_are_named(monkeypatch, cli, tmp_path):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    (tmp_path / "a.pdf").write_bytes(pdf(SHOWN, PICTURE, PICTURE, b"", PICTURE))
    result = cli("read", str(tmp_path / "a.pdf"))
    assert "900円" in result.out
    assert "2-3, 5" in result.err
    assert "[ocr]" in result.err


def test_the_invisible_text_of_a_scan_is_read_and_marked():
    assert body(PICTURE + b"3 Tr " + SHOWN) == "[OCR]\n乗船料は900円です。"


@pytest.mark.parametrize(
    ("line", "published"),
    [("令和6年2月9日 発行", "2024-02-09"), ("Published: 9 May 2023", "2023-05-09"), ("2024年2月9日", None)],
)
def test_only_a_stated_date_of_publication_counts(line, published):
    document = read(text(50, 750, line) + SHOWN, trailer="/Info << /CreationDate (D:20200101) >>")
    assert document.published == published


def test_links_are_kept():
    link = "/Annots [<< /Subtype /Link /Rect [0 0 9 9] /A << /URI (https://example.com/a) >> >>]"
    assert read(SHOWN, entries=link).links == ("https://example.com/a",)


PLACES = st.integers(0, 12).map(lambda n: 9 * n)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from("1a魚 。"), PLACES, PLACES, st.sampled_from([0, 6, 10]), st.sampled_from([0, 0, 90])),
        max_size=40,
    ),
    st.lists(st.tuples(PLACES, PLACES, PLACES, st.booleans()), max_size=10),
)
def test_any_glyphs_and_rules_are_laid_out(placed, ruled):
    glyphs = [Glyph(each, x, y, x + size, y + size, n, turn) for n, (each, x, y, size, turn) in enumerate(placed)]
    strokes = [Box(x, y, x + length * across, y + length * (not across)) for x, y, length, across in ruled]
    [laid_out] = page_texts([page_blocks(glyphs, strokes, Box(0, 0, 600, 800))], {})
    assert ("魚" in laid_out) <= any(glyph.text == "魚" for glyph in glyphs)
    if not strokes:
        assert ("魚" in laid_out) == any(glyph.text == "魚" for glyph in glyphs)


def test_a_page_whose_text_is_all_covered_is_named(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    covered = text(50, 300, LONG) + b"1 g 0 0 600 800 re f"
    assert "not read: 2." in read(SHOWN, covered).notes[0]


def test_a_slanted_watermark_is_no_heading():
    mark = b"q 0.7 0.7 -0.7 0.7 200 0 cm " + text(200, 100, "社外秘", 60) + b"Q"
    document = read(text(50, 740, "運賃", 16) + SHOWN + mark, OTHER + mark)
    assert {passage.heading for passage in split_passages(document)} == {"運賃"}


def test_figures_that_stand_close_to_their_names_are_a_column():
    table = [("港", "鮭", "鱈"), ("網走港", "120", "45"), ("根室港", "310", "12")]
    drawing = b"".join(
        text(x, 700 - 18 * n, cell) for n, row in enumerate(table) for x, cell in zip((50, 92, 130), row, strict=True)
    )
    assert rows(drawing) == ["港: 網走港 | 鮭: 120 | 鱈: 45", "港: 根室港 | 鮭: 310 | 鱈: 12"]
