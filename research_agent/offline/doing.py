"""Doing what was understood, as the one step of a run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from research_agent.offline.destination import Destination
from research_agent.offline.forecast import ForecastRequest, answer_forecast
from research_agent.offline.lookup import Lookup
from research_agent.offline.reading import read_request
from research_agent.reports.request import ReportRequest
from research_agent.runs.observations import Deliverable
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.runs.workspace import Workspace
from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.tools.research import ResearchTools
from research_agent.tools.toolbox import Toolbox
from research_agent.types import Ending, Language

if TYPE_CHECKING:
    from research_agent.pantry.store import Pantry
    from research_agent.weather.service import Weather

_NOTICE = {
    "ja": "モデルなしで実行します（文は出典からの抜粋です）。",
    "en": "Model-free mode: sentences are quoted from sources.",
}


@dataclass
class Doer:
    run: Run
    seen: Seen
    toolbox: Toolbox
    workspace: Workspace
    research: ResearchTools
    weather: Callable[[], "Weather"]
    pantry: Callable[[], "Pantry"]

    def do(self, task: str, settings: Settings, *, brief: bool = False) -> Ending:
        understood, language = read_request(task, settings), language_of(task)
        match understood.wanted:
            case ForecastRequest() as request:
                return self._forecast(request, understood.destination, language, brief)
            case Lookup() as lookup:
                self.run.watcher.note(_NOTICE[language])
                return self._report(lookup, understood.destination, task)

    def _forecast(self, request: ForecastRequest, to: Destination | None, language: Language, brief: bool) -> Ending:
        def look_up() -> Deliverable:
            answer = answer_forecast(request, self.weather(), language, brief=brief)
            if to:
                self.workspace.write(to.name, f"{answer.text}\n".encode(), append=to.append, gap=True)
            return Deliverable(answer.text, sources=answer.sources, answer=answer.text)

        return self.toolbox.do_alone("weather", {"place": "、".join(request.places) or request.text}, look_up)

    def _report(self, lookup: Lookup, to: Destination | None, task: str) -> Ending:
        # A bare URL leaves the language to its page.
        language = None if set(task.split()) <= set(lookup.urls) else language_of(task)
        request, name = ReportRequest(lookup.topic, lookup.urls, language=language), to.name if to else None
        return self.toolbox.do_alone(
            "research",
            {"question": lookup.topic, "file_path": name},
            lambda: self.research.deliver(request, name, append=bool(to and to.append)),
        )
