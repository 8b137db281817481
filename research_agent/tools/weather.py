"""The `weather` bundle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from research_agent.runs.observations import Deliverable, numbered
from research_agent.tools.base import Effect, tool
from research_agent.types import Language

if TYPE_CHECKING:
    from research_agent.weather.service import Weather


@dataclass
class WeatherTools:
    """`room` gives the characters that one result may have."""

    client: Callable[[], "Weather"]
    language: Language
    room: Callable[[], int]

    @tool(Effect.READ)
    def weather(self, place: str) -> Deliverable:
        """The forecast (天気) for a city or prefecture in Japan."""
        from research_agent.weather.describe import describe, describe_briefly

        forecast = self.client().forecast(place)
        brief, table = describe_briefly(forecast, language=self.language), describe(forecast, language=self.language)
        sources = numbered([(forecast.url, f"気象庁 {forecast.area}")])
        # Models misread tables, and JMA's terms ask that its values pass on unchanged and credited.
        return Deliverable(brief, sources=sources, answer=table, notice=brief)
