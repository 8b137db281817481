"""One question to the model: a prompt that fits its context, and its reply read as a decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from research_agent.agent.arguments import fit_call
from research_agent.agent.examples import examples
from research_agent.agent.replies import CUT_OFF, Decision, Malformed, read_reply
from research_agent.agent.schemas import describe_tools, reply_format
from research_agent.agent.styles import STYLES, prompt_text
from research_agent.agent.transcript import Turn, fit, size_of
from research_agent.errors import ContextOverflowError, ToolError
from research_agent.models.client import RejectedCallError
from research_agent.models.langchain import chat_model
from research_agent.models.model import Model
from research_agent.models.pricing import estimate_tokens
from research_agent.models.wire import Completion
from research_agent.text.loose_json import NotJSONError, read_whole
from research_agent.text.plain import language_of
from research_agent.tools.kit import Kit
from research_agent.tools.toolbox import MAX_CALLS_PER_REPLY, Call, Toolbox

MAX_SHRINKS = 4


@dataclass(frozen=True)
class Reply:
    decision: Decision
    said: str = ""
    extras: dict[str, Any] = field(default_factory=dict)


class Decider:
    def __init__(self, kit: Kit, toolbox: Toolbox, model: Model) -> None:
        self._model, self._tools, self._style = model, toolbox.tools, STYLES[kit.settings.agent]
        tools = list(toolbox.tools.values())
        self._agent = self._style.build(chat_model(kit.settings.model, self._send), tools)
        self._rules = prompt_text("rules").format(
            language=_language_rule(kit.task.text), today=kit.run.began.strftime("%Y-%m-%d (%A)")
        )
        constrain = kit.settings.constrain == "on" or (kit.settings.constrain == "auto" and model.client.is_local)
        self._constrained, self._memory = constrain and self._style.name == "structured-chat", kit.memory
        self._examples = examples(self._tools, kit.task.text) if self._constrained else []
        if self._examples:
            self._rules += "\n- The conversation opens with made-up examples, which are not the user's."
        instructions = prompt_text(self._style.name) + self._rules + describe_tools(tools)
        self._fixed_tokens = estimate_tokens(instructions) + size_of(self._examples)
        self._ceiling: int | None = None  # learnt from an overflow
        self._key = ""
        self._extras: dict[str, dict[str, Any]] = {}
        self._completion: Completion

    def decide(self, number: int, turns: Sequence[Turn]) -> Reply:
        self._key = f"model:{number}"
        self._extras = {each.calls[0].id: each.extras for turn in turns for each in turn.exchanges if each.extras}
        try:
            self._ask(turns)
        except RejectedCallError as error:
            return Reply(Malformed(str(error).splitlines()[0]))
        completion = self._completion
        native = completion.message.get("tool_calls") or []
        if completion.cut_off:
            return Reply(CUT_OFF, completion.text)
        if native:
            extras = {name: value for name, value in completion.message.items() if value and name != "content"}
            return Reply([self._native_call(n, call) for n, call in enumerate(native)], extras=extras)
        decision = read_reply(completion.text, self._tools)
        if isinstance(decision, list):
            decision = [replace(call, id=f"call_{len(turns)}_{number}_{n}") for n, call in enumerate(decision)]
        return Reply(decision, completion.text)

    def _ask(self, turns: Sequence[Turn]) -> None:
        fitted = self._fitted(turns)
        for shrinks_left in reversed(range(MAX_SHRINKS + 1)):
            inputs = {"input": turns[-1].task, "rules": self._rules, "intermediate_steps": []}
            try:
                self._agent.invoke(inputs | self._style.messages([*self._examples, *fitted]))
                return
            except ContextOverflowError:
                self._ceiling, before = size_of(fitted) * 3 // 5, fitted
                fitted = self._fitted(turns)
                if not shrinks_left or fitted == before:
                    raise

    def _fitted(self, turns: Sequence[Turn]) -> list[Turn]:
        room = self._model.prompt_tokens - self._fixed_tokens
        return fit(turns, min(room, self._ceiling or room))

    def _send(self, request: dict[str, Any]) -> Completion:
        for message in request["messages"]:
            if message.get("tool_calls"):
                message |= self._extras.get(message["tool_calls"][0]["id"], {})
        request["max_tokens"] = self._model.reply_tokens
        if self._constrained:
            request["response_format"] = reply_format(list(self._tools.values()), list(self._memory.stock))
        self._completion = self._model.complete(self._key, request)
        return self._completion

    def _native_call(self, position: int, call: dict[str, Any]) -> Call:
        name = call["function"]["name"]
        try:
            if position >= MAX_CALLS_PER_REPLY:
                raise ToolError(f"Ask for at most {MAX_CALLS_PER_REPLY} calls at once.")
            return replace(fit_call(name, read_whole(call["function"]["arguments"]), self._tools), id=call["id"])
        except NotJSONError:
            return Call(name, {}, call["id"], "The arguments are cut off or not valid JSON. Nothing was done.")
        except ToolError as error:
            return Call(name, {}, call["id"], str(error))


def _language_rule(task: str) -> str:
    return "Japanese (日本語)" if language_of(task) == "ja" else "the language of the task"
