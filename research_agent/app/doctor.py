"""Trying each configured service, side by side."""

import concurrent.futures
import contextlib
import difflib
import functools
import importlib.util
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from research_agent.app.services import Services
from research_agent.errors import SetupError, ToolError, UserError
from research_agent.models.pricing import cost_cap
from research_agent.settings import Settings, config_path, load_settings
from research_agent.threads import background
from research_agent.tools.outside import Origin, origins_of
from research_agent.weather.urls import BOSAI
from research_agent.web.fetch import Fetched

REQUEST_SECONDS = 5.0
CHECK_SECONDS = 15.0
Health = Literal["ok", "off", "failed"]
_Seen = tuple[Health, str, str | None]
_NETWORK = "Check the network, any proxy, and the service's address in the settings."


@dataclass(frozen=True)
class Finding:
    """Something optional that is not set up has the status `off`."""

    name: str
    status: Health
    detail: str
    next_step: str | None


def examine(**flags: Any) -> list[Finding]:
    try:
        settings = load_settings(**flags)
    except SetupError as error:
        return [Finding("settings", *_failure(error))]
    with contextlib.closing(Services(settings)) as services, contextlib.ExitStack() as closing:
        checks: list[tuple[str, Callable[[], _Seen]]] = [
            ("settings", _settings_files),
            ("data folder", functools.partial(_data_folder, services)),
            ("output folder", functools.partial(_writable, settings.output_dir, "--output-dir")),
            ("model", functools.partial(_model, services)),
            ("search", functools.partial(_search, services)),
            ("JMA", functools.partial(_jma, services)),
            ("LINE", functools.partial(_line, services)),
            *(("docs", functools.partial(_documents, path)) for path in settings.docs),
        ]
        unusable = []
        try:
            origins = origins_of(settings, closing, CHECK_SECONDS - REQUEST_SECONDS)
            checks += [(origin.label, functools.partial(_outside, origin)) for origin in origins]
        except SetupError as error:
            unusable = [Finding("tools", *_failure(error))]
        running = [(name, background(check)) for name, check in checks]
        concurrent.futures.wait([future for _, future in running], CHECK_SECONDS)
        return [_finding(name, future, settings) for name, future in running] + unusable


def _finding(name: str, future: concurrent.futures.Future[_Seen], settings: Settings) -> Finding:
    if not future.done():
        return Finding(name, "failed", f"No answer within {CHECK_SECONDS:g} s.", _NETWORK)
    error = future.exception()
    status, detail, next_step = _failure(error) if error else future.result()
    return Finding(name, status, settings.redact(detail), next_step and settings.redact(next_step))


def _failure(error: BaseException) -> _Seen:
    problem, _, next_step = (str(error) if isinstance(error, UserError | ToolError) else repr(error)).partition(
        "\nNext: "
    )
    return "failed", problem, next_step or _NETWORK


def _settings_files() -> _Seen:
    found = [str(path) for path in (config_path(), Path(".env")) if path.is_file()]
    said = [f"Read {' and '.join(found)}."] if found else []
    said += [] if config_path().is_file() else [f"There is no config file at {config_path()}."]
    return "ok", " ".join(said), None


def _writable(folder: Path, setting: str) -> _Seen:
    """Makes no folder: one that is missing is fine if it can be made."""
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"x")
    except OSError as error:
        return "failed", f"Cannot write in {folder}: {error.strerror}.", f"Make it writable, or change {setting}."
    return "ok", str(folder), None


def _data_folder(services: Services) -> _Seen:
    seen = _writable(services.settings.home, "RESEARCH_AGENT_HOME")
    if seen[0] == "ok" and services.settings.home.exists():
        services.journal().recent(1)
        services.pantry().find(["doctor"])
    return seen


def _documents(path: str) -> _Seen:
    if Path(path).expanduser().exists():
        return "ok", path, None
    return "failed", f"{path} does not exist.", "Correct the docs setting."


def _model(services: Services) -> _Seen:
    """Asks for the list of models, which costs nothing."""
    settings = services.settings
    if not settings.has_model:
        step = "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server, and leave no_model off."
        return "off", "None is in use, so reports quote their sources.", step
    cost_cap(settings)
    base = services.chat().base_url
    host = urlsplit(base).netloc.rpartition("@")[2]
    try:
        reply = _get(services, f"{base}/models", settings.openai_api_key or "none")
    except ToolError as error:
        return "failed", f"{host}: {error}", "Start the model server, or check the network and OPENAI_BASE_URL."
    if reply.status in (401, 403):
        return "failed", f"{host} rejected the API key.", "Set a valid OPENAI_API_KEY."
    try:
        served = [str(each["id"]) for each in json.loads(reply.body)["data"] or ()]
    except (ValueError, LookupError, TypeError):
        return "failed", f"{host} lists no models (HTTP {reply.status}).", "Check that OPENAI_BASE_URL ends in /v1."
    if settings.model in {name.removesuffix(":latest").removeprefix("models/") for name in served} | {*served}:
        return "ok", f"{host} serves {settings.model}.", None
    if b'"llamacpp"' in reply.body and len(served) == 1:
        return "ok", f"{host} serves {served[0]} under any name.", None
    near = ", ".join(difflib.get_close_matches(settings.model, served, 5, 0))
    step = f"Set --model or RESEARCH_AGENT_MODEL to one that it has: {near}." if near else "Load a model on it."
    return "failed", f"{host} answers, but does not serve {settings.model}.", step


def _search(services: Services) -> _Seen:
    searcher = services.web.searcher()
    hits = searcher.search("北海道", "ja")
    better = "For steadier results set SERPAPI_API_KEY, BRAVE_API_KEY, TAVILY_API_KEY or RESEARCH_AGENT_SEARXNG_URL."
    return "ok", f"{searcher.provider} answers; hits: {len(hits)}.", better if searcher.provider == "keyless" else None


def _jma(services: Services) -> _Seen:
    url = f"{BOSAI}/forecast/data/overview_forecast/130000.json"
    if b"reportDatetime" in services.web.fetcher().get(url, seconds=REQUEST_SECONDS).body:
        return "ok", "It gives forecasts.", None
    return "failed", "Its reply is not a forecast.", "Check RESEARCH_AGENT_JMA_URL and any proxy."


def _line(services: Services) -> _Seen:
    settings = services.settings
    token, secret = settings.line_channel_access_token, settings.line_channel_secret
    if not (token or secret):
        return "off", "No channel is set up; only `serve line` needs one.", None
    if not (token and secret):
        missing = "LINE_CHANNEL_SECRET" if token else "LINE_CHANNEL_ACCESS_TOKEN"
        return "failed", f"{missing} is not set.", "Copy it from the LINE Developers console."
    if not all(map(importlib.util.find_spec, ("linebot", "waitress"))):
        return "failed", "The line extra is not installed.", 'Run `pip install ".[line]"` in the checkout.'
    status = _get(services, f"{settings.line_url}/v2/bot/info", token).status
    if status in (401, 403):
        return "failed", "LINE rejected the access token.", "Issue a new LINE_CHANNEL_ACCESS_TOKEN."
    if status != 200:
        return "failed", f"LINE answered HTTP {status}.", "Try again later."
    step = None if settings.line_users else "Nobody may use the bot yet: set RESEARCH_AGENT_LINE_USERS."
    return "ok", "The access token is accepted.", step


def _outside(origin: Origin) -> _Seen:
    return "ok", f"Tools: {', '.join(tool.name for tool in origin.load()) or 'none'}.", None


def _get(services: Services, url: str, token: str) -> Fetched:
    return services.web.fetcher().get_service(
        url, headers={"Authorization": f"Bearer {token}"}, seconds=REQUEST_SECONDS
    )
