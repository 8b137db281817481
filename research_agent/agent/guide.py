"""The narrow path for a small model, which chooses well from a short menu and badly from whole signatures."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from research_agent.agent.arguments import fit_call
from research_agent.agent.doubts import is_doubt
from research_agent.agent.replies import Decision, Malformed
from research_agent.agent.schemas import Schema, describe_tools, usable_arguments
from research_agent.agent.transcript import Exchange, Turn
from research_agent.errors import ToolError
from research_agent.settings import Settings
from research_agent.tools.base import Effect, Tool, declared_by
from research_agent.tools.blanks import Blanks
from research_agent.tools.bundles import chosen_bundles
from research_agent.tools.forms import FORMS, Form, plainly
from research_agent.tools.toolbox import Call

_SMALL_CONTEXT, _SMALL_BILLIONS = 4096, 4
_LOOK_FIRST = "\n(First get what is to be written.)"
_STATED_SIZE = re.compile(r"(?<![\dx.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", re.IGNORECASE)


def needs_guide(settings: Settings, context_tokens: int | None) -> bool:
    """A local model does if its name states a small size, as qwen3:1.7b. With no size, a small context decides."""
    if settings.constrain != "auto":
        return settings.constrain == "small"
    if size := _STATED_SIZE.search(settings.endpoint.model):
        return size[2].lower() == "m" or float(size[1]) < _SMALL_BILLIONS
    return context_tokens is not None and context_tokens <= _SMALL_CONTEXT


class Guide:
    """Stands between the model, which sees forms, and the loop, which sees tools. A tool with no form is itself.

    `tools` are all that a reply may name.
    """

    def __init__(self, settings: Settings, tools: Mapping[str, Tool], blanks: Blanks) -> None:
        self._real, self._blanks = tools, blanks
        # An outside tool may have the name of a form, or of one of ours that was not chosen.
        ours = {tool.name for bundle in chosen_bundles(settings) for tool in declared_by(bundle)}
        self._forms = {form.name: form for form in FORMS if form.tool in ours and form.name not in tools.keys() - ours}
        formless = [tool for name, tool in tools.items() if all(name != form.tool for form in self._forms.values())]
        self._formless = [tools[name] for name in usable_arguments(formless)]
        self.tools = {name: replace(tools[form.tool], name=name) for name, form in self._forms.items()} | dict(tools)

    def menu(self) -> str:
        """The same for every task, so that a server reads it once."""
        lines = [f"- {form.name}: {form.about}" for form in self._forms.values()]
        return "\n".join([*lines, describe_tools(self._formless)]).strip()

    def offers(self, is_wanted: Callable[[Tool], bool], turn: Turn) -> dict[str, Schema]:
        """The arguments' schema of each action that can be taken now."""
        offers = {
            name: {"type": "object", "properties": given, "required": list(given), "additionalProperties": False}
            for name, given in self._blanks.of_forms(at_first=not turn.exchanges).items()
            if name in self._forms and is_wanted(self._tool_of(self._forms[name]))
        }
        return offers | usable_arguments(list(filter(is_wanted, self._formless)))

    def _tool_of(self, form: Form) -> Tool:
        return replace(tool := self._real[form.tool], effect=Effect.READ if form.only_looks else tool.effect)

    def as_shown(self, turn: Turn) -> Turn:
        """A reply that was doubted is left out: asked afresh with fewer actions, the model takes its next best."""
        kept = [each for each in turn.exchanges if each.calls or not is_doubt(each.observations[0])]
        shown = [replace(each, observations=list(map(plainly, each.observations))) for each in kept]
        return replace(turn, task=turn.task + _LOOK_FIRST * bool(turn.exchanges and not kept), exchanges=shown)

    def in_forms(self, turns: Sequence[Turn]) -> list[Turn]:
        return [replace(turn, exchanges=list(map(self._exchange, turn.exchanges)), did=None) for turn in turns]

    def in_tools(self, decision: Decision) -> Decision:
        try:
            return list(map(self._call_of_tool, decision)) if isinstance(decision, list) else decision
        except ToolError as error:
            return Malformed(f"{error} Nothing was done.")

    def _call_of_tool(self, call: Call) -> Call:
        form = self._forms.get(call.tool)
        return fit_call(form.tool, {**form.fixed, **call.args}, self._real) if form else call

    def _exchange(self, exchange: Exchange) -> Exchange:
        return replace(exchange, calls=list(map(self._call_of_form, exchange.calls)))

    def _call_of_form(self, call: Call) -> Call:
        if call.tool not in self._real:
            return call
        forms = [form for form in self._forms.values() if form.tool == call.tool]
        form = next((form for form in forms if call.args.get(form.told_by)), None)
        form = form or next((form for form in forms if not form.told_by), None)
        if form is None:
            return call
        return replace(call, tool=form.name, args={k: v for k, v in call.args.items() if k not in form.fixed})
