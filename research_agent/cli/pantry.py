"""`research-agent pantry`: the food inventory."""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.output import json_option, note, say, say_json, table
from research_agent.errors import AmbiguousError, ToolError

if TYPE_CHECKING:
    from research_agent.pantry.store import Change, Item, Pantry

_SHOWN_LINES = 20
_ACTIONS = {"add": "追加", "use": "使用", "set": "変更", "import": "取り込み", "undo": "取り消し"}
_EMPTY = "The pantry is empty. Fill it with `research-agent pantry add` or `research-agent pantry import FILE`."


@click.group("pantry")
def command() -> None:
    """Keep the food inventory. Needs no model."""


@command.command("list")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@json_option
def list_items(words: tuple[str, ...], as_json: bool) -> None:
    """List the items that match every WORD, in any field and any spelling."""
    with _pantry() as pantry:
        items = pantry.find(words)
        if not items:
            note(_no_match(pantry, words))
    if as_json:
        say_json([vars(item) for item in items])
    elif items:
        say(table(_header(), map(_cells, items)))


@command.command()
@click.argument("product")
@click.argument("amount", default="1")
@click.option("--category", default="", help="分類")
@click.option("--manufacturer", "--maker", default="", help="メーカー")
@click.option("--location", default="", help="場所")
@click.option("--expires-on", "--expires", metavar="DATE", help="賞味期限, such as 2025-03-31 or 令和7年3月.")
@click.option("--id", help="An id of your own; by default a short one is made.")
@json_option
def add(product: str, amount: str, as_json: bool, **details: Any) -> None:
    """Add AMOUNT (by default 1) of PRODUCT.

    An item with the same product, maker, place and date, or with the given id, is topped up.
    """
    number = _number(amount, "AMOUNT", least=0)
    with _pantry() as pantry:
        _report_one(pantry.add(product, number, **details), as_json)


@command.command()
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.argument("count")
@json_option
def use(words: tuple[str, ...], count: str, as_json: bool) -> None:
    """Take COUNT of the one item that matches every WORD.

    If several match, they are listed and nothing changes; add a word, or give the id.
    """
    number = _number(count, "COUNT", least=1)
    if not "".join(words).strip():
        raise click.BadParameter("name the item to use.", param_hint="WORD")
    with _pantry() as pantry:
        items = pantry.candidates(words)
        if not items:
            raise ToolError(_no_match(pantry, words))
        if len(items) > 1:
            rows = ([f"{n}.", *_cells(item)] for n, item in enumerate(items[:_SHOWN_LINES], 1))
            lines = [f"{len(items):,} items match, so nothing was changed.", table(["", *_header()], rows)]
            hint = f"Next: Add a word or give the id, as in `research-agent pantry use {items[0].id} {number}`."
            raise AmbiguousError("\n".join([*lines, *_rest(items), hint]))
        _report_one(pantry.use(items[0].id, number), as_json)


@command.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def import_file(file: Path, as_json: bool) -> None:
    """Import a CSV, TSV or xlsx FILE, whole or not at all.

    Items that are already there take the file's values, so importing twice doubles nothing.
    """
    from research_agent.pantry.importing import read_stock

    stock = read_stock(file)
    with _pantry() as pantry:
        changes = pantry.merge(stock.items, stock.fields)
    updates = [change for change in changes if change.before is not None]
    added, unchanged = len(changes) - len(updates), len(stock.items) - len(changes)
    for line in [*stock.notes[:_SHOWN_LINES], *_rest(stock.notes)]:
        note(line)
    if as_json:
        say_json({"added": added, "updated": len(updates), "unchanged": unchanged, "notes": stock.notes})
    else:
        say("\n".join([f"追加 {added:,} 件、更新 {len(updates):,} 件、変更なし {unchanged:,} 件", *_lines(updates)]))


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def export(file: Path, as_json: bool) -> None:
    """Save every item to FILE (.csv, .tsv or .xlsx), ready for Excel."""
    from research_agent.pantry.sheets import export_items

    with _pantry() as pantry:
        items = pantry.find([])
    if not items and file.exists():
        raise ToolError(f"{file} was left as it is. {_EMPTY}")
    export_items(items, file)
    if as_json:
        say_json({"file": file, "items": len(items)})
    else:
        say(f"{len(items):,} 件を {file} に書き出しました")


@command.command()
@click.option("--days", type=click.IntRange(0, 36_500), default=30, show_default=True, help="How far to look ahead.")
@json_option
def expiring(days: int, as_json: bool) -> None:
    """List what has expired or soon will, soonest first."""
    today = date.today()
    with _pantry() as pantry:
        items = pantry.expiring((today + timedelta(days)).isoformat())
    dated = [(item, (date.fromisoformat(item.expires_on or "") - today).days) for item in items]
    if as_json:
        say_json([vars(item) | {"days_left": left} for item, left in dated])
    elif items:
        say(table([*_header(), "残り"], ([*_cells(item), _time_left(left)] for item, left in dated)))
    else:
        say(f"{days} 日以内に期限を迎えるものはありません")


@command.command()
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many steps to show.")
@json_option
def history(limit: int, as_json: bool) -> None:
    """Show the latest changes, newest first."""
    with _pantry() as pantry:
        steps = pantry.history(limit)
    if as_json:
        say_json([vars(step) | {"changes": list(map(_change_json, step.changes))} for step in steps])
        return
    if not steps:
        say("履歴はありません")
    for step in steps:
        marks = (f"  run {step.run_id}" if step.run_id else "") + ("  (取り消し済み)" if step.undone else "")
        say("\n".join([f"{step.at[:16].replace('T', ' ')}  {_ACTIONS[step.action]}{marks}", *_lines(step.changes)]))


@command.command()
@json_option
def undo(as_json: bool) -> None:
    """Take back the last change; repeat to go further back. An import is one change."""
    with _pantry() as pantry:
        changes = pantry.undo()
    if not changes:
        raise ToolError("There is nothing to undo.")
    if as_json:
        say_json(list(map(_change_json, changes)))
    else:
        say("\n".join(["取り消しました", *_lines(changes)]))


@contextlib.contextmanager
def _pantry() -> Iterator["Pantry"]:
    from research_agent.pantry.store import Pantry
    from research_agent.settings import load_settings

    with contextlib.closing(Pantry(load_settings().home)) as pantry:
        yield pantry


def _number(text: str, name: str, *, least: int) -> int:
    from research_agent.pantry.values import parse_amount

    try:
        number = parse_amount(text)
    except ToolError as error:
        raise click.BadParameter(str(error), param_hint=name) from error
    if number < least:
        raise click.BadParameter(f"it must be {least} or more.", param_hint=name)
    return number


def _no_match(pantry: "Pantry", words: Sequence[str]) -> str:
    if pantry.is_empty():
        return _EMPTY
    near = pantry.near(words)
    advice = f"Did you mean: {', '.join(near)}?" if near else "`research-agent pantry list` shows every item."
    return f"No item matches {' '.join(words)!r}. {advice}"


def _header() -> list[str]:
    from research_agent.pantry.items import LABELS

    return list(LABELS.values())


def _cells(item: "Item") -> list[object]:
    return ["" if value is None else value for value in vars(item).values()]


def _time_left(days: int) -> str:
    return f"期限切れ ({-days} 日前)" if days < 0 else f"あと {days} 日" if days else "今日まで"


def _report_one(change: "Change", as_json: bool) -> None:
    if as_json:
        say_json(_change_json(change))
    else:
        say(change.describe())


def _change_json(change: "Change") -> dict[str, Any]:
    return vars(change.item) | {"before": change.before, "removed": change.removed}


def _lines(changes: Sequence["Change"]) -> list[str]:
    return [f"  {line}" for line in (*(change.describe() for change in changes[:_SHOWN_LINES]), *_rest(changes))]


def _rest(things: Sequence[object]) -> list[str]:
    return [f"… (+{len(things) - _SHOWN_LINES:,})"] if len(things) > _SHOWN_LINES else []
