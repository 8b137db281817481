"""Where settings come from: flags win over the environment, that over `.env`, and that over the config file."""

import os
from collections.abc import Mapping
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from research_agent.errors import SetupError, ToolError, reason_of
from research_agent.i18n import tr
from research_agent.locations import DOTENV, config_path
from research_agent.settings import parse
from research_agent.settings.record import FIELDS, VARIABLES, Settings, read_value
from research_agent.text.plain import decode

if TYPE_CHECKING:
    from research_agent.settings.slips import Slip

CONFIG_VERSION = 1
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
        if redirected and borrowed and not _is_this_machine(read_value(address, values[address], parse.url, ".env")):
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
    if guarded := [VARIABLES[name] for name in values if FIELDS[name].get("guarded")]:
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
    if unknown := [name for name in values if name not in FIELDS]:
        raise SetupError(
            tr("Unknown setting {name!r} in {origin}.", name=unknown[0], origin=origin),
            next_step=tr("Use one of: {names}.", names=", ".join(FIELDS)),
        )
    return {name: read_value(name, value, FIELDS[name]["parse"], origin) for name, value in values.items()}
