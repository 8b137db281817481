"""Calling a configured search service: at its pace, with retries, and failures told to whoever can fix them."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from research_agent.errors import SetupError, ToolError, UnreachableError, UserError
from research_agent.i18n import tr
from research_agent.network import certificate_step
from research_agent.settings import VARIABLES, Settings
from research_agent.types import Hit, Language, SearchScope
from research_agent.web.fetch import SERVICE_CALLS_AT_ONCE, Fetched, Fetcher
from research_agent.web.pacing import HostLimit
from research_agent.web.search import SearchFailedError
from research_agent.web.search.hits import dig, plain
from research_agent.web.transport import CertificateError

# With its retries. A Google search through SerpAPI that succeeds can take over 40 s.
SEARCH_SECONDS = 50.0
MAX_QUEUE_SECONDS = 120.0
RETRY_PAUSES = (0.4, 1.2)
_SPENT = ("run out of", "quota", "usage limit", "credits")


class Service(ABC):
    """Thread-safe, and one for the whole process, so that its pace holds. The `_setting`s are fields of Settings."""

    name: str
    url_setting: str
    key_setting: str | None = None
    seconds_between_calls = 0.0

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._settings, self._fetcher = settings, fetcher
        self._turns = HostLimit(SERVICE_CALLS_AT_ONCE, self.seconds_between_calls)

    @classmethod
    def is_set_up(cls, settings: Settings) -> bool:
        return bool(getattr(settings, cls.key_setting or cls.url_setting))

    @abstractmethod
    def search(self, query: str, language: Language, scope: SearchScope) -> list[Hit]: ...

    def _call(self, url: str, **request: Any) -> dict[str, Any]:
        return json_object(self._fetch(url, **request)) or {}

    def _fetch(self, url: str, **request: Any) -> Fetched:
        """A successful reply, whose body is a JSON object."""
        if not self.is_set_up(self._settings):
            raise SetupError(
                tr("Search is set to {service}, but {variable} is not set.", service=self.name, variable=self._needs),
                next_step=tr("Set it, or remove {variable}.", variable=VARIABLES["search"]),
            )
        seconds = SEARCH_SECONDS
        for pause in (*RETRY_PAUSES, None):
            fetched, took = self._send(url, request, seconds)
            reply = json_object(fetched)
            if fetched.status == 200 and reply is not None:
                return fetched
            if pause is None or not (fetched.status >= 500 or (fetched.status == 429 and not _is_spent(reply))):
                break
            pause = self._asked_wait(fetched, pause)
            if (seconds := seconds - took - pause) < max(took, 1):
                break
            if fetched.status == 429:
                self._turns.hold_back(self.name, pause)  # the other searches would be turned away too
            else:
                time.sleep(pause)
        raise self._failure(fetched.status, reply)

    def _send(self, url: str, request: Mapping[str, Any], seconds: float) -> tuple[Fetched, float]:
        """The reply, and how long it took once its turn had come."""
        try:
            with self._turns.turn(self.name, MAX_QUEUE_SECONDS):
                began = time.monotonic()
                fetched = self._fetcher.get_service(url, **request, seconds=seconds)
        except CertificateError as error:
            raise UserError(f"{self.name}: {error.problem}", next_step=certificate_step()) from error
        except UnreachableError as error:
            address = tr("The address is set by {variable}.", variable=VARIABLES[self.url_setting])
            raise UserError(
                tr(
                    "{service} cannot be reached; the network or the service is down. {reason}",
                    service=self.name,
                    reason=error,
                ),
                next_step=f"{offline_step()} {address}",
            ) from error
        except ToolError as error:
            raise self._failed(str(error)) from error
        self._turns.set_interval(self._allowed_interval(fetched))
        return fetched, time.monotonic() - began

    def _allowed_interval(self, fetched: Fetched) -> float:
        """The seconds between calls, as far as this reply shows the user's plan."""
        return self.seconds_between_calls

    def _asked_wait(self, fetched: Fetched, default: float) -> float:
        return fetched.retry_after(default)

    @property
    def _needs(self) -> str:
        return VARIABLES[self.key_setting or self.url_setting]

    def _quoted(self, said: str) -> str:
        """The service's own words, which may echo the key, however short that is."""
        key = getattr(self._settings, self.key_setting) if self.key_setting else None
        said = self._settings.redact(said)
        return plain(said.replace(key, "[key]") if key else said, 200)

    def _failed(self, reason: str, next_step: str | None = None) -> SearchFailedError:
        return SearchFailedError(
            tr("{service} failed: {reason}", service=self.name, reason=reason),
            next_step=next_step or tr("Try again later, and check {variable}.", variable=VARIABLES[self.url_setting]),
        )

    def _failure(self, status: int, reply: dict[str, Any] | None) -> Exception:
        said = self._quoted(_complaint(reply))
        about = {"service": self.name, "detail": f"HTTP {status}: {said}" if said else f"HTTP {status}"}
        if _is_spent(reply) or status in (402, 432, 433):
            return UserError(
                tr("The {service} quota is used up ({detail}).", **about),
                next_step=tr("Add searches to the plan, or pick another provider with RESEARCH_AGENT_SEARCH."),
            )
        # Brave answers a bad key with 422.
        if status in (401, 403) or (status in (400, 422) and any(word in said.lower() for word in ("token", "key"))):
            return UserError(
                tr("{service} rejected the key ({detail}).", **about)
                if self.key_setting
                else tr("{service} rejected the request ({detail}).", **about),
                next_step=tr("Set a valid {variable}.", variable=self._needs),
            )
        if status in (400, 413, 414, 422):
            return ToolError(tr("{service} could not use the query ({detail}). Search with a few keywords.", **about))
        if status == 429:
            return SearchFailedError(
                tr("{service}'s rate limit was reached ({detail}).", **about),
                next_step=tr("Wait a while and try again."),
            )
        return self._failed(tr("Its reply is not JSON.") if status == 200 else f"{about['detail'].rstrip('.')}.")


def offline_step() -> str:
    return tr("Check the network connection, or use your own files with --docs FOLDER.")


def json_object(fetched: Fetched) -> dict[str, Any] | None:
    try:
        reply = json.loads(fetched.body)
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None


def _complaint(reply: Any) -> str:
    places = (("error",), ("error", "detail"), ("detail", "error"), ("detail",), ("message",))
    return next((said for place in places if isinstance(said := dig(reply, *place), str)), "")


def _is_spent(reply: Any) -> bool:
    said = f"{_complaint(reply)} {dig(reply, 'error', 'code')}".lower()
    return any(words in said for words in _SPENT)
