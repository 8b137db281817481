"""The `weather` bundle."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import Deliverable, numbered
from research_agent.tools.base import Effect, tool
from research_agent.types import Language
from research_agent.weather.when import When

if TYPE_CHECKING:
    from research_agent.weather.service import Weather


@dataclass
class WeatherTools:
    """`room` gives the characters that one result may have."""

    client: Callable[[], "Weather"]
    language: Language
    room: Callable[[], int]

    @tool(Effect.READ)
    def weather(self, place: str | None = None) -> Deliverable:
        """The week's forecast (天気) and warnings for one place in Japan: a name or postcode alone. None is home."""
        from research_agent.weather.describe import describe, describe_for_model, describe_for_phone

        client, place = self.client(), (place or "").strip()
        if not (place or client.home):
            raise ToolError("The user has set no home place (RESEARCH_AGENT_PLACE). Give a place, or ask them which.")
        forecast = client.forecast(place or None)
        week = When(tuple(date.fromisoformat(day.date) for day in forecast.days))
        return Deliverable(
            describe_for_model(forecast, self.room(), language=self.language),
            sources=numbered([(forecast.url, forecast.title)]),
            answer=describe(forecast, language=self.language),
            # Models misread figures, and JMA's terms ask that its values pass on unchanged and credited.
            notice=describe_for_phone(forecast, week, language=self.language),
        )
