import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import Row, body_line, one_line, read_lines
from research_agent.errors import ToolError

CLEAN = ["港: 網走 | 鮭: 120", "港: 根室 | 昆布: 35"]


def meaning(text):
    return [line.labelled if isinstance(line, Row) else line for line in read_lines(text)]


def of_grid(*rows):
    return meaning("\n".join(table_lines([row.split(",") for row in rows])))


def of_html(rows):
    return meaning(extract(f"<table>{rows}</table>".encode(), "a.html").text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "港,鮭,昆布\n網走,120,\n根室,,35"),
        ("a.csv", ',水揚げ表,,\n,令和7年4月1日現在,,(単位:トン)\n\n,港,鮭,昆布\n,網走,="120",\n,,,\n,根室,,35\n'),
        ("a.txt", "港\t鮭\t昆布\n網走\t120\t\n根室\t\t35"),
        ("a.txt", "| 港 | 鮭 | 昆布 |\n|---|---|---|\n| 網走 | 120 | |\n| 根室 | | 35 |"),
        ("a.txt", "┌─┬─┬─┐\n│港│鮭│昆布│\n├─┼─┼─┤\n│網走│120│ │\n│根室│ │35│\n└─┴─┴─┘"),
        ("a.txt", "+--+--+--+\n| 港 | 鮭 | 昆布 |\n+==+==+==+\n| 網走 | 120 | |\n+--+--+--+\n| 根室 | | 35 |"),
        ("a.md", "港|鮭|昆布\n-|-|-\n網走|**120**|\n根室|~~30~~|35"),
        ("a.html", "<table><tr><td>港<td>鮭<td>昆布<tr><td>網走<td>120<td><tr><td>根室<td hidden>9<td>35</table>"),
    ],
)
def test_a_blank_cell_keeps_its_place_in_every_format(name, text):
    assert meaning(extract(text.encode(), name).text) == CLEAN


def test_like_records_in_json_are_a_table():
    records = [{"港": "網走", "鮭": 120}, {"港": "根室", "鮭": None}, {"港": "釧路", "鮭": 8}]
    text = extract(json.dumps({"data": records}).encode(), "a.json").text
    assert text == "[table: data]\n| 港 | 鮭 |\n| --- | --- |\n| 網走 | 120 |\n| 根室 |  |\n| 釧路 | 8 |"


@pytest.mark.parametrize("top", ["町,人口,人口,世帯", "町,人口,,世帯"])
def test_a_header_of_two_rows_names_each_column(top):
    assert of_grid(top, ",男,女,", "青葉,10,12,7") == ["町: 青葉 | 人口 男: 10 | 人口 女: 12 | 世帯: 7"]


def test_years_can_name_columns():
    assert of_grid("町,2023,2024年", "青葉,10,12") == ["町: 青葉 | 2023: 10 | 2024年: 12"]


def test_names_beside_values_have_no_header():
    assert of_grid("名称,青葉園", "電話,01-23", "料金,600円") == ["名称 | 青葉園", "電話 | 01-23", "料金 | 600円"]


def test_tables_below_each_other_and_their_notes_stay_apart():
    found = of_grid("港,鮭", "網走,120", "※速報値", "", "市場,入荷", "札幌,40")
    assert found == ["港: 網走 | 鮭: 120", "※速報値", "市場: 札幌 | 入荷: 40"]


def test_merged_cells_belong_to_every_row_and_column_that_they_cover():
    found = of_html(
        "<tr><th rowspan=2>施設<th colspan=2>料金<tr><th>昼<th>夜"
        "<tr><td rowspan=0>プール<td>600円<td>800円<tr><td colspan=99>無料"
    )
    assert found == ["施設: プール | 料金 昼: 600円 | 料金 夜: 800円", "施設: プール | 料金 昼: 無料 | 料金 夜: 無料"]


def test_a_label_across_the_table_belongs_to_the_rows_under_it():
    rows = "<tr><th>区分<th>料金<tr><th colspan=2>夏<tr><td>大人<td>600<tr><th colspan=2>冬<tr><td>大人<td>900"
    assert of_html(rows) == ["夏 | 区分: 大人 | 料金: 600", "冬 | 区分: 大人 | 料金: 900"]


def test_a_row_of_like_answers_is_no_label():
    assert of_grid("朝,昼,夜", "有,有,有", "無,有,無") == ["朝: 有 | 昼: 有 | 夜: 有", "朝: 無 | 昼: 有 | 夜: 無"]


def test_a_picture_or_a_tick_is_a_cells_value():
    rows = "<tr><th>品<th>卵<th>確認<tr><td>パン<img alt=写真><td><img alt=不使用><td><input type=checkbox checked>"
    assert of_html(rows) == ["品: パン | 卵: 不使用 | 確認: ☑"]


def test_merged_cells_cannot_blow_a_page_up():
    with pytest.raises(ToolError, match="cells"):
        of_html("<tr><th>a<th>b<tr>" + "<td colspan=1000 rowspan=0>x" * 50 + "<tr>" * 100)


def test_text_that_looks_like_a_table_or_mark_stays_text():
    lines = [body_line(line) for line in ("| a | b |", "| --- | --- |", "| 1 | 2 |", "[sheet: x]")]
    assert list(read_lines("\n".join(lines))) == lines


@given(st.lists(st.lists(st.text("a|\\ 鮭\n", max_size=4), min_size=2, max_size=2), min_size=1, max_size=5))
def test_any_cells_are_read_back_as_written(rows):
    rows = [[f"r{n}", *map(one_line, row)] for n, row in enumerate(rows)]
    text = "\n".join(table_lines([["x", "y", "z"], *rows], header_rows=1))
    assert [row.cells for row in read_lines(text)] == rows


def test_the_fields_above_a_form_are_no_part_of_its_header():
    assert of_grid("漁協 北支所,,担当 山田", "", "港,鮭,昆布", "網走,120,", "根室,,35") == CLEAN


def test_a_header_that_is_repeated_is_no_row():
    assert of_grid("港,鮭,昆布", "網走,120,", "港,鮭,昆布", "根室,,35") == CLEAN
    assert len(of_grid("有,無", "無,有", "有,無")) == 2


def test_a_label_alone_in_its_row_belongs_to_the_rows_under_it_if_their_names_repeat():
    assert of_grid("区分,料金", "夏,", "大人,600", "冬,", "大人,900") == [
        "夏 | 区分: 大人 | 料金: 600",
        "冬 | 区分: 大人 | 料金: 900",
    ]
    assert of_grid("港,鮭", "稚内,", "網走,120", "根室,", "釧路,8")[:2] == ["港: 稚内", "港: 網走 | 鮭: 120"]


@pytest.mark.parametrize("marks", [["部長", "", "課長", ""], ["", "新", "", "旧"], ["101", "", "103", ""]])
def test_a_first_column_that_only_has_gaps_is_not_filled(marks):
    found = of_grid("印,品,値", *(f"{mark},魚{n},{n}" for n, mark in enumerate(marks)))
    assert [row.startswith("印") for row in found] == list(map(bool, marks))
