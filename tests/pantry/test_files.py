import csv
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font
from stocked import EXAMPLE, amounts

from research_agent.pantry import importing, sheets
from research_agent.pantry.items import Item, tidied

CLEAN = EXAMPLE.read_text(encoding="utf-8")
HEADER, BODY = CLEAN.split("\n", 1)
TYPED = CLEAN.replace("2024-10-10,10", "R6.10.10,10.0").replace("2024-11-11,20", "45607,２０")


def read_stock(path):
    return importing.read_stock(path, date(2024, 10, 1))


def put(content, name="stock.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "cp932": TYPED.replace("\n", "\r\n").encode("cp932"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "title and total": f"在庫表,,\n,,\n{CLEAN},,,,\n合計,,,,,,60\n※10月現在\n",
    "no header": BODY,
    "title without header": f"在庫表\n{BODY}",
    "header twice": CLEAN.replace("zzz", f"{HEADER}\nzzz"),
    "header sorted to the end": f"{BODY}{HEADER}\n",
    "synonyms": f"商品ID,カテゴリー,製造元,商品名,保管場所,消費期限,在庫数（個）\n{BODY}",
    "field names": f"Id,CATEGORY,Manufacturer,Product,Location,Expires On,Amount\n{BODY}",
    "reversed": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    "ditto": CLEAN.replace("yyy,ごはん,カトウ食品", "yyy,〃,同上"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(form):
    assert read_stock(put(SAVED[form])).items == read_stock(EXAMPLE).items


def test_a_workbook_with_a_title_merged_cells_and_several_sheets():
    book = openpyxl.Workbook()
    for row in (
        ["在庫"],
        [],
        ["分類", "品名", "期限", "数"],
        ["乾物", "海苔", datetime(2025, 1, 2), 2.0],
        [None, "昆布", None, 1],
    ):
        book.active.append(row)
    book.active.merge_cells("A4:A5")
    book.create_sheet("メモ").append(["買い物は土曜"])
    fridge = book.create_sheet("冷蔵庫")
    fridge.append(["品名", "数量"])
    fridge.append(["卵", 6])
    book.save("stock.xlsx")
    stock = read_stock(Path("stock.xlsx"))
    assert [(item.category, item.product, item.expires_on, item.amount) for item in stock.items] == [
        ("乾物", "海苔", "2025-01-02", 2),
        ("乾物", "昆布", None, 1),
        ("", "卵", None, 6),
    ]
    assert "Skipped sheet メモ" in stock.notes[0]


def test_without_ids_importing_twice_doubles_nothing_and_all_that_is_left_out_is_named(cli):
    file = put('品名,数量,メモ\n卵,6,特売\n米,"1,000",\n卵,4,\n')
    first = cli("pantry", "import", file)
    assert "メモ" in first.err
    assert "Added row 4 to row 2" in first.err
    assert cli("pantry", "import", file, "--json").json["unchanged"] == 2
    assert list(amounts(cli).values()) == [10, 1000]


def test_an_update_keeps_the_fields_that_the_file_lacks_and_can_be_undone(cli):
    cli("pantry", "import", EXAMPLE)
    updated = cli("pantry", "import", put("ID,品名,数量\nzzz,豚汁,5\n"))
    assert "豚汁 (zzz, 押入れ): 30 → 5, 品名 いつもと違うみそ汁 → 豚汁" in updated.out
    assert amounts(cli, "とんじる") == {"zzz": 5}
    cli("pantry", "undo")
    assert amounts(cli, "いつも") == {"zzz": 30}


def test_one_date_settles_the_order_of_its_column():
    stock = read_stock(put("name,qty,best before\nTea,1,01/02/2025\nJam,1,25/12/2024\n"))
    assert stock.items[0].expires_on == "2025-02-01"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (CLEAN.replace(",30", ",たくさん"), ["row 4", "たくさん"]),
        (CLEAN.replace(",30", ",-3"), ["row 4", "negative"]),
        (CLEAN.replace(",30", ",1,000"), ["row 4", "more cells"]),
        (CLEAN.replace(",20\n", ",\n").replace("12-12", "02-30"), ["row 3", "empty", "row 4", "2024-02-30"]),
        (CLEAN.replace("yyy", "xxx"), ["row 3", "also on row 2"]),
        (CLEAN.replace("いつもと違うみそ汁", ""), ["row 4", "品名"]),
        (CLEAN.replace("yyy", '"yyy'), ["Row 3", "quotation"]),
        (BODY.replace(",10\n", ",少し\n"), ["row 1", "少し"]),
        (CLEAN.replace("数量", "値段"), ["数量", "値段"]),
        ("品名,数量,使用数\n海苔,5,2\n", ["数量, 使用数"]),
        ("品名,数量(4月),数量(5月)\n海苔,5,2\n", ["数量(4月), 数量(5月)"]),
        ("品名,数量,残り\n海苔,5,120\n", ["数量, 残り"]),
        ("品名,数量,単位\n海苔,5g,袋\n", ["row 2", "5g"]),
        ("買い物メモ\n品名,数量\n海苔,5\n", ["title is 買い物メモ"]),
        ("", ["empty"]),
        (b"PK\x03\x04 cut off", ["not a readable"]),
        (b"\xd0\xcf\x11\xe0", [".xls"]),
    ],
)
def test_a_bad_file_is_explained_and_imports_nothing(cli, content, named):
    refused = cli("pantry", "import", put(content))
    assert refused.code == 1
    assert [text for text in named if text not in refused.err] == []
    assert amounts(cli) == {}


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_a_file_past_a_limit_is_refused(cli, monkeypatch, limit):
    sheets.export_items(read_stock(EXAMPLE).items, Path("big.xlsx"))
    monkeypatch.setattr(sheets, limit, 2)
    assert " than " in cli("pantry", "import", "big.xlsx").err


def test_a_formula_is_exported_as_text(cli):
    cli("pantry", "add", "=1+1", "--maker", "@home", "--id", "007")
    for name in ("out.csv", "out.xlsx"):
        assert cli("pantry", "export", name).code == 0
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(Path("out.csv").read_text("utf-8").splitlines()))[1][2:4] == ["'@home", "'=1+1"]
    row = openpyxl.load_workbook("out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in (row[0], row[3])] == [("007", "s"), ("=1+1", "s")]


def test_a_failed_export_leaves_the_file_alone(cli):
    assert cli("pantry", "export", put(CLEAN)).code == 1  # meant to be an import
    assert Path("stock.csv").read_text("utf-8") == CLEAN
    assert cli("pantry", "export", "out.pdf").code == 2
    assert "Cannot write" in cli("pantry", "export", "stock.csv/out.csv").err


TEXTS = st.text("ab 0'\"=+-@,;\t\n#味そ🍙", max_size=6) | st.sampled_from(
    ["合計", "品名", "数量", "2024-01-01", "#N/A"]
)
AMOUNTS = st.integers(0, 10**9) | st.sampled_from([0.5, 1 / 3, 1.125, 0.00001])
UNITS = st.sampled_from(["", "kg", "個", "ロール"])
DAYS = st.none() | st.dates(datetime(1950, 1, 1).date(), datetime(2199, 1, 1).date()).map(str)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS.filter(str.strip), TEXTS, DAYS, AMOUNTS, UNITS, AMOUNTS), max_size=4))
def test_an_export_imports_as_it_was(name, rows):
    items = [tidied(Item(f"0{number}", *row)) for number, row in enumerate(rows)]
    sheets.export_items(items, Path(name))
    assert read_stock(Path(name)).items == items


def facts(path, *fields):
    return [tuple(getattr(item, name) for name in ("product", *fields)) for item in read_stock(path).items]


def workbook(**rows_of):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in rows_of.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row.split(",") if isinstance(row, str) else row)
    return book


def saved(book):
    book.save("stock.xlsx")
    return Path("stock.xlsx")


@pytest.mark.parametrize(
    "text",
    [
        "品名,数量,消費数,残数\n海苔,5,3,2\n",
        "品名,個数（目標）,個数（今）\n海苔,5,2\n",
        "品名,数量,在庫\n海苔,2,あり\n",
        "品名,数量,残り(日)\n海苔,2,1\n",
        "No,品名,数量,済\n1,海苔,2,FALSE\n2,,,FALSE\n",
        "品名,数量,使用済み\n海苔,2,☐\n昆布,1,☑\n",
        "品名,数量\n例）昆布,1\n海苔,2\n■買うもの\n塩,1\n",
    ],
)
def test_only_what_is_in_the_house_is_stock(text):
    assert facts(put(text), "amount") == [("海苔", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "品名,数量\n■棚\n海苔,1\n塩,1\n物置\n水,1\n",
        "【棚】\n品名,数量\n海苔,1\n塩,1\n【物置】\n品名,数量\n水,1\n",
        "場所,品名,数量\n棚,海苔,1\n,塩,1\n物置,水,1\n",
    ],
)
def test_a_place_written_once_holds_for_its_rows(text):
    assert facts(put(text), "location") == [("海苔", "棚"), ("塩", "棚"), ("水", "物置")]


def test_a_unit_may_stand_in_the_cell_a_column_or_the_heading():
    for text in ("品名,数量\n塩,1.5kg", "品名,数量,単位\n塩,1500g,キロ", "品名,数量(kg)\n塩,1.5"):
        assert facts(put(text), "amount", "unit") == [("塩", 1.5, "kg")]


def test_a_workbook_is_read_as_it_is_shown():
    rows = [["海苔", 1, 2031.1], ["塩", 1, datetime(2031, 2, 1)], ["昆布", 1]]
    book = workbook(在庫=["品名,数量,期限", *rows], 買い物=["品名,数量", "酢,1"], 去年=["品名,数量", "麩,1"])
    sheet, book["去年"].sheet_state = book["在庫"], "hidden"
    sheet["C2"].number_format, sheet["C3"].number_format, sheet["A4"].font = "0.00", "yyyy/mm", Font(strike=True)
    assert facts(saved(book), "expires_on") == [("海苔", "2031-10-31"), ("塩", "2031-02-28")]
    assert len(read_stock(saved(book)).notes) == 3


@pytest.mark.parametrize("names", [("春", "秋"), ("在庫", "冷蔵庫"), ("乾物", "非常食")])
def test_sheets_that_may_count_a_food_twice_leave_the_choice_to_the_user(cli, names):
    path = saved(workbook(**{name: ["品名,数量", f"海苔,{n}"] for n, name in enumerate(names, 1)}))
    refused = cli("pantry", "import", path)
    assert refused.code == 2
    assert ", ".join(names) in refused.err
    cli("pantry", "import", path, "--sheet", names[1])
    assert list(amounts(cli).values()) == [2]


def test_another_lists_numbers_overwrite_nothing(cli):
    for rows in ("1,海苔,1\n2,塩,2", "1,酢,3\n2,麩,4", "1,酢,3\n2,麩,5", "1,昆布,6\n2,海苔,1\n3,塩,2"):
        cli("pantry", "import", put(f"番号,品名,数量\n{rows}"))
    assert list(amounts(cli).values()) == [1, 2, 3, 5, 6]


def test_a_dry_run_shows_the_rows_and_skipping_names_them(cli):
    file = put("品名,数量\n海苔,2\n塩,少々\n")
    assert "海苔" in cli("pantry", "import", file, "--dry-run", "--skip-bad-rows").out
    assert amounts(cli) == {}
    assert "少々" in cli("pantry", "import", file, "--skip-bad-rows").err
    assert list(amounts(cli).values()) == [2]


def test_a_heading_places_a_stored_item_and_a_place_column_names_another_pack(cli):
    for text in ("品名,数量\n海苔,1\n塩,2", "品名,数量\n【棚】\n海苔,1", "品名,場所,数量\n塩,物置,3"):
        cli("pantry", "import", put(text))
    assert [item["location"] for item in cli("pantry", "list", "--json").json] == ["棚", "", "物置"]


@pytest.mark.parametrize(
    "text",
    [
        "日付,品名,入庫,出庫,在庫\n9/1,海苔,6,,6\n9/10,海苔,,2,4\n",
        "確認日,品名,残数\n8/1,海苔,6\n9/1,海苔,4\n",
    ],
)
def test_counts_of_several_days_are_not_added_up(cli, text):
    refused = cli("pantry", "import", put(text), "--skip-bad-rows")

    assert (refused.code, amounts(cli)) == (2, {})
    assert "several days" in refused.err


@pytest.mark.parametrize(
    "text",
    [
        "品名,数量,状態\n海苔,2,開封済\n塩,1,廃棄\n酢,1,購入予定\n",
        "食べた,品名,数量\nFALSE,海苔,2\nTRUE,塩,1\n",
        "品名,数量,使い切った日\n海苔,2,\n塩,1,9/28\n",
    ],
)
def test_a_row_marked_as_gone_or_not_yet_bought_is_no_stock(text):
    assert facts(put(text), "amount") == [("海苔", 2)]


def test_dates_in_the_formats_of_japanese_excel_are_dates(cli):
    rows = [["海苔", 1, 47880], ["白菜", 45293]]  # 2031-02-01, and a typed 1/2
    book = workbook(在庫=["品名,数量,期限", *rows])
    for cell, number in (("C2", 55), ("B3", 56)):
        book["在庫"][cell].number_format = "0"
        book["在庫"][cell]._style.numFmtId = number

    imported = cli("pantry", "import", saved(book), "--skip-bad-rows")

    assert [(item["product"], item["expires_on"]) for item in cli("pantry", "list", "--json").json] == [
        ("海苔", "2031-02-28")
    ]
    assert "(1/2)" in imported.err


def test_a_year_that_excel_supplied_and_hides_is_not_trusted():
    book = workbook(在庫=["品名,数量,期限", ["海苔", 1, datetime(2024, 1, 5)], ["塩", 1, datetime(2024, 9, 28)]])
    book["在庫"]["C2"].number_format = book["在庫"]["C3"].number_format = "m/d"

    stock = importing.read_stock(saved(book), date(2024, 10, 1), skip_bad_rows=True)

    assert [item.expires_on for item in stock.items] == ["2024-09-28"]
    assert "2024-01-05 or 2025-01-05" in stock.bad_rows[0]


@pytest.mark.parametrize(
    "rest", [",乾物 計,3", ",乾物合計,3", ",総数,3", ",Sub Total,3", "記入例,塩,1", "■食べ終わったもの\n,塩,1"]
)
def test_a_subtotal_an_example_and_what_was_eaten_are_no_stock(rest):
    assert facts(put(f"No,品名,数量\n,海苔,2\n,温度計,1\n{rest}\n"), "amount") == [("海苔", 2), ("温度計", 1)]


@pytest.mark.parametrize(("heading", "place"), [("【その他】", ""), ("■その他", "冷蔵庫")])
def test_a_heading_of_the_same_rank_ends_a_place(heading, place):
    path = put(f"品名,数量\n【冷蔵庫】\n卵,6\n{heading}\n塩,1\n")

    assert facts(path, "location") == [("卵", "冷蔵庫"), ("塩", place)]


def test_an_amount_merged_over_two_rows_is_not_counted_twice(cli):
    book = openpyxl.Workbook()
    for row in (["品名", "数量", "期限"], ["水", 12, "2027/3/1"], [None, None, "2028/3/1"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    book.save("stock.xlsx")

    outcome = cli("pantry", "import", "stock.xlsx")

    assert outcome.code == 1
    assert "merged with the row above" in outcome.err
