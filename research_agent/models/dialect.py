"""What this server takes. It is learnt from the server's refusals, which cost nothing, and kept for the process."""

import re
from typing import Any
from urllib.parse import urlsplit

from research_agent.models import failures
from research_agent.models.catalogue import listed_context
from research_agent.models.completion import ServerError
from research_agent.settings import Settings
from research_agent.settings.providers import OPENAI_URL

OLLAMA_PORT, OLLAMA_CONTEXT = 11434, 4096
MOST_THINKING_TOKENS = 64_000

_THINKING_TOKENS = {"medium": 4_000, "high": 16_000, "xhigh": 32_000}
_OPTIONAL = ("response_format", "reasoning_effort", "temperature", "stop", "stream_options", "stream")
_UNSUPPORTED = re.compile("(unsupported|unknown|unrecognized) (parameter|argument|field|request)|extra inputs")
_TOO_LARGE = re.compile(r"too large|at most|less than|exceed|between|range|maximum|\d > \d")
_REASONING_MODEL = re.compile(r"(openai/)?(gpt-[5-9]|o\d)")
_SMALLEST_REPLY_LIMIT = 1024
_SMALLEST_AFFORDABLE_REPLY = 256


class Dialect:
    """`thinking_tokens` is the room that a reply's limit needs for thoughts, beside the answer."""

    def __init__(self, settings: Settings) -> None:
        self._endpoint, self._chosen_effort = settings.endpoint, settings.effort
        # Ollama cuts a longer prompt without a word, and thinks unless told not to.
        on_ollama = urlsplit(self._endpoint.url).port == OLLAMA_PORT
        self._context = settings.context_tokens or (OLLAMA_CONTEXT if on_ollama else None)
        quick = on_ollama or self._endpoint.model.startswith("gpt-6-luna")
        self._effort = settings.effort or ("none" if quick else None)
        self.thinking_tokens = _THINKING_TOKENS.get(settings.effort or "", 0)
        self._refused: set[str] = set()
        self._refused_efforts: set[str] = set()
        self._longest_reply: int | None = None
        self._tools_need_no_effort = self._wants_reasoning_back = False

    @property
    def context_tokens(self) -> int | None:
        return self._context or listed_context(self._endpoint)

    def limit_context(self, tokens: int) -> None:
        self._context = min(tokens, self._context or tokens)

    def make_room_to_answer(self, limit: int, *, stop_thinking: bool) -> None:
        """The model's thoughts used up a reply of `limit` tokens. An effort that the user chose stays."""
        self.thinking_tokens = min(max(self.thinking_tokens, 3 * limit), MOST_THINKING_TOKENS)
        if stop_thinking and not self._chosen_effort:
            self._effort = "none"

    def payload(self, request: dict[str, Any], *, stream: bool) -> dict[str, Any]:
        payload = {"model": self._endpoint.model, **request}
        effort = "none" if self._tools_need_no_effort and request.get("tools") else self._effort
        if effort and effort not in self._refused_efforts:
            payload["reasoning_effort"] = effort
        if payload.get("reasoning_effort") == "none" or not _REASONING_MODEL.match(self._endpoint.model):
            payload["temperature"] = 0
        if stream and "stream" not in self._refused:
            payload |= {"stream": True, "stream_options": {"include_usage": True}}
        if "max_tokens" in payload and self._longest_reply:
            payload["max_tokens"] = min(payload["max_tokens"], self._longest_reply)
        if "max_tokens" in payload and (self._endpoint.url == OPENAI_URL or "max_tokens" in self._refused):
            payload["max_completion_tokens"] = payload.pop("max_tokens")
        if "system" in self._refused:
            payload["messages"] = _without_system_role(payload["messages"])
        if self._wants_reasoning_back:
            payload["messages"] = list(map(_with_reasoning, payload["messages"]))
        return {name: value for name, value in payload.items() if name not in self._refused}

    def learn(self, error: ServerError, payload: dict[str, Any]) -> bool:
        """Whether the same prompt may succeed in the next payload, if that differs."""
        limit = payload.get("max_tokens") or payload.get("max_completion_tokens") or 0
        if (affordable := failures.affordable_reply(error)) >= _SMALLEST_AFFORDABLE_REPLY:
            self._limit_reply(affordable * 9 // 10)  # each call lowers the credit
            return True
        if failures.is_overflow(error):
            return self._fit_reply(error, limit)
        if not failures.is_about_the_request(error):
            return False
        said = f"{error} {error.details.get('param')}".lower()
        if re.search(r"max_(completion_|output_|new_)?tokens", said) and _TOO_LARGE.search(said):
            self._limit_reply(max(limit // 2, _SMALLEST_REPLY_LIMIT))
        elif "reasoning_content" in said:
            self._wants_reasoning_back = True
        elif "tools" in payload and "tools" in said and "reasoning_effort" in said:
            self._tools_need_no_effort = True
        elif (suspect := _suspect(said, error.status, payload)) == "reasoning_effort":
            self._refused_efforts.add(payload[suspect])
        elif suspect:
            self._refused.add(suspect)
        return True

    def _limit_reply(self, tokens: int) -> None:
        self._longest_reply = max(1, min(tokens, self._longest_reply or tokens))

    def _fit_reply(self, error: ServerError, limit: int) -> bool:
        """Some servers count the reply's limit against the context or a minute's allowance, so a short prompt fails."""
        if (context := failures.stated_context(error)) is None:
            return False
        self.limit_context(context)
        self._limit_reply(context // 4)
        prompt = failures.stated_prompt(error, limit)
        if prompt is None or context - prompt < min(context // 4, _SMALLEST_REPLY_LIMIT):
            return False
        self._limit_reply(context - prompt)
        return True


def _suspect(said: str, status: int, payload: dict[str, Any]) -> str | None:
    """The part of the request that a refusal is about."""
    suspects = [name for name in (*_OPTIONAL, "max_tokens") if name in payload and re.search(rf"\b{name}\b", said)]
    has_system = payload["messages"][0]["role"] == "system"
    if has_system and re.search(r"\bsystem\b|developer instruction", said) and re.search("role|support|instruct", said):
        suspects.append("system")
    if "reasoning_effort" in payload and re.search("think|reasoning|effort", said):
        suspects.append("reasoning_effort")
    # Servers word their refusal of a schema in too many ways to match.
    if "response_format" in payload and (status != 500 or re.search("schema|grammar", said)):
        suspects.append("response_format")
    # A gateway renames parameters, and the refusal then names one that was never sent.
    if _UNSUPPORTED.search(said):
        suspects += [name for name in _OPTIONAL if name in payload]
    return next(iter(suspects), None)


def _without_system_role(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]


def _with_reasoning(message: dict[str, Any]) -> dict[str, Any]:
    """DeepSeek wants the field on earlier turns' answers too, whose thoughts are not kept."""
    lacks = message["role"] == "assistant" and not message.get("reasoning_content")
    return message | {"reasoning_content": " "} if lacks else message
