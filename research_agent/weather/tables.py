"""JMA's area tables, fetched once and kept on disk."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from research_agent.errors import ToolError
from research_agent.storage import replace_file
from research_agent.threads import background
from research_agent.weather.replies import changed, parse
from research_agent.weather.urls import BOSAI

CACHE_VERSION = 1
FRESH_SECONDS = 7 * 24 * 3600


class Area(Struct, rename="camel", omit_defaults=True):
    name: str
    en_name: str = ""
    kana: str = ""
    parent: str = ""
    children: tuple[str, ...] = ()


class Areas(Struct):
    """From wide to narrow: a class10 is a forecast area, and a class20 a municipality or a part of one."""

    centers: dict[str, Area]
    offices: dict[str, Area]
    class10s: dict[str, Area]
    class15s: dict[str, Area]
    class20s: dict[str, Area]


class ForecastArea(Struct):
    class10: str
    amedas: list[str]
    class20: str = ""


class WeekArea(Struct):
    week: str
    amedas: str


class Tables(Struct, dict=True):
    version: int
    fetched_at: float
    areas: Areas
    forecast_areas: dict[str, list[ForecastArea]]
    week_areas: dict[str, list[WeekArea]]
    week_areas_of: dict[str, list[str]]

    @property
    def is_fresh(self) -> bool:
        return 0 <= time.time() - self.fetched_at < FRESH_SECONDS

    def stations_of(self, class10: str) -> list[str]:
        entries = (entry for office in self.forecast_areas.values() for entry in office)
        return [station for entry in entries if entry.class10 == class10 for station in entry.amedas]

    def week_stations_of(self, week: str) -> list[str]:
        return [entry.amedas for office in self.week_areas.values() for entry in office if entry.week == week]


def load_tables(cache: Path, get: Callable[[str], bytes]) -> Tables:
    """The cached tables while they are fresh or JMA fails, and otherwise new ones."""
    cached = _read(cache)
    if cached and cached.is_fresh:
        return cached
    try:
        tables = _fetch(get)
    except ToolError:
        if cached:
            return cached
        raise
    with contextlib.suppress(OSError):
        replace_file(cache, msgspec.json.encode(tables))
    return tables


def _read(cache: Path) -> Tables | None:
    try:
        tables = parse(cache.read_bytes(), Tables, "area list")
    except (OSError, ToolError):
        return None
    return tables if tables.version == CACHE_VERSION else None


def _fetch(get: Callable[[str], bytes]) -> Tables:
    areas = background(get, f"{BOSAI}/common/const/area.json")
    stations, weeks, weeks_of = (
        background(get, f"{BOSAI}/forecast/const/{name}.json") for name in ("forecast_area", "week_area", "week_area05")
    )
    tables = Tables(
        CACHE_VERSION,
        time.time(),
        parse(areas.result(), Areas, "area list"),
        parse(stations.result(), dict[str, list[ForecastArea]], "station list"),
        parse(weeks.result(), dict[str, list[WeekArea]], "weekly station list"),
        parse(weeks_of.result(), dict[str, list[str]], "weekly area list"),
    )
    if not (tables.areas.class20s and tables.forecast_areas):
        raise changed("area list", "it is empty")
    return tables
