"""One area's days, out of the parallel arrays of a forecast reply."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Any

from research_agent.weather.replies import AreaValues, Named, Part, Series, changed
from research_agent.weather.tables import Tables

JST = timezone(timedelta(hours=9))
_RAIN_HOURS = 6
# JMA puts a space after every word; those between clauses are needed ("雨 八丈島では 雷を伴う").
_SPACE_IN_CLAUSE = re.compile(" ?(時々|一時|のち|(?<= )[後か](?= )) ?| (?=から|まで|で|を)")


@dataclass(frozen=True)
class Day:
    """Temperatures are in °C and rain chances in percent; None or "" is a value that JMA does not give.

    Where JMA gives the rain chance by six hours ("06-12"), `rain_chance` is the highest of them.
    `station` is where the temperatures are for, and `reliability` JMA's grade of a weekly day, A to C.
    """

    date: str
    weather: str = ""
    min: int | None = None
    max: int | None = None
    rain_chance: int | None = None
    rain_chance_by_hours: dict[str, int] = field(default_factory=dict)
    weather_en: str = ""
    wind: str = ""
    waves: str = ""
    reliability: str = ""
    station: str = ""


@dataclass(frozen=True)
class Column:
    """One area's values in one series."""

    times: Sequence[datetime]
    values: AreaValues

    @property
    def area(self) -> Named:
        return self.values.area

    def read(self, name: str) -> Iterator[tuple[datetime, str]]:
        for time, value in zip(self.times, getattr(self.values, name), strict=False):
            if value is not None and (text := " ".join(str(value).split())):
                yield time, text

    def numbers(self, name: str) -> Iterator[tuple[datetime, int]]:
        for time, text in self.read(name):
            try:
                yield time, int(text)
            except ValueError:
                continue  # a dash or the like stands for a missing value


class Outlook:
    """The series of a forecast reply, told apart by what they hold. Each maps a code to its column."""

    def __init__(self, parts: Sequence[Part]) -> None:
        short, weekly = parts[0].time_series, parts[1].time_series if len(parts) > 1 else []
        self.issued = in_jst(parts[0].report_datetime)
        self.office = parts[0].publishing_office
        self.areas, self.rain = _columns(short, "weathers"), _columns(short, "pops")
        self.stations = _columns(short, "temps")
        self.week_areas, self.week_stations = _columns(weekly, "weather_codes"), _columns(weekly, "temps_max")
        if not self.areas:
            raise changed("forecast", "it has no weather")

    def columns_for(self, class10: str, tables: Tables | None) -> list[Column | None]:
        """An area's weather, rain, station, weekly weather and weekly station.

        Without the tables, only the first area can be matched up: it comes first in every series.
        """
        if tables is None:
            series = (self.areas, self.rain, self.stations, self.week_areas, self.week_stations)
            return [next(iter(columns.values()), None) for columns in series]
        if class10 not in self.areas:
            raise changed("forecast", f"it lacks area {class10}")
        stations = tables.stations_of(class10)
        week = _first(self.week_areas, [class10, *reversed(tables.week_areas_of.get(class10, []))])
        week_stations = [*stations[:1], *(tables.week_stations_of(week.area.code) if week else [])]
        return [
            self.areas[class10],
            self.rain.get(class10),
            _first(self.stations, stations),
            week,
            _first(self.week_stations, week_stations),
        ]

    def days(self, *columns: Column | None) -> tuple[Day, ...]:
        """The days in `columns`; where several give a value, the earliest column wins."""
        days: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for column in filter(None, reversed(columns)):
            for time in column.times:
                days.setdefault(_date(time), {})
            for time, values in self._values(column):
                days[_date(time)] |= values
            periods: defaultdict[str, dict[str, int]] = defaultdict(dict)
            for time, chance in column.numbers("pops") if column in self.rain.values() else ():
                periods[_date(time)][f"{time.hour:02}-{time.hour + _RAIN_HOURS:02}"] = chance
            for date, chances in periods.items():
                days[date] |= {"rain_chance": max(chances.values()), "rain_chance_by_hours": chances}
        return tuple(Day(date, **values) for date, values in sorted(days.items()))

    def _values(self, column: Column) -> Iterator[tuple[datetime, dict[str, Any]]]:
        for time, code in column.read("weather_codes"):
            japanese, english = _weather_words().get(code, (f"天気コード{code}", f"Weather code {code}"))
            yield time, {"weather": japanese, "weather_en": english}
        texts = {"weathers": "weather", "winds": "wind", "waves": "waves", "reliabilities": "reliability"}
        for source, name in texts.items():
            yield from ((time, {name: _SPACE_IN_CLAUSE.sub(r"\1", text)}) for time, text in column.read(source))
        yield from ((time, {"rain_chance": chance}) for time, chance in column.numbers("pops"))
        station = {"station": column.area.name}
        for source, name in (("temps_min", "min"), ("temps_max", "max")):
            yield from ((time, {name: degrees} | station) for time, degrees in column.numbers(source))
        # 09:00 stands for the maximum and 00:00 for the minimum, but today's 00:00 comes second and only repeats it.
        repeats = {time for before, time in zip(column.times, column.times[1:], strict=False) if time < before}
        for time, degrees in column.numbers("temps"):
            if time not in repeats:
                yield time, {"max" if time.hour else "min": degrees} | station


def in_jst(time: datetime) -> datetime:
    try:
        return time.astimezone(JST) if time.tzinfo else time.replace(tzinfo=JST)
    except OverflowError as error:
        raise changed("reply", f"it is dated {time.date()}") from error


def _date(time: datetime) -> str:
    return time.date().isoformat()


def _columns(all_series: Sequence[Series], holding: str) -> dict[str, Column]:
    return {
        values.area.code: Column([in_jst(time) for time in series.time_defines], values)
        for series in all_series
        for values in series.areas
        if series.time_defines and getattr(values, holding)
    }


def _first(columns: dict[str, Column], codes: Sequence[str]) -> Column | None:
    return next((columns[code] for code in codes if code in columns), None)


@cache
def _weather_words() -> dict[str, tuple[str, str]]:
    table = json.loads(Path(__file__).with_name("weather_codes.json").read_bytes())
    return {code: (japanese, english) for code, (japanese, english) in table["words"].items()}
