"""A place's forecast, overview and warnings, from JMA."""

import threading
from concurrent.futures import Future
from dataclasses import replace
from typing import TypeVar

from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr
from research_agent.settings import Settings
from research_agent.text.plain import shorten
from research_agent.threads import background
from research_agent.weather import urls
from research_agent.weather.alerts import floods_in_force, gravest_first, warnings_in_force
from research_agent.weather.days import Outlook, in_jst
from research_agent.weather.finder import PlaceFinder
from research_agent.weather.forecast import Flood, Forecast
from research_agent.weather.places import Place, Rank
from research_agent.weather.replies import FloodBulletin, ForecastReply, Overview, WarningReport, parse
from research_agent.weather.tables import Tables, load_tables
from research_agent.web.fetch import Fetcher

__all__ = ["Forecast", "Weather"]

T = TypeVar("T")
_OVERVIEWS = ("overview_forecast", "overview_week")


class Weather:
    """Safe to share between threads, and to keep for as long as a server runs."""

    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self.home = settings.place
        self._fetcher = fetcher
        self._cache = settings.home / "cache" / "jma-areas.json"
        self._lock = threading.Lock()
        self._loaded: tuple[Tables, PlaceFinder] | None = None

    def forecast(self, place_or_url: str | None = None) -> Forecast:
        """Home's, unless a place is given. Raises as `find` does, and ToolError for any other failure."""
        if place_or_url is None and not self.home:
            raise SetupError(
                tr("No place was given, and no home place is set."),
                next_step=tr("Give a place such as 札幌, or set RESEARCH_AGENT_PLACE."),
            )
        name = (self.home or "" if place_or_url is None else place_or_url).strip()
        if target := urls.target_of(name):
            return self._at(target)
        if "://" in name or urls.is_on_jma(name):
            raise ToolError(
                tr(
                    "{url} is not a JMA forecast for an area. Give a place name, or a URL such as {example}",
                    url=shorten(name, 100),
                    example=urls.forecast_url("130000"),
                )
            )
        if not name:
            raise ToolError(tr("No place was given. Give one such as 札幌 or 東京都府中市."))
        tables, finder = self._areas()
        if name.isascii() and name.isdigit():
            return self._at(urls.Target("page", shorten(name, 20)))
        place, namesakes = finder.find(name)
        return replace(self._gather(place.office, place, tables), namesakes=[other.label for other in namesakes])

    def find(self, name: str) -> Place:
        """Raises AmbiguousPlaceError or UnknownPlaceError, and ToolError if JMA's list cannot be had."""
        return self._areas()[1].find(name)[0]

    def knows(self, name: str, *, districts: bool = True) -> bool:
        """Whether `name` fits one place or several; without `districts`, only names that are widely known count."""
        return self._areas()[1].knows(name, districts=districts)

    def _at(self, target: urls.Target) -> Forecast:
        try:
            tables, finder = self._areas()
            place = finder.with_code(target.code)
        except ToolError as error:
            if target.product == "page":
                raise
            # The URL names its file, which can be read without the tables.
            forecast = self._gather(target.code, None, None, target.product)
            return replace(forecast, problems=[*forecast.problems, tr("Warnings: {error}", error=error)])
        return self._gather(place.office, place, tables, target.product)

    def _gather(self, office: str, place: Place | None, tables: Tables | None, product: str = "") -> Forecast:
        url = urls.forecast_url(office)
        overview_url = urls.forecast_url(office, product if product in _OVERVIEWS else _OVERVIEWS[0])
        coming_overview = background(lambda: parse(self._get(overview_url), Overview, "overview"))
        coming_warnings = background(self._warnings, place) if place else None
        coming_floods = background(self._floods, place) if place else None
        try:
            forecast = self._days(url, place, tables)
        except ToolError as error:
            if product not in _OVERVIEWS:
                raise
            asked = coming_overview.result()
            area = place.label if place else asked.target_area or asked.head_title
            issued = in_jst(asked.report_datetime).isoformat()
            forecast = Forecast(area, issued, None, [], None, overview_url, asked.publishing_office)
            forecast.problems.append(tr("Forecast: {error}", error=error))
        if overview := _outcome(coming_overview, tr("Overview"), forecast.problems):
            issued = in_jst(overview.report_datetime).isoformat()
            forecast = replace(forecast, overview=overview.prose, overview_issued=issued)
        warnings = _outcome(coming_warnings, tr("Warnings"), forecast.problems)
        if floods := _outcome(coming_floods, tr("River floods"), forecast.problems):
            forecast = replace(forecast, floods=floods[0], floods_nearby=floods[1])
        if place is None or tables is None or warnings is None:
            return forecast
        return replace(
            forecast,
            warnings=gravest_first(dict.fromkeys([*warnings, *(flood.name for flood in forecast.floods or [])])),
            warnings_for=tables.areas.offices[office].name if place.rank is Rank.PREFECTURE else place.name,
            warning_parts={name: parts for name, parts in warnings.items() if len(parts) < len(place.zones)},
        )

    def _days(self, url: str, place: Place | None, tables: Tables | None) -> Forecast:
        outlook = Outlook(parse(self._get(url), ForecastReply, "forecast"))
        class10 = place.class10 if place else next(iter(outlook.areas))
        weather, rain, station, week, week_station = outlook.columns_for(class10, tables)
        others = [outlook.stations.get(code) for code in tables.stations_of(class10)] if tables else []
        forecast_area = outlook.areas[class10].area.name
        return Forecast(
            area=place.label if place else forecast_area,
            issued=outlook.issued.isoformat(),
            warnings=None,
            days=list(outlook.days(weather, rain, station, week, week_station)),
            overview=None,
            url=url,
            office=outlook.office,
            forecast_area=forecast_area,
            week_area=week.area.name if week else "",
            other_stations=[
                day for other in others if other is not station for day in outlook.days(other) if day.station
            ],
        )

    def _warnings(self, place: Place) -> dict[str, list[str]]:
        def read(office: str) -> dict[str, list[str]]:
            reports = parse(self._get(urls.warnings_url(office)), list[WarningReport], "list of warnings")
            return warnings_in_force(reports, place)

        try:
            return read(place.office)
        except ToolError:
            if urls.publisher_of(place.office) == place.office:
                raise
            return read(urls.publisher_of(place.office))

    def _floods(self, place: Place) -> tuple[list[Flood], list[Flood]]:
        return floods_in_force(parse(self._get(urls.FLOODS), list[FloodBulletin], "river floods"), place)

    def _areas(self) -> tuple[Tables, PlaceFinder]:
        with self._lock:
            if self._loaded is None or not self._loaded[0].is_fresh:
                try:
                    tables = load_tables(self._cache, self._get)
                    self._loaded = tables, PlaceFinder(tables)
                except ToolError:
                    if self._loaded is None:
                        raise
            return self._loaded

    def _get(self, url: str) -> bytes:
        return self._fetcher.get(url).body


def _outcome(coming: Future[T] | None, what: str, problems: list[str]) -> T | None:
    try:
        return coming.result() if coming else None
    except ToolError as error:
        problems.append(f"{what}: {error}")
        return None
