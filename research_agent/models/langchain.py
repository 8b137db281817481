"""LangChain's `ChatOpenAI`, with each of its calls as a step of the run."""

import contextlib
from collections.abc import Callable
from typing import Any

import openai
from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult

from research_agent.models import sdk
from research_agent.models.completion import Completion, completion_of, well_formed

_PROVIDERS_OWN = "providers_own"
_STANDARD_FIELDS = {"role", "content", "tool_call_id"}


class JournalledChatModel(BaseChatModel):
    """What a chain holds in `ChatOpenAI`'s place, so that a resumed run gets the stored reply and pays nothing.

    `complete(request)` is `Model.complete` for the step at hand, with `send_by_langchain` as its sender.
    """

    complete: Callable[[dict[str, Any]], Completion]

    @property
    def _llm_type(self) -> str:
        return "journalled"

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        """`stop` is dropped, since newer models refuse it."""
        written = [
            convert_to_openai_messages(each) | each.additional_kwargs.get(_PROVIDERS_OWN, {}) for each in messages
        ]
        completion = self.complete({"messages": written, **options})
        about = {"cut_off": completion.cut_off}
        reply = AIMessage(
            completion.text, additional_kwargs=with_own_fields(completion.message), response_metadata=about
        )
        return ChatResult(generations=[ChatGeneration(message=reply)])


def with_own_fields(message: dict[str, Any]) -> dict[str, Any]:
    """`additional_kwargs` that carry what LangChain would drop or parse: reasoning, signatures and raw tool calls."""
    return {_PROVIDERS_OWN: {name: value for name, value in message.items() if value and name not in _STANDARD_FIELDS}}


def own_fields(reply: BaseMessage) -> dict[str, Any]:
    return dict(reply.additional_kwargs[_PROVIDERS_OWN])


def send_by_langchain(client: openai.OpenAI, attempt: sdk.Attempt) -> Completion:
    """As `sdk.send`, but `ChatOpenAI` makes the call and reads the reply."""
    messages, options = attempt.payload["messages"], attempt.options
    if any(message.keys() - _STANDARD_FIELDS for message in messages):
        options["extra_body"]["messages"] = messages  # ChatOpenAI would drop the fields that a provider wants back
        messages = [{name: each[name] for name in each.keys() & _STANDARD_FIELDS} for each in messages]
    chat, reply = _chat_openai(client, attempt.payload["model"]), None
    with sdk.attempting(attempt):
        # It raises these for an error inside a 200 or an unasked stream, which the body itself explains.
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            reply = chat.invoke(messages, **options)
        with well_formed():
            response: Any = attempt.response
            whole = sdk.read(client, response)
            if reply is None:
                return whole
            about = reply.response_metadata
            message = whole.message | {"content": reply.content}
            return completion_of(message, about["finish_reason"], about["token_usage"])


def _chat_openai(client: openai.OpenAI, model: str) -> BaseChatModel:
    completions = client.chat.completions
    return init_chat_model(
        model,
        model_provider="openai",
        api_key=client.api_key,
        root_client=client,
        client=completions,
        async_client=completions,  # never called; without one, it would build a second HTTP client
        use_responses_api=False,
        disable_streaming=True,
    )
