"""Trying each configured service, side by side."""

import contextlib
import difflib
import functools
import importlib.util
import json
import re
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from research_agent.app.services import Services
from research_agent.errors import SetupError, ToolError, UserError, reason_of
from research_agent.i18n import tr
from research_agent.locations import DOTENV, config_path, expanded
from research_agent.models.failures import set_up_a_model
from research_agent.models.pricing import Price, cost_cap
from research_agent.network import certificate_step
from research_agent.settings import Settings, dotenv_slips, load_settings
from research_agent.settings.providers import Endpoint
from research_agent.settings.slips import Slip
from research_agent.threads import all_finish, background
from research_agent.tools.outside import Origin, origins_of
from research_agent.weather.urls import BOSAI
from research_agent.web.fetch import Fetched
from research_agent.web.transport import CertificateError

REQUEST_SECONDS = 5.0
CHECK_SECONDS = 15.0
Health = Literal["ok", "off", "failed"]
_Seen = tuple[Health, str, str | None]
# Servers list a model under a longer name than they take.
_NAME_TRIMMINGS = re.compile(r"^models/|:latest$|-\d{8}$")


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
        all_finish([future for _, future in running], CHECK_SECONDS)
        first, *rest = [_finding(name, future, settings) for name, future in running]
        return [first, *map(_slip, dotenv_slips()), *rest, *unusable]


def _slip(slip: Slip) -> Finding:
    return Finding(
        ".env",
        "failed" if slip.is_certain else "off",
        tr("Line {line} sets nothing. It may be meant for {variable}.", line=slip.line, variable=slip.variable),
        tr("Write it as {variable}=VALUE, in half-width characters, with any quotes closed.", variable=slip.variable),
    )


def _finding(name: str, future: Future[_Seen], settings: Settings) -> Finding:
    if not future.done():
        return Finding(name, "failed", tr("No answer within {seconds:g} s.", seconds=CHECK_SECONDS), _network_step())
    error = future.exception()
    status, detail, next_step = _failure(error) if error else future.result()
    return Finding(name, status, settings.redact(detail), next_step and settings.redact(next_step))


def _failure(error: BaseException) -> _Seen:
    if isinstance(error, UserError):
        return "failed", error.problem, error.next_step
    if isinstance(error, CertificateError):
        return "failed", error.problem, certificate_step()
    return "failed", str(error) if isinstance(error, ToolError) else repr(error), _network_step()


def _network_step() -> str:
    return tr("Check the network, any proxy, and the service's address in the settings.")


def _settings_files() -> _Seen:
    found = [str(path) for path in (config_path(), DOTENV) if path.is_file()]
    said = [tr("Read {files}.", files=", ".join(found))] if found else []
    said += [] if config_path().is_file() else [tr("There is no config file at {path}.", path=config_path())]
    return "ok", " ".join(said), None


def _writable(folder: Path, setting: str) -> _Seen:
    """Makes no folder: one that is missing is fine if it can be made."""
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"x")
    except OSError as error:
        problem = tr("Cannot write in {folder}: {reason}.", folder=folder, reason=reason_of(error))
        return "failed", problem, tr("Make it writable, or change {setting}.", setting=setting)
    return "ok", str(folder), None


def _data_folder(services: Services) -> _Seen:
    seen = _writable(services.settings.home, "RESEARCH_AGENT_HOME")
    if seen[0] == "ok" and services.settings.home.exists():
        services.journal().recent(1)
        services.pantry().find(["doctor"])
    return seen


def _documents(path: str) -> _Seen:
    if expanded(path).exists():
        return "ok", path, None
    return "failed", tr("{path} does not exist.", path=path), tr("Correct the docs setting.")


def _model(services: Services) -> _Seen:
    settings = services.settings
    if not settings.has_model:
        return "off", tr("None is in use, so reports quote their sources."), set_up_a_model(settings)
    cost_cap(settings)
    status, detail, step = _served(services, settings.endpoint)
    if status == "ok" and not (Price(settings).is_known or services.chat().is_local):
        step = tr("Its price is unknown, so no spending cap holds: set RESEARCH_AGENT_PRICE=INPUT,OUTPUT.")
    return status, " ".join(filter(None, [detail, settings.unused_keys_hint()])), step


def _served(services: Services, endpoint: Endpoint) -> _Seen:
    """Asks for the list of models, which costs nothing."""
    about = {"host": endpoint.host, "model": endpoint.model}
    # Anthropic's list is not part of its OpenAI-compatible API.
    own = {"x-api-key": str(endpoint.key), "anthropic-version": "2023-06-01"} if endpoint.is_anthropic else {}
    query = "limit=1000" if endpoint.is_anthropic else endpoint.query
    try:
        reply = _get(services, f"{endpoint.url}/models?{query}", endpoint.key or "none", endpoint.headers | own)
    except CertificateError:
        raise
    except ToolError as error:
        return "failed", f"{endpoint.host}: {error}", endpoint.unreachable_step
    # Gemini answers a bad key with 400.
    if reply.status in (401, 403) or (reply.status == 400 and b"api key" in reply.body.lower()):
        step = tr("Set a valid {variable}.", variable=endpoint.key_variable)
        return "failed", tr("{host} rejected the API key.", **about), step
    if endpoint.is_azure and reply.status in (200, 404):
        return (
            "ok",
            tr("{host} answers. It does not list its deployments, so {model} was not looked for.", **about),
            None,
        )
    try:
        served = [str(each["id"]) for each in json.loads(reply.body)["data"] or ()]
    except (ValueError, LookupError, TypeError):
        step = _network_step() if endpoint.provider else tr("Check that OPENAI_BASE_URL ends in /v1.")
        return "failed", tr("{host} lists no models (HTTP {status}).", status=reply.status, **about), step
    if endpoint.model in {*served, *(_NAME_TRIMMINGS.sub("", name) for name in served)}:
        return "ok", tr("{host} serves {model}.", **about), None
    if b'"llamacpp"' in reply.body and len(served) == 1:
        return "ok", tr("{host} serves {model} under any name.", host=endpoint.host, model=served[0]), None
    prefix = f"{endpoint.provider}:" if endpoint.provider else ""
    near = ", ".join(prefix + name for name in difflib.get_close_matches(endpoint.model, served, 5, 0))
    step = tr("Set --model or RESEARCH_AGENT_MODEL to one that it has: {models}.", models=near)
    problem = tr("{host} answers, but does not serve {model}.", **about)
    return "failed", problem, step if near else tr("Load a model on it.")


def _search(services: Services) -> _Seen:
    searcher = services.web.searcher()
    hits = searcher.search("北海道", "ja")
    better = tr(
        "For steadier results set SERPAPI_API_KEY, BRAVE_API_KEY, TAVILY_API_KEY or RESEARCH_AGENT_SEARXNG_URL."
    )
    detail = tr("{provider} answers; hits: {count}.", provider=searcher.provider, count=len(hits))
    return "ok", detail, better if searcher.provider == "keyless" else None


def _jma(services: Services) -> _Seen:
    url = f"{BOSAI}/forecast/data/overview_forecast/130000.json"
    if b"reportDatetime" in services.web.fetcher().get(url, seconds=REQUEST_SECONDS).body:
        return "ok", tr("It gives forecasts."), None
    return "failed", tr("Its reply is not a forecast."), tr("Check RESEARCH_AGENT_JMA_URL and any proxy.")


def _line(services: Services) -> _Seen:
    settings = services.settings
    token, secret = settings.line_channel_access_token, settings.line_channel_secret
    if not (token or secret):
        return "off", tr("No channel is set up; only `serve line` and `remind --line` need one."), None
    if not (token and secret):
        missing = "LINE_CHANNEL_SECRET" if token else "LINE_CHANNEL_ACCESS_TOKEN"
        return "failed", tr("{variable} is not set.", variable=missing), tr("Copy it from the LINE Developers console.")
    if not all(map(importlib.util.find_spec, ("linebot", "waitress"))):
        return "failed", tr("The line extra is not installed."), tr('Run `pip install ".[line]"` in the checkout.')
    status = _get(services, f"{settings.line_url}/v2/bot/info", token, {}).status
    if status in (401, 403):
        return "failed", tr("LINE rejected the access token."), tr("Issue a new LINE_CHANNEL_ACCESS_TOKEN.")
    if status != 200:
        return "failed", tr("LINE answered HTTP {status}.", status=status), tr("Try again later.")
    step = None if settings.line_users else tr("Nobody may use the bot yet: set RESEARCH_AGENT_LINE_USERS.")
    return "ok", tr("The access token is accepted."), step


def _outside(origin: Origin) -> _Seen:
    return "ok", tr("Tools: {names}.", names=", ".join(tool.name for tool in origin.load()) or "-"), None


def _get(services: Services, url: str, token: str, headers: dict[str, str]) -> Fetched:
    return services.web.fetcher().get_service(
        url, headers={"Authorization": f"Bearer {token}", **headers}, seconds=REQUEST_SECONDS
    )
