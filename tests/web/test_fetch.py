import contextlib
import datetime
import gzip
import itertools
import socket
import ssl
import threading
import time

import loopback
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from loopback import Response

from research_agent.errors import ToolError, UnreachableError
from research_agent.settings import load_settings
from research_agent.threads import background
from research_agent.web import fetch, transport
from research_agent.web.fetch import Fetcher
from research_agent.web.pacing import HostLimit


def fetcher(**settings):
    return Fetcher(load_settings(**settings))


def redirect(to, **headers):
    return Response(status=302, headers={"Location": to, **headers})


@pytest.fixture
def site(new_server):
    server = new_server()
    server.routes["/a"] = Response("鮭", kind="text/plain")
    return server


@pytest.fixture
def names(monkeypatch):
    """Host names with the loopback addresses that they resolve to, one look-up after another."""
    known, resolve = {}, socket.getaddrinfo

    def look_up(host, *args, **options):
        return resolve(next(known[host]) if host in known else host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


def test_redirects_are_followed_with_their_cookies(site):
    site.routes["/old"] = redirect("/鮭".encode().decode("latin-1"), **{"Set-Cookie": "seen=1"})
    site.routes["/鮭"] = Response('<meta http-equiv="Refresh" content="0; URL=/a">移転しました', kind="text/html")
    client = fetcher()

    fetched = client.get(f"{site.url}/old")
    client.get(f"{site.url}/a")

    assert (fetched.url, fetched.content_type, fetched.body) == (f"{site.url}/a", "text/plain", "鮭".encode())
    assert [request.headers["Cookie"] for request in site.requests] == [None, "seen=1", "seen=1", None]


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (Response("gone", 404), "404 Not Found"),
        (Response("no", 403), "403"),
        (Response("busy", 503), "503"),
        (redirect("/bad"), "redirects more than 10"),
        (redirect("file:///tmp/a"), "not an http"),
        (redirect("http://[bad"), "not an http"),
        (Response(b"plain", headers={"Content-Encoding": "gzip"}), "damaged"),
        (Response(b"half", headers={"Content-Length": 100}), "before its reply was complete"),
        (Response(b"", headers={"Content-Length": 10**10}), "limit of 20 MB"),
        (lambda _: Response(itertools.repeat(b"x" * 2**16), kind="application/pdf"), "limit of 50 MB"),
        (Response(gzip.compress(b"a" * 2**20) * 1000, headers={"Content-Encoding": "gzip"}), "limit of 20 MB"),
    ],
)
def test_a_bad_page_is_refused_with_its_reason(site, response, reason):
    site.routes["/bad"] = response
    with pytest.raises(ToolError, match=reason):
        fetcher().get(f"{site.url}/bad")


def test_a_passing_error_is_retried(site):
    replies = iter([Response("", 503, headers={"Retry-After": 0}), Response("ok")])
    site.routes["/a"] = lambda _: next(replies)
    assert fetcher().get(f"{site.url}/a").body == b"ok"


def test_a_page_that_names_a_far_off_date_is_not_asked_for_again(site):
    site.routes["/a"] = Response("", 503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})
    with pytest.raises(ToolError, match="503"):
        fetcher().get(f"{site.url}/a")
    assert len(site.requests) == 1


def test_of_all_pages_only_wikipedias_get_the_contact(site):
    client = fetcher(wikipedia_url=site.url, contact="me@example.jp")
    client.get("https://ja.wikipedia.org/a")
    client.get(f"{site.url}/a")
    assert ["me@example.jp" in request.headers["User-Agent"] for request in site.requests] == [True, False]


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_drip_is_cut_off_at_the_deadline(start):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def drip():
            with listener.accept()[0] as connection, contextlib.suppress(ConnectionError):
                connection.sendall(start)
                while True:
                    connection.sendall(b"a")
                    time.sleep(0.02)

        dripping = background(drip)
        with pytest.raises(ToolError, match="did not finish answering"):
            fetcher(allow_hosts="127.0.0.1").get(f"http://127.0.0.1:{listener.getsockname()[1]}/", seconds=1)
        dripping.result(30)


def test_a_host_that_cannot_be_reached_is_told_apart(site):
    site.stop()
    with pytest.raises(UnreachableError, match="connection refused"):
        fetcher().get(site.url)
    with pytest.raises(UnreachableError, match="no such host"):
        fetcher().get("https://nowhere.test/")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "inside.test", "user@127.0.0.1"])
def test_a_private_address_is_refused_directly_and_by_redirect(site, new_server, names, host):
    names["inside.test"] = itertools.repeat("127.0.0.1")
    private = new_server(allowed=False)
    url = private.url.replace("127.0.0.1", host)
    site.routes["/out"] = redirect(url)
    for asked in (url, f"{site.url}/out"):
        with pytest.raises(ToolError, match="RESEARCH_AGENT_ALLOW_HOSTS"):
            fetcher().get(asked)
    assert private.requests == []


def test_the_address_that_was_checked_is_the_one_connected_to(new_server, names, monkeypatch):
    public = new_server(allowed=False)
    public.routes["/"] = Response("ok")
    names["shifty.test"] = itertools.chain(["127.0.0.1"], itertools.repeat("127.0.0.2"))
    monkeypatch.setattr(transport, "is_public", lambda address: address == "127.0.0.1")
    assert fetcher().get(public.url.replace("127.0.0.1", "shifty.test")).body == b"ok"


def certificate_for(host, path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={host}")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime.datetime(2020, 1, 1), datetime.datetime(2100, 1, 1)
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    return path


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_https_is_verified_against_the_name_asked_for(new_server, names, monkeypatch, tmp_path, variable):
    server, context = new_server(allowed=False), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate := certificate_for("secure.test", tmp_path / "site.pem"))
    server.get_request = lambda: (context.wrap_socket(server.socket.accept()[0], server_side=True), ("", 0))
    server.routes["/"] = Response("ok")
    names["secure.test"] = names["other.test"] = itertools.repeat("127.0.0.1")
    url = f"https://secure.test:{server.server_port}/"

    with pytest.raises(ToolError, match="private"):
        fetcher().get(url)
    monkeypatch.setattr(transport, "is_public", lambda _: True)
    with pytest.raises(ToolError, match="certificate"):
        fetcher().get(url)
    monkeypatch.setenv(variable, str(certificate))
    assert fetcher().get(url).body == b"ok"
    with pytest.raises(ToolError, match="certificate"):
        fetcher().get(url.replace("secure", "other"))


def test_a_service_may_be_private_and_keeps_its_key_to_itself(site, new_server, monkeypatch):
    monkeypatch.setattr(loopback.Handler, "protocol_version", "HTTP/1.1")
    service = new_server(allowed=False)
    service.routes |= {"/old": redirect("/new"), "/new": redirect(f"{site.url}/missing"), "/": Response("ok")}
    client = fetcher()

    fetched = client.get_service(f"{service.url}/old", headers={"X-Key": "secret"}, json={"q": "鮭"})

    assert fetched.status == 404
    assert [(request.headers["X-Key"], request.json) for request in service.requests] == [("secret", {"q": "鮭"})] * 2
    assert (site.requests[0].headers["X-Key"], site.requests[0].body) == (None, b"")
    with pytest.raises(ToolError, match="private"):
        client.get(service.url)


def test_netrc_credentials_are_never_sent(site, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    fetcher().get(f"{site.url}/a")
    assert "Authorization" not in site.requests[0].headers


def test_a_proxy_carries_public_pages_only(site, new_server, names, monkeypatch):
    proxy = new_server(allowed=False)
    proxy.routes["/a"] = Response("by proxy")
    names["inside.test"] = itertools.repeat("127.0.0.1")
    monkeypatch.setenv("http_proxy", proxy.url)

    assert fetcher().get("http://public.test/a").body == b"by proxy"
    assert fetcher().get(f"{site.url}/a").body == "鮭".encode()
    for private in (proxy.url, proxy.url.replace("127.0.0.1", "inside.test")):
        with pytest.raises(ToolError, match="private"):
            fetcher().get(f"{private}/a")
    assert len(proxy.requests) == 1


def test_a_mirror_stands_in_for_its_site(new_server):
    mirror = new_server(allowed=False)
    mirror.routes |= {"/jma/old": redirect(f"{mirror.url}/jma/new"), "/jma/new": Response("晴れ")}
    client = fetcher(jma_url=f"{mirror.url}/jma")

    assert client.get("https://www.jma.go.jp/../old").url == "https://www.jma.go.jp/new"
    assert mirror.paths == ["/jma/old", "/jma/new"]


def test_a_connection_is_reused(site, monkeypatch):
    monkeypatch.setattr(loopback.Handler, "protocol_version", "HTTP/1.1")
    handlers = set()
    site.routes["/a"] = lambda _: handlers.add(threading.current_thread()) or Response("ok")
    client = fetcher()
    for _ in range(3):
        client.get(f"{site.url}/a")
    assert len(handlers) == 1


def test_a_host_gets_few_requests_at_once(site):
    active, peaks = [], []

    def slow(_):
        active.append(1)
        peaks.append(len(active))
        time.sleep(0.05)
        active.pop()
        return Response("ok")

    site.routes["/a"] = slow
    client = fetcher()
    for future in [background(client.get, f"{site.url}/a") for _ in range(12)]:
        future.result()
    assert len(peaks) == 12 and max(peaks) <= fetch.PAGES_AT_ONCE


def test_a_host_past_its_rate_waits_while_others_do_not():
    limit = HostLimit(at_once=4, interval=1000, burst=2)
    for host in ("a", "a", "b"):
        with limit.turn(host, patience=0):
            pass
    with pytest.raises(ToolError, match="waiting for a"), limit.turn("a", patience=0.01):
        pass
