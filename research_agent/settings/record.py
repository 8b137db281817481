"""Every setting, with its default and how its value is read."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote_plus, urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path

from research_agent.choices import EFFORTS, STYLES
from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.locations import APP_NAME, PREFIX
from research_agent.settings import parse
from research_agent.settings.providers import OPENAI_URL, PROVIDERS, Endpoint

SEARCH_PROVIDERS = ("serpapi", "brave", "tavily", "searxng", "keyless")
# Local servers are given stand-in keys such as "ollama", which must not be cut out of ordinary text.
SHORTEST_SECRET = 10
_KEY_READERS = (parse.key, parse.unchecked_key)


T = TypeVar("T")


def _setting(default: Any, read: Callable[[Any], Any] = str, *, variable: str = "", guarded: bool = False) -> Any:
    """A `guarded` setting runs code or widens access, so a `.env` that came with some folder cannot set it."""
    metadata = {"parse": read, "variable": variable, "guarded": guarded}
    return field(default=default, metadata=metadata, repr=read not in _KEY_READERS)


@dataclass(frozen=True)
class Settings:
    """Each field is a config key, and RESEARCH_AGENT_<FIELD> in the environment unless it names a variable."""

    home: Path = field(default_factory=lambda: user_data_path(APP_NAME), metadata={"parse": parse.path})
    output_dir: Path = _setting(Path("outputs"), parse.path, guarded=True)
    language: str | None = _setting(None, parse.choice("ja", "en"))
    timezone: str = _setting("Asia/Tokyo", parse.zone)
    place: str | None = _setting(None)
    contact: str | None = _setting(None)

    model: str = _setting("gpt-6-luna")
    no_model: bool = _setting(False, parse.switch)
    openai_api_key: str | None = _setting(None, parse.key, variable="OPENAI_API_KEY")
    openai_base_url: str | None = _setting(None, parse.url, variable="OPENAI_BASE_URL")
    anthropic_api_key: str | None = _setting(None, parse.unchecked_key, variable="ANTHROPIC_API_KEY")
    gemini_api_key: str | None = _setting(None, parse.unchecked_key, variable="GEMINI_API_KEY")
    openrouter_api_key: str | None = _setting(None, parse.unchecked_key, variable="OPENROUTER_API_KEY")
    groq_api_key: str | None = _setting(None, parse.unchecked_key, variable="GROQ_API_KEY")
    deepseek_api_key: str | None = _setting(None, parse.unchecked_key, variable="DEEPSEEK_API_KEY")
    azure_openai_api_key: str | None = _setting(None, parse.unchecked_key, variable="AZURE_OPENAI_API_KEY")
    azure_openai_endpoint: str | None = _setting(None, variable="AZURE_OPENAI_ENDPOINT")
    context_tokens: int | None = _setting(None, parse.positive(int))
    constrain: str = _setting("auto", parse.choice("auto", "on", "off"))
    price: tuple[float, float] | None = _setting(None, parse.price)
    effort: str | None = _setting(None, parse.choice(*EFFORTS))
    model_timeout: float | None = _setting(None, parse.positive(float))

    agent: str = _setting(STYLES[0], parse.choice(*STYLES))
    tools: tuple[str, ...] | None = _setting(None, parse.names)
    tools_dir: tuple[str, ...] = _setting((), parse.one_or_many, guarded=True)
    mcp: tuple[str, ...] = _setting((), parse.one_or_many, guarded=True)
    docs: tuple[str, ...] = _setting((), parse.one_or_many, guarded=True)
    web: bool = _setting(False, parse.switch, guarded=True)
    yes: bool = _setting(False, parse.switch, guarded=True)

    max_steps: int = _setting(20, parse.positive(int))
    timeout: float = _setting(600.0, parse.positive(float))
    max_cost: float | None = _setting(None, parse.positive(float))

    search: str | None = _setting(None, parse.choice(*SEARCH_PROVIDERS))
    serpapi_api_key: str | None = _setting(None, parse.key, variable="SERPAPI_API_KEY")
    brave_api_key: str | None = _setting(None, parse.key, variable="BRAVE_API_KEY")
    tavily_api_key: str | None = _setting(None, parse.key, variable="TAVILY_API_KEY")
    searxng_url: str | None = _setting(None, parse.url)
    allow_hosts: tuple[str, ...] = _setting((), parse.names, guarded=True)

    line_channel_secret: str | None = _setting(None, parse.key, variable="LINE_CHANNEL_SECRET")
    line_channel_access_token: str | None = _setting(None, parse.key, variable="LINE_CHANNEL_ACCESS_TOKEN")
    line_users: tuple[str, ...] = _setting((), parse.names)
    line_mention_only: bool = _setting(False, parse.switch)

    # A proxy or mirror in place of the service's scheme and host.
    serpapi_url: str = _setting("https://serpapi.com", parse.url)
    brave_url: str = _setting("https://api.search.brave.com", parse.url)
    tavily_url: str = _setting("https://api.tavily.com", parse.url)
    jma_url: str = _setting("https://www.jma.go.jp", parse.url)
    line_url: str = _setting("https://api.line.me", parse.url)
    arxiv_url: str = _setting("https://export.arxiv.org", parse.url)
    wikipedia_url: str | None = _setting(None, parse.url)

    @property
    def has_model(self) -> bool:
        return not self.no_model and bool(self.openai_api_key or self.openai_base_url or self.provider)

    @property
    def provider(self) -> str | None:
        """The provider that the model's name begins with. A server named by OPENAI_BASE_URL gets the name as it is."""
        prefix, colon, _ = self.model.lower().partition(":")
        return prefix if colon and prefix in PROVIDERS and not self.openai_base_url else None

    @property
    def endpoint(self) -> Endpoint:
        """Raises SetupError if the provider that was asked for is not set up."""
        if not self.provider:
            url, _, query = (self.openai_base_url or OPENAI_URL).partition("?")
            url = url.rstrip("/").removesuffix("/chat/completions")
            return Endpoint(url, self.model, self.openai_api_key, query=query)
        provider, model = PROVIDERS[self.provider], self.model.partition(":")[2].strip()
        if not model:
            raise SetupError(
                tr("{model} names a provider, but no model.", model=self.model),
                next_step=tr("Write it as {provider}:NAME.", provider=self.provider),
            )
        url = provider.url or _azure_url(self._required("azure_openai_endpoint", parse.url))
        if not provider.key_setting:
            return Endpoint(url, model, provider=self.provider)
        key = self._required(provider.key_setting, parse.key)
        return Endpoint(url, model, key, VARIABLES[provider.key_setting], provider=self.provider)

    def _required(self, name: str, read: Callable[[Any], str]) -> str:
        if not getattr(self, name):
            raise SetupError(
                tr("The model {model} needs {variable}, which is not set.", model=self.model, variable=VARIABLES[name]),
                next_step=tr("Set it, or choose another --model."),
            )
        return read_value(name, getattr(self, name), read, tr("the settings"))

    def unused_keys_hint(self) -> str | None:
        """How to use the providers' keys that are set. None is used unless the model's name asks for it."""
        ways = [
            f"{VARIABLES[provider.key_setting]} (--model {name}:NAME)"
            for name, provider in PROVIDERS.items()
            if provider.key_setting and getattr(self, provider.key_setting) and name != self.provider
        ]
        if not ways:
            return None
        if self.openai_base_url:
            return tr(
                "A key is set that is used only on request, without OPENAI_BASE_URL: {keys}.", keys=", ".join(ways)
            )
        return tr("A key is set that is used only on request: {keys}.", keys=", ".join(ways))

    @property
    def uses_web(self) -> bool:
        return self.web or not self.docs

    def now(self) -> datetime:
        """The time on the user's clock, whatever zone the host is in."""
        return datetime.now(ZoneInfo(self.timezone))

    def redact(self, text: str) -> str:
        """`text` without any of our keys."""
        for name in SECRETS:
            secret = getattr(self, name)
            if secret and len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, "[key]").replace(quote_plus(secret), "[key]")
        return text


FIELDS = {setting.name: setting.metadata for setting in fields(Settings)}
VARIABLES = {name: about.get("variable") or f"{PREFIX}{name.upper()}" for name, about in FIELDS.items()}
SECRETS = tuple(name for name, about in FIELDS.items() if about["parse"] in _KEY_READERS)


def read_value(name: str, value: Any, read: Callable[[Any], T], origin: str) -> T:
    try:
        return read(value)
    except (ValueError, TypeError, OverflowError) as error:
        about = {"name": name, "variable": VARIABLES[name], "origin": origin, "reason": error}
        raise SetupError(
            tr("Bad value for {name} ({variable}) in {origin}: {reason}.", **about),
            next_step=tr("Correct or remove it."),
        ) from error


def _azure_url(endpoint: str) -> str:
    """The portal shows a resource's address bare, with /openai/v1, or with a deployment's whole path."""
    parts = urlsplit(endpoint)
    return f"{parts.scheme}://{parts.netloc}{f'{parts.path}/'.partition('/openai/')[0].rstrip('/')}/openai/v1"
