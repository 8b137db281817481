"""From a user's spreadsheet to items: which sheets and rows are stock, and what was left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from research_agent.errors import SetupError, ToolError, UserError
from research_agent.i18n import tr
from research_agent.pantry.amounts import amount_of, exact, parse_quantity, quantity_in, with_unit
from research_agent.pantry.columns import (
    cell_at,
    columns_of,
    find_table,
    is_header,
    quoted,
    stock_column,
    unit_in,
    why_no_table,
)
from research_agent.pantry.dates import date_orders, has_a_day, parse_date
from research_agent.pantry.items import LABELS, Item, tidied
from research_agent.pantry.sheets import Sheet, read_sheets
from research_agent.pantry.vocabulary import is_category, is_place
from research_agent.text.plain import shorten, squash

_SHOWN_PROBLEMS = 10
_TOTAL = re.compile(r"(?:.*[合小]|総|.+[ の(])?計\)?|総数|合計数量?|(?:sub|grand )?total|sum")
_DITTO = ("〃", "同上")
_REMARK_MARKS = ("#", "```", "※", "*", "注:", "備考", "以上", "出典", "note:", "source:")
_UNTICKED = {"false", "☐", "□"}
_TICKED = {"true", "☑", "✓", "✔", "✅", "■", "○", "◯", "〇", "●", "済", "済み", "はい", "yes", "x"}
# What a column such as 状態 or メモ says of a row that is not in the house.
_NOT_THERE = re.compile(
    "(?:廃棄|処分|使用|消費)済み?|廃棄|処分|完食|使い切り|使い切った|捨てた|食べた|在庫なし|在庫切れ|購入予定|未購入|注文中|注文済み?"
    "|discarded|usedup|ordered"
)
_HEADING_MARKS = "【】[]［］<>＜＞《》〈〉■□●○◆◇▼▽★☆=＝-―─:： 　"
_EXAMPLE = re.compile(r"\(?(?:記入|入力)?例[):]")
# The name of a sheet or a section that lists something other than what is in the house.
_NOT_STOCK = re.compile(
    "買い?物|買う|購入|欲しい|ほしい|注文|発注|不足|記入例|入力例|見本|サンプル|テンプレ|履歴|使用済|消費済|廃棄|"
    "(?:食べ|使い)(?:終わ|終え|切)っ?た|(?:食べ|使っ|捨て)た(?:もの|物)|"
    "shopping|tobuy|wish|example|sample|template|history"
)
_SHOPPING_LIST = re.compile("お?買い?物(?:リスト|メモ)?|買う(?:もの|物)(?:リスト)?|shopping(?:list)?|tobuy")
_STOCK = re.compile(
    r"(?:.*(?:在庫|ストック|備蓄|食材|食品|stock|inventory)(?:表|一覧|リスト|品|管理|list)?|(?:sheet|シート)1?)"
)


@dataclass
class Stock:
    """What a file holds. `fields` are those that it has columns for; `notes` name all that was left out or joined."""

    items: list[Item] = field(default_factory=list)
    fields: set[str] = field(default_factory=lambda: set(LABELS))
    notes: list[str] = field(default_factory=list)
    bad_rows: list[str] = field(default_factory=list)


def read_stock(path: Path, today: date, sheet_names: Sequence[str] = (), *, skip_bad_rows: bool = False) -> Stock:
    """Every item of the file, or a UserError that names the bad rows or the choice that the file leaves open."""
    reader = _Reader(today)
    stock = reader.stock
    try:
        sheets = read_sheets(path, is_header)
        for sheet in _stock_sheets(sheets, sheet_names, stock.notes):
            reader.read(sheet, among_others=len(sheets) > 1)
    except ToolError as error:
        raise UserError(
            tr("Cannot import {path}: {reason}", path=path, reason=error),
            next_step=tr("Give a CSV, TSV or xlsx file with one 品名 and one 数量 column."),
        ) from error
    if stock.bad_rows and not (skip_bad_rows and stock.items):
        more = len(stock.bad_rows) - _SHOWN_PROBLEMS
        lines = [*stock.bad_rows[:_SHOWN_PROBLEMS], *([f"… (+{more:,})"] if more > 0 else [])]
        raise UserError(
            "\n  ".join([tr("Nothing was imported from {path}:", path=path), *lines]),
            next_step=tr("Correct those rows, or import the others with --skip-bad-rows."),
        )
    return stock


def _stock_sheets(sheets: list[Sheet], names: Sequence[str], notes: list[str]) -> list[Sheet]:
    """Several sheets are taken together only if they divide one stock, by place or by kind of food."""
    if names:
        by_name = {squash(sheet.name): sheet for sheet in sheets if sheet.name}
        if missing := [name for name in names if squash(name) not in by_name]:
            raise _sheet_choice(tr("There is no sheet {name!r}.", name=missing[0]), list(by_name.values()))
        sheets = [sheet for key, sheet in by_name.items() if key in map(squash, names)]
    filled = [sheet for sheet in sheets if sheet.rows]
    tables = [sheet for sheet in filled if find_table(sheet.rows)]
    if not tables:
        raise ToolError(why_no_table(filled[0].rows) if filled else tr("It is empty."))
    chosen = [sheet for sheet in tables if names or not (sheet.hidden or _NOT_STOCK.search(squash(sheet.name)))]
    wholes = [sheet for sheet in chosen if not (is_place(sheet.name) or is_category(sheet.name))]
    divide_one_stock = len(wholes) < 2 and all(_STOCK.fullmatch(squash(sheet.name)) for sheet in wholes)
    if not (names or len(chosen) == 1 or (chosen and divide_one_stock)):
        raise _sheet_choice(tr("It is not clear which sheets are today's stock, so nothing was imported."), tables)
    for sheet in filled:
        if sheet not in tables:
            notes.append(tr("Skipped sheet {name}: {reason}", name=sheet.name, reason=why_no_table(sheet.rows)))
        elif sheet not in chosen:
            notes.append(tr("Skipped sheet {name}, which is hidden or not stock; --sheet takes it.", name=sheet.name))
    return chosen


def _sheet_choice(problem: str, sheets: Sequence[Sheet]) -> SetupError:
    if not sheets:
        return SetupError(problem, next_step=tr("Leave out --sheet: only an xlsx file has sheets."))
    names = shorten(", ".join(sheet.name for sheet in sheets), 500)
    return SetupError(problem, next_step=tr("Choose with --sheet NAME, once or more: {names}", names=names))


class _Table:
    """One sheet's rows as values by field."""

    def __init__(self, sheet: Sheet) -> None:
        found = find_table(sheet.rows)
        assert found
        self.start, self.header = found
        self.body = [row for row in sheet.rows[self.start :] if not is_header(row[1])]
        self.columns = columns_of(self.header)
        self.columns["amount"] = [stock_column(self.header, self.columns, self.body)]
        self.columns.pop("used", None)
        self._dated = self.columns.pop("counted_on", [])
        self.unit = unit_in(self.header[self.columns["amount"][0]])
        self.orders = date_orders(self.value(cells, "expires_on") for _, cells in self.body)

    def column(self, cells: list[str], name: str) -> int | None:
        """The column that this row's field is in: a sheet may give either 賞味期限 or 消費期限."""
        candidates = self.columns.get(name, [])[: None if name == "expires_on" else 1]
        return next((index for index in candidates if cell_at(cells, index)), None)

    def value(self, cells: list[str], name: str) -> str:
        index = self.column(cells, name)
        return "" if index is None else cells[index]

    def is_gone(self, cells: list[str]) -> bool:
        """Ticked or dated in a column such as 使用済, or said to be so in one that no field is read from."""
        mark, read = self.value(cells, "gone"), {index for name in LABELS for index in self.columns.get(name, [])}
        remarks = (squash(cell) for index, cell in enumerate(cells) if index not in read)
        return squash(mark) in _TICKED or has_a_day(mark) or any(map(_NOT_THERE.fullmatch, remarks))

    def refuse_a_diary(self) -> None:
        """Rows for one food on several days are counts or movements over time, and their sum is no stock."""
        for index in self._dated:
            days: dict[tuple[str, ...], str] = {}
            for _, cells in self.body:
                pack = tuple(self.value(cells, name) for name in ("product", "location", "expires_on", "id"))
                if pack[0] and days.setdefault(pack, cell_at(cells, index)) != cell_at(cells, index):
                    raise SetupError(
                        tr("{product} has rows for several days, so nothing was imported.", product=pack[0]),
                        next_step=tr(
                            "Keep only today's stock or, if each row is a purchase, rename {heading} to 購入日.",
                            heading=self.header[index],
                        ),
                    )

    def is_written_once(self, name: str) -> bool:
        """Whether a column left of the products gives each value once, for a group of rows."""
        if name not in self.columns or "id" in self.columns or self.columns[name][0] > self.columns["product"][0]:
            return False
        values = [self.value(cells, name) for _, cells in self.body if self.value(cells, "product")]
        written = list(filter(None, values))
        return bool(values and values[0]) and len(set(written)) == len(written) < len(values)

    def unread_headings(self) -> list[str]:
        unread: set[int] = set()
        for _, cells in self.body:
            read = {self.column(cells, name) for name in self.columns}
            unread.update(index for index, cell in enumerate(cells[: len(self.header)]) if cell and index not in read)
        return [shorten(self.header[index], 30) or f"#{index + 1}" for index in sorted(unread)]

    def item(self, values: dict[str, str], today: date) -> Item:
        if not values["amount"]:
            raise ToolError(tr("The amount (数量) is empty."))
        quantity, unit = parse_quantity(values["amount"]), values["unit"]
        quantity = with_unit(quantity, unit or quantity.unit or self.unit)
        minimum = with_unit(parse_quantity(values["minimum"].strip("-ー") or "0"), quantity.unit).amount
        id, category, manufacturer, product, location, day, *_ = values.values()
        expires_on = parse_date(day, today, self.orders)
        return tidied(Item(id, category, manufacturer, product, location, expires_on, *quantity, minimum))


class _Reader:
    def __init__(self, today: date) -> None:
        self.stock, self._today = Stock(), today
        self._seen: dict[tuple[str, ...], tuple[int, str]] = {}
        self._sheets_of: dict[str, dict[str, Sheet]] = {}  # by product, then by place

    def read(self, sheet: Sheet, *, among_others: bool) -> None:
        table, notes = _Table(sheet), self.stock.notes
        table.refuse_a_diary()
        self.stock.fields &= set(table.columns)
        if unread := table.unread_headings():
            notes.append(tr("Not imported, as an item has no place for it: {names}", names=", ".join(unread)))
        grouped = [name for name in ("location", "category") if table.is_written_once(name)]
        notes += [tr("An empty {heading} was read as the one above it.", heading=LABELS[name]) for name in grouped]
        of_sheet = {"location": sheet.name} if is_place(sheet.name) else {}
        section = dict(of_sheet)
        heading = place_mark = ""
        above: dict[str, str] = {}
        for index, (number, cells) in enumerate(sheet.rows):
            where = tr("row {row}", row=number)
            where = tr("sheet {name}, row {row}", name=sheet.name, row=number) if among_others else where
            if is_header(cells):
                if columns_of(cells) != columns_of(table.header):
                    raise ToolError(tr("A second table starts at {where}; give it a sheet of its own.", where=where))
                continue
            values = {name: table.value(cells, name) for name in LABELS}
            if _is_blank(cells, values):
                continue
            title = _heading_in(cells)
            if index < table.start and _SHOPPING_LIST.fullmatch(squash(title)):
                raise ToolError(tr("Its title is {title}; if it is stock, delete that line.", title=title))
            if title and (index >= table.start or is_place(title)):
                mark = next(filter(None, cells)).replace(title, "")
                if is_place(title):
                    place_mark = mark
                elif mark == place_mark and above and is_place(heading):
                    section = dict(of_sheet)  # 【缶詰】 ends 【冷蔵庫】
                heading, above = title, {}
                section |= {"location" if is_place(title) else "category": title}
                section = {name: text for name, text in section.items() if name == "location" or text == title}
                notes.append(tr("Read {where} as a heading: {cells}", where=where, cells=title))
                continue
            values |= {name: text for name, text in above.items() if values[name] in _DITTO}
            values |= {name: text for name, text in above.items() if name in grouped and not values[name]}
            # Stock above the header, as sorting a sheet leaves it, is still stock.
            is_title = index < table.start and not (values["product"] and quantity_in(values["amount"]))
            if is_title or _is_remark(cells, values) or _NOT_STOCK.search(squash(heading)):
                notes.append(tr("Skipped {where}, which is not an item: {cells}", where=where, cells=quoted(cells)))
                continue
            above = values
            struck = {name for name in LABELS if (number, table.column(cells, name)) in sheet.struck}
            if "product" in struck or table.is_gone(cells):
                notes.append(
                    tr("Skipped {where}, which is struck out or ticked off: {cells}", where=where, cells=quoted(cells))
                )
                continue
            try:
                if struck:
                    raise ToolError(tr("A value is struck out; write the one that holds now."))
                if (number, table.column(cells, "amount")) in sheet.merged:
                    raise ToolError(tr("Its amount is merged with the row above; give each row its own."))
                if len(cells) > len(table.header):
                    raise ToolError(
                        tr("It has more cells than headings; add a heading, or quote a value with a comma.")
                    )
                item = table.item(
                    values | {name: text for name, text in section.items() if not values[name]}, self._today
                )
                self._refuse_if_on_another_sheet(item, sheet)
                self._keep(item, where)
            except ToolError as error:
                self.stock.bad_rows.append(f"{where} ({quoted(cells)}): {error}")

    def _refuse_if_on_another_sheet(self, item: Item, sheet: Sheet) -> None:
        """It may be the same food, counted at another time or in a summary."""
        sheets, place = self._sheets_of.setdefault(squash(item.product), {}), squash(item.location)
        for other in [sheets.get(place), sheets.get("")] if place else sheets.values():
            if other and other is not sheet:
                problem = tr("{product} is on two sheets, so nothing was imported.", product=item.product)
                raise _sheet_choice(problem, [other, sheet])
        sheets[place] = sheet

    def _keep(self, item: Item, where: str) -> None:
        items = self.stock.items
        key = (item.id,) if item.id else (item.identity(), item.category, item.unit)
        index, first = self._seen.setdefault(key, (len(items), where))
        if index == len(items):
            items.append(item)
        elif item.id:
            raise ToolError(tr("The id {id!r} is also on {where}.", id=item.id, where=first))
        else:
            items[index] = replace(items[index], amount=amount_of(exact(items[index].amount) + exact(item.amount)))
            self.stock.notes.append(
                tr(
                    "Added {where} to {first}: both are the same {product}.",
                    where=where,
                    first=first,
                    product=item.product,
                )
            )


def _is_blank(cells: list[str], values: dict[str, str]) -> bool:
    """A form's row that nobody has filled in: its number, unticked boxes, and formulas that give 0."""
    if values["product"] or values["amount"] not in ("", "0"):
        return False
    return all(cell.isdecimal() or cell.casefold() in _UNTICKED or cell == values["unit"] for cell in cells if cell)


def _heading_in(cells: list[str]) -> str:
    """The name in a line such as 【冷蔵庫】 or ■缶詰. With no mark, it must be one that no food has."""
    filled = [cell for cell in cells if cell and cell.casefold() not in _UNTICKED]
    if len(filled) != 1 or squash(filled[0]).startswith(_REMARK_MARKS):
        return ""
    text, name = filled[0], filled[0].strip(_HEADING_MARKS)
    is_marked = text[-1] in _HEADING_MARKS or (text[0] in _HEADING_MARKS and text[0] not in "□-")
    return (
        name
        if (is_marked and not set(name) & set("【】[]")) or is_place(name) or _SHOPPING_LIST.fullmatch(squash(name))
        else ""
    )


def _is_remark(cells: list[str], values: dict[str, str]) -> bool:
    """A total, a form's example, or a lone line such as ※2024年10月現在."""
    filled = [squash(cell) for cell in cells if cell]
    first = " ".join(map(squash, next(filter(None, cells)).split())).strip(_HEADING_MARKS)
    is_total = any(map(_TOTAL.fullmatch, (first, filled[0].rstrip(":")))) and squash(values["product"]) in (
        "",
        filled[0],
    )
    is_example = _EXAMPLE.fullmatch(filled[0].removesuffix(")") + ")") or _EXAMPLE.match(squash(values["product"]))
    return bool(is_total or is_example or (len(filled) == 1 and filled[0].startswith(_REMARK_MARKS)))
