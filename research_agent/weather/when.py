"""The days and hours that a forecast is wanted for."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class When:
    """No `days` means no day in particular. `hours` are spans of the clock, such as (6, 12), on each of the days."""

    days: tuple[date, ...] = ()
    hours: tuple[tuple[int, int], ...] = ()
