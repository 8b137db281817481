"""`ChatOpenAI`, sending its requests through a run's door."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from langchain_openai import ChatOpenAI

from research_agent.models.wire import Completion


def chat_model(name: str, send: Callable[[dict[str, Any]], Completion]) -> ChatOpenAI:
    """LangChain writes the messages and tools in OpenAI's form, and `send` takes them from there."""

    def create(**payload: Any) -> SimpleNamespace:
        completion = send({key: payload[key] for key in ("messages", "tools") if key in payload})
        # LangChain would complete cut-off arguments, so the calls travel beside the text, unparsed.
        choice = {"message": {"role": "assistant", "content": completion.text}, "finish_reason": "stop"}
        return SimpleNamespace(parse=lambda: {"choices": [choice]}, headers={})

    client = SimpleNamespace(with_raw_response=SimpleNamespace(create=create))
    return ChatOpenAI(
        model=name,
        api_key=lambda: "unused",
        client=client,
        async_client=client,
        use_responses_api=False,
        disable_streaming=True,
    )
