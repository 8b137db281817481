"""One question to the model: a prompt that fits its context, sent through the style's chain."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from research_agent.agent import repeats
from research_agent.agent.coaching import coached
from research_agent.agent.declaration import Record
from research_agent.agent.doubts import doubted, remedy
from research_agent.agent.examples import examples, first_steps
from research_agent.agent.guide import Guide, needs_guide
from research_agent.agent.parser import Reply
from research_agent.agent.replies import Malformed
from research_agent.agent.schemas import Schema, describe_tools, reply_format, usable_arguments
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
from research_agent.tools.blanks import Blanks

MAX_SHRINKS = 4


class Decider:
    def __init__(self, settings: Settings, model: Model, record: Record, blanks: Blanks, today: date) -> None:
        tools, task, client = record.toolbox.tools, record.task, model.client
        self._model, self._record, self._tools, self._style = model, record, tools, STYLES[settings.agent]
        constrain = settings.constrain != "off" and (settings.constrain != "auto" or client.is_local)
        self._constrained = constrain and self._style.name == "structured-chat"
        guided = self._constrained and needs_guide(settings, client.context_tokens)
        self._blanks = blanks
        self._guide = guide = Guide(settings, tools, blanks) if guided else None
        system = prompt_text("guided" if guide else self._style.name)
        described = guide.menu() if guide else describe_tools(list(tools.values()))
        chat = JournalledChatModel(complete=self._complete)
        self._chain = self._style.build(chat, guide.tools if guide else tools, system, described)
        language = "Japanese (日本語)" if language_of(task) == "ja" else "the language of the task"
        self._rules = prompt_text("rules").format(language=language, today=today.strftime("%Y-%m-%d (%A)"))
        self._examples = examples(tools, task) if self._constrained else []
        self._examples += first_steps(guide.tools, task) if guide else []
        if self._examples:
            self._rules += "\n- The conversation opens with made-up examples, which are not the user's."
        self._fixed_tokens = estimate_tokens(system + self._rules + described) + size_of(self._examples)
        self._ceiling: int | None = None  # learnt from an overflow
        self._key = ""
        self._format: dict[str, Any] | None = None

    def decide(self, number: int, turns: Sequence[Turn], existing: Sequence[str]) -> Reply:
        """`existing` are the saved files that the task names."""
        self._key, turn = f"model:{number}", turns[-1]
        if self._constrained:
            self._format = self._reply_format(turns)
            last = self._guide.as_shown(turn) if self._guide else turn
            turns = [*turns[:-1], coached(last, [] if turn.exchanges else existing)]
        try:
            reply = self._ask(turns)
        except RejectedCallError as error:
            return Reply(Malformed(str(error).splitlines()[0]))
        if self._guide:
            reply = replace(reply, decision=self._guide.in_tools(reply.decision))
        if self._constrained:
            # An answer about the user's files has nothing but them to take a figure from.
            calculable = bool(existing) and any(tool.calculates for tool in self._tools.values())
            composes = not self._guide or len(turns) > 1
            decision = doubted(reply.decision, turn, self._examples, may_calculate=calculable, may_compose=composes)
            reply = replace(reply, decision=decision)
        if isinstance(calls := reply.decision, list):
            named = [replace(call, id=call.id or f"call_{len(turns)}_{number}_{n}") for n, call in enumerate(calls)]
            return replace(reply, decision=named)
        return reply

    def _reply_format(self, turns: Sequence[Turn]) -> dict[str, Any]:
        turn, settles, worn_out = turns[-1], remedy(turns[-1]), repeats.worn_out(turns[-1], self._tools)
        only_text = "" if turns[:-1] or turn.exchanges else turn.task

        def offers(is_wanted: Callable[[Tool], bool]) -> dict[str, Schema]:
            if self._guide:
                return self._guide.offers(is_wanted, turn)
            return usable_arguments(list(filter(is_wanted, self._tools.values())), only_text)

        if settles and (remedies := offers(settles)):
            return reply_format(remedies, may_answer=False)
        usable = offers(lambda tool: tool.name not in worn_out)
        if not self._guide:
            return reply_format(usable)
        # It would call the task done with a named file neither read nor written. After a failure, it may give up.
        has_failed = sum(len(exchange.calls) for exchange in turn.exchanges) > len(self._record.toolbox.done)
        is_early = self._record.shortfall(None) or self._blanks.has_more_to_count()
        return reply_format(usable, may_answer=has_failed or not is_early, declares=False)

    def _ask(self, turns: Sequence[Turn]) -> Reply:
        fitted, shrinks = self._fitted(turns), 0
        while True:
            inputs = {"input": turns[-1].task, "rules": self._rules, "intermediate_steps": []}
            shown = [*self._examples, *fitted]
            try:
                messages = self._style.messages(self._guide.in_forms(shown) if self._guide else shown)
                return self._chain.invoke(inputs | messages)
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
