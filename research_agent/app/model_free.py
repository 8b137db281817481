"""`run` with no model: code picks the one thing to do, a forecast or a report."""

import re
from dataclasses import replace

from research_agent.app.jobs import Job
from research_agent.errors import SetupError, ToolError
from research_agent.text.plain import language_of
from research_agent.threads import background
from research_agent.tools.base import Effect, Observation, Tool, numbered
from research_agent.tools.kit import Kit
from research_agent.tools.toolbox import Call
from research_agent.tools.weather import look_up
from research_agent.types import Ending

MAX_PLACES = 5
_NOTICE = {
    "ja": "モデルなしで実行します（文は出典からの抜粋です）。",
    "en": "Model-free mode: sentences are quoted from sources.",
}
_WHEN_AND_WEATHER = re.compile(
    r"今日|明日|明後日|今週|週末|天気|予報|気温|[のは]|what|'s|is|the|weather|today|tomorrow|\W", re.I
)


def without_model(job: Job) -> Ending:
    from research_agent.weather.question import asks_weather

    kit, task = job.kit, job.kit.task
    kit.run.watcher.note(_NOTICE[language_of(task.text)])
    file_path = next(iter(task.files_to_write), None)
    about_weather = not task.urls and kit.uses_web and asks_weather(task.text)
    if about_weather or any("jma.go.jp/bosai/forecast/" in url for url in task.urls):
        if places := kit.run.wait(background(_places, kit)):
            return _forecast(job, places, file_path)
        only_weather = kit.settings.tools and not {"research", "search"}.intersection(kit.settings.tools)
        if about_weather and (only_weather or not _WHEN_AND_WEATHER.sub("", task.topic)):
            raise SetupError("The task names no place in Japan.", next_step="Name one, as in 「札幌の明日の天気」.")
    return job.report(task.topic, task.urls, "standard", file_path)


def _places(kit: Kit) -> list[str]:
    """The task's place, and any that are joined to it, as in 「札幌と東京の天気」."""
    text, weather = kit.task.text, kit.clients.weather()
    parts = (
        [text]
        if kit.task.urls
        else re.split(r"(?<=[^ぁ-ん])(?:と|や)(?=[^ぁ-ん])|\band\b", text, maxsplit=MAX_PLACES - 1)
    )
    return list(dict.fromkeys(filter(None, map(weather.place_in, parts))))


def _forecast(job: Job, places: list[str], file_path: str | None) -> Ending:
    def weather(place: str) -> Observation:
        if file_path and not file_path.lower().endswith((".txt", ".md")):
            raise ToolError("A forecast is saved as plain text. Name a .txt or .md file.")
        forecasts = [look_up(job.kit, each) for each in places]
        answer = "\n\n".join(forecast.answer or "" for forecast in forecasts)
        if file_path:
            job.kit.workspace.write(file_path, f"{answer}\n".encode())
        sources = numbered([(source.url, source.title) for forecast in forecasts for source in forecast.sources])
        return replace(forecasts[0], answer=answer, sources=sources)

    return job.call_alone(Tool("weather", "", Effect.WRITE, weather), Call("weather", {"place": "、".join(places)}))
