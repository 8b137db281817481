"""The tools as a small model knows them: a name of its own for each use, and results without labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Form:
    """A use of `tool`. The model never sees the `fixed` arguments.

    Where a tool has several forms, a call is of the one whose `told_by` argument it has.
    """

    name: str
    tool: str
    about: str
    told_by: str = ""
    fixed: Mapping[str, Any] = field(default_factory=dict)
    only_looks: bool = False  # though its tool can change things


FORMS = (
    Form("calculate", "Calculator", "do arithmetic"),
    Form("random", "Random", "make a random number"),
    Form("weather", "weather", "get the weather forecast"),
    Form("research", "research", "look a topic up on the web", fixed={"finish": True}),
    Form("search", "Search", "find a fact on the web or in the user's documents"),
    Form("revise_report", "revise", "shorten, extend or translate a saved report", fixed={"finish": True}),
    Form("open_url", "requests_get", "read the page at a URL"),
    Form("read_file", "read_file", "read what a file says"),
    Form("save_file", "write_file", "write a file, or replace what it holds"),
    Form("append_file", "write_file", "add a line to the end of a file", "append", {"append": True}),
    Form("list_files", "list_directory", "list the saved files"),
    Form("check_food", "fetch_items", "see what food we have, how many and where"),
    Form("use_food", "use_item", "we ate or used so many"),
    Form("add_food", "add_item", "we bought or got some food"),
    Form("food_left", "mark_as_used", "only so many are left; correct the amount"),
    Form("move_food", "edit_item", "food is in another place now", "location"),
    Form("expiry_date", "edit_item", "set the date when food expires", "expires_on"),
    Form("shopping_add", "shopping_list", "put something on the shopping list", "add"),
    Form("shopping_remove", "shopping_list", "take something off the shopping list", "done"),
    Form("view_shopping_list", "shopping_list", "show the shopping list", only_looks=True),
    Form("undo", "undo_pantry", "take back the last change to the food"),
)
_ONE_PACK = re.compile(
    r"\A1\. id=\S+ (?P<food>.+?)(?: location=(?P<place>.+?))?(?P<date> expires=.+)? amount=(?P<amount>.+)\Z"
)
_NAME_IN_AN_ERROR = {"fetch_items": "check_food", "list_directory": "list_files"}


def plainly(result: str) -> str:
    """A small model copies a result's labels along with its text, and knows the tools only by their forms."""
    if pack := _ONE_PACK.match(result):
        return f"{pack['food']}: {pack['amount']}" + f" ({pack['place']})" * bool(pack["place"]) + (pack["date"] or "")
    for tool, form in _NAME_IN_AN_ERROR.items() if result.startswith("Error: ") else ():
        result = result.replace(tool, form)
    return re.sub(r"\A<data>\nfrom: .*", "<data>", result)
