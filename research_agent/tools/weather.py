"""The `weather` bundle."""

import re
from dataclasses import replace

from research_agent.text.plain import language_of
from research_agent.tools.base import Effect, Observation, Tool, numbered, tool
from research_agent.tools.kit import Kit

_ROOMY_CHARS = 2500
_LATER = re.compile(r"週|曜|明後日|あさって|いつ|\d|week|when|days|after|(?<!to)day", re.IGNORECASE)


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ)
    def weather(place: str) -> Observation:
        """The forecast (天気) for a city or prefecture in Japan."""
        return look_up(kit, place)

    return [weather]


def look_up(kit: Kit, place: str) -> Observation:
    from research_agent.weather.describe import describe, describe_briefly

    forecast = kit.clients.weather().forecast(place)
    source = (forecast.url, f"気象庁 {forecast.area}")
    language = language_of(kit.task.text)
    # A small model copies out whatever it is given, so it gets the week only if the task may want it.
    is_small = kit.observation_chars() < _ROOMY_CHARS
    wanted = replace(forecast, days=forecast.days[:2]) if is_small and not _LATER.search(kit.task.text) else forecast
    brief, table = describe_briefly(wanted, language=language), describe(forecast, language=language)
    return Observation(brief, sources=numbered([source]), answer=table)
