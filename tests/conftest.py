"""Every test gets an empty home and folder, no keys, and no way off this machine."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from loopback import Server
from scripted import MODEL_KEY, SEARCH_KEY, ScriptedModel, ScriptedWeb

from research_agent.cli.main import invoke
from research_agent.i18n import use_language
from research_agent.settings import VARIABLES

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    for variable in VARIABLES.values():
        monkeypatch.delenv(variable, raising=False)
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.setenv(variable, "C.UTF-8")
    use_language("en")
    monkeypatch.setenv("RESEARCH_AGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("RESEARCH_AGENT_CONFIG", str(tmp_path / "config.toml"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in (None, "localhost", "::1") and not str(host).startswith("127."):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    # ddgs has its own network stack; unless a test supplies a stand-in, it cannot be imported.
    monkeypatch.setitem(sys.modules, "ddgs", None)


@pytest.fixture
def new_server(monkeypatch):
    """Starts a loopback server, from which pages may be read unless `allowed` is false."""
    servers = []

    def start(allowed=True):
        servers.append(Server())
        if allowed:
            hosts = os.environ.get("RESEARCH_AGENT_ALLOW_HOSTS", "")
            monkeypatch.setenv("RESEARCH_AGENT_ALLOW_HOSTS", f"{hosts},{servers[-1].host}")
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def model(new_server, monkeypatch):
    server = new_server(allowed=False)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", MODEL_KEY)
    return ScriptedModel(server)


@pytest.fixture
def web(new_server, monkeypatch):
    server = new_server(allowed=False)
    monkeypatch.setenv("RESEARCH_AGENT_SERPAPI_URL", server.url)
    monkeypatch.setenv("SERPAPI_API_KEY", SEARCH_KEY)
    return ScriptedWeb(server, new_server)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs the real command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        code = invoke([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Starts the command as a process of its own, for tests of signals and of several at once."""
    children = []

    def start(*arguments, **options):
        command = [sys.executable, "-c", "from research_agent.cli.main import main; main()", *map(str, arguments)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        children.append(subprocess.Popen(command, **streams | options))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.wait()
