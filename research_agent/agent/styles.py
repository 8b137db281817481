"""The agent styles: each is a prompt, and a way to write earlier steps back to the model."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any

from langchain_classic.agents import create_react_agent, create_structured_chat_agent
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
from langchain_core.runnables import Runnable, RunnableSequence
from langchain_openai import ChatOpenAI

from research_agent.agent.schemas import describe_tools
from research_agent.agent.transcript import Exchange, Turn
from research_agent.tools.base import Tool
from research_agent.tools.toolbox import Call


def prompt_text(name: str) -> str:
    return (resources.files("research_agent.agent") / "prompts" / f"{name}.txt").read_text("utf-8").strip()


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _blob(name: str, given: Any) -> str:
    return _json({"action": name, "action_input": given})


def _only_argument(call: Call) -> str:
    return " ".join(map(str, call.args.values()))


@dataclass(frozen=True)
class Style:
    """`write_call` is None where the API itself carries the calls."""

    name: str
    write_call: Callable[[Call], str] | None
    write_answer: Callable[[str], str]
    observed: str = "Observation: "

    def build(self, model: ChatOpenAI, tools: Sequence[Tool]) -> Runnable[dict[str, Any], Any]:
        """Prompt and model, without LangChain's parser. It takes `rules`, `input` and `messages()`'s two lists."""
        # Steps go in as messages, which small models follow far better than a scratchpad; that stays empty.
        prompt = ChatPromptTemplate.from_messages(
            [
                ("system", prompt_text(self.name)),
                MessagesPlaceholder("chat_history"),
                ("human", "{input}"),
                MessagesPlaceholder("steps"),
            ]
        ).partial(agent_scratchpad="", tool_names="")
        offered = [tool.as_langchain() for tool in tools]
        if self.name == "tools":
            return prompt | (model.bind_tools(offered) if offered else model)
        if self.name not in ("structured-chat", "react"):
            return prompt | model
        create = create_react_agent if self.name == "react" else create_structured_chat_agent
        # Newer models refuse `stop`; the reply reader drops whatever follows an action instead.
        agent: Any = create(model, offered, prompt, tools_renderer=lambda _: describe_tools(tools), stop_sequence=False)
        return RunnableSequence(*agent.steps[:-1])

    def messages(self, turns: Sequence[Turn]) -> dict[str, list[BaseMessage]]:
        history: list[BaseMessage] = []
        for turn in turns[:-1]:
            history += [HumanMessage(turn.task), *self._steps(turn), AIMessage(self.write_answer(turn.answer or "-"))]
        return {"chat_history": history, "steps": self._steps(turns[-1])}

    def _steps(self, turn: Turn) -> list[BaseMessage]:
        return [message for exchange in turn.exchanges for message in self._exchange(exchange)]

    def _exchange(self, exchange: Exchange) -> list[BaseMessage]:
        if not exchange.calls:
            return [AIMessage(exchange.said or "-"), HumanMessage(exchange.observations[0])]
        if self.write_call is None:
            calls = [{"name": call.tool, "args": call.args, "id": call.id} for call in exchange.calls]
            results = zip(exchange.observations, exchange.calls, strict=True)
            return [
                AIMessage("", tool_calls=calls),
                *(ToolMessage(text, tool_call_id=call.id) for text, call in results),
            ]
        return [
            AIMessage("\n".join(map(self.write_call, exchange.calls))),
            HumanMessage("\n\n".join(self.observed + text for text in exchange.observations)),
        ]


STYLES = {
    style.name: style
    for style in (
        Style("structured-chat", lambda call: _blob(call.tool, call.args), lambda text: _blob("Final Answer", text)),
        Style(
            "react", lambda call: f"Action: {call.tool}\nAction Input: {_json(call.args)}", "Final Answer: {}".format
        ),
        Style("tools", None, str),
        Style(
            "self-ask",
            lambda call: f"Follow up: {_only_argument(call)}",
            "So the final answer is: {}".format,
            observed="Intermediate answer: ",
        ),
        Style("docstore", lambda call: f"Action: {call.tool}[{_only_argument(call)}]", "Action: Finish[{}]".format),
    )
}
