"""The chat completions client: what to retry, and what to leave out for this server."""

import json
import random
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from research_agent import network
from research_agent.errors import UserError
from research_agent.models import failures
from research_agent.models.completion import Completion, OnText, ServerError
from research_agent.runs.budget import Budget
from research_agent.settings import Settings
from research_agent.threads import once

if TYPE_CHECKING:
    from openai import OpenAI

    from research_agent.models.sdk import Attempt

Sender = Callable[["OpenAI", "Attempt"], Completion]

OPENAI_URL = "https://api.openai.com/v1"
MAX_RETRIES = 4
MAX_RETRY_WAIT = 120
SILENCE_SECONDS = 180
OLLAMA_PORT, OLLAMA_CONTEXT = 11434, 4096

_OPTIONAL = ("response_format", "reasoning_effort", "temperature", "stop", "stream_options", "stream")
_UNSUPPORTED = re.compile("(unsupported|unknown|unrecognized) (parameter|argument|field|request)|extra inputs")
_TOO_LARGE = re.compile("too large|at most|less than|exceed|between|range|maximum")
_SMALLEST_REPLY_LIMIT = 1024


class ChatClient:
    """Shared by all runs of a process, which thus share its connections and what it has learnt of the server."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.base_url = settings.openai_base_url or OPENAI_URL
        self.is_openai = self.base_url == OPENAI_URL
        self.is_local = network.is_local(urlsplit(self.base_url).hostname or "")
        # Ollama cuts a longer prompt without a word.
        on_ollama = urlsplit(self.base_url).port == OLLAMA_PORT
        self.context_tokens = settings.context_tokens or (OLLAMA_CONTEXT if on_ollama else None)
        self._refused: set[str] = set()
        self._longest_reply: int | None = None

    @once
    def sdk(self) -> "OpenAI":
        """Importing the SDK takes most of a second, so a report asks for it while its searches are under way."""
        from research_agent.models.sdk import connect

        client = connect(self.base_url, self._settings.openai_api_key)
        _ = client.chat.completions  # the SDK loads each resource on first use
        return client

    def complete(
        self,
        request: dict[str, Any],
        budget: Budget,
        note: Callable[[str], None],
        on_text: OnText | None = None,
        sender: Sender | None = None,
    ) -> Completion:
        """`request` has `messages`, and may have `max_tokens`, `tools`, `response_format` and `stop`."""
        client, retries = self.sdk(), 0
        from research_agent.models.sdk import Attempt, send

        while True:
            payload = self._payload(request, stream=on_text is not None)
            silence = min(self._settings.model_timeout or SILENCE_SECONDS, budget.seconds_left() + 1)
            try:
                return (sender or send)(client, Attempt(self._without_keys(payload), silence, budget, on_text))
            except ServerError as error:
                if self._adapt(error, payload):
                    continue
                failure, wait = failures.explain(error, self._host, self._settings), error.retry_after
                if not failures.is_transient(error):
                    raise failure from None
                patience = MAX_RETRIES
            except failures.NoAnswerError as error:
                budget.seconds_left()
                if problem := network.certificate_problem(error, self._host):
                    raise UserError(problem, next_step=network.certificate_step()) from None
                if error.timed_out:
                    raise UserError(
                        f"The model server at {self._host} timed out.",
                        next_step="Try again, or raise RESEARCH_AGENT_MODEL_TIMEOUT for a slow model.",
                    ) from None
                failure = UserError(
                    f"Cannot reach the model server at {self._host}.",
                    next_step="Check the network and OPENAI_BASE_URL, or work offline with --no-model --docs PATH.",
                )
                wait, patience = None, 2
            wait = 0.5 * 2**retries * random.uniform(0.8, 1.2) if wait is None else wait
            if retries >= patience or wait > MAX_RETRY_WAIT:
                raise failure
            retries += 1
            note(f"{str(failure).splitlines()[0]} Retrying in {wait:.1f} s.")
            budget.sleep(wait)

    @property
    def _host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    def _payload(self, request: dict[str, Any], stream: bool) -> dict[str, Any]:
        model = self._settings.model
        payload = {"model": model, **request}
        if model.startswith("gpt-6-luna"):
            payload["reasoning_effort"] = "none"  # faster, and the only effort that allows tools and a temperature
        if "reasoning_effort" in payload or not re.match(r"(openai/)?(gpt-[5-9]|o\d)", model):
            payload["temperature"] = 0
        if stream and "stream" not in self._refused:
            payload |= {"stream": True, "stream_options": {"include_usage": True}}
        if "max_tokens" in payload and self._longest_reply:
            payload["max_tokens"] = min(payload["max_tokens"], self._longest_reply)
        if "max_tokens" in payload and (self.is_openai or "max_tokens" in self._refused):
            payload["max_completion_tokens"] = payload.pop("max_tokens")
        if "system" in self._refused:
            payload["messages"] = _without_system_role(payload["messages"])
        return {name: value for name, value in payload.items() if name not in self._refused}

    def _without_keys(self, payload: dict[str, Any]) -> dict[str, Any]:
        text = self._settings.redact(json.dumps(payload, ensure_ascii=False))
        return dict(json.loads(text.encode(errors="replace")))

    def _adapt(self, error: ServerError, payload: dict[str, Any]) -> bool:
        """Learn what this server refuses. True if the same prompt is worth sending again."""
        said = f"{error} {error.details.get('param')}".lower()
        limit = payload.get("max_tokens") or payload.get("max_completion_tokens") or 0
        if failures.is_overflow(error):
            return self._fit_reply(error, limit)
        if not failures.is_about_the_request(error):
            return False
        if re.search(r"max_(completion_)?tokens", said) and _TOO_LARGE.search(said):
            self._longest_reply = max(limit // 2, _SMALLEST_REPLY_LIMIT)
            return limit > _SMALLEST_REPLY_LIMIT
        suspects = [name for name in (*_OPTIONAL, "max_tokens") if name in payload and re.search(rf"\b{name}\b", said)]
        if payload["messages"][0]["role"] == "system" and re.search(r"\bsystem\b|developer instruction", said):
            suspects += ["system"] if re.search("role|support|instruction", said) else []
        # Servers word their refusal of a schema in too many ways to match.
        if not suspects and "response_format" in payload and (error.status != 500 or re.search("schema|grammar", said)):
            suspects = ["response_format"]
        # A gateway renames parameters, and the refusal then names one that was never sent.
        if not suspects and _UNSUPPORTED.search(said):
            suspects = [name for name in _OPTIONAL if name in payload]
        self._refused.update(suspects[:1])
        return bool(suspects)

    def _fit_reply(self, error: ServerError, limit: int) -> bool:
        """Some servers count the reply's limit against the context, so a prompt that fits can overflow."""
        context, prompt = failures.stated_context(error), failures.stated_prompt(error)
        if context is None:
            return False
        self.context_tokens = min(context, self.context_tokens or context)
        self._longest_reply = max(1, min(context // 4, self._longest_reply or context))
        return prompt is not None and limit > self._longest_reply and prompt + self._longest_reply <= context


def _without_system_role(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
