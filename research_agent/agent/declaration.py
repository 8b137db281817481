"""A final answer against the journal: what the model says that it did, and what the run really did."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from research_agent.runs.observations import StockObservation
from research_agent.runs.workspace import Workspace
from research_agent.text.files import find_file_names, same_file_name
from research_agent.text.loose_json import NotJSONError, read_whole
from research_agent.text.plain import language_of
from research_agent.tools.base import Effect
from research_agent.tools.replacing import is_saved
from research_agent.tools.toolbox import Outcome, Toolbox

_LAST_LINE = re.compile(r"""\n[ \t`*]*Done[:：][ *]*(\{[^\n]*\})[\s`]*\Z""")
_NOTHING = ("", "none", "null", "n/a", "なし", "[]")
_NOTICES = {
    "ja": ("{} は保存されていません。", "在庫（{}）は変更されていません。", "、"),
    "en": ("Nothing was saved to {}.", "The pantry ({}) was not changed.", ", "),
}


@dataclass(frozen=True)
class Declaration:
    """The files saved and the pantry ids changed, in this turn."""

    saved: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()


def declaration_in(fields: Mapping[str, Any]) -> Declaration | None:
    def names(key: str) -> tuple[str, ...]:
        given = fields.get(key) or []
        listed = [str(each).strip() for each in (given if isinstance(given, list) else [given])]
        return tuple(each for each in listed if each.lower() not in _NOTHING)

    # `"saved": true` names nothing that could be looked up.
    if fields.keys().isdisjoint(("saved", "changed")) or fields.get("saved") is True or fields.get("changed") is True:
        return None
    return Declaration(names("saved"), names("changed"))


def split_declaration(reply: str) -> tuple[str, Declaration | None]:
    """The styles that answer in plain text declare on a last line, `Done: {…}`."""
    line = _LAST_LINE.search(reply, max(0, len(reply) - 4000))
    try:
        declared = declaration_in(read_whole(line[1])) if line else None
    except NotJSONError:
        declared = None
    return (reply[: line.start()], declared) if line and declared else (reply, None)


@dataclass(frozen=True)
class Shortfall:
    """What was declared or, with no declaration, named by the task, and did not happen."""

    files: Sequence[str]
    items: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.files or self.items)

    @property
    def reminder(self) -> str:
        """For the model."""
        files = [f"Nothing has been saved to {', '.join(self.files)} in this turn."] if self.files else []
        items = [f"The pantry item {', '.join(self.items)} has not been changed in this turn."] if self.items else []
        advice = (
            "If the task asks for that, do it with a tool now. If not, answer again and declare only what was done."
        )
        return " ".join([*files, *items, advice])

    def notice(self, task: str) -> str:
        """For the user, beside the model's answer."""
        unsaved, unchanged, comma = _NOTICES[language_of(task)]
        lines = [
            words.format(comma.join(names))
            for words, names in ((unsaved, self.files), (unchanged, self.items))
            if names
        ]
        return "\n".join(lines)


@dataclass(frozen=True)
class Record:
    """What this turn has done."""

    task: str
    workspace: Workspace
    toolbox: Toolbox

    def declaration(self) -> Declaration:
        """The true one."""
        stock = [id for each in self._stock_changes() for id in getattr(each.observation, "stock", ())]
        return Declaration(tuple(path.name for path in self.workspace.written()), tuple(dict.fromkeys(stock)))

    def shortfall(self, declared: Declaration | None) -> Shortfall:
        if declared is None:
            return Shortfall(
                [name for name in find_file_names(self.task) if not (self._saved(name) or self.read(name))]
            )
        # The shopping list's entries have names and no ids.
        changed = {*self.declaration().changed, *(text for each in self._stock_changes() for text in _texts(each))}
        # A file that was added to is often declared as changed, which is true.
        return Shortfall(
            [name for name in declared.saved if not self._saved(name)],
            [id for id in declared.changed if id not in changed and not self._saved(id)],
        )

    def existing(self) -> list[str]:
        return [name for name in find_file_names(self.task) if is_saved(self.workspace, name)]

    def read(self, name: str) -> bool:
        asked = [text for effect, each in self.toolbox.done if effect is Effect.READ for text in _texts(each)]
        sources = [source.url for _, each in self.toolbox.done for source in each.observation.sources]
        return any(same_file_name(name, each) for each in (*asked, *sources) if each)

    def _saved(self, name: str) -> bool:
        return any(same_file_name(name, path.name) for path in self.workspace.written()) or self._told_of_outside(name)

    def _told_of_outside(self, name: str) -> bool:
        """What an outside tool changes is not in the journal, so its own arguments and result have to do."""
        acts = [each for effect, each in self.toolbox.done if effect in (Effect.ACT, Effect.SEND)]
        return any(name in json.dumps(each.call.args, ensure_ascii=False) + each.observation.text for each in acts)

    def _stock_changes(self) -> list[Outcome]:
        writes = [each for effect, each in self.toolbox.done if effect is Effect.WRITE]
        return [each for each in writes if isinstance(each.observation, StockObservation)]


def _texts(outcome: Outcome) -> list[str]:
    values = [each for value in outcome.call.args.values() for each in (value if isinstance(value, list) else [value])]
    return [value for value in values if isinstance(value, str)]
