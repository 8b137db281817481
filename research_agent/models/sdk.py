"""One request through the openai SDK, which does all HTTP for models. Its errors become ours here."""

import contextlib
import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from research_agent.errors import SetupError, UserError
from research_agent.i18n import tr
from research_agent.models.completion import Completion, OnText, ServerError, from_body, from_events, well_formed
from research_agent.models.failures import NoAnswerError
from research_agent.network import causes_of, httpx_options, seconds_to_wait
from research_agent.runs.budget import Budget
from research_agent.settings.providers import Endpoint

CONNECT_SECONDS = 10
MAX_REPLY_BYTES = 32 * 2**20


@dataclass
class Attempt:
    """One request. `response` is there once the server has begun to answer."""

    payload: dict[str, Any]
    silence_seconds: float
    budget: Budget
    on_text: OnText | None = None
    response: httpx2.Response | None = None

    @property
    def options(self) -> dict[str, Any]:
        """The SDK's arguments beside the model and messages. The rest goes as it is: servers differ in its names."""
        extra = {name: value for name, value in self.payload.items() if name not in ("model", "messages", "stream")}
        return {"extra_body": extra, "timeout": httpx2.Timeout(self.silence_seconds, connect=CONNECT_SECONDS)}


_attempt: ContextVar[Attempt] = ContextVar("attempt")


class _BoundedBody(httpx2.SyncByteStream):
    """The SDK's timeout restarts at every byte, and it reads a body of any size."""

    def __init__(self, body: Any, budget: Budget) -> None:
        self._body, self._budget = body, budget

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._body:
            self._budget.seconds_left()
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise UserError(tr("The model's reply is over 32 MB."), next_step=tr("Check OPENAI_BASE_URL."))
            yield chunk

    def close(self) -> None:
        self._body.close()


def _watch(response: httpx2.Response) -> None:
    attempt = _attempt.get()
    attempt.response, response.stream = response, _BoundedBody(response.stream, attempt.budget)


def connect(endpoint: Endpoint) -> openai.OpenAI:
    """Retries are off: the SDK would also retry an account that is out of money."""
    options = httpx_options(endpoint.url)
    try:
        http = httpx2.Client(**options, follow_redirects=True, event_hooks={"response": [_watch]})
    except (ImportError, ValueError, httpx2.InvalidURL):  # its text may hold the proxy's password
        raise SetupError(
            tr("The proxy for {host} is not a usable http:// or https:// address.", host=endpoint.host),
            next_step=tr("Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY."),
        ) from None
    return openai.OpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",
        default_headers=endpoint.headers,
        default_query=dict(parse_qsl(endpoint.query)),
        max_retries=0,
        http_client=http,
    )


@contextlib.contextmanager
def attempting(attempt: Attempt) -> Iterator[None]:
    """Around a call of the SDK. Raises ServerError or NoAnswerError."""
    token = _attempt.set(attempt)
    try:
        yield
    except openai.APIStatusError as error:
        body = re.sub("<[^<>]*>", " ", error.body[:2000]) if isinstance(error.body, str) else error.body
        wait = seconds_to_wait(error.response.headers.get("Retry-After", ""))
        raise ServerError(error.status_code, body, wait) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        causes = list(causes_of(error))
        if ours := next((cause for cause in causes if isinstance(cause, UserError)), None):
            raise ours from None
        raise NoAnswerError(timed_out=any(isinstance(cause, httpx2.ReadTimeout) for cause in causes)) from error
    finally:
        _attempt.reset(token)


def send(client: openai.OpenAI, attempt: Attempt) -> Completion:
    payload, create = attempt.payload, client.chat.completions.with_streaming_response.create
    stream = payload.get("stream", False)
    with (
        attempting(attempt),
        create(model=payload["model"], messages=payload["messages"], stream=stream, **attempt.options) as reply,
    ):
        return read(client, reply.http_response, attempt.on_text)


def read(client: openai.OpenAI, response: httpx2.Response, on_text: OnText | None = None) -> Completion:
    """Proxies answer a plain request with a stream and the other way round, so the reply decides which it is."""
    if "event-stream" in response.headers.get("Content-Type", "") or response.read().lstrip()[:1] != b"{":
        return from_events(_events(client, response), on_text)
    with well_formed():
        return from_body(response.json())


def _events(client: openai.OpenAI, response: httpx2.Response) -> Iterator[object]:
    try:
        yield from openai.Stream(cast_to=object, response=response, client=client)
    except openai.APIConnectionError:
        raise
    except openai.APIError as error:
        raise ServerError(200, error.body) from None
