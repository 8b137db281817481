"""Reading a chat completion, whole or streamed.

The body decides which it is, since proxies answer a plain request with a stream and the other way round.
"""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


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


def read_completion(lines: Iterable[bytes], on_text: Callable[[str], None] | None = None) -> Completion:
    message: dict[str, Any] = {"role": "assistant", "content": ""}
    usage: dict[str, Any] = {}
    finish_reason, closed, plain = None, False, []
    try:
        for line in lines:
            if not line.startswith(b"data:"):
                plain.append(line)
            elif line[5:].strip() == b"[DONE]":
                closed = True
            else:
                event = json.loads(line[5:])
                if finish_reason == "length":
                    event.pop("error", None)  # OpenRouter reports the token limit again, as an error
                choice, usage = _choice(event, usage)
                _merge(message, choice.get("delta") or {}, on_text)
                finish_reason = choice.get("finish_reason") or finish_reason
        if not closed and finish_reason is None:
            choice, usage = _choice(json.loads(b"\n".join(plain)), usage)
            message |= choice["message"]
            message["content"], finish_reason = _text_of(message["content"]), choice.get("finish_reason")
        _tidy_calls(message)
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        counts = [int(count or 0) for count in (usage.get("prompt_tokens"), usage.get("completion_tokens"), cached)]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise ServerError(502, "The reply broke off, or is not a chat completion.") from error
    return Completion(message, finish_reason or "stop", counts[0], counts[1], counts[2])


def _choice(body: dict[str, Any], usage: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    choice = (body.get("choices") or [{}])[0]
    for holder in (body, choice):
        if holder.get("error"):
            raise ServerError(200, holder)
    return choice, body.get("usage") or usage


def _text_of(content: Any) -> str:
    text = "".join(part.get("text", "") for part in content) if isinstance(content, list) else content or ""
    return str(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _merge(message: dict[str, Any], delta: dict[str, Any], on_text: Callable[[str], None] | None) -> None:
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
