import os

import pytest

from research_agent import network
from research_agent.errors import SetupError


@pytest.fixture(autouse=True)
def plain_network(monkeypatch):
    for variable in [*network.CERTIFICATE_VARIABLES, *(name for name in os.environ if name.lower().endswith("_proxy"))]:
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "localhost.", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "192.168.1.9", "gpu.lan"]
)
def test_a_local_host_has_no_proxy(monkeypatch, host):
    monkeypatch.setenv("ALL_PROXY", "http://proxy.test:8080")
    assert network.proxy_for(f"http://{host}:11434/v1") is None


def test_the_proxy_follows_the_scheme_and_no_proxy(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.test:8080")
    monkeypatch.setenv("NO_PROXY", ".corp.test")
    assert network.proxy_for("https://model.test/v1") == "http://proxy.test:8080"
    assert network.proxy_for("http://model.test/v1") is None
    assert network.proxy_for("https://model.corp.test/v1") is None


@pytest.mark.parametrize("variable", network.CERTIFICATE_VARIABLES)
@pytest.mark.parametrize("content", [None, "not a certificate"])
def test_a_bad_certificate_file_is_named_and_only_stops_https(monkeypatch, tmp_path, variable, content):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    with pytest.raises(SetupError, match=rf"(?s)ca\.pem.*{variable}"):
        network.tls_context("https://model.test")
    assert network.tls_context("http://localhost").check_hostname


def test_a_contact_stays_one_header_value():
    assert network.user_agent("a@b.test\r\nX: 鮭").endswith("(a@b.test%0D%0AX: %E9%AE%AD)")
