"""The agent styles: each is a prompt, and a way to write earlier steps back to the model."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from typing import Any

from langchain_classic.agents import create_react_agent, create_structured_chat_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_core.runnables import Runnable, RunnableSequence
from langchain_core.utils.function_calling import convert_to_openai_tool

from research_agent.agent.parser import Reply, ReplyParser
from research_agent.agent.schemas import describe_tools
from research_agent.agent.transcript import Exchange, Turn
from research_agent.models.langchain import with_own_fields
from research_agent.tools.base import Tool
from research_agent.tools.toolbox import Call


def prompt_text(name: str) -> str:
    return (resources.files("research_agent.agent") / "prompts" / f"{name}.txt").read_text("utf-8").strip()


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _blob(name: str, given: Any, **declared: Any) -> str:
    return _json({"action": name, "action_input": given, **declared})


def _final_blob(turn: Turn) -> str:
    return _blob("Final Answer", turn.answer or "-", **(asdict(turn.did) if turn.did else {}))


def _plain(form: str, *, declares: bool = False) -> Callable[[Turn], str]:
    def write(turn: Turn) -> str:
        return form.format(turn.answer or "-") + (f"\nDone: {_json(asdict(turn.did))}" if declares and turn.did else "")

    return write


def _only_argument(call: Call) -> str:
    return " ".join(map(str, call.args.values()))


@dataclass(frozen=True)
class Style:
    """`write_call` is None where the API itself carries the calls."""

    name: str
    write_call: Callable[[Call], str] | None
    write_answer: Callable[[Turn], str]
    observed: str = "Observation: "

    def build(self, model: BaseChatModel, tools: Mapping[str, Tool]) -> Runnable[dict[str, Any], Reply]:
        """The agent's chain, with our parser. It takes `rules`, `input` and `messages()`'s two lists."""
        # Steps go in as messages, which small models follow far better than a scratchpad; that stays empty.
        prompt = ChatPromptTemplate.from_messages(
            [
                ("system", prompt_text(self.name)),
                MessagesPlaceholder("chat_history"),
                ("human", "{input}"),
                MessagesPlaceholder("steps"),
            ]
        ).partial(agent_scratchpad="", tool_names="")
        offered, parser = [tool.as_langchain() for tool in tools.values()], ReplyParser(tools=tools)
        if self.name == "tools" and offered:
            return prompt | model.bind(tools=list(map(convert_to_openai_tool, offered))) | parser
        if self.name not in ("structured-chat", "react"):
            return prompt | model | parser
        create, described = (
            create_react_agent if self.name == "react" else create_structured_chat_agent,
            describe_tools(list(tools.values())),
        )
        # Newer models refuse `stop`; the parser drops whatever follows an action instead.
        agent: Any = create(model, offered, prompt, tools_renderer=lambda _: described, stop_sequence=False)
        return RunnableSequence(*agent.steps[:-1], parser)

    def messages(self, turns: Sequence[Turn]) -> dict[str, list[BaseMessage]]:
        history: list[BaseMessage] = []
        for turn in turns[:-1]:
            history += [HumanMessage(turn.task), *self._steps(turn), self._said(self.write_answer(turn), turn.extras)]
        return {"chat_history": history, "steps": self._steps(turns[-1])}

    def _said(self, text: str, extras: dict[str, Any], **fields: Any) -> AIMessage:
        """With native calls, a provider wants its reasoning and signatures back."""
        return AIMessage(text, additional_kwargs={} if self.write_call else with_own_fields(extras), **fields)

    def _steps(self, turn: Turn) -> list[BaseMessage]:
        return [message for exchange in turn.exchanges for message in self._exchange(exchange)]

    def _exchange(self, exchange: Exchange) -> list[BaseMessage]:
        if not exchange.calls:
            return [self._said(exchange.said or "-", exchange.extras), HumanMessage(exchange.observations[0])]
        if self.write_call is None:
            calls = [{"name": call.tool, "args": call.args, "id": call.id} for call in exchange.calls]
            results = zip(exchange.observations, exchange.calls, strict=True)
            return [
                self._said("", exchange.extras, tool_calls=calls),
                *(ToolMessage(text, tool_call_id=call.id) for text, call in results),
            ]
        return [
            AIMessage("\n".join(map(self.write_call, exchange.calls))),
            HumanMessage("\n\n".join(self.observed + text for text in exchange.observations)),
        ]


STYLES = {
    style.name: style
    for style in (
        Style("structured-chat", lambda call: _blob(call.tool, call.args), _final_blob),
        Style(
            "react",
            lambda call: f"Action: {call.tool}\nAction Input: {_json(call.args)}",
            _plain("Final Answer: {}", declares=True),
        ),
        Style("tools", None, _plain("{}", declares=True)),
        Style(
            "self-ask",
            lambda call: f"Follow up: {_only_argument(call)}",
            _plain("So the final answer is: {}"),
            observed="Intermediate answer: ",
        ),
        Style("docstore", lambda call: f"Action: {call.tool}[{_only_argument(call)}]", _plain("Action: Finish[{}]")),
    )
}
