"""Connections that check the very address they connect to, and that another thread can cut off."""

import contextlib
import os
import socket
import ssl
import threading
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import NewConnectionError
from urllib3.util.connection import create_connection

from research_agent.errors import ToolError, UnreachableError
from research_agent.web.addresses import PrivateAddressError, host_and_port, is_public, looks_private

CONNECT_SECONDS = 5.0
_POOLED_HOSTS = 32
_POOLED_CONNECTIONS = 16
_this_thread = threading.local()


class DroppedError(ToolError):
    """The connection ended early, as a kept-alive one may at any time."""


class Line:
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
        if (held := self.socket) is not None:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(held, socket.SHUT_RDWR)


class _Connection(HTTPConnection):
    def getresponse(self) -> Any:
        _this_thread.line.hold(self.sock)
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

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **options)
        if not proxy.lower().startswith("socks"):
            manager.pool_classes_by_scheme = self.poolmanager.pool_classes_by_scheme
        return manager


class Transport:
    """Sends single requests. There is no `requests.Session`, so no .netrc, lasting cookie or unchecked redirect."""

    def __init__(self) -> None:
        # Apart, so that a page never gets a kept-alive connection that was opened for a private service.
        self._adapters = {True: _Adapter(), False: _Adapter()}

    def send(self, request: requests.PreparedRequest, line: Line, seconds: float, trusted: bool) -> requests.Response:
        """The response, with its body unread. Unless `trusted`, the host must be public."""
        url = str(request.url)
        host, port = host_and_port(url)
        proxies = {} if looks_private(host) else get_environ_proxies(url)
        proxied = bool(select_proxy(url, proxies))
        if proxied and not trusted:
            # Behind a proxy, public names often resolve only at the proxy.
            with contextlib.suppress(socket.gaierror):
                _public_addresses(host, port)
        _this_thread.line, _this_thread.public_only = line, not (trusted or proxied)
        return self._adapters[trusted].send(
            request,
            stream=True,
            timeout=(min(CONNECT_SECONDS, seconds), seconds),
            verify=os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE") or True,
            proxies=proxies,
        )


def _public_addresses(host: str, port: int) -> list[str]:
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(is_public, addresses)):
        raise PrivateAddressError(host, port)
    return addresses


def explained(error: BaseException, host: str, connected: bool) -> ToolError:
    """A short plain reason for what requests or urllib3 raised."""
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)

    def due_to(kind: type[BaseException]) -> bool:
        return any(isinstance(cause, kind) for cause in causes)

    if due_to(ssl.SSLCertVerificationError):
        return ToolError(f"The TLS certificate of {host} could not be verified.")
    if due_to(requests.exceptions.ProxyError) or due_to(requests.exceptions.InvalidSchema):
        return UnreachableError(f"Could not connect to {host} through the proxy (HTTPS_PROXY, HTTP_PROXY).")
    if due_to(requests.exceptions.ContentDecodingError):
        return ToolError(f"The compressed reply of {host} is damaged.")
    if connected or due_to(ConnectionResetError) or due_to(BrokenPipeError):
        return DroppedError(f"{host} closed the connection before its reply was complete.")
    if due_to(ssl.SSLError):
        return ToolError(f"No secure connection to {host} could be agreed.")
    if due_to(socket.gaierror):
        return UnreachableError(f"Could not find {host}: no such host, or no network.")
    if due_to(ConnectionRefusedError):
        return UnreachableError(f"Could not connect to {host}: connection refused.")
    return UnreachableError(f"Could not connect to {host}.")
