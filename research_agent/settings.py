"""Settings: flags win over the environment, that over `.env`, and that over the config file."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus, urlsplit
from zoneinfo import ZoneInfo

from platformdirs import user_config_path, user_data_path

from research_agent.errors import SetupError
from research_agent.types import STYLES

APP_NAME = "research-agent"
SEARCH_PROVIDERS = ("serpapi", "brave", "tavily", "searxng", "keyless")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh")
CONFIG_VERSION = 1
# Local servers are given stand-in keys such as "ollama", which must not be cut out of ordinary text.
SHORTEST_SECRET = 10


def _names(value: Any) -> tuple[str, ...]:
    parts = re.split("[,，、]", value) if isinstance(value, str) else value
    return tuple(name for part in parts if (name := str(part).strip()))


def _one_or_many(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        raise ValueError("expected text or a list of texts, not a table")
    return (str(value),) if isinstance(value, str | Path) else tuple(map(str, value))


def _path(value: Any) -> Path:
    return Path(value).expanduser()


def _url(value: Any) -> str:
    parts = urlsplit(str(value))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("expected an http:// or https:// address")
    return str(value).rstrip("/")


def _key(value: Any) -> str:
    key = str(value).strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("a key has plain ASCII characters only")
    return key


def _positive(kind: Callable[[Any], float]) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        if not 0 < (number := kind(str(value))) <= 10**9:  # as text, so that true and 2.5 are no step counts
            raise ValueError("expected a number above 0, and at most 1,000,000,000")
        return number

    return parse


def _choice(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if (name := str(value).lower()) not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}")
        return name

    return parse


def _switch(value: Any) -> bool:
    return _choice("true", "1", "yes", "on", "false", "0", "no", "off")(value) in ("true", "1", "yes", "on")


def _zone(value: Any) -> str:
    try:
        return ZoneInfo(str(value).strip()).key
    except (LookupError, OSError, ValueError):
        raise ValueError("expected a zone such as Asia/Tokyo or UTC") from None


def _price(value: Any) -> tuple[float, ...]:
    price = tuple(map(float, _names(value)))
    if len(price) != 2 or not all(0 <= part < 10**6 for part in price):
        raise ValueError("expected INPUT,OUTPUT in dollars per million tokens")
    return price


def _setting(default: Any, parse: Callable[[Any], Any] = str, *, variable: str = "", guarded: bool = False) -> Any:
    """A `guarded` setting runs code or widens access, so a `.env` that came with some folder cannot set it."""
    metadata = {"parse": parse, "variable": variable, "guarded": guarded}
    return field(default=default, metadata=metadata, repr=parse is not _key)


@dataclass(frozen=True)
class Settings:
    """Each field is a config key, and RESEARCH_AGENT_<FIELD> in the environment unless it names a variable."""

    home: Path = field(default_factory=lambda: user_data_path(APP_NAME), metadata={"parse": _path})
    output_dir: Path = _setting(Path("outputs"), _path, guarded=True)
    language: str | None = _setting(None, _choice("ja", "en"))
    timezone: str = _setting("Asia/Tokyo", _zone)
    place: str | None = _setting(None)
    contact: str | None = _setting(None)

    model: str = _setting("gpt-6-luna")
    no_model: bool = _setting(False, _switch)
    openai_api_key: str | None = _setting(None, _key, variable="OPENAI_API_KEY")
    openai_base_url: str | None = _setting(None, _url, variable="OPENAI_BASE_URL")
    context_tokens: int | None = _setting(None, _positive(int))
    constrain: str = _setting("auto", _choice("auto", "on", "off"))
    price: tuple[float, float] | None = _setting(None, _price)
    effort: str | None = _setting(None, _choice(*EFFORTS))
    model_timeout: float | None = _setting(None, _positive(float))

    agent: str = _setting(STYLES[0], _choice(*STYLES))
    tools: tuple[str, ...] | None = _setting(None, _names)
    tools_dir: tuple[str, ...] = _setting((), _one_or_many, guarded=True)
    mcp: tuple[str, ...] = _setting((), _one_or_many, guarded=True)
    docs: tuple[str, ...] = _setting((), _one_or_many, guarded=True)
    web: bool = _setting(False, _switch, guarded=True)
    yes: bool = _setting(False, _switch, guarded=True)

    max_steps: int = _setting(20, _positive(int))
    timeout: float = _setting(600.0, _positive(float))
    max_cost: float | None = _setting(None, _positive(float))

    search: str | None = _setting(None, _choice(*SEARCH_PROVIDERS))
    serpapi_api_key: str | None = _setting(None, _key, variable="SERPAPI_API_KEY")
    brave_api_key: str | None = _setting(None, _key, variable="BRAVE_API_KEY")
    tavily_api_key: str | None = _setting(None, _key, variable="TAVILY_API_KEY")
    searxng_url: str | None = _setting(None, _url)
    allow_hosts: tuple[str, ...] = _setting((), _names, guarded=True)

    line_channel_secret: str | None = _setting(None, _key, variable="LINE_CHANNEL_SECRET")
    line_channel_access_token: str | None = _setting(None, _key, variable="LINE_CHANNEL_ACCESS_TOKEN")
    line_users: tuple[str, ...] = _setting((), _names)
    line_mention_only: bool = _setting(False, _switch)

    # A proxy or mirror in place of the service's scheme and host.
    serpapi_url: str = _setting("https://serpapi.com", _url)
    brave_url: str = _setting("https://api.search.brave.com", _url)
    tavily_url: str = _setting("https://api.tavily.com", _url)
    jma_url: str = _setting("https://www.jma.go.jp", _url)
    line_url: str = _setting("https://api.line.me", _url)
    arxiv_url: str = _setting("https://export.arxiv.org", _url)
    wikipedia_url: str | None = _setting(None, _url)

    @property
    def has_model(self) -> bool:
        return not self.no_model and bool(self.openai_api_key or self.openai_base_url)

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
VARIABLES = {name: about.get("variable") or f"RESEARCH_AGENT_{name.upper()}" for name, about in _FIELDS.items()}
SECRETS = tuple(name for name, about in _FIELDS.items() if about["parse"] is _key)
_KEY_SENT_TO = {
    "openai_base_url": "openai_api_key",
    "serpapi_url": "serpapi_api_key",
    "brave_url": "brave_api_key",
    "tavily_url": "tavily_api_key",
    "line_url": "line_channel_access_token",
}


def config_path() -> Path:
    return _path(os.environ.get("RESEARCH_AGENT_CONFIG") or user_config_path(APP_NAME) / "config.toml")


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None or () was not given."""
    given = _parsed({name: value for name, value in flags.items() if value not in (None, ())}, "the options")
    environment = _parsed(_named_by_variable(os.environ), "the environment")
    dotenv = _read_dotenv(Path(".env"))
    values = _read_config(config_path()) | dotenv | environment | given
    for address, key in _KEY_SENT_TO.items():
        redirected = address in dotenv and values[address] == dotenv[address] != environment.get(address)
        borrowed = key in values and values[key] != dotenv.get(key)
        if redirected and borrowed and urlsplit(values[address]).hostname not in ("localhost", "127.0.0.1", "::1"):
            raise SetupError(
                f".env sets {VARIABLES[address]}, which would be sent a {VARIABLES[key]} from elsewhere.",
                next_step="Set both in the same place.",
            )
    return Settings(**values)


def _named_by_variable(variables: Mapping[str, str | None]) -> dict[str, Any]:
    return {name: variables[variable] for name, variable in VARIABLES.items() if variables.get(variable)}


def _read_dotenv(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    from io import StringIO

    from dotenv import dotenv_values

    # Without interpolation, "${OPENAI_API_KEY}" cannot copy a key into an address.
    values = _named_by_variable(dotenv_values(stream=StringIO(_read_text(path)), interpolate=False))
    guarded = [VARIABLES[name] for name in values if _FIELDS[name].get("guarded")]
    if guarded:
        raise SetupError(
            f".env sets {', '.join(guarded)}, which a file in the current folder may not do.",
            next_step=f"Move it to {config_path()}, the environment or a flag.",
        )
    return _parsed(values, ".env")


def _read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    import tomllib

    try:
        table = tomllib.loads(_read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}.", next_step="Correct that line.") from error
    values = {key.lower().replace("-", "_"): value for key, value in table.items() if value != ""}
    if str(values.pop("version", CONFIG_VERSION)) != str(CONFIG_VERSION):
        raise SetupError(f"{path} is of an unknown format version.", next_step="Upgrade research-agent.")
    return _parsed(values, str(path))


def _read_text(path: Path) -> str:
    from charset_normalizer import from_path

    try:
        best = from_path(path, cp_isolation=["utf_8", "cp932", "utf_16"], threshold=1).best()
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.", next_step="Check its permissions.") from error
    if best is None:
        raise SetupError(f"{path} is not text in a known encoding.", next_step="Save it as UTF-8.")
    return str(best)


def _parsed(values: Mapping[str, Any], origin: str) -> dict[str, Any]:
    parsed = {}
    for name, value in values.items():
        if name not in _FIELDS:
            raise SetupError(f"Unknown setting {name!r} in {origin}.", next_step=f"Use one of: {', '.join(_FIELDS)}.")
        try:
            parsed[name] = _FIELDS[name]["parse"](value)
        except (ValueError, TypeError, OverflowError) as error:
            raise SetupError(
                f"Bad value for {name} ({VARIABLES[name]}) in {origin}: {error}.", next_step="Correct or remove it."
            ) from error
    return parsed
