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
from research_agent.weather.when import When

_SHORTEST_OVERVIEW = 100
_DAYS_REPEATED = 3
_DAYS_WITHOUT_YEAR = 180
_ANY_TIME = When()
_MISSING = "--"
_PERIODS = ("00-06", "06-12", "12-18", "18-24")
_WORDS = {
    "title": ("{}の天気", "Weather for {}"),
    "issued": ("{time} {office}発表", "Issued {time} JST by {office}"),
    "old": ("※ この予報は{}日前の発表です。", "Note: this forecast was issued {} days ago."),
    "header": ("日付|最低|最高|降水確率|天気", "Date|Min|Max|Rain|Weather"),
    "min": ("最低{}°C", "min {}°C"),
    "max": ("最高{}°C", "max {}°C"),
    "rain": ("降水確率 {}", "rain {}"),
    "period": ("{}-{}時 {}%", "{}-{} h {}%"),
    "percent": ("{}%", "{}%"),
    "all day": ("{}%（時間帯別はまだ出ていません）", "{}% (not yet given by the hour)"),
    "gap": (" ", ", "),
    "comma": ("、", " / "),
    "beyond": (
        "{day}の予報はまだ出ていません。気象庁の予報は{last}までです。",
        "There is no forecast yet for {day}. JMA's goes only up to {last}.",
    ),
    "ends": ("予報は{}までです。", "The forecast ends with {}."),
    "onwards": ("{}以降", "{} or later"),
    "past": (
        "{day}の予報はありません。気象庁の予報は{first}からです。",
        "There is no forecast for {day}. JMA's starts on {first}.",
    ),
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
    "none but rivers": ("河川の氾濫を除き、発表なし", "none in force, river floods aside"),
    "floods": ("河川の氾濫警報・注意報", "River flood warnings"),
    "floods nearby": (
        "同じ都道府県内の河川（対象の市区町村は不明）: {}",
        "Rivers in the same prefecture (JMA does not say which towns): {}",
    ),
    "overview": ("概況", "Overview"),
    "forecast": ("予報", "Forecast"),
    "failed": ("取得できませんでした", "could not be fetched"),
    "check": ("。気象庁ホームページで確認してください。", "; check JMA's website."),
    "namesakes": ("同じ名前の場所: {}", "Other places of this name: {}"),
    "credit": (CREDIT, "Source: Japan Meteorological Agency website (出典：気象庁ホームページ), edited"),
}


def describe(
    forecast: Forecast, when: When = _ANY_TIME, *, language: Language = "ja", today: date | None = None
) -> str:
    """A table of the days, under the answer for `when`. `today` is the date in Japan unless given."""
    words = _Wording(language, today)
    # The table itself is the answer for a longer stretch.
    answer = words.days(forecast, when) if len(when.days) <= _DAYS_REPEATED else ()
    blocks = [
        [*words.heading(forecast), *answer, *words.out_of_range(forecast, when), *words.warnings(forecast)],
        [*words.table(forecast.days), *words.notes(forecast)],
        [words.overview(forecast, "\n")],
        [*words.namesakes(forecast), f"{words['credit']} {forecast.url}"],
    ]
    return printable("\n\n".join("\n".join(block) for block in blocks))


def describe_for_phone(
    forecast: Forecast, when: When = _ANY_TIME, *, language: Language = "ja", today: date | None = None
) -> str:
    """A few short lines: the days that were asked for, or else the first two, and the warnings."""
    words = _Wording(language, today)
    coming = [day for each in forecast.days if (day := date.fromisoformat(each.date)) >= words.today]
    wanted = when if when.days else When(tuple(coming[:2] or [words.today]))
    lines = [
        words["title"].format(forecast.area),
        *words.age(forecast),
        *(words.days(forecast, wanted) if forecast.days else [words.overview(forecast, " ")]),
        *words.out_of_range(forecast, wanted),
        *words.warnings(forecast),
        *words.namesakes(forecast),
        words["credit"],
    ]
    return printable("\n".join(lines))


def describe_for_model(forecast: Forecast, room: int, *, language: Language = "ja", today: date | None = None) -> str:
    """A line a day. The overview is cut to what is left of `room` characters."""
    words = _Wording(language, today)
    lines = [
        *words.heading(forecast),
        *words.warnings(forecast),
        *(map(words.line, forecast.days) if forecast.days else words.table([])),
        *(words["ends"].format(words.dated(day)) for day in forecast.days[-1:]),
        *words.stations(forecast.days),
        *words.namesakes(forecast),
        words["credit"],
    ]
    left = room - sum(len(line) + 1 for line in lines)
    lines.insert(-1, shorten(words.overview(forecast, " "), max(left, _SHORTEST_OVERVIEW)))
    return printable("\n".join(lines))


def describe_range(forecast: Forecast, when: When, *, language: Language = "ja") -> str:
    """Which of the days in `when` the forecast does not reach; empty if it has them all."""
    return "\n".join(_Wording(language).out_of_range(forecast, when))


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
            entries = (f"{words.dated(day)} {day.weather or _MISSING}{_rain_if_given(day)}" for day in days)
            yield f"{area.area.name}の{title}: {'、'.join(entries)}。"
    for code, station in (outlook.stations | outlook.week_stations).items():
        days = outlook.days(outlook.stations.get(code), outlook.week_stations.get(code))
        entries = (f"{words.dated(day)} {_range(day)}" for day in days if day.station)
        yield f"{station.area.name}の気温（最低/最高）: {'、'.join(entries)}。"
    yield words["legend"]


class _Wording:
    """The pieces of a description, in one language and as seen from one day."""

    def __init__(self, language: Language, today: date | None = None) -> None:
        self._english = language == "en"
        self.today = today or datetime.now(JST).date()

    def __getitem__(self, name: str) -> str:
        return _WORDS[name][self._english]

    def issued(self, time: datetime, office: str) -> str:
        return self["issued"].format(time=f"{time:%Y-%m-%d %H:%M}", office=office or "気象庁")

    def heading(self, forecast: Forecast) -> Iterator[str]:
        within = f"（{forecast.forecast_area}）" if forecast.forecast_area not in forecast.area else ""
        issued = datetime.fromisoformat(forecast.issued)
        yield f"{self['title'].format(forecast.area + within)}  {self.issued(issued, forecast.office)}"
        yield from self.age(forecast)

    def age(self, forecast: Forecast) -> Iterator[str]:
        if (age := (self.today - datetime.fromisoformat(forecast.issued).date()).days) > 1:
            yield self["old"].format(age)

    def days(self, forecast: Forecast, when: When) -> Iterator[str]:
        return (self.line(day, when.hours) for day in forecast.days if date.fromisoformat(day.date) in when.days)

    def out_of_range(self, forecast: Forecast, when: When) -> Iterator[str]:
        if not forecast.days or not when.days:
            return
        first, last = (date.fromisoformat(forecast.days[end].date) for end in (0, -1))
        if when.days[0] < first:
            yield self["past"].format(day=self._calendar(when.days[0]), first=self._calendar(first))
        if beyond := [day for day in when.days if day > last]:
            day = self._calendar(beyond[0])
            yield self["beyond"].format(
                day=self["onwards"].format(day) if beyond[1:] else day, last=self._calendar(last)
            )

    def warnings(self, forecast: Forecast) -> Iterator[str]:
        """What could not be fetched is never shown as none in force."""
        floods = forecast.floods or []
        details = {name: list(parts) for name, parts in forecast.warning_parts.items()}
        for flood in floods:
            details.setdefault(flood.name, []).append(flood.river)
        in_force = dict.fromkeys(flood.name for flood in floods) if forecast.warnings is None else forecast.warnings
        names = "、".join(name + _bracketed(details.get(name, [])) for name in in_force)
        if forecast.warnings is None:
            yield f"{self['warnings']}: {self['failed']}{self['check']}"
            if names:
                yield f"{self['floods']}: {names}"
        else:
            scope = f"（{forecast.warnings_for}）" if forecast.warnings_for not in forecast.area else ""
            is_whole = forecast.floods is not None and not forecast.floods_nearby
            yield f"{self['warnings']}{scope}: {names or self['none' if is_whole else 'none but rivers']}"
            if forecast.floods is None:
                yield f"{self['floods']}: {self['failed']}{self['check']}"
        if forecast.floods_nearby:
            nearby = "、".join(flood.name + _bracketed([flood.river]) for flood in forecast.floods_nearby)
            yield self["floods nearby"].format(nearby)

    def dated(self, day: Day) -> str:
        when = date.fromisoformat(day.date)
        soon = dict(enumerate(self["soon"].split())).get((when - self.today).days, "")
        return f"{soon} {self._calendar(when)}".strip()

    def _calendar(self, day: date) -> str:
        year = f"{day.year}/" if abs(day - self.today).days > _DAYS_WITHOUT_YEAR else ""
        return f"{year}{day.month}/{day.day}({self['weekdays'].split()[day.weekday()]})"

    def line(self, day: Day, hours: Sequence[tuple[int, int]] = ()) -> str:
        """The day's values, with the rain chance of each six hours that overlap `hours`, or of all."""
        periods = {(int(period[:2]), int(period[3:])): chance for period, chance in day.rain_chance_by_hours.items()}
        asked = [span for span in periods if any(start < span[1] and span[0] < end for start, end in hours)]
        rain = self["comma"].join(self["period"].format(*span, periods[span]) for span in asked or periods)
        if not rain and day.rain_chance is not None:
            rain = self["all day" if hours else "percent"].format(day.rain_chance)
        values = {"min": day.min, "max": day.max, "rain": rain or None}
        given = (self[name].format(value) for name, value in values.items() if value is not None)
        return f"{self.dated(day)} {self['gap'].join([self._weather(day), *given])}"

    def table(self, days: Sequence[Day]) -> Iterator[str]:
        if not days:
            yield f"{self['forecast']}: {self['failed']}"
            return
        rows = [self["header"].split("|")]
        rows += [
            [self.dated(day), _degrees(day.min), _degrees(day.max), _rain(day), self._weather(day)] for day in days
        ]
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


def _bracketed(names: Sequence[str]) -> str:
    return f"（{'、'.join(names)}）" if any(names) else ""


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
