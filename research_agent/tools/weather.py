"""The `weather` bundle."""

from research_agent.text.plain import language_of
from research_agent.tools.base import Effect, Observation, Tool, numbered, tool
from research_agent.tools.kit import Kit


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ)
    def weather(place: str) -> Observation:
        """The forecast (天気) for a city or prefecture in Japan."""
        from research_agent.web.jma.describe import describe, describe_briefly

        forecast = kit.clients.weather().forecast(place)
        source = (forecast.url, f"気象庁 {forecast.area}")
        language = language_of(kit.task.text)
        brief, table = describe_briefly(forecast, language=language), describe(forecast, language=language)
        return Observation(brief, sources=numbered([source]), answer=table)

    return [weather]
