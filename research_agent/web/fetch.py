"""The one way to fetch a URL: limited in time, size and rate, and closed to private addresses."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from http.client import responses
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import requests
import urllib3.exceptions
from requests.cookies import RequestsCookieJar

from research_agent.errors import ToolError, UnreachableError
from research_agent.i18n import tr
from research_agent.network import seconds_to_wait, user_agent
from research_agent.settings import Settings
from research_agent.text.urls import canonical_url, is_web_address
from research_agent.threads import all_finish, background
from research_agent.web.addresses import host_and_port, is_listed
from research_agent.web.body import is_short, read_body, refresh_target
from research_agent.web.pacing import HostLimit
from research_agent.web.transport import DroppedError, HeldSocket, Transport, explained

MAX_SECONDS = 20.0
MAX_QUEUE_SECONDS = 20.0
MAX_REDIRECTS = 10
PAGES_AT_ONCE = 4
PAGE_BURST = 20
PAGES_A_SECOND = 5
SERVICE_CALLS_AT_ONCE = 16
RETRY_SECONDS = 0.3
MAX_RETRY_AFTER_SECONDS = 5.0

_HEADERS = {"Accept": "*/*", "Accept-Encoding": "gzip, deflate"}
_PASSING = (429, 502, 503, 504)


@dataclass(frozen=True)
class Fetched:
    """A reply. `url` is the address after redirects, and `visited` holds every address on the way to it."""

    url: str
    content_type: str
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    visited: tuple[str, ...] = ()

    def retry_after(self, default: float) -> float:
        """The seconds that the server asks us to wait."""
        asked = seconds_to_wait(self.headers.get("Retry-After", ""))
        return default if asked is None else asked


class StatusError(ToolError):
    """A page answered with an HTTP error."""

    def __init__(self, status: int) -> None:
        super().__init__(
            tr("The server answered HTTP {status}.", status=f"{status} {responses.get(status, '')}".rstrip())
        )
        self.status = status


@dataclass
class _Trip:
    """One fetch, over all its redirects and retries. Waiting for a turn at a host has an allowance of its own."""

    seconds: float
    service: str | None = None
    spent: float = 0.0
    queued: float = 0.0
    cookies: RequestsCookieJar = field(default_factory=RequestsCookieJar)


class Fetcher:
    """Thread-safe. One for the whole process, so that connections and host limits are shared."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport = Transport()
        self._pages = HostLimit(PAGES_AT_ONCE, 1 / PAGES_A_SECOND, PAGE_BURST)
        self._services = HostLimit(SERVICE_CALLS_AT_ONCE)

    def get(self, url: str, *, approve: Callable[[str], None] | None = None, seconds: float | None = None) -> Fetched:
        """A page. `approve` sees each address before it is requested, and raises to stop there."""
        trip = _Trip(seconds or MAX_SECONDS)
        fetched = self._follow(url, trip, approve=approve)
        pause = fetched.retry_after(RETRY_SECONDS)
        if fetched.status in _PASSING and pause <= min(MAX_RETRY_AFTER_SECONDS, trip.seconds - trip.spent - 1):
            time.sleep(pause)
            trip.spent += pause
            fetched = self._follow(url, trip, approve=approve)
        if not 200 <= fetched.status < 300:
            raise StatusError(fetched.status)
        return fetched

    def get_service(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Any = None,
        seconds: float | None = None,
    ) -> Fetched:
        """A call to an address from the settings, which may be private. Any HTTP status is returned."""
        url = _normalised(url, params)
        return self._follow(url, _Trip(seconds or MAX_SECONDS, service=url), headers=headers, json=json)

    def route(self, url: str) -> tuple[str, bool]:
        """Where `url` is really fetched from, and whether that address may be private."""
        url = _normalised(url)
        if mirror := self._mirror(url):
            parts = urlsplit(url)
            return f"{mirror}{parts.path}{'?' if parts.query else ''}{parts.query}", True
        return url, is_listed(url, self._settings.allow_hosts)

    def _mirror(self, url: str) -> str | None:
        if host_and_port(url)[0] == "www.jma.go.jp":
            return self._settings.jma_url
        return self._settings.wikipedia_url if _is_wikipedia(url) else None

    def _follow(
        self,
        url: str,
        trip: _Trip,
        *,
        approve: Callable[[str], None] | None = None,
        headers: Mapping[str, str] | None = None,
        json: Any = None,
    ) -> Fetched:
        visited: list[str] = []
        while len(visited) <= MAX_REDIRECTS:
            visited.append(url)
            address, trusted = self.route(url)
            if trip.service and _same_service(trip.service, url):
                address, trusted = url, True
            else:
                headers = json = None
            # Wikimedia holds pages to the same rule as its API.
            agent = user_agent(self._settings.contact if _is_wikipedia(url) else None)
            if approve:
                began = time.monotonic()
                approve(url)
                trip.spent += time.monotonic() - began
            request = requests.Request(
                "GET" if json is None else "POST",
                address,
                {"User-Agent": agent, **_HEADERS, **(headers or {})},
                json=json,
            )
            try:
                fetched = self._request(request, trusted, trip)
            except DroppedError:
                fetched = self._request(request, trusted, trip)
            if _is_redirect(fetched.status, fetched.headers):
                url = self._redirected(url, fetched.headers["Location"])
            elif not trip.service and (moved := self._moved(url, fetched)):
                url = moved
            else:
                return replace(fetched, url=url, visited=tuple(visited))
        raise ToolError(tr("The page redirects more than {limit} times.", limit=MAX_REDIRECTS))

    def _moved(self, url: str, fetched: Fetched) -> str | None:
        if (
            fetched.status == 200
            and "html" in fetched.content_type.lower()
            and (target := refresh_target(fetched.body))
        ):
            moved = self._redirected(url, target)
            return moved if canonical_url(moved) != canonical_url(url) else None
        return None

    def _redirected(self, url: str, location: str) -> str:
        # http.client reads header bytes as Latin-1; the server wants the same bytes back.
        location = quote(location.strip().encode("latin-1", "replace"), safe="%/:?#[]@!$&'()*+,;=")
        mirror = self._mirror(_normalised(url))
        if mirror and location.startswith(f"{mirror}/"):
            location = "/" + location.removeprefix(mirror).lstrip("/")
        try:
            return _normalised(urljoin(url, location))
        except (ValueError, ToolError) as error:
            raise ToolError(tr("The page redirects to something that is not an http(s) address.")) from error

    def _request(self, request: requests.Request, trusted: bool, trip: _Trip) -> Fetched:
        host, port = host_and_port(request.url)
        name = host if port in (80, 443) else f"{host}:{port}"
        too_slow = tr("{host} did not finish answering within {seconds:.3g} seconds.", host=name, seconds=trip.seconds)
        if (seconds := trip.seconds - trip.spent) <= 0:
            raise ToolError(too_slow)
        held, arrived = HeldSocket(), time.monotonic()
        with (self._services if trip.service else self._pages).turn(name, MAX_QUEUE_SECONDS - trip.queued):
            began = time.monotonic()
            trip.queued += began - arrived
            # On a thread, since a name look-up cannot be given a timeout.
            exchange = background(self._exchange, request, trusted, trip, held, seconds + 1)
            finished = all_finish([exchange], seconds)
            trip.spent += time.monotonic() - began
            if not finished:
                held.cut()
                if held.connected:
                    raise ToolError(too_slow)
                raise UnreachableError(tr("Connecting to {host} timed out.", host=name))
        try:
            return exchange.result()
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            # The library's own text holds the URL, and with it any key.
            raise explained(error, name, held.connected) from None

    def _exchange(
        self, request: requests.Request, trusted: bool, trip: _Trip, held: HeldSocket, seconds: float
    ) -> Fetched:
        request.cookies = trip.cookies
        with self._transport.send(request.prepare(), held, seconds, trusted) as response:
            trip.cookies.update(response.cookies)
            status, headers = response.status_code, response.headers
            unwanted = _is_redirect(status, headers) or (status >= 300 and not trip.service)
            # A short body is read even so, which keeps the connection open for the next request.
            body = b"" if unwanted and not is_short(response) else read_body(response)
            held.socket = None
        return Fetched(request.url, headers.get("Content-Type", ""), body, status, headers)


def _normalised(url: str, params: Mapping[str, Any] | None = None) -> str:
    """`url` as it is sent, so that every check sees the host that is connected to."""
    if not is_web_address(url):
        raise ToolError(tr("Only http:// and https:// pages can be read."))
    request = requests.PreparedRequest()
    try:
        request.prepare_url(url, params)
        host_and_port(str(request.url))
    except ValueError:
        raise ToolError(tr("That is not a valid URL.")) from None
    return str(request.url)


def _same_service(service: str, url: str) -> bool:
    """Whether `url` may be sent the keys of `service`: the same origin, or its upgrade to https."""
    (host, port), (other_host, other_port) = host_and_port(service), host_and_port(url)
    before, after = (urlsplit(service).scheme, port), (urlsplit(url).scheme, other_port)
    return host == other_host and (before == after or (before, after) == (("http", 80), ("https", 443)))


def _is_wikipedia(url: str) -> bool:
    return f".{host_and_port(_normalised(url))[0]}".endswith(".wikipedia.org")


def _is_redirect(status: int, headers: Mapping[str, str]) -> bool:
    return status in (301, 302, 303, 307, 308) and "Location" in headers
