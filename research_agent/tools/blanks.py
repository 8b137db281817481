"""What a small model may fill the forms in with: names, numbers and texts that stand in the task or a result.

The model says what the user wants. A form is only held back while nothing could fill it in, or until a file's turn.
"""

import functools
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from research_agent.citations.numbers import figures_in
from research_agent.citations.terms import normalised
from research_agent.runs.seen import Seen
from research_agent.runs.workspace import Workspace
from research_agent.text.files import find_file_names, same_file_name
from research_agent.text.phrases import dates_in, names_in, numbers_in, prose_of, quotations_in
from research_agent.text.plain import language_of
from research_agent.text.urls import find_urls
from research_agent.tools.forms import plainly
from research_agent.tools.replacing import is_saved
from research_agent.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from research_agent.pantry.store import Pantry

Schema = dict[str, Any]
_TEXT: Schema = {"type": "string", "minLength": 1}
_FOOD_CHANGES = (
    *("use_food", "add_food", "food_left", "move_food", "expiry_date"),
    *("shopping_add", "shopping_remove", "undo"),
)
_TAKE_A_QUOTATION = ("save_file", "append_file", "read_file", "research", "search", "revise_report")


def _one_of(values: Iterable[Any]) -> Schema:
    return {"enum": list(dict.fromkeys(values))}


def _some_of(values: Iterable[str], *, least: int = 1) -> Schema:
    choices = _one_of(values)
    return {"type": "array", "items": choices, "minItems": least, "maxItems": 6} if choices["enum"] else choices


@dataclass
class Blanks:
    """What the forms may be filled in with, at each step of one turn."""

    task: str
    workspace: Workspace
    pantry: Callable[[], "Pantry"]
    seen: Seen
    toolbox: Toolbox

    def of_forms(self, *, at_first: bool) -> dict[str, dict[str, Schema]]:
        """The arguments of each form that can be used now."""
        blanks = (
            self._looking(at_first)
            | self._files(at_first)
            | (self._food() if "fetch_items" in self.toolbox.tools else {})
        )
        filled = {name: given for name, given in blanks.items() if all(one.get("enum", True) for one in given.values())}
        return {name: given for name, given in filled.items() if not self._must_wait(name)} or filled

    def has_more_to_count(self) -> bool:
        """One food's amount was changed, and the task has another food and another number."""
        changed = self._given("item", "product", "id")
        counted = self._given("count", "amount", "new_amount")
        return bool(counted and self._unused_numbers() and any(food not in changed for food in self._foods))

    def _must_wait(self, form: str) -> bool:
        """The order of steps that have to do with a file. What waits is offered again once the file is written."""
        unwritten = self._unwritten()
        new = [name for name in unwritten if not is_saved(self.workspace, name)]
        if self.toolbox.done:
            unread = [name for name in unwritten if name not in self._given("file_path")]
            return bool(unread and form in _FOOD_CHANGES) or bool(new and form == "append_file")
        if unwritten and find_urls(self.task) and "requests_get" in self.toolbox.tools:
            return form != "open_url"
        if new and new != unwritten:
            return form not in ("read_file", "revise_report")
        if unwritten and not new and form == "calculate":  # its figures may be in the file
            return True
        return bool(unwritten and quotations_in(self.task)) and form not in _TAKE_A_QUOTATION

    def _looking(self, at_first: bool) -> dict[str, dict[str, Schema]]:
        # With no number to go by, it is what a model that is stuck falls back on.
        integer = {"type": "integer"} if at_first else _one_of(())
        bounds = ("min_number", "max_number")[: max(len(self._numbers), 1)]
        unsaved = [name for name in self._unwritten() if not is_saved(self.workspace, name)]
        opened = self._given("url")
        # A result that is one number leaves nothing to work out, unless the task has another.
        results = [numbers_in(text) != [text] and numbers_in(text) for text in self._results()[-1:]]
        has_figures = any(results) or self._unused_numbers()
        return {
            "calculate": {"expression": _TEXT if has_figures else _one_of(())},
            "random": dict.fromkeys(bounds, _one_of(map(int, self._numbers)) if self._numbers else integer),
            "weather": {"place": _one_of([*self._names, ""]) if language_of(self.task) == "ja" else {"type": "string"}},
            "research": {"question": _TEXT} | ({"file_path": _one_of(unsaved)} if unsaved else {}),
            "search": {"query": _TEXT},
            "open_url": {"url": _one_of(url for url in find_urls(self.task) if url not in opened)},
        }

    def _files(self, at_first: bool) -> dict[str, dict[str, Schema]]:
        names, has_results = self._unwritten(), bool(self.toolbox.done)
        # Copying Japanese, a small model drops and swaps letters.
        text = _one_of(quoted) if (quoted := quotations_in(self.task)) and not has_results else _TEXT
        # In a conversation, "that file" is one that was saved before.
        known = names if find_file_names(self.task) else sorted(self.seen.named_files)
        existing = [name for name in known if is_saved(self.workspace, name)]
        # At first a missing file can be asked for too, or the only way on would be to make it.
        unread = [name for name in (known if at_first else existing) if name not in self._given("file_path")]
        blanks = {
            "read_file": {"file_path": _one_of(unread)},
            "save_file": {"file_path": _one_of(names), "text": text},
            "append_file": {"file_path": _one_of(existing), "text": text},
        }
        if (revise := self.toolbox.tools.get("revise")) and revise.choices and not (has_results or revise.choices()):
            blanks["revise_report"] = {"report": _one_of(existing), "instruction": _one_of([self.task])}
        return blanks if find_file_names(self.task) or has_results else blanks | {"list_files": {}}

    def _food(self) -> dict[str, dict[str, Schema]]:
        from research_agent.pantry.matching import same_name

        changed, amount = self._given("item", "product", "id", "add", "done"), _one_of(self._unused_numbers())
        others = [name for name in self._names if not any(name in each or each in name for each in changed)]
        foods = [name for name in self._foods or self.seen.stock if name not in changed]
        # A food in several packs is told apart by the ids that were fetched.
        packs = [*foods, *(id for id in self.seen.stock if len(self.seen.stock) > 1)] if not changed else foods
        needs = [need.product for need in self.pantry().shopping()]
        blanks = {
            "use_food": {"item": _one_of(foods), "count": amount} | self._unit(),
            "add_food": {"product": _one_of(others), "amount": amount} | self._unit(),
            "food_left": {"id": _one_of(packs), "new_amount": amount},
            "move_food": {"id": _one_of(packs), "location": _one_of(name for name in others if name not in foods)},
            "expiry_date": {"id": _one_of(packs), "expires_on": _one_of(dates_in(self.task))},
            "shopping_add": {"add": _some_of(others)},
            "shopping_remove": {"done": _some_of(need for need in needs if any(same_name(n, need) for n in others))},
        }
        if dates := dates_in(self.task):
            blanks["add_food"]["expires_on"] = _one_of(dates)
        called = {each.call.tool for _, each in self.toolbox.done}
        if "fetch_items" not in called:
            sought = self._foods or ([] if find_file_names(self.task) else self._names)
            blanks["check_food"] = {"query": _some_of(sought, least=0) if sought else {"const": []}}
        if "shopping_list" not in called:
            blanks["view_shopping_list"] = {}
        return blanks if called or self._numbers or find_file_names(self.task) else blanks | {"undo": {}}

    def _unused_numbers(self) -> list[int | float]:
        """Each number of the task counts once."""
        left = list(self._numbers)
        given = self._given("count", "amount", "new_amount", "min_number", "max_number", "expression")
        for used in map(float, numbers_in(" ".join(map(str, given)))):
            if used in left:
                left.remove(used)
        return left

    def _results(self) -> list[str]:
        return [plainly(each.observation.text) for _, each in self.toolbox.done]

    def _unit(self) -> dict[str, Schema]:
        from research_agent.pantry.amounts import UNIT_PATTERN

        units = re.findall(rf"\d ?({UNIT_PATTERN})(?![a-z])", prose_of(self.task).casefold())
        return {"unit": _one_of(units)} if units else {}

    def _given(self, *names: str) -> list[Any]:
        """The values that calls have had for those arguments."""
        values = [each.call.args[name] for _, each in self.toolbox.done for name in names if name in each.call.args]
        return [each for value in values for each in (value if isinstance(value, list) else [value])]

    def _unwritten(self) -> list[str]:
        written = [path.name for path in self.workspace.written()]
        return [name for name in find_file_names(self.task) if not any(same_file_name(name, each) for each in written)]

    @functools.cached_property
    def _names(self) -> list[str]:
        """Beside a file's name, what is quoted is a text."""
        text = self.task
        for quoted in quotations_in(text) if find_file_names(text) else ():
            text = text.replace(quoted, "")
        return names_in(text)

    @functools.cached_property
    def _foods(self) -> list[str]:
        foods = [name for name in self._names if self.pantry().packs_of(name)]
        return [food for food in foods if not any(food != other and food in other for other in foods)]

    @functools.cached_property
    def _numbers(self) -> list[int | float]:
        prose = prose_of(self.task)
        for date in dates_in(self.task):
            prose = prose.replace(date, ",")
        # "Half" is read as 50%, which is no count.
        in_words = [each.value for each in figures_in(normalised(prose)) if each.kind != "percent"]
        values = [*map(float, numbers_in(prose))] or in_words or [1.0] * bool(re.search(r"\ban?\b", prose))
        return [int(value) if value % 1 == 0 else value for value in values if math.isfinite(value)]
