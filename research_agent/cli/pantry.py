"""`research-agent pantry`: the food inventory."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.output import json_option, note, say, say_json, table
from research_agent.cli.stock import SHOWN_LINES, change_json, indented, open_pantry, report, rest_of
from research_agent.errors import ToolError
from research_agent.i18n import tr

if TYPE_CHECKING:
    from research_agent.pantry.amounts import Quantity
    from research_agent.pantry.items import Item
    from research_agent.pantry.store import Pantry


def _quantity(context: click.Context, parameter: click.Parameter, text: str | None) -> "Quantity | None":
    from research_agent.pantry.amounts import parse_quantity

    try:
        return None if text is None else parse_quantity(text)
    except ToolError as error:
        raise click.BadParameter(str(error)) from error


def _name(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    if not "".join(words).strip():
        raise click.BadParameter(tr("Name the item."))
    return " ".join(words)


def _name_before_count(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> str:
    """Given one word, click takes it for the count and would report the name as missing."""
    if not words:
        raise click.UsageError(tr("Give the food and how much of it, as in `pantry use 卵 2`."), context)
    return _name(context, parameter, words)


_name_argument = click.argument("name", nargs=-1, required=True, metavar="WORD...", callback=_name)
_unit_option = click.option("--unit", help="単位, such as kg or パック.")
_minimum_option = click.option(
    "--minimum", metavar="AMOUNT", callback=_quantity, help="Below this the food is on the shopping list; 0 for never."
)
_date_option = click.option("--expires-on", "--expires", metavar="DATE", help="賞味期限, such as 2027-03-31 or 3/31.")


@click.group("pantry")
def command() -> None:
    """Keep the food inventory. Needs no model."""


@command.command("list")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@json_option
def list_items(words: tuple[str, ...], as_json: bool) -> None:
    """List the items that match every WORD, in any field and any spelling."""
    with open_pantry() as pantry:
        items = pantry.find(words)
        if not items:
            note(_no_match(pantry, words))
    if as_json:
        say_json([vars(item) for item in items])
    elif items:
        say(table(_header(), map(_cells, items)))


@command.command()
@click.argument("product")
@click.argument("amount", default="1", callback=_quantity)
@_unit_option
@_minimum_option
@click.option("--category", default="", help="分類")
@click.option("--manufacturer", "--maker", default="", help="メーカー")
@click.option("--location", default="", help="場所")
@_date_option
@click.option("--id", help="An id of your own; by default a short one is made.")
@json_option
def add(
    product: str, amount: "Quantity", unit: str | None, minimum: "Quantity | None", as_json: bool, **details: Any
) -> None:
    """Add AMOUNT (by default 1) of PRODUCT.

    An item with the same product, maker, place and date, or with the given id, is topped up.
    """
    from research_agent.pantry.amounts import with_unit
    from research_agent.pantry.items import Origin

    number, unit = with_unit(amount, unit or "")
    with open_pantry() as pantry:
        changes = pantry.together(Origin(), lambda: pantry.add(product, number, unit=unit, minimum=minimum, **details))
    report(changes, as_json)


@command.command()
@click.argument("name", nargs=-1, metavar="WORD...", callback=_name_before_count)
@click.argument("count", callback=_quantity)
@json_option
def use(name: str, count: "Quantity", as_json: bool) -> None:
    """Take COUNT (2, 1/2, 300g) of the food that the WORDs name, from the pack with the soonest date.

    If it is in several places, they are listed and nothing changes; add the place, or give the id.
    """
    if not count.amount:
        raise click.BadParameter(tr("The count must be more than 0."), param_hint="COUNT")
    with open_pantry() as pantry:
        report(pantry.use(name, *count), as_json)


@command.command("set")
@_name_argument
@click.option("--amount", metavar="AMOUNT", callback=_quantity, help="数量: what there is now.")
@_unit_option
@_minimum_option
@click.option("--product", help="品名")
@click.option("--category", help="分類")
@click.option("--manufacturer", "--maker", help="メーカー")
@click.option("--location", help="場所")
@_date_option
@json_option
def set_fields(name: str, as_json: bool, **fields: Any) -> None:
    """Correct or move the one item that the WORDs name. An empty text clears a field."""
    given = {field: value for field, value in fields.items() if value is not None}
    if not given:
        raise click.UsageError(tr("Say what to set, as with --amount 3 or --location 冷凍庫."))
    with open_pantry() as pantry:
        report(pantry.edit(name, **given), as_json)


@command.command()
@_name_argument
@json_option
def remove(name: str, as_json: bool) -> None:
    """Delete the one item that the WORDs name."""
    with open_pantry() as pantry:
        report(pantry.remove(name), as_json)


@command.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--sheet", "sheets", multiple=True, metavar="NAME", help="Take this sheet of an xlsx file; repeatable.")
@click.option("--skip-bad-rows", is_flag=True, help="Import the other rows, and name those that were left out.")
@json_option
def import_file(file: Path, dry_run: bool, sheets: tuple[str, ...], skip_bad_rows: bool, as_json: bool) -> None:
    """Import a CSV, TSV or xlsx FILE, whole or not at all.

    Items that are already there take the file's values, so importing twice doubles nothing.
    """
    from research_agent.pantry.importing import read_stock

    with open_pantry() as pantry:
        stock = read_stock(file, pantry.today(), sheets, skip_bad_rows=skip_bad_rows)
        changes = pantry.merge(stock.items, stock.fields, dry_run=dry_run)
    updates = [change for change in changes if change.before is not None]
    additions = [change.item for change in changes if change.before is None]
    counts = {"added": len(additions), "updated": len(updates), "unchanged": len(stock.items) - len(changes)}
    skipped = [tr("Left out {row}", row=row) for row in stock.bad_rows]
    if (ids := {item.id for item in stock.items}) and "" not in ids and any(item.id not in ids for item in additions):
        stock.notes.append(tr("The file's numbers belong to other stored items, so its rows were matched by name."))
    for line in [*skipped, *stock.notes[:SHOWN_LINES], *rest_of(stock.notes)]:
        note(line)
    if as_json:
        planned = {"changes": list(map(change_json, changes))} if dry_run else {}
        say_json(counts | {"notes": [*skipped, *stock.notes], "skipped": len(skipped), "dry_run": dry_run} | planned)
    elif dry_run:
        say(tr("Nothing was changed. It would add {added:,}, update {updated:,} and leave {unchanged:,}.", **counts))
        for change in updates:
            say(change.describe())
        if additions:
            say(table(_header(), map(_cells, additions)))
    else:
        say(
            "\n".join(
                [tr("{added:,} added, {updated:,} updated, {unchanged:,} unchanged", **counts), *indented(updates)]
            )
        )


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def export(file: Path, as_json: bool) -> None:
    """Save every item to FILE (.csv, .tsv or .xlsx), ready for Excel."""
    from research_agent.pantry.sheets import export_items

    with open_pantry() as pantry:
        items = pantry.find([])
    if not items and file.exists():
        raise ToolError(tr("The pantry is empty, so {file} was left as it is.", file=file))
    export_items(items, file)
    if as_json:
        say_json({"file": file, "items": len(items)})
    else:
        say(tr("Wrote {count:,} items to {file}", count=len(items), file=file))


@command.command()
@click.option("--days", type=click.IntRange(0, 36_500), default=30, show_default=True, help="How far to look ahead.")
@json_option
def expiring(days: int, as_json: bool) -> None:
    """List what has expired or soon will, soonest first."""
    with open_pantry() as pantry:
        dated = [(item, pantry.days_left(item) or 0) for item in pantry.expiring(days)]
    if as_json:
        say_json([vars(item) | {"days_left": left} for item, left in dated])
    elif dated:
        say(table([*_header(), tr("Time left")], ([*_cells(item), _time_left(left)] for item, left in dated)))
    else:
        say(tr("Nothing expires within {days} days.", days=days))


@command.command()
@click.option("--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="How many steps to show.")
@json_option
def history(limit: int, as_json: bool) -> None:
    """Show who changed what, newest first."""
    with open_pantry() as pantry:
        change_sets = pantry.history(limit)
    if as_json:
        say_json([vars(each) | {"changes": list(map(change_json, each.changes))} for each in change_sets])
        return
    if not change_sets:
        say(tr("Nothing has been changed yet."))
    actions = {
        **{"add": tr("added"), "use": tr("used"), "set": tr("corrected"), "remove": tr("removed")},
        **{"import": tr("imported"), "shopping": tr("shopping list"), "undo": tr("took back")},
    }
    for each in change_sets:
        run = each.run_id and tr("run {id}", id=each.run_id)
        marks = [each.by, actions[each.action], run, each.undone and tr("(undone)")]
        say(
            "\n".join(
                [
                    "  ".join([each.at[:16].replace("T", " "), *(mark for mark in marks if mark)]),
                    *indented(each.changes),
                ]
            )
        )


@command.command()
@json_option
def undo(as_json: bool) -> None:
    """Take back the last change; repeat to go further back. An import is one change."""
    with open_pantry() as pantry:
        changes = pantry.undo()
    if not changes:
        raise ToolError(tr("There is nothing to undo."))
    if as_json:
        say_json(list(map(change_json, changes)))
    else:
        say("\n".join([tr("Undone:"), *indented(changes)]))


def _no_match(pantry: "Pantry", words: Sequence[str]) -> str:
    if pantry.is_empty():
        return tr(
            "The pantry is empty. Fill it with `research-agent pantry add` or `research-agent pantry import FILE`."
        )
    near = pantry.near(words)
    advice = (
        tr("Did you mean: {names}?", names=", ".join(near))
        if near
        else tr("`research-agent pantry list` shows every item.")
    )
    return f"{tr('No item matches {words!r}.', words=' '.join(words))} {advice}"


def _header() -> list[str]:
    return [
        "ID",
        tr("Category"),
        tr("Maker"),
        tr("Product"),
        tr("Place"),
        tr("Best before"),
        tr("Amount"),
        tr("Minimum"),
    ]


def _cells(item: "Item") -> list[object]:
    minimum = item.quantity._replace(amount=item.minimum) if item.minimum else ""
    return [
        item.id,
        item.category,
        item.manufacturer,
        item.product,
        item.location,
        item.expires_on or "",
        item.quantity,
        minimum,
    ]


def _time_left(days: int) -> str:
    if days < 0:
        return tr("expired {days} d ago", days=-days)
    return tr("{days} d", days=days) if days else tr("today")
