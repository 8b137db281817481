"""A chat completion as we keep it, from the bodies and stream events that the openai SDK has decoded."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from research_agent.i18n import tr

OnText = Callable[[str], None]
THOUGHT_FIELDS = ("reasoning_content", "reasoning")


@dataclass(frozen=True)
class Completion:
    """`message` is the provider's own, with any reasoning fields; its tool calls all have ids."""

    message: dict[str, Any]
    finish_reason: str
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    cost_usd: float | None = None
    cache_write_tokens: int = 0
    thinking_tokens: int = 0  # part of `output_tokens`

    @property
    def text(self) -> str:
        return str(self.message["content"])

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in ("length", "max_tokens")

    @property
    def is_filtered(self) -> bool:
        return self.finish_reason.startswith("content_filter")

    @property
    def is_refusal(self) -> bool:
        return self.is_filtered or self.finish_reason == "refusal" or bool(self.message.get("refusal"))


class ServerError(Exception):
    """The server answered with an error, or with something that is no completion."""

    def __init__(self, status: int, body: Any, retry_after: float | None = None) -> None:
        self.details = _details(body)
        code = self.details.get("code")
        # An error inside a 200 carries its real status as its code.
        self.status = status if status != 200 else code if isinstance(code, int) and code >= 400 else 502
        self.retry_after = retry_after
        said = _message(self.details)
        # A gateway has the words of the provider behind it here.
        if isinstance(about := self.details.get("metadata"), dict) and (raw := about.get("raw")):
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                raw = json.loads(raw)
            cause = _details(raw)
            said, self.details = f"{said}: {_message(cause)}", self.details | cause
        super().__init__(said)


def _details(body: Any) -> dict[str, Any]:
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _message(details: dict[str, Any]) -> str:
    return str(details.get("message") or details)


def _broken() -> ServerError:
    return ServerError(502, tr("The reply broke off, or is not a chat completion."))


@contextlib.contextmanager
def well_formed() -> Iterator[None]:
    """The SDK does not validate a reply, so any shape may arrive."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise _broken() from error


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
            raise _broken()
        return completion_of(message, finish_reason, usage)


def completion_of(message: dict[str, Any], finish_reason: str | None, usage: dict[str, Any] | None) -> Completion:
    message, usage = {"role": "assistant", **message, "content": _text_of(message.get("content"))}, usage or {}
    _tidy_calls(message)
    of_input, of_output = (usage.get(f"{side}_tokens_details") or {} for side in ("prompt", "completion"))
    read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    # Gemini's thinking shows only in the total, and is billed as output.
    unlisted = max(0, _count(usage, "total_tokens") - read - written) if read else 0
    return Completion(
        message,
        str(finish_reason or "stop"),
        read,
        written + unlisted,
        cached_tokens=_count(of_input, "cached_tokens"),
        cache_write_tokens=_count(of_input, "cache_write_tokens"),
        thinking_tokens=unlisted or _count(of_output, "reasoning_tokens"),
    )


def _count(usage: dict[str, Any], name: str) -> int:
    return max(0, int(usage.get(name) or 0))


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
    for name in (*THOUGHT_FIELDS, "refusal"):
        if isinstance(delta.get(name), str):
            message[name] = message.get(name, "") + delta[name]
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
