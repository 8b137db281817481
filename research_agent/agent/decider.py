"""One question to the model: a prompt that fits its context, sent through the style's chain."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from research_agent.agent import repeats
from research_agent.agent.coaching import coached
from research_agent.agent.doubts import doubted, remedy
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
        self._model, self._tools, self._style = model, tools, STYLES[settings.agent]
        self._chain = self._style.build(JournalledChatModel(complete=self._complete), tools)
        language = "Japanese (日本語)" if language_of(task) == "ja" else "the language of the task"
        self._rules = prompt_text("rules").format(language=language, today=today.strftime("%Y-%m-%d (%A)"))
        constrain = settings.constrain == "on" or (settings.constrain == "auto" and model.client.is_local)
        self._constrained = constrain and self._style.name == "structured-chat"
        self._examples = examples(tools, task) if self._constrained else []
        if self._examples:
            self._rules += "\n- The conversation opens with made-up examples, which are not the user's."
        instructions = prompt_text(self._style.name) + self._rules + describe_tools(list(tools.values()))
        self._fixed_tokens = estimate_tokens(instructions) + size_of(self._examples)
        self._ceiling: int | None = None  # learnt from an overflow
        self._key = ""
        self._format: dict[str, Any] | None = None

    def decide(self, number: int, turns: Sequence[Turn], existing: Sequence[str]) -> Reply:
        """`existing` are the saved files that the task names."""
        self._key, turn = f"model:{number}", turns[-1]
        if self._constrained:
            self._format = self._reply_format(turns)
            turns = [*turns[:-1], coached(turn, existing)]
        try:
            reply = self._ask(turns)
        except RejectedCallError as error:
            return Reply(Malformed(str(error).splitlines()[0]))
        if self._constrained:
            # An answer about the user's files has nothing but them to take a figure from.
            calculable = bool(existing) and any(tool.calculates for tool in self._tools.values())
            reply = replace(reply, decision=doubted(reply.decision, turn, self._examples, may_calculate=calculable))
        if isinstance(calls := reply.decision, list):
            named = [replace(call, id=call.id or f"call_{len(turns)}_{number}_{n}") for n, call in enumerate(calls)]
            return replace(reply, decision=named)
        return reply

    def _reply_format(self, turns: Sequence[Turn]) -> dict[str, Any]:
        turn = turns[-1]
        if (settles := remedy(turn)) and (remedies := list(filter(settles, self._tools.values()))):
            return reply_format(remedies, may_answer=False)
        worn_out = repeats.worn_out(turn, self._tools)
        offered = [tool for name, tool in self._tools.items() if name not in worn_out]
        return reply_format(offered, "" if turns[:-1] or turn.exchanges else turn.task)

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
        if self._format:
            request["response_format"] = self._format
        return self._model.complete(self._key, request, sender=send_by_langchain)
