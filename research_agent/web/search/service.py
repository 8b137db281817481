"""Calling a configured search service: brief retries, and failures told to whoever can fix them."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from research_agent.errors import SetupError, ToolError, UnreachableError, UserError
from research_agent.settings import VARIABLES, Settings
from research_agent.web.fetch import MAX_RETRY_AFTER_SECONDS, Fetched, Fetcher
from research_agent.web.search.hits import dig, plain

RETRY_PAUSES = (0.4, 1.2)
RETRY_WITHIN_SECONDS = 15.0
OFFLINE_STEP = "Check the network connection, or use your own files with --docs FOLDER."
_SPENT = ("run out of", "quota", "usage limit", "credits")


@dataclass(frozen=True)
class Service:
    """`url_setting` and `key_setting` are fields of Settings. `forbidden_step` is the advice for HTTP 403."""

    name: str
    url_setting: str
    key_setting: str | None = None
    forbidden_step: str | None = None

    def require(self, settings: Settings) -> None:
        needed = self.key_setting or self.url_setting
        if not getattr(settings, needed):
            raise SetupError(
                f"Search is set to {self.name}, but {VARIABLES[needed]} is not set.",
                next_step=f"Set it, or remove {VARIABLES['search']}.",
            )

    def call(self, settings: Settings, fetcher: Fetcher, url: str, **request: Any) -> dict[str, Any]:
        """The JSON object of a successful reply."""
        began = time.monotonic()
        for pause in (*RETRY_PAUSES, None):
            fetched = self._send(fetcher, url, request)
            reply = json_object(fetched)
            if fetched.status == 200 and reply is not None:
                return reply
            said = _complaint(reply)
            passing = fetched.status >= 500 or (fetched.status == 429 and not _is_spent(reply))
            if pause is None or not passing or time.monotonic() - began > RETRY_WITHIN_SECONDS:
                break
            if (pause := fetched.retry_after(pause)) > MAX_RETRY_AFTER_SECONDS:
                break
            time.sleep(pause)
        raise self._failure(fetched.status, self.quoted(settings, said), _is_spent(reply))

    def quoted(self, settings: Settings, said: str) -> str:
        """The service's own words, which may echo the key, however short that is."""
        key = getattr(settings, self.key_setting) if self.key_setting else None
        said = settings.redact(said)
        return plain(said.replace(key, "[key]") if key else said, 200)

    def failed(self, reason: str) -> UserError:
        return UserError(
            f"{self.name} failed: {reason}", next_step=f"Try again later, and check {VARIABLES[self.url_setting]}."
        )

    def _send(self, fetcher: Fetcher, url: str, request: Mapping[str, Any]) -> Fetched:
        try:
            return fetcher.get_service(url, **request)
        except UnreachableError as error:
            raise UserError(
                f"{self.name} cannot be reached; the network or the service is down. {error}",
                next_step=f"{OFFLINE_STEP} The address is set by {VARIABLES[self.url_setting]}.",
            ) from error
        except ToolError as error:
            raise self.failed(str(error)) from error

    def _failure(self, status: int, said: str, spent: bool) -> Exception:
        detail = f"(HTTP {status}: {said})" if said else f"(HTTP {status})"
        if spent or status in (402, 432, 433):
            return UserError(
                f"The {self.name} quota is used up {detail}.",
                next_step=f"Add searches to the plan, or pick another provider with {VARIABLES['search']}.",
            )
        if status == 403 and self.forbidden_step:
            return UserError(f"{self.name} refused the search {detail}.", next_step=self.forbidden_step)
        # Brave answers a bad key with 422.
        if status in (401, 403) or (status in (400, 422) and any(word in said.lower() for word in ("token", "key"))):
            return UserError(
                f"{self.name} rejected the {'key' if self.key_setting else 'request'} {detail}.",
                next_step=f"Set a valid {VARIABLES[self.key_setting or self.url_setting]}.",
            )
        if status in (400, 413, 414, 422):
            return ToolError(f"{self.name} could not use the query {detail}. Search with a few keywords.")
        if status == 429:
            return UserError(f"{self.name}'s rate limit was reached {detail}.", next_step="Wait a while and try again.")
        return self.failed("its reply is not JSON." if status == 200 else f"it gave an error {detail}.")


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
