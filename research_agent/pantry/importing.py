"""From a user's spreadsheet to items: which column is which, which rows are stock, and what was left out."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from research_agent.errors import ToolError, UserError
from research_agent.pantry.items import LABELS, Item, tidied
from research_agent.pantry.sheets import Row, Sheet, read_sheets
from research_agent.pantry.values import date_orders, parse_amount, parse_date
from research_agent.text.plain import shorten, squash

MAX_TITLE_ROWS = 50
_SHOWN_PROBLEMS = 10

# Where a file has two names for one field, the earlier here wins.
_HEADINGS = {
    "id": "id 商品id 品目id 在庫id itemid productid 管理番号 商品番号 商品コード 品番 コード 番号 code sku",
    "category": "分類 category カテゴリ カテゴリー 種類 種別 区分 ジャンル 商品分類 type kind",
    "manufacturer": "メーカー manufacturer メーカ メーカー名 製造元 製造者 製造会社 販売元 ブランド maker brand",
    "product": "品名 product 商品名 製品名 食品名 食材名 品目名 productname itemname 名前 名称 商品 品目 食品 食材 "
    "品物 アイテム name item food",
    "location": "場所 location 保管場所 保存場所 収納場所 置き場所 置場所 置き場 置場 保管先 place storage",
    "expires_on": "賞味期限 expireson 消費期限 賞味期限日 賞味消費期限 期限 期限日 有効期限 使用期限 expires expiry "
    "expirydate expiration expirationdate expiresat bestbefore bestby useby",
    "amount": "数量 amount 在庫数 在庫数量 残数 個数 在庫 残り 残量 数 quantity qty count stock",
}
_FIELD_OF = {name: (rank, key) for key, names in _HEADINGS.items() for rank, name in enumerate(names.split())}
_DECORATION = re.compile(r"(?<=.)[(\[【].*|[\W_]")
_TOTALS = {"合計", "計", "総計", "小計", "総合計", "total", "subtotal", "sum"}
_DITTO = ("〃", "同上")
_REMARK_MARKS = ("#", "```", "※", "*", "注:", "備考", "以上", "出典", "note:", "source:")

# For each field, the columns that may hold it.
_Columns = dict[str, list[int]]


@dataclass
class Stock:
    """What a file holds. `fields` are those that it has columns for; `notes` name all that was left out or joined."""

    items: list[Item] = field(default_factory=list)
    fields: set[str] = field(default_factory=lambda: set(LABELS))
    notes: list[str] = field(default_factory=list)


def read_stock(path: Path) -> Stock:
    """Every item of the file, or a UserError that names the bad rows."""
    reader = _Reader()
    try:
        reader.read(read_sheets(path, _is_header))
    except ToolError as error:
        raise UserError(
            f"Cannot import {path}: {error}", next_step="Give a CSV, TSV or xlsx file with 品名 and 数量 columns."
        ) from error
    if problems := reader.problems:
        more = [f"… and {len(problems) - _SHOWN_PROBLEMS:,} more."] if len(problems) > _SHOWN_PROBLEMS else []
        raise UserError(
            "\n  ".join([f"Nothing was imported from {path}:", *problems[:_SHOWN_PROBLEMS], *more]),
            next_step="Correct those rows and import again.",
        )
    return reader.stock


class _Reader:
    def __init__(self) -> None:
        self.stock = Stock()
        self.problems: list[str] = []
        self._seen: dict[tuple[str, ...], tuple[int, str]] = {}

    def read(self, sheets: list[Sheet]) -> None:
        sheets = [sheet for sheet in sheets if sheet.rows]
        tables = [(sheet, _find_table(sheet.rows)) for sheet in sheets]
        if not any(table for _, table in tables):
            raise ToolError(_why_no_table(sheets[0].rows) if sheets else "It is empty.")
        for sheet, table in tables:
            if table:
                self._read_table(sheet.rows, *table, place=f"sheet {sheet.name}, row" if len(sheets) > 1 else "row")
            else:
                self.stock.notes.append(f"Skipped sheet {sheet.name}: {_why_no_table(sheet.rows)}")

    def _read_table(self, rows: list[Row], start: int, header: list[str], *, place: str) -> None:
        columns = _columns(header)
        self.stock.fields &= set(columns)
        self._note_unread_columns(header, columns, rows[start:])
        orders = date_orders(_value(cells, columns, "expires_on") for _, cells in rows[start:])
        above: dict[str, str] = {}
        for index, (number, cells) in enumerate(rows):
            where = f"{place} {number}"
            if _is_header(cells):
                if _columns(cells) != columns:
                    self.problems.append(f"{where}: a second table starts here; give it a sheet or file of its own.")
                continue
            values = {name: _value(cells, columns, name) for name in LABELS}
            values |= {name: text for name, text in above.items() if values[name] in _DITTO}
            # Stock above the header, as sorting a sheet leaves it, is still stock.
            if (index < start and not _looks_like_stock(values)) or _is_remark(cells, values):
                self.stock.notes.append(f"Skipped {where}, which is not an item: {_quoted(cells)}")
                continue
            above = values
            try:
                if len(cells) > len(header):
                    raise ToolError("It has more cells than headings; add a heading, or quote a value with a comma.")
                self._keep(_item(values, orders), where)
            except ToolError as error:
                self.problems.append(f"{where} ({_quoted(cells)}): {error}")

    def _keep(self, item: Item, where: str) -> None:
        items = self.stock.items
        key = (item.id,) if item.id else (item.identity(), item.category)
        index, first = self._seen.setdefault(key, (len(items), where))
        if index == len(items):
            items.append(item)
        elif item.id:
            raise ToolError(f"The id {item.id!r} is also on {first}.")
        else:
            items[index] = tidied(replace(items[index], amount=items[index].amount + item.amount))
            self.stock.notes.append(f"Added {where} to {first}: both are the same {item.product}.")

    def _note_unread_columns(self, header: list[str], columns: _Columns, rows: list[Row]) -> None:
        unread: set[int] = set()
        for _, cells in rows:
            read = {_column(cells, columns, name) for name in columns}
            unread.update(index for index, cell in enumerate(cells[: len(header)]) if cell and index not in read)
        if unread:
            names = ", ".join(shorten(header[index], 30) or f"column {index + 1}" for index in sorted(unread))
            self.stock.notes.append(f"Not imported, as an item has no place for it: {names}")


def _find_table(rows: list[Row]) -> tuple[int, list[str]] | None:
    """Where the items start, and their header. Without one, the columns are those of an export."""
    top = [cells for _, cells in rows[:MAX_TITLE_ROWS]]
    for index, cells in enumerate(top):
        if _is_header(cells):
            return index + 1, cells
    for header in (list(LABELS), list(LABELS)[1:]):
        full = [index for index, cells in enumerate(top) if len(cells) == len(header)]
        if any(_looks_like_stock(dict(zip(header, top[index], strict=True)), dated=True) for index in full):
            start = next(index for index, cells in enumerate(top) if sum(map(bool, cells)) > 2 or index in full)
            return None if len(_columns(top[start])) > 1 else (start, header)
    return None


def _why_no_table(rows: list[Row]) -> str:
    number, cells = max(rows[:MAX_TITLE_ROWS], key=lambda row: (len(_columns(row[1])), len(row[1])))
    missing = " or ".join(f"{LABELS[name]} ({name})" for name in ("product", "amount") if name not in _columns(cells))
    return f"No column is headed {missing}; row {number} reads {_quoted(cells)}."


def _columns(header: list[str]) -> _Columns:
    known = ((_FIELD_OF.get(_DECORATION.sub("", squash(cell[:50]))), index) for index, cell in enumerate(header))
    columns: _Columns = {}
    for (_, name), index in sorted((found, index) for found, index in known if found):
        columns.setdefault(name, []).append(index)
    return columns


def _is_header(cells: list[str]) -> bool:
    # An item's amount is a number, which no heading is; this also spares most rows the look-up.
    return not any(cell.isdecimal() for cell in cells) and {"product", "amount"} <= _columns(cells).keys()


def _column(cells: list[str], columns: _Columns, name: str) -> int | None:
    """The column that this row's field is in: a sheet may give either 賞味期限 or 消費期限."""
    candidates = columns.get(name, [])[: None if name == "expires_on" else 1]
    return next((index for index in candidates if index < len(cells) and cells[index]), None)


def _value(cells: list[str], columns: _Columns, name: str) -> str:
    index = _column(cells, columns, name)
    return "" if index is None else cells[index]


def _looks_like_stock(values: dict[str, str], *, dated: bool = False) -> bool:
    try:
        parse_amount(values["amount"])
        if dated:
            parse_date(values["expires_on"], frozenset({"dmy"}))  # any one order will do here
    except ToolError:
        return False
    return bool(values["product"])


def _is_remark(cells: list[str], values: dict[str, str]) -> bool:
    """A total, or a lone line such as ※2024年10月現在."""
    filled = [squash(cell) for cell in cells if cell]
    is_total = filled[0].rstrip(":") in _TOTALS and squash(values["product"]) in ("", filled[0])
    return is_total or (len(filled) == 1 and filled[0].startswith(_REMARK_MARKS))


def _item(values: dict[str, str], orders: frozenset[str]) -> Item:
    if not values["amount"]:
        raise ToolError("The amount (数量) is empty.")
    expires_on, amount = parse_date(values["expires_on"], orders), parse_amount(values["amount"])
    id, category, manufacturer, product, location, *_ = values.values()
    return tidied(Item(id, category, manufacturer, product, location, expires_on, amount))


def _quoted(cells: list[str]) -> str:
    return shorten(" ".join(", ".join(filter(None, cells)).split()), 80)
