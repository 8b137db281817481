"""A chat completion as we keep it, from the bodies and stream events that the openai SDK has decoded."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

OnText = Callable[[str], None]
_BROKEN = "The reply broke off, or is not a chat completion."


@dataclass(frozen=True)
class Completion:
    """`message` is the provider's own, with any reasoning fields; its tool calls all have ids."""

    message: dict[str, Any]
    finish_reason: str
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    cost_usd: float | None = None

    @property
    def text(self) -> str:
        return str(self.message["content"])

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in ("length", "max_tokens", "content_filter")


class ServerError(Exception):
    """The server answered with an error, or with something that is no completion."""

    def __init__(self, status: int, body: Any, retry_after: float | None = None) -> None:
        body = body[0] if isinstance(body, list) and body else body
        error = body.get("error", body) if isinstance(body, dict) else body
        self.details: dict[str, Any] = error if isinstance(error, dict) else {"message": error}
        code = self.details.get("code")
        # An error inside a 200 carries its real status as its code.
        self.status = status if status != 200 else code if isinstance(code, int) and code >= 400 else 502
        self.retry_after = retry_after
        super().__init__(str(self.details.get("message") or self.details))


@contextlib.contextmanager
def well_formed() -> Iterator[None]:
    """The SDK does not validate a reply, so any shape may arrive."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise ServerError(502, _BROKEN) from error


def from_body(body: Any) -> Completion:
    with well_formed():
        choice = _choice(body)
        return completion_of(choice["message"], choice.get("finish_reason"), body.get("usage"))


def from_events(events: Iterable[Any], on_text: OnText | None = None) -> Completion:
    message: dict[str, Any] = {"content": ""}
    finish_reason = usage = None
    with well_formed():
        try:
            for event in events:
                choice, usage = _choice(event), event.get("usage") or usage
                _merge(message, choice.get("delta") or {}, on_text)
                finish_reason = choice.get("finish_reason") or finish_reason
        except ServerError:
            if finish_reason != "length":  # OpenRouter reports the token limit again, as an error
                raise
        if not (finish_reason or usage):
            raise ServerError(502, _BROKEN)
        return completion_of(message, finish_reason, usage)


def completion_of(message: dict[str, Any], finish_reason: str | None, usage: dict[str, Any] | None) -> Completion:
    message, usage = {"role": "assistant", **message, "content": _text_of(message.get("content"))}, usage or {}
    _tidy_calls(message)
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    counts = [int(count or 0) for count in (usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)]
    return Completion(message, str(finish_reason or "stop"), counts[0], counts[1], counts[2])


def _choice(body: dict[str, Any]) -> dict[str, Any]:
    choice: dict[str, Any] = (body.get("choices") or [{}])[0]
    for holder in (body, choice):
        if holder.get("error"):
            raise ServerError(200, holder)
    return choice


def _text_of(content: Any) -> str:
    text = "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""
    return str(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _merge(message: dict[str, Any], delta: dict[str, Any], on_text: OnText | None) -> None:
    text = _text_of(delta.get("content"))
    message["content"] += text
    if text and on_text:
        on_text(text)
    if delta.get("reasoning_content"):
        message["reasoning_content"] = message.get("reasoning_content", "") + delta["reasoning_content"]
    for part in delta.get("tool_calls") or []:
        calls, function = message.setdefault("tool_calls", []), part.get("function") or {}
        same = [call for call in calls if call.get("index") == part.get("index")]
        goes_on = same and (not function.get("name") or (part.get("id") and part["id"] == same[-1].get("id")))
        if not goes_on:
            calls.append(part | {"function": {"name": function.get("name"), "arguments": function.get("arguments")}})
        else:
            joined = same[-1]["function"]
            joined["arguments"] = (joined["arguments"] or "") + (function.get("arguments") or "")


def _tidy_calls(message: dict[str, Any]) -> None:
    for call in message.get("tool_calls") or []:
        call.pop("index", None)
        arguments = call["function"].get("arguments") or "{}"
        call["function"] = {
            "name": str(call["function"].get("name")),
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False),
        }
        call |= {"id": call.get("id") or f"call_{os.urandom(6).hex()}", "type": "function"}
