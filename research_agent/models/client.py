"""The chat completions client: what to retry, what to leave out for this server, and what to tell the user.

It speaks HTTP itself because importing the `openai` package takes longer than a quick report's whole search.
"""

import ipaddress
import json
import random
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import requests

from research_agent.errors import ContextOverflowError, SetupError, UserError
from research_agent.models.wire import Completion, ServerError, read_completion
from research_agent.run.budget import Budget
from research_agent.settings import Settings
from research_agent.text.plain import shorten

OPENAI_URL = "https://api.openai.com/v1"
MAX_RETRIES = 4
MAX_RETRY_WAIT = 120
SILENCE_SECONDS = 180
MAX_REPLY_BYTES = 32 * 2**20
OLLAMA_PORT, OLLAMA_CONTEXT = 11434, 4096

_OPTIONAL = ("response_format", "reasoning_effort", "temperature", "stop", "stream_options", "stream")
_OUT_OF_MONEY = re.compile("insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded")
_OVERFLOW = re.compile(r"context[ _](length|size|window)|prompt is too long|exceeds the maximum number of tokens", re.I)


class ChatClient:
    """Shared by all runs of a process, which thus share its connections and what it has learnt of the server."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.base_url = settings.openai_base_url or OPENAI_URL
        self.is_openai = self.base_url == OPENAI_URL
        self.is_local = _is_local(urlsplit(self.base_url).hostname or "")
        # Ollama cuts a longer prompt without a word.
        on_ollama = urlsplit(self.base_url).port == OLLAMA_PORT
        self.context_tokens = settings.context_tokens or (OLLAMA_CONTEXT if on_ollama else None)
        self._refused: set[str] = set()
        self._session = requests.Session()
        self._session.mount(self.base_url, requests.adapters.HTTPAdapter(pool_maxsize=64))

    def complete(
        self,
        request: dict[str, Any],
        budget: Budget,
        note: Callable[[str], None],
        on_text: Callable[[str], None] | None = None,
    ) -> Completion:
        """`request` has `messages`, and may have `max_tokens`, `tools`, `response_format` and `stop`."""
        retries = 0
        while True:
            payload = self._payload(request, stream=on_text is not None)
            try:
                return self._post(payload, budget, on_text)
            except ServerError as error:
                if self._adapt(error, payload):
                    continue
                failure, wait = self._explain(error), error.retry_after
                passing = error.status in (408, 409, 429) or error.status >= 500
                if not passing or _is_out_of_money(error) or isinstance(failure, ContextOverflowError):
                    raise failure from None
                patience = MAX_RETRIES
            except requests.RequestException as error:
                budget.seconds_left()
                if isinstance(error, requests.ReadTimeout) or "Read timed out" in str(error):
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
        if "max_tokens" in payload and (self.is_openai or "max_tokens" in self._refused):
            payload["max_completion_tokens"] = payload.pop("max_tokens")
        if "system" in self._refused:
            payload["messages"] = _without_system_role(payload["messages"])
        return {name: value for name, value in payload.items() if name not in self._refused}

    def _post(self, payload: dict[str, Any], budget: Budget, on_text: Callable[[str], None] | None) -> Completion:
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {self._settings.openai_api_key or 'none'}"
            return request

        with self._session.post(
            f"{self.base_url}/chat/completions",
            data=self._settings.redact(json.dumps(payload)),
            headers={"Content-Type": "application/json"},
            auth=authorise,  # as `auth`, so that .netrc cannot replace it
            timeout=(10, min(self._settings.model_timeout or SILENCE_SECONDS, budget.seconds_left() + 1)),
            stream=True,
        ) as response:
            lines = _bounded_lines(response, budget, 128 if on_text else 65536)
            if response.ok:
                return read_completion(lines, on_text)
            text = b"\n".join(lines).decode(errors="replace")
            try:
                body = json.loads(text)
            except (ValueError, RecursionError):
                body = re.sub("<[^<>]*>", " ", text[:2000])
            wait = response.headers.get("Retry-After", "")
            raise ServerError(response.status_code, body, float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None)

    def _adapt(self, error: ServerError, payload: dict[str, Any]) -> bool:
        """Note what this server refuses, if leaving it out may help."""
        said = f"{error} {error.details.get('param')}".lower()
        if error.status not in (400, 422, 500, 501) or _OVERFLOW.search(said):
            return False
        suspects = [name for name in (*_OPTIONAL, "max_tokens") if name in payload and re.search(rf"\b{name}\b", said)]
        if payload["messages"][0]["role"] == "system" and re.search(r"\bsystem\b|developer instruction", said):
            suspects += ["system"] if re.search("role|support|instruction", said) else []
        # Servers word their refusal of a schema in too many ways to match.
        if not suspects and "response_format" in payload and (error.status != 500 or re.search("schema|grammar", said)):
            suspects = ["response_format"]
        self._refused.update(suspects[:1])
        return bool(suspects)

    def _explain(self, error: ServerError) -> UserError:
        # A rejected key is echoed in part, so that message is never shown.
        if error.status == 401:
            return SetupError(f"{self._host} rejected the API key.", next_step="Set a valid OPENAI_API_KEY.")
        said = shorten(" ".join(self._settings.redact(str(error)).split()), 300)
        if _is_out_of_money(error):
            return UserError(
                f"The model account is out of quota: {said}",
                next_step="Add credit, raise its limit, or use --no-model.",
            )
        if error.status == 404:
            return SetupError(
                f"{self._host} has no model {self._settings.model!r}: {said}",
                next_step="Choose another with --model, and check that OPENAI_BASE_URL ends in /v1.",
            )
        if error.status == 413 or _OVERFLOW.search(f"{error} {error.details.get('code')}"):
            if isinstance(size := error.details.get("n_ctx"), int):  # llama.cpp states its context
                self.context_tokens = size
            return overflow_error()
        if error.details.get("code") == "tool_use_failed":
            return RejectedCallError(said, next_step="Try another --agent style.")
        return UserError(
            f"The model server answered {error.status}: {said}",
            next_step="Try again later, or check --model and OPENAI_BASE_URL.",
        )


class RejectedCallError(UserError):
    """The server found the model's own tool call invalid; the model can be asked again."""


def overflow_error() -> ContextOverflowError:
    return ContextOverflowError(
        "The prompt does not fit the model's context.",
        next_step="Shorten the task, choose fewer --tools, or give the model and --context-tokens a larger context.",
    )


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".internal", ".lan"))


def _is_out_of_money(error: ServerError) -> bool:
    return error.status == 402 or bool(_OUT_OF_MONEY.search(f"{error.details.get('type')} {error.details.get('code')}"))


def _without_system_role(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if messages[0]["role"] != "system":
        return messages
    system, first, *rest = messages
    return [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]


def _bounded_lines(response: requests.Response, budget: Budget, chunk_size: int) -> Iterator[bytes]:
    line, size = bytearray(), 0
    for chunk in response.iter_content(chunk_size):
        budget.seconds_left()
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise UserError("The model's reply is over 32 MB.", next_step="Check OPENAI_BASE_URL.")
        *ended, rest = chunk.split(b"\n")
        for part in ended:
            yield bytes(line + part)
            line.clear()
        line += rest
    yield bytes(line)
