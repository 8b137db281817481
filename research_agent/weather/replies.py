"""The shapes of JMA's files, as far as we use them. JMA publishes no schema, so every reply is checked."""

from datetime import datetime
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from research_agent.errors import ToolError
from research_agent.i18n import tr

T = TypeVar("T")
# A value is a string, and "" when there is none.
Values = tuple[str | int | None, ...]


class Named(Struct):
    name: str
    code: str


class AreaValues(Struct, rename="camel"):
    """Each tuple runs parallel to its series' `time_defines`."""

    area: Named
    weather_codes: Values = ()
    weathers: Values = ()
    winds: Values = ()
    waves: Values = ()
    pops: Values = ()
    temps: Values = ()
    temps_min: Values = ()
    temps_max: Values = ()
    reliabilities: Values = ()


class Series(Struct, rename="camel"):
    time_defines: list[datetime]
    areas: list[AreaValues]


class Part(Struct, rename="camel"):
    report_datetime: datetime
    time_series: list[Series]
    publishing_office: str = ""


# The short-range part, then the weekly one.
ForecastReply = Annotated[list[Part], Meta(min_length=1)]


class Overview(Struct, rename="camel"):
    report_datetime: datetime
    text: str
    publishing_office: str = ""
    target_area: str = ""
    head_title: str = ""
    headline_text: str | None = None

    @property
    def prose(self) -> str:
        """The headline and the text, a paragraph a line."""
        lines = f"{self.headline_text or ''}\n{self.text}".splitlines()
        return "\n".join(line.strip() for line in lines if line.strip())


class WarningKind(Struct):
    code: str | None = None
    status: str = ""


class WarningItem(Struct, rename="camel"):
    area_code: str
    kinds: list[WarningKind]


class WarningItems(Struct, rename="camel"):
    class20_items: list[WarningItem]


class WarningReport(Struct):
    warning: WarningItems


class FloodItem(Struct):
    code: str
    name: str = ""


class FloodBulletin(Struct, rename="camel"):
    """Programs that read this feed differ on where the municipalities are, and on how a drill is marked."""

    item: FloodItem
    river_name: str = ""
    river_code: str = ""
    report_datetime: str = ""
    office_codes: tuple[str, ...] = ()
    class20_codes: tuple[str, ...] = ()
    class20s: tuple[str, ...] = ()
    status: str = "通常"
    info_type: str = ""


def parse(body: bytes, shape: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise changed(what, str(error)) from error


def changed(what: str, detail: str) -> ToolError:
    return ToolError(
        tr(
            "A file from JMA is not in the expected form ({what}: {detail}). "
            "Try again later; if it lasts, JMA has changed its format and research-agent needs an upgrade.",
            what=what,
            detail=detail,
        )
    )
