"""The one HTTP policy, for pages, searches, models and LINE: proxies, certificates, waits and the User-Agent."""

import functools
import ipaddress
import os
import re
import ssl
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlsplit

from research_agent.errors import SetupError, reason_of
from research_agent.i18n import tr
from research_agent.locations import expanded

ROBOT_NAME = "research-agent"
_PRODUCT = f"{ROBOT_NAME}/0.1"
# As in requests and curl, these two name all that is trusted. SSL_CERT_FILE adds to the usual authorities.
_WHOLE_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
CERTIFICATE_VARIABLES = (*_WHOLE_BUNDLES, "SSL_CERT_FILE")
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def user_agent(contact: str | None = None) -> str:
    """`contact` is only for the services that ask for one."""
    if contact:
        return f"{_PRODUCT} ({quote(contact.strip(), safe=' %/:?#@!$&*+,;=<>', errors='replace')})"
    return f"Mozilla/5.0 (compatible; {_PRODUCT})"


def is_local(host: str) -> bool:
    """Whether the name alone shows that `host` is this machine, or on its private network."""
    host = host.rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)
    return not (getattr(address, "ipv4_mapped", None) or address).is_global


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names for `url`. A local host never has one."""
    if is_local(urlsplit(url).hostname or ""):
        return None
    from requests.utils import get_environ_proxies, select_proxy

    proxy = select_proxy(url, get_environ_proxies(url))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def tls_context(url: str) -> ssl.SSLContext:
    """What to trust when connecting to `url`. Plain HTTP needs no authorities, so none is loaded for it."""
    if not any(address.lower().startswith("https:") for address in (url, proxy_for(url) or "")):
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return _trusting(tuple((name, path) for name in CERTIFICATE_VARIABLES if (path := os.environ.get(name))))


def certificate_file() -> str | None:
    """For a library that takes a file in place of a context."""
    paths = (expanded(path) for name in CERTIFICATE_VARIABLES if (path := os.environ.get(name)))
    return next((str(path) for path in paths if path.is_file()), None)


def httpx_options(url: str) -> dict[str, Any]:
    """The policy as keyword arguments for an httpx client that talks to `url` alone."""
    return {"proxy": proxy_for(url), "verify": tls_context(url), "trust_env": False}


def seconds_to_wait(retry_after: str) -> float | None:
    """A Retry-After header is a number of seconds or a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after.strip()):
        return float(retry_after)
    from email.utils import parsedate_to_datetime

    try:
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def causes_of(error: BaseException) -> Iterator[BaseException]:
    """`error`, and all that led to it. HTTP libraries wrap the telling one several times."""
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in seen:
        yield cause
        seen.append(cause)
        cause = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause.__cause__ or cause.__context__


def certificate_problem(error: BaseException, host: str) -> str | None:
    """What to tell the user, if `error` comes of a certificate that is not trusted. No retry will mend it."""
    for cause in causes_of(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = getattr(cause, "verify_message", cause.reason).rstrip(".")
            return tr("The TLS certificate of {host} could not be verified ({reason}).", host=host, reason=reason)
    return None


def certificate_step() -> str:
    return tr("If your network has a certificate authority of its own, set SSL_CERT_FILE to its PEM file.")


@functools.cache
def _trusting(named: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    # Not `create_default_context`: from Python 3.13 on, it turns down many companies' own authorities.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for path, variable in {expanded(path): variable for variable, path in named}.items():
        try:
            context.load_verify_locations(*((None, path) if path.is_dir() else (path, None)))
        except OSError as error:
            reason = tr("it holds no PEM certificate") if isinstance(error, ssl.SSLError) else reason_of(error)
            raise SetupError(
                tr("Cannot load the certificates in {path}: {reason}.", path=path, reason=reason),
                next_step=tr("Correct or unset {variable}.", variable=variable),
            ) from None
    if not any(variable in _WHOLE_BUNDLES for variable, _ in named):
        import certifi

        context.load_verify_locations(certifi.where())
        context.load_default_certs()
    return context
