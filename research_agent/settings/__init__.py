"""Settings: flags win over the environment, that over `.env`, and that over the config file."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote_plus, urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_data_path

from research_agent.choices import EFFORTS, STYLES
from research_agent.errors import SetupError, ToolError, reason_of
from research_agent.i18n import tr
from research_agent.locations import APP_NAME, DOTENV, PREFIX, config_path
from research_agent.settings import parse
from research_agent.settings.providers import OPENAI_URL, PROVIDERS, Endpoint
from research_agent.text.plain import decode

if TYPE_CHECKING:
    from research_agent.settings.slips import Slip

SEARCH_PROVIDERS = ("serpapi", "brave", "tavily", "searxng", "keyless")
CONFIG_VERSION = 1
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
        return _read_value(name, getattr(self, name), read, tr("the settings"))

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


_FIELDS = {setting.name: setting.metadata for setting in fields(Settings)}
VARIABLES = {name: about.get("variable") or f"{PREFIX}{name.upper()}" for name, about in _FIELDS.items()}
SECRETS = tuple(name for name, about in _FIELDS.items() if about["parse"] in _KEY_READERS)
_KEY_SENT_TO = {
    "openai_base_url": "openai_api_key",
    "serpapi_url": "serpapi_api_key",
    "brave_url": "brave_api_key",
    "tavily_url": "tavily_api_key",
    "line_url": "line_channel_access_token",
}


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None or () was not given."""
    given = _parsed({name: value for name, value in flags.items() if value not in (None, ())}, tr("the options"))
    environment = _parsed(_named_by_variable(os.environ), tr("the environment"))
    dotenv = _read_dotenv()
    values = _read_config(config_path()) | dotenv | environment | given
    settings = Settings(**values)
    azure = {"azure_openai_endpoint": "azure_openai_api_key"} if settings.provider == "azure" else {}
    for address, key in (_KEY_SENT_TO | azure).items():
        redirected = address in dotenv and values[address] == dotenv[address] != environment.get(address)
        borrowed = key in values and values[key] != dotenv.get(key)
        if redirected and borrowed and not _is_this_machine(_read_value(address, values[address], parse.url, ".env")):
            raise SetupError(
                tr(
                    ".env sets {address}, which would be sent a {key} from elsewhere.",
                    address=VARIABLES[address],
                    key=VARIABLES[key],
                ),
                next_step=tr("Set both in the same place."),
            )
    return settings


def dotenv_slips() -> list["Slip"]:
    """The lines of `.env` that seem meant for us, and set nothing."""
    from research_agent.settings.slips import find_slips

    if not DOTENV.is_file():
        return []
    text = _read_text(DOTENV)
    return find_slips(text, _dotenv_variables(text), VARIABLES.values())


def _is_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def _azure_url(endpoint: str) -> str:
    """The portal shows a resource's address bare, with /openai/v1, or with a deployment's whole path."""
    parts = urlsplit(endpoint)
    return f"{parts.scheme}://{parts.netloc}{f'{parts.path}/'.partition('/openai/')[0].rstrip('/')}/openai/v1"


def _named_by_variable(variables: Mapping[str, str]) -> dict[str, Any]:
    return {name: variables[variable] for name, variable in VARIABLES.items() if variables.get(variable)}


def _dotenv_variables(text: str) -> dict[str, str]:
    from dotenv import dotenv_values

    # Without interpolation, "${OPENAI_API_KEY}" cannot copy a key into an address.
    values = dotenv_values(stream=StringIO(text), interpolate=False)
    return {variable: value for variable, value in values.items() if value is not None}


def _read_dotenv() -> dict[str, Any]:
    if not DOTENV.is_file():
        return {}
    values = _named_by_variable(_dotenv_variables(_read_text(DOTENV)))
    if guarded := [VARIABLES[name] for name in values if _FIELDS[name].get("guarded")]:
        raise SetupError(
            tr(".env sets {variables}, which a file in the current folder may not do.", variables=", ".join(guarded)),
            next_step=tr("Move it to {path}, the environment or a flag.", path=config_path()),
        )
    return _parsed(values, ".env")


def _read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    import tomllib

    try:
        table = tomllib.loads(_read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SetupError(
            tr("{path} is not valid TOML: {reason}.", path=path, reason=error), next_step=tr("Correct that line.")
        ) from error
    values = {key.lower().replace("-", "_"): value for key, value in table.items() if value != ""}
    if str(values.pop("version", CONFIG_VERSION)) != str(CONFIG_VERSION):
        raise SetupError(
            tr("{path} is of an unknown format version.", path=path), next_step=tr("Upgrade research-agent.")
        )
    return _parsed(values, str(path))


def _read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise SetupError(
            tr("Cannot read {path}: {reason}.", path=path, reason=reason_of(error)),
            next_step=tr("Check its permissions."),
        ) from error
    except ToolError as error:
        raise SetupError(
            tr("{path} is not text in a known encoding.", path=path), next_step=tr("Save it as UTF-8.")
        ) from error


def _parsed(values: Mapping[str, Any], origin: str) -> dict[str, Any]:
    if unknown := [name for name in values if name not in _FIELDS]:
        raise SetupError(
            tr("Unknown setting {name!r} in {origin}.", name=unknown[0], origin=origin),
            next_step=tr("Use one of: {names}.", names=", ".join(_FIELDS)),
        )
    return {name: _read_value(name, value, _FIELDS[name]["parse"], origin) for name, value in values.items()}


def _read_value(name: str, value: Any, read: Callable[[Any], T], origin: str) -> T:
    try:
        return read(value)
    except (ValueError, TypeError, OverflowError) as error:
        about = {"name": name, "variable": VARIABLES[name], "origin": origin, "reason": error}
        raise SetupError(
            tr("Bad value for {name} ({variable}) in {origin}: {reason}.", **about),
            next_step=tr("Correct or remove it."),
        ) from error
