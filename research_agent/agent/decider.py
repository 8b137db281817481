"""One question to the model: a prompt that fits its context, sent through the style's chain."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from research_agent.agent.examples import examples
from research_agent.agent.parser import Reply
from research_agent.agent.replies import Malformed
from research_agent.agent.schemas import describe_tools, reply_format
from research_agent.agent.styles import STYLES, prompt_text
from research_agent.agent.transcript import Turn, fit, size_of
from research_agent.errors import ContextOverflowError
from research_agent.models.completion import Completion
from research_agent.models.failures import RejectedCallError
from research_agent.models.langchain import JournalledChatModel, send_by_langchain
from research_agent.models.model import Model
from research_agent.models.pricing import estimate_tokens
from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.tools.base import Tool

MAX_SHRINKS = 4


class Decider:
    def __init__(self, settings: Settings, model: Model, tools: Mapping[str, Tool], task: str, today: date) -> None:
        self._model, self._tools, self._style = model, list(tools.values()), STYLES[settings.agent]
        self._chain = self._style.build(JournalledChatModel(complete=self._complete), tools)
        language = "Japanese (日本語)" if language_of(task) == "ja" else "the language of the task"
        self._rules = prompt_text("rules").format(language=language, today=today.strftime("%Y-%m-%d (%A)"))
        constrain = settings.constrain == "on" or (settings.constrain == "auto" and model.client.is_local)
        self._constrained = constrain and self._style.name == "structured-chat"
        self._examples = examples(tools, task) if self._constrained else []
        if self._examples:
            self._rules += "\n- The conversation opens with made-up examples, which are not the user's."
        instructions = prompt_text(self._style.name) + self._rules + describe_tools(self._tools)
        self._fixed_tokens = estimate_tokens(instructions) + size_of(self._examples)
        self._ceiling: int | None = None  # learnt from an overflow
        self._key = ""

    def decide(self, number: int, turns: Sequence[Turn]) -> Reply:
        self._key = f"model:{number}"
        try:
            reply = self._ask(turns)
        except RejectedCallError as error:
            return Reply(Malformed(str(error).splitlines()[0]))
        if isinstance(calls := reply.decision, list):
            named = [replace(call, id=call.id or f"call_{len(turns)}_{number}_{n}") for n, call in enumerate(calls)]
            return replace(reply, decision=named)
        return reply

    def _ask(self, turns: Sequence[Turn]) -> Reply:
        fitted, shrinks = self._fitted(turns), 0
        while True:
            inputs = {"input": turns[-1].task, "rules": self._rules, "intermediate_steps": []}
            try:
                return self._chain.invoke(inputs | self._style.messages([*self._examples, *fitted]))
            except ContextOverflowError:
                self._ceiling, before = size_of(fitted) * 3 // 5, fitted
                fitted, shrinks = self._fitted(turns), shrinks + 1
                if shrinks > MAX_SHRINKS or fitted == before:
                    raise

    def _fitted(self, turns: Sequence[Turn]) -> list[Turn]:
        room = self._model.prompt_tokens - self._fixed_tokens
        return fit(turns, min(room, self._ceiling or room))

    def _complete(self, request: dict[str, Any]) -> Completion:
        request["max_tokens"] = self._model.reply_tokens
        if self._constrained:
            request["response_format"] = reply_format(self._tools)
        return self._model.complete(self._key, request, sender=send_by_langchain)
