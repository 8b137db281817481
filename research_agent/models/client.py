"""The chat completions client: what to send again, and when."""

import json
import random
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from research_agent import network
from research_agent.errors import UserError
from research_agent.i18n import tr
from research_agent.models import failures
from research_agent.models.completion import Completion, OnText, ServerError
from research_agent.models.dialect import Dialect
from research_agent.runs.budget import Budget
from research_agent.settings import Settings
from research_agent.threads import once

if TYPE_CHECKING:
    from openai import OpenAI

    from research_agent.models.sdk import Attempt

Sender = Callable[["OpenAI", "Attempt"], Completion]

MAX_RETRIES = 4
MAX_RECONNECTS = 2
MAX_RETRY_WAIT = 120
SILENCE_SECONDS = 180


class ChatClient:
    """Shared by all runs of a process, which thus share its connections and what it has learnt of the server."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._endpoint, self.dialect = settings, settings.endpoint, Dialect(settings)
        self.is_local = network.is_local(urlsplit(self._endpoint.url).hostname or "")

    @property
    def context_tokens(self) -> int | None:
        return self.dialect.context_tokens

    @once
    def sdk(self) -> "OpenAI":
        """Importing the SDK takes most of a second, so a report asks for it while its searches are under way."""
        from research_agent.models.sdk import connect

        client = connect(self._endpoint)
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

        payload = self.dialect.payload(request, stream=on_text is not None)
        while True:
            silence = min(self.settings.model_timeout or SILENCE_SECONDS, budget.seconds_left() + 1)
            try:
                return (sender or send)(client, Attempt(self._without_keys(payload), silence, budget, on_text))
            except ServerError as error:
                may_fit = self.dialect.learn(error, payload)
                refused, payload = payload, self.dialect.payload(request, stream=on_text is not None)
                if may_fit and payload != refused:
                    self._note_lost_effort(refused, payload, note)
                    continue
                failure, wait, patience = (
                    failures.explain(error, self.settings),
                    failures.asked_wait(error),
                    MAX_RETRIES,
                )
                if not failures.is_transient(error):
                    raise failure from None
            except failures.NoAnswerError as error:
                budget.seconds_left()
                failure, wait, patience = self._unanswered(error), None, MAX_RECONNECTS
            wait = 0.5 * 2**retries * random.uniform(0.8, 1.2) if wait is None else wait
            if retries >= patience or wait > MAX_RETRY_WAIT:
                raise failure
            retries += 1
            note(tr("{problem} Retrying in {seconds:.1f} s.", problem=failure.problem, seconds=wait))
            budget.sleep(wait)

    def _unanswered(self, error: failures.NoAnswerError) -> UserError:
        """The failure to tell if retries do not help. One that they cannot help is raised."""
        host = self._endpoint.host
        if problem := network.certificate_problem(error, host):
            raise UserError(problem, next_step=network.certificate_step()) from None
        if error.timed_out:
            raise UserError(
                tr("The model server at {host} timed out.", host=host),
                next_step=tr("Try again, or raise RESEARCH_AGENT_MODEL_TIMEOUT for a slow model."),
            ) from None
        return UserError(
            tr("Cannot reach the model server at {host} through the proxy (HTTPS_PROXY, HTTP_PROXY).", host=host)
            if network.proxy_for(self._endpoint.url)
            else tr("Cannot reach the model server at {host}.", host=host),
            next_step=self._endpoint.unreachable_step,
        )

    def _note_lost_effort(self, before: dict[str, Any], after: dict[str, Any], note: Callable[[str], None]) -> None:
        if (effort := self.settings.effort) and before.get("reasoning_effort") == effort != after.get(
            "reasoning_effort"
        ):
            note(tr("The server does not take --effort {effort} here, so it is left out.", effort=effort))

    def _without_keys(self, payload: dict[str, Any]) -> dict[str, Any]:
        text = self.settings.redact(json.dumps(payload, ensure_ascii=False))
        return dict(json.loads(text.encode(errors="replace")))
