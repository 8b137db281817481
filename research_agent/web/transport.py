"""Connections that check the very address they connect to, and that another thread can cut off."""

import contextlib
import socket
import ssl
import threading
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import NewConnectionError
from urllib3.util.connection import create_connection

from research_agent.errors import ToolError, UnreachableError
from research_agent.i18n import tr
from research_agent.network import causes_of, certificate_problem, certificate_step, proxy_for, tls_context
from research_agent.web.addresses import PrivateAddressError, host_and_port, is_public

CONNECT_SECONDS = 5.0
_POOLED_HOSTS = 32
_POOLED_CONNECTIONS = 16
_this_thread = threading.local()


class DroppedError(ToolError):
    """The connection ended early, as a kept-alive one may at any time."""


class CertificateError(ToolError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} {certificate_step()}")
        self.problem = problem


class HeldSocket:
    """The socket that one fetch is reading. Socket timeouts restart at every byte, so they never end a drip."""

    def __init__(self) -> None:
        self.socket: socket.socket | None = None
        self.connected = False
        self.is_cut = False

    def hold(self, connection: socket.socket) -> None:
        self.socket, self.connected = connection, True
        if self.is_cut:  # it connected after the deadline
            self.cut()

    def cut(self) -> None:
        self.is_cut = True
        if (connection := self.socket) is not None:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)


class _Connection(HTTPConnection):
    def getresponse(self) -> Any:
        _this_thread.held.hold(self.sock)
        return super().getresponse()

    def _new_conn(self) -> socket.socket:
        if not _this_thread.public_only:
            return super()._new_conn()
        try:
            *others, last = _public_addresses(self.host, self.port)
            for address in others:
                with contextlib.suppress(OSError):
                    return create_connection((address, self.port), self.timeout, socket_options=self.socket_options)
            return create_connection((last, self.port), self.timeout, socket_options=self.socket_options)
        except OSError as error:
            raise NewConnectionError(self, str(error)) from error


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


class _Adapter(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__(_POOLED_HOSTS, _POOLED_CONNECTIONS)
        self.poolmanager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] == "https":
            options["ssl_context"] = tls_context(request.url)
        return host, options

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """The pool's context verifies. requests would add its own authorities to it, at every connection."""

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        if proxy.startswith("https:"):
            options["proxy_ssl_context"] = tls_context(proxy)
        manager = super().proxy_manager_for(proxy, **options)
        if not proxy.lower().startswith("socks"):
            manager.pool_classes_by_scheme = self.poolmanager.pool_classes_by_scheme
        return manager


class Transport:
    """Sends single requests. There is no `requests.Session`, so no .netrc, lasting cookie or unchecked redirect."""

    def __init__(self) -> None:
        # Apart, so that a page never gets a kept-alive connection that was opened for a private service.
        self._adapters = {True: _Adapter(), False: _Adapter()}

    def send(
        self, request: requests.PreparedRequest, held: HeldSocket, seconds: float, trusted: bool
    ) -> requests.Response:
        """The response, with its body unread. Unless `trusted`, the host must be public."""
        url = str(request.url)
        host, port = host_and_port(url)
        proxy = proxy_for(url)
        if proxy and not trusted:
            # Behind a proxy, public names often resolve only at the proxy.
            with contextlib.suppress(socket.gaierror):
                _public_addresses(host, port)
        _this_thread.held, _this_thread.public_only = held, not (trusted or proxy)
        return self._adapters[trusted].send(
            request,
            stream=True,
            timeout=(min(CONNECT_SECONDS, seconds), seconds),
            proxies={"all": proxy} if proxy else {},
        )


def _public_addresses(host: str, port: int) -> list[str]:
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(is_public, addresses)):
        raise PrivateAddressError(host, port)
    return addresses


def explained(error: BaseException, host: str, connected: bool) -> ToolError:
    """A short plain reason for what requests or urllib3 raised."""

    def due_to(*kinds: type[BaseException]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes_of(error))

    if problem := certificate_problem(error, host):
        return CertificateError(problem)
    if due_to(requests.exceptions.ProxyError, requests.exceptions.InvalidSchema, requests.exceptions.InvalidProxyURL):
        return UnreachableError(
            tr("Could not connect to {host} through the proxy (HTTPS_PROXY, HTTP_PROXY).", host=host)
        )
    if due_to(requests.exceptions.ContentDecodingError):
        return ToolError(tr("The compressed reply of {host} is damaged.", host=host))
    if connected or due_to(ConnectionResetError, BrokenPipeError):
        return DroppedError(tr("{host} closed the connection before its reply was complete.", host=host))
    if due_to(ssl.SSLError):
        return ToolError(tr("No secure connection to {host} could be agreed.", host=host))
    if due_to(socket.gaierror):
        return UnreachableError(tr("Could not find {host}: no such host, or no network.", host=host))
    if due_to(ConnectionRefusedError):
        return UnreachableError(tr("Could not connect to {host}: connection refused.", host=host))
    return UnreachableError(tr("Could not connect to {host}.", host=host))
