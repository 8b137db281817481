"""Holding what is read to the sites and dates that the user asked for."""

import unicodedata
from collections.abc import Iterable
from urllib.parse import urlsplit

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import SearchScope


def host_of(site: str) -> str:
    """The host in an address or in what users type for one (`*.go.jp`, `site:go.jp`); "" if there is none."""
    site = unicodedata.normalize("NFKC", site).strip().removeprefix("site:")
    try:
        host = (urlsplit(site if "://" in site else f"//{site}").hostname or "").strip("*.")
        return "" if any(map(str.isspace, host)) else host.encode("idna").decode()
    except ValueError:
        return ""


def hosts_of(sites: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(host_of, sites))))


def allows_site(scope: SearchScope, url: str) -> bool:
    host = f".{host_of(url)}"

    def is_among(sites: Iterable[str]) -> bool:
        return any(host.endswith(f".{site}") for site in sites)

    return not is_among(scope.excluded_sites) and (not scope.sites or is_among(scope.sites))


def allows_date(scope: SearchScope, published: str | None) -> bool:
    """What has no date stays."""
    return not (scope.since and published and published < scope.since)


def require_site(scope: SearchScope, url: str) -> None:
    if not allows_site(scope, url):
        raise ToolError(tr("{host} is outside the sites that were asked for.", host=host_of(url)))
