"""Reading a setting's value, from text or TOML. A bad one raises ValueError."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from research_agent.i18n import tr
from research_agent.locations import expanded


def names(value: Any) -> tuple[str, ...]:
    parts = re.split("[,，、]", value) if isinstance(value, str) else value
    return tuple(name for part in parts if (name := str(part).strip()))


def one_or_many(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        raise ValueError(tr("expected text or a list of texts, not a table"))
    return (str(value),) if isinstance(value, str | Path) else tuple(map(str, value))


def path(value: Any) -> Path:
    return expanded(value)


def url(value: Any) -> str:
    parts = urlsplit(str(value))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(tr("expected an http:// or https:// address"))
    return str(value).rstrip("/")


def key(value: Any) -> str:
    text = str(value).strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError(tr("a key has plain ASCII characters only"))
    return text


def unchecked_key(value: Any) -> str:
    """A key that may be there for another program's sake, and is checked only once it is asked for."""
    return str(value).strip()


def positive(kind: Callable[[Any], float]) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        if not 0 < (number := kind(str(value))) <= 10**9:  # as text, so that true and 2.5 are no step counts
            raise ValueError(tr("expected a number above 0, and at most 1,000,000,000"))
        return number

    return parse


def choice(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if (name := str(value).lower()) not in choices:
            raise ValueError(tr("expected one of {choices}", choices=", ".join(choices)))
        return name

    return parse


def switch(value: Any) -> bool:
    return choice("true", "1", "yes", "on", "false", "0", "no", "off")(value) in ("true", "1", "yes", "on")


def zone(value: Any) -> str:
    try:
        return ZoneInfo(str(value).strip()).key
    except (LookupError, OSError, ValueError):
        raise ValueError(tr("expected a zone such as Asia/Tokyo or UTC")) from None


def price(value: Any) -> tuple[float, ...]:
    dollars = tuple(map(float, names(value)))
    if len(dollars) != 2 or not all(0 <= part < 10**6 for part in dollars):
        raise ValueError(tr("expected INPUT,OUTPUT in dollars per million tokens"))
    return dollars
