"""What we know of a place's weather."""

from dataclasses import dataclass, field

from research_agent.weather.days import Day

CREDIT = "出典：気象庁ホームページ（内容を編集して表示）"


@dataclass(frozen=True)
class Flood:
    """A river's flood warning or advisory, by its official name."""

    name: str
    river: str


@dataclass(frozen=True)
class Forecast:
    """`warnings`, `floods` and `overview` are None when they could not be fetched; `problems` then says why.

    `area` is the place asked for, and `forecast_area` and `week_area` the wider areas that JMA forecasts it under.
    `warnings` are those in force anywhere in `warnings_for`; `warning_parts` names the parts, for those not in all.
    `floods` are among `warnings` too. `floods_nearby` are in the same prefecture, but JMA does not say where.
    `other_stations` has the temperatures of the forecast area's other stations.
    `namesakes` are lesser places that the same name could have meant.
    """

    area: str
    issued: str
    warnings: list[str] | None
    days: list[Day]
    overview: str | None
    url: str
    office: str = ""
    forecast_area: str = ""
    week_area: str = ""
    overview_issued: str | None = None
    warnings_for: str = ""
    warning_parts: dict[str, list[str]] = field(default_factory=dict)
    other_stations: list[Day] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    credit: str = CREDIT
    floods: list[Flood] | None = None
    floods_nearby: list[Flood] = field(default_factory=list)

    @property
    def title(self) -> str:
        """What a list of sources calls it."""
        return f"気象庁 {self.area}"
