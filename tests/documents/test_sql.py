from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.grids import table_lines
from research_agent.documents.readers.lines import read_lines
from research_agent.documents.search.index import LocalIndex
from research_agent.documents.tables import database
from research_agent.documents.tables.database import Tables
from research_agent.errors import ToolError
from research_agent.types import Document

CATCH = '水揚げ(単位:トン)\n\n港,量,前年差\n網走,"1,200",▲350\n根室,980,12\n釧路,"10,050",-\n合計,"12,230",▲338\n'


@pytest.fixture
def tables():
    return Tables([extract(CATCH.encode(), "水揚げ.csv")])


def rows(tables, sql):
    return [row.cells for row in read_lines(tables.query(sql)[0].text)]


def stored(*cells):
    text = "\n".join(table_lines([["n", "v"], *(["x", cell] for cell in cells)], header_rows=1))
    return [row[1] for row in rows(Tables([Document("a", "a", text)]), "SELECT * FROM t1")]


def test_a_result_is_cited_to_its_file_with_the_query_and_the_tables_title(tables):
    [passage] = tables.query("SELECT 港, 量 FROM t1 ORDER BY 量 DESC LIMIT 2;")
    assert passage.url == "水揚げ.csv"
    assert passage.text.split("\n") == [
        "[table: SQL: SELECT 港, 量 FROM t1 ORDER BY 量 DESC LIMIT 2 "
        "(水揚げ(単位:トン); rows of totals are not in t1 but in t1_totals: '合計')]",
        *("| 港 | 量 |", "| --- | --- |", "| 釧路 | 10050 |", "| 網走 | 1200 |"),
    ]


def test_a_row_of_totals_is_not_counted_twice(tables):
    assert rows(tables, 'SELECT sum("量"), sum(前年差), median(量), max(量) / 4 FROM t1') == [
        ["12230", "-338", "1200", "2512.5"]
    ]
    assert rows(tables, "SELECT 量 FROM t1_totals") == [["12230"]]
    assert "t1_totals" in tables.describe()


@pytest.mark.parametrize("label", ["合\u3000計", "食費小計", "東北 計", "合計(税込)", "平均", "Total"])
def test_a_total_is_known_by_its_label_in_whichever_column(label):
    text = f"番号,区分,品名,金額\n1,A,時計,10\n2,B,体温計,20\n,,{label},30\n"
    assert rows(Tables([extract(text.encode(), "a.csv")]), "SELECT sum(金額) FROM t1") == [["30"]]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["１，２００円", "¥300", "△5円", "(40)"], ["1200", "300", "-5", "-40"]),
        (["4万8200人", "1.5億人", "1,235千人", "約30人※1"], ["48200", "150000000", "1235000", "30"]),
        (["7.5%", "-", "0.1%"], ["7.5", "", "0.1"]),
        (["1,5", "1.234,25"], ["1.5", "1234.25"]),
        (["5.224.614", "553.407"], ["5224614", "553407"]),
        (["83 424,44", "9 645,64"], ["83424.44", "9645.64"]),
        (["1兆2千億円", "3千5百万円"], ["1200000000000", "35000000"]),
        (["$1.2 million", "$900"], ["1200000", "900"]),
        (["令和6年4月1日", "2024/12/3", "1964-10-10"], ["2024-04-01", "2024-12-03", "1964-10-10"]),
        (["R6.4.1", "H31/4/30", "大正9年 10月 1日"], ["2024-04-01", "2019-04-30", "1920-10-01"]),
        (["2024/4/1 9:00", "2024/12/1 10:30:05"], ["2024-04-01 09:00", "2024-12-01 10:30:05"]),
        (["2024年4月", "令和6年12月"], ["2024-04", "2024-12"]),
        (["S1-2-3", "H2-1-4"], ["S1-2-3", "H2-1-4"]),
        (["東\u3000京\u3000都", "〃", "山田 太郎", "同上"], ["東京都", "東京都", "山田 太郎", "山田 太郎"]),
        (["31/01/2024", "01/02/2024", "3 Mar 2024"], ["2024-01-31", "2024-02-01", "2024-03-03"]),
        (["01/02/2024", "03/04/2024"], ["01/02/2024", "03/04/2024"]),
        (["007", "120", "121", "122", "123"], ["007", "120", "121", "122", "123"]),
        (["2kg", "500g"], ["2kg", "500g"]),
        (["10^6", "3〜5"], ["10^6", "3〜5"]),
    ],
)
def test_cells_are_stored_as_the_values_that_they_show(cells, values):
    assert stored(*cells) == values


@given(st.lists(st.integers(-(10**12), 10**12), min_size=2, max_size=5))
def test_any_number_survives_its_separators_and_sign(numbers):
    assert stored(*(f"{number:,}".replace("-", "▲") for number in numbers)) == list(map(str, numbers))


def test_a_cell_that_is_no_number_is_named_with_the_result():
    tables = Tables([extract("港,量\na,1\nb,2\nc,3\nd,4\ne,調査中\n".encode(), "a.csv")])
    assert "調査中" in tables.query("SELECT sum(量) FROM t1")[0].text


@pytest.mark.parametrize(
    ("cells", "is_warned"),
    [("2kg 1,200g 3kg", True), ("1,200 未定 980", True), ("007 120 121", False), ("a b 3", False)],
)
def test_amounts_that_stay_text_are_not_added_without_a_word(cells, is_warned):
    text = "\n".join(table_lines([["n", "v"], *(["x", cell] for cell in cells.split())], header_rows=1))
    [result] = Tables([Document("a", "a", text)]).query("SELECT sum(v) FROM t1")
    assert ("sums and order are wrong" in result.text) == is_warned


def test_a_median_of_too_many_values_is_refused(tables, monkeypatch):
    monkeypatch.setattr(database, "_MAX_MEDIAN_VALUES", 5)
    with pytest.raises(ToolError, match="too big"):
        tables.query("SELECT median(a.量) FROM t1 a, t1 b")


def test_a_join_is_cited_to_both_files(tables):
    tables.add(extract("港,地方\n網走,オホーツク\n根室,道東\n釧路,道東\n".encode(), "地方.csv"))
    found = tables.query("SELECT sum(量) FROM t1 JOIN t2 USING (港) WHERE 地方 = '道東'")
    assert {passage.url for passage in found} == {"水揚げ.csv", "地方.csv"}
    assert found[0].text.endswith("| 11030 |")


def test_a_table_over_two_pages_is_one_table():
    page = "\n".join(table_lines([["港", "量"], ["網走", "1"], ["根室", "2"]]))
    assert rows(Tables([Document("a.pdf", "a", f"{page}\f{page}")]), "SELECT sum(量) FROM t1") == [["6"]]


@pytest.mark.parametrize(
    "sql",
    [
        *("DROP TABLE t1", "DELETE FROM t1", "SELECT 1 FROM t1; DELETE FROM t1", "ATTACH 'copy.db' AS other"),
        *("VACUUM INTO 'copy.db'", "PRAGMA user_version = 3", "SELECT load_extension('x') FROM t1", "SELECT 42"),
        *('SELECT sum("数量") FROM t1', "SELECT zeroblob(1000000000) FROM t1", "", "SELECT '\0' FROM t1"),
    ],
)
def test_only_a_sound_select_runs(tables, sql):
    with pytest.raises(ToolError):
        tables.query(sql)
    assert rows(tables, "SELECT count(*) FROM t1") == [["3"]]
    assert not Path("copy.db").exists()


def test_an_endless_query_is_stopped(tables, monkeypatch):
    monkeypatch.setattr(database, "MAX_SECONDS", 0.05)
    with pytest.raises(ToolError, match="stopped"):
        tables.query("WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n, t1")


def test_a_long_result_says_that_it_is_cut(tables):
    assert "only the first 100 rows" in tables.query("SELECT a.港 FROM t1 a, t1 b, t1 c, t1 d, t1 e")[0].text


def test_the_tables_of_a_folder_are_described_best_first():
    Path("docs").mkdir()
    for name, text in [("a.csv", "町,人口\n青葉,10\n白浜,20\n"), ("b.csv", CATCH), ("c.txt", "港の話。")]:
        Path("docs", name).write_text(text, "utf-8")
    index = LocalIndex(Path("home"), ["docs"])
    index.refresh()
    assert [document.url for document in index.documents_with_tables("網走", limit=1)] == ["docs/b.csv"]
    described = Tables(index.documents_with_tables("")).describe("港ごとの量")
    assert described.index("t2: 3 rows") < described.index("t1: 2 rows")
    index.close()


def of_csv(*lines):
    return Tables([extract("\n".join(lines).encode(), "a.csv")])


@pytest.mark.parametrize("label", ["{}計", "{}地方計(速報)", "{} Total", "Subtotal: {}"])
@pytest.mark.parametrize("order", [1, -1])
def test_subtotals_with_names_of_their_own_are_known_by_adding_up(label, order):
    north, east, west = (label.format(name) for name in ("道北", "道東", "道南"))
    lines = ["稚内,10,5%", "留萌,25,7%", f"{north},35,6%", "根室,40,1%", "釧路,2,3%", f"{east},42,2%"]
    tables = of_csv("港,量,率", *[*lines, "函館,8,4%", f"{west},8,4%"][::order])
    assert rows(tables, "SELECT sum(量), count(*) FROM t1") == [["85", "5"]]
    assert rows(tables, "SELECT sum(量) FROM t1_totals") == [["85"]]


def test_a_total_is_found_after_several_labels():
    lines = [f"北,{town},{sex},{n}" for town in "ab" for sex, n in (("総数", 30), ("男", 10), ("女", 20))]
    assert rows(of_csv("県,町,性別,人口", *lines), "SELECT sum(人口) FROM t1") == [["60"]]


@pytest.mark.parametrize(
    ("lines", "total", "remark"),
    [
        (["傘,10", "靴,20", "時計,30", "鞄,5"], "65", "if they are subtotals: '時計'"),
        (["根室,10", "釧路,20", "道東計,45"], "75", "if they are subtotals: '道東計'"),
        (["道内,10", "全国,20", "海外,5"], "15", "in t1_totals: '全国'"),
    ],
)
def test_a_row_that_may_or_may_not_be_a_total_is_named_with_the_result(lines, total, remark):
    [result] = of_csv("名,額", *lines).query("SELECT sum(額) FROM t1")
    assert result.text.endswith(f"| {total} |")
    assert remark in result.text


@pytest.mark.parametrize("condition", ["= '高崎屋'", "= '髙﨑屋'", "LIKE '%高﨑%'", "IN ('高崎屋', 'x')"])
@pytest.mark.parametrize("written", ["髙﨑屋", "高崎屋"])
def test_a_name_matches_across_variant_kanji_and_is_shown_as_written(written, condition):
    tables = of_csv("舊名,額", f"{written},10", "山田屋,20")
    assert rows(tables, f'SELECT * FROM t1 WHERE "舊名" {condition}') == [[written, "10"]]


def test_spellings_that_are_counted_as_one_are_all_shown():
    tables = of_csv("名,額", "髙橋,10", "高橋,20")
    assert rows(tables, "SELECT 名, sum(額) FROM t1 GROUP BY 名") == [["髙橋 / 高橋", "30"]]
