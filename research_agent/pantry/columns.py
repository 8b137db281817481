"""Where a sheet's table is, and which of its columns holds what."""

import functools
import re
from collections.abc import Sequence

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry.amounts import Quantity, known_unit, quantity_in
from research_agent.pantry.dates import is_date
from research_agent.pantry.items import LABELS
from research_agent.pantry.sheets import Row
from research_agent.text.plain import shorten, squash

MAX_TITLE_ROWS = 50

# Where a file has two names for one field, the earlier here wins. The last three are no fields of an item.
_HEADINGS = {
    "id": "id 商品id 品目id 在庫id itemid productid 管理番号 商品番号 商品コード 品番 コード 番号 code sku",
    "category": "分類 category カテゴリ カテゴリー 種類 種別 区分 ジャンル 商品分類 type kind",
    "manufacturer": "メーカー manufacturer メーカ メーカー名 製造元 製造者 製造会社 販売元 ブランド maker brand",
    "product": "品名 product 商品名 製品名 食品名 食材名 品目名 productname itemname 名前 名称 商品 品目 食品 食材 "
    "品物 アイテム name item food",
    "location": "場所 location 保管場所 保存場所 収納場所 置き場所 置場所 置き場 置場 保管先 どこ place storage",
    "expires_on": "賞味期限 expireson 消費期限 賞味期限日 賞味消費期限 期限 期限日 有効期限 使用期限 いつまで "
    "expires expiry expirydate expiration expirationdate expiresat bestbefore bestby useby",
    "amount": "数量 amount 在庫数 在庫数量 残数 個数 在庫 残り 残量 数 quantity qty count stock 量 残 残り数 残り個数 "
    "残数量 残個数 現在数 現在庫 現在の数 現在の在庫 ストック ストック数 left remaining onhand instock",
    "unit": "単位 unit units",
    "minimum": "最低数 minimum 最低 最小 最小数 最低数量 最低在庫 最低在庫数 下限 発注点 常備数 min",
    "used": "使用 使用数 使用量 消費 消費数 消費量 使った数 出庫 出庫数 used consumed",
    "gone": "使用済 使用済み 消費済 消費済み 廃棄 廃棄済 廃棄済み 使い切り 使い切った 完食 食べた 使った 捨てた "
    "使い切った日 食べた日 消費日 廃棄日 finished usedup discarded",
    "counted_on": "日付 日時 月日 年月 月 確認日 点検日 更新日 記録日 棚卸日 棚卸し日 date checked updated",
}
_FIELD_OF = {name: (rank, key) for key, names in _HEADINGS.items() for rank, name in enumerate(names.split())}
_DECORATION = re.compile(r"(?<=.)[(\[【].*|[\W_]")
_IN_BRACKETS = re.compile(r"(?<=.)[(\[【](?:単位:?)?([^)\]】]*)")
# What the brackets of 数量(必要) or 残り(日) can say that the column is instead.
_QUALIFIERS = {
    "minimum": "最低|最小|下限|min",
    "used": "使用|消費|used",
    "": "必要|目標|予定|理想|不足|^日数?$|days|need|target",
}
_WHAT_IS_LEFT = re.compile("残|現在|left|remaining|current|now")
_HEADERLESS = list(LABELS)[: list(LABELS).index("amount") + 1]

# For each field, the columns that may hold it.
Columns = dict[str, list[int]]


def columns_of(header: Sequence[str]) -> Columns:
    known = sorted((found, index) for index, cell in enumerate(header) if (found := _field_of(squash(cell[:50]))))
    columns: Columns = {}
    for (_, name), index in known:
        columns.setdefault(name, []).append(index)
    return columns


def is_header(cells: list[str]) -> bool:
    # An item's amount is a number, which no heading is; this also spares most rows the look-up.
    return not any(cell.isdecimal() for cell in cells) and {"product", "amount"} <= columns_of(cells).keys()


def find_table(rows: list[Row]) -> tuple[int, list[str]] | None:
    """Where the items start, and their header. Without one, the columns are those of an export."""
    top = [cells for _, cells in rows[:MAX_TITLE_ROWS]]
    for index, cells in enumerate(top):
        if is_header(cells):
            return index + 1, cells
    for header in (_HEADERLESS, _HEADERLESS[1:]):
        full = [index for index, cells in enumerate(top) if len(cells) == len(header)]
        if any(top[index][-4] and is_date(top[index][-2]) and quantity_in(top[index][-1]) for index in full):
            start = next(index for index, cells in enumerate(top) if sum(map(bool, cells)) > 2 or index in full)
            return None if len(columns_of(top[start])) > 1 else (start, header)
    return None


def why_no_table(rows: list[Row]) -> str:
    number, cells = max(rows[:MAX_TITLE_ROWS], key=lambda row: (len(columns_of(row[1])), len(row[1])))
    missing = " / ".join(f"{LABELS[name]} ({name})" for name in ("product", "amount") if name not in columns_of(cells))
    return tr(
        "No column is headed {missing}; row {row} reads {cells}.", missing=missing, row=number, cells=quoted(cells)
    )


def stock_column(header: list[str], columns: Columns, rows: list[Row]) -> int:
    """The column of what is in stock now, or a ToolError that names the choice."""

    def amounts(index: int) -> list[Quantity | None]:
        return [quantity_in(cell_at(cells, index)) for _, cells in rows]

    taken = [*columns.get("used", []), *columns.get("gone", [])]
    if len(columns["amount"]) == 1 and not taken:
        return columns["amount"][0]
    counts = {index: each for index in columns["amount"] if any(each := amounts(index))}
    left = [index for index in counts if _WHAT_IS_LEFT.search(squash(header[index]))]
    used = [index for index in taken if any(each and each.amount for each in amounts(index))]
    if len(left) == 1 and _never_more(counts[left[0]], list(counts.values())):
        return left[0]
    if not used and all(each == next(iter(counts.values())) for each in counts.values()):
        return next(iter(counts), columns["amount"][0])
    if len(counts) == 1 and "在庫" in header[min(counts)]:
        return min(counts)
    names = ", ".join(shorten(header[index], 30) for index in sorted({*counts, *used}))
    raise ToolError(
        tr("The columns {names} leave open what is in stock; keep one of them, and head it 数量.", names=names)
    )


def unit_in(heading: str) -> str:
    """The kg of 数量(kg). A heading's 個 is said of bottles and bags too, so it is no unit."""
    found = _IN_BRACKETS.search(squash(heading))
    unit = found and known_unit(found[1])
    return unit if unit and unit != "個" else ""


def cell_at(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def quoted(cells: list[str]) -> str:
    return shorten(" ".join(", ".join(filter(None, cells)).split()), 80)


@functools.lru_cache(maxsize=1024)
def _field_of(heading: str) -> tuple[int, str] | None:
    found = _FIELD_OF.get(_DECORATION.sub("", heading))
    if found and found[1] == "amount" and (brackets := _IN_BRACKETS.search(heading)):
        for name, pattern in _QUALIFIERS.items():
            if re.search(pattern, brackets[1]):
                return (found[0], name) if name else None
    return found


def _never_more(left: list[Quantity | None], columns: list[list[Quantity | None]]) -> bool:
    """What is left is no more than what there was; if it is, 残り counts something else, such as days."""
    pairs = (pair for column in columns for pair in zip(left, column, strict=True))
    return all(ours.amount <= theirs.amount for ours, theirs in pairs if ours and theirs and ours.unit == theirs.unit)
