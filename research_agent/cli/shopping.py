"""`research-agent shopping`: the shared shopping list."""

import click

from research_agent.cli.output import json_option, say, say_json
from research_agent.cli.stock import open_pantry
from research_agent.errors import UserError
from research_agent.i18n import tr

_names = click.argument("names", nargs=-1, required=True, metavar="NAME...")


@click.group("shopping")
def command() -> None:
    """Keep the shopping list. Needs no model."""


@command.command("list")
@json_option
def list_needs(as_json: bool) -> None:
    """List what was added, and each food that is below its minimum."""
    with open_pantry() as pantry:
        needs = pantry.shopping()
    if as_json:
        say_json(
            [
                {
                    "product": need.product,
                    "amount": need.left and need.left.amount,
                    "minimum": need.minimum and need.minimum.amount,
                    "unit": need.left.unit if need.left else "",
                }
                for need in needs
            ]
        )
        return
    for need in needs:
        say(tr("{product} ({left} left, minimum {minimum})", **vars(need)) if need.left else need.product)
    if not needs:
        say(tr("The shopping list is empty."))


@command.command()
@_names
@json_option
def add(names: tuple[str, ...], as_json: bool) -> None:
    """Put each NAME on the list, unless it is there."""
    from research_agent.pantry.items import Origin

    with open_pantry() as pantry:
        changes = pantry.together(Origin(), lambda: [pantry.put_on_list(name) for name in names])
    if as_json:
        say_json([{"product": change.item.product} for change in changes])
    else:
        say("\n".join(change.describe() for change in changes) or tr("It is on the list already."))


@command.command()
@_names
@json_option
def done(names: tuple[str, ...], as_json: bool) -> None:
    """Take each NAME off the list. The stock does not change."""
    from research_agent.pantry.items import Origin
    from research_agent.pantry.naming import UnknownItemError

    with open_pantry() as pantry:
        try:
            changes = pantry.together(Origin(), lambda: [pantry.take_off_list(name) for name in names])
        except UnknownItemError as error:
            if not pantry.is_low(error.name):
                raise
            raise UserError(
                tr("{name} is listed because it is below its minimum, so nothing was changed.", name=error.name),
                next_step=tr("Record what you bought with `pantry add`, or lower it with `pantry set --minimum`."),
            ) from None
    if as_json:
        say_json([{"product": change.item.product} for change in changes])
    else:
        say("\n".join(change.describe() for change in changes))
