"""Forecasts as text. JMA's values are passed on unchanged, with its credit, as its terms require."""

import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby

from research_agent.errors import ToolError
from research_agent.text.plain import printable, shorten
from research_agent.types import Language
from research_agent.weather import urls
from research_agent.weather.days import JST, Day, Outlook, in_jst
from research_agent.weather.forecast import CREDIT, Forecast
from research_agent.weather.replies import ForecastReply, Overview, parse

BRIEF_OVERVIEW_LENGTH = 300

_MISSING = "--"
_PERIODS = ("00-06", "06-12", "12-18", "18-24")
_WORDS = {
    "title": ("{}の天気", "Weather for {}"),
    "issued": ("{time} {office}発表", "Issued {time} JST by {office}"),
    "old": ("※ この予報は{}日前の発表です。", "Note: this forecast was issued {} days ago."),
    "header": ("日付|最低|最高|降水確率|天気", "Date|Min|Max|Rain|Weather"),
    "day": ("{} 降水確率{} 最低{} 最高{}", "{}, rain {}, min {}, max {}"),
    "weekdays": ("月 火 水 木 金 土 日", "Mon Tue Wed Thu Fri Sat Sun"),
    "soon": ("今日 明日", "Today Tomorrow"),
    "legend": (
        "-- は値がない欄。/ で区切った降水確率は 0-6/6-12/12-18/18-24時。",
        "-- is not given. Rain chances with / are for 0-6/6-12/12-18/18-24 h.",
    ),
    "stations": ("気温の地点: {}", "Temperatures at: {}"),
    "others": ("ほかの地点（最低/最高）: {}", "Other stations (min/max): {}"),
    "week": ("週間予報の区域: {}", "Weekly forecast area: {}"),
    "warnings": ("警報・注意報", "Warnings and advisories"),
    "none": ("発表なし", "none in force"),
    "overview": ("概況", "Overview"),
    "forecast": ("予報", "Forecast"),
    "failed": ("取得できませんでした", "could not be fetched"),
    "check": ("。気象庁ホームページで確認してください。", "; check JMA's website."),
    "namesakes": ("同じ名前の場所: {}", "Other places of this name: {}"),
    "credit": (CREDIT, "Source: Japan Meteorological Agency website (出典：気象庁ホームページ), edited"),
}


def describe(forecast: Forecast, *, language: Language = "ja", today: date | None = None) -> str:
    """A table of the days, with warnings, overview and credit. `today` is the date in Japan unless given."""
    words = _Wording(language, today)
    blocks = [
        [*words.heading(forecast), words.warnings(forecast)],
        [*words.table(forecast.days), *words.notes(forecast)],
        [words.overview(forecast, "\n")],
        [*words.namesakes(forecast), f"{words['credit']} {forecast.url}"],
    ]
    return printable("\n\n".join("\n".join(block) for block in blocks))


def describe_briefly(forecast: Forecast, *, language: Language = "ja", today: date | None = None) -> str:
    """A line a day, for a prompt or a chat message."""
    words = _Wording(language, today)
    overview = words.overview(forecast, " ")
    lines = [
        *words.heading(forecast),
        words.warnings(forecast),
        *(map(words.line, forecast.days) if forecast.days else words.table([])),
        *words.stations(forecast.days),
        shorten(overview, BRIEF_OVERVIEW_LENGTH) if forecast.days else overview,
        *words.namesakes(forecast),
        words["credit"],
    ]
    return printable("\n".join(lines))


def describe_reply(url: str, body: bytes) -> str | None:
    """A forecast or overview file as short text; None for any other URL or an unexpected shape."""
    target = urls.target_of(url)
    try:
        if target and target.product == "forecast":
            lines = list(_all_areas(Outlook(parse(body, ForecastReply, "forecast"))))
        elif target and target.product in ("overview_forecast", "overview_week"):
            overview = parse(body, Overview, "overview")
            title = overview.head_title or f"{overview.target_area}の天気概況"
            issued = _Wording("ja").issued(in_jst(overview.report_datetime), overview.publishing_office)
            lines = [f"{title}（{issued}）", overview.prose]
        else:
            return None
    except ToolError:
        return None
    return printable("\n".join([*lines, CREDIT] if urls.is_on_jma(url) else lines))


def _all_areas(outlook: Outlook) -> Iterator[str]:
    """Which station belongs to which area is not in the reply, so they are listed apart."""
    words = _Wording("ja")
    yield f"天気予報（{words.issued(outlook.issued, outlook.office)}）"
    for title, areas, rain in (("天気", outlook.areas, outlook.rain), ("週間天気", outlook.week_areas, {})):
        for code, area in areas.items():
            days = outlook.days(area, rain.get(code))
            entries = (f"{words.date(day)} {day.weather or _MISSING}{_rain_if_given(day)}" for day in days)
            yield f"{area.area.name}の{title}: {'、'.join(entries)}。"
    for code, station in (outlook.stations | outlook.week_stations).items():
        days = outlook.days(outlook.stations.get(code), outlook.week_stations.get(code))
        entries = (f"{words.date(day)} {_range(day)}" for day in days if day.station)
        yield f"{station.area.name}の気温（最低/最高）: {'、'.join(entries)}。"
    yield words["legend"]


class _Wording:
    """The pieces of a description, in one language and as seen from one day."""

    def __init__(self, language: Language, today: date | None = None) -> None:
        self._english = language == "en"
        self._today = today or datetime.now(JST).date()

    def __getitem__(self, name: str) -> str:
        return _WORDS[name][self._english]

    def issued(self, time: datetime, office: str) -> str:
        return self["issued"].format(time=f"{time:%Y-%m-%d %H:%M}", office=office or "気象庁")

    def heading(self, forecast: Forecast) -> Iterator[str]:
        within = f"（{forecast.forecast_area}）" if forecast.forecast_area not in forecast.area else ""
        issued = datetime.fromisoformat(forecast.issued)
        yield f"{self['title'].format(forecast.area + within)}  {self.issued(issued, forecast.office)}"
        if (age := (self._today - issued.date()).days) > 1:
            yield self["old"].format(age)

    def warnings(self, forecast: Forecast) -> str:
        if forecast.warnings is None:
            return f"{self['warnings']}: {self['failed']}{self['check']}"
        parts = {name: f"（{'、'.join(parts)}）" for name, parts in forecast.warning_parts.items()}
        names = "、".join(name + parts.get(name, "") for name in forecast.warnings)
        scope = f"（{forecast.warnings_for}）" if forecast.warnings_for not in forecast.area else ""
        return f"{self['warnings']}{scope}: {names or self['none']}"

    def date(self, day: Day) -> str:
        when = date.fromisoformat(day.date)
        soon = dict(enumerate(self["soon"].split())).get((when - self._today).days, "")
        return f"{soon} {when.month}/{when.day}({self['weekdays'].split()[when.weekday()]})".strip()

    def line(self, day: Day) -> str:
        rain = _percent(day.rain_chance)
        if len(chances := set(day.rain_chance_by_hours.values())) > 1:
            rain = f"{min(chances)}-{rain}"
        return f"{self.date(day)} {self['day'].format(self._weather(day), rain, _degrees(day.min), _degrees(day.max))}"

    def table(self, days: Sequence[Day]) -> Iterator[str]:
        if not days:
            yield f"{self['forecast']}: {self['failed']}"
            return
        rows = [self["header"].split("|")]
        rows += [[self.date(day), _degrees(day.min), _degrees(day.max), _rain(day), self._weather(day)] for day in days]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        for *cells, weather in rows:  # the weather comes last, since it can run to a whole sentence
            padded = (" " * (width - _width(cell)) + cell for cell, width in zip(cells, widths, strict=False))
            yield "  ".join([*padded, weather])

    def notes(self, forecast: Forecast) -> Iterator[str]:
        if forecast.days:
            yield self["legend"]
        yield from self.stations(forecast.days)
        if forecast.other_stations:
            stations = groupby(forecast.other_stations, lambda day: day.station)
            entries = (f"{name} {', '.join(f'{_short(day)} {_range(day)}' for day in days)}" for name, days in stations)
            yield self["others"].format("、".join(entries))
        if forecast.week_area not in ("", forecast.forecast_area):
            yield self["week"].format(forecast.week_area)

    def stations(self, days: Sequence[Day]) -> Iterator[str]:
        """The weekly forecast has fewer stations, so later days may be for another town."""
        firsts = [next(run) for _, run in groupby((day for day in days if day.station), lambda day: day.station)]
        if firsts:
            later = (f"{day.station}（{_short(day)}〜）" for day in firsts[1:])
            yield self["stations"].format("、".join([firsts[0].station, *later]))

    def overview(self, forecast: Forecast, separator: str) -> str:
        if forecast.overview is None:
            return f"{self['overview']}: {self['failed']}"
        issued = (
            f"（{datetime.fromisoformat(forecast.overview_issued):%Y-%m-%d %H:%M}）" if forecast.overview_issued else ""
        )
        return separator.join([f"{self['overview']}{issued}:", *(forecast.overview or _MISSING).splitlines()])

    def namesakes(self, forecast: Forecast) -> Iterator[str]:
        if forecast.namesakes:
            yield self["namesakes"].format("、".join(forecast.namesakes))

    def _weather(self, day: Day) -> str:
        return (self._english and day.weather_en) or day.weather or _MISSING


def _short(day: Day) -> str:
    when = date.fromisoformat(day.date)
    return f"{when.month}/{when.day}"


def _degrees(value: int | None) -> str:
    return _MISSING if value is None else f"{value}°C"


def _percent(value: int | None) -> str:
    return _MISSING if value is None else f"{value}%"


def _range(day: Day) -> str:
    return f"{_degrees(day.min)}/{_degrees(day.max)}"


def _rain(day: Day) -> str:
    if not day.rain_chance_by_hours:
        return _percent(day.rain_chance)
    return "/".join(str(day.rain_chance_by_hours.get(period, _MISSING)) for period in _PERIODS) + "%"


def _rain_if_given(day: Day) -> str:
    return "" if day.rain_chance is None else f" 降水確率{_rain(day)}"


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
