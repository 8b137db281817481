"""Doing what was understood, as the one step of a run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import msgspec

from research_agent.errors import exit_code_of
from research_agent.offline.destination import Destination
from research_agent.offline.forecast import (
    ForecastRequest,
    WhichPlaceError,
    answer_forecast,
    complete_request,
    follow_up,
)
from research_agent.offline.lookup import Lookup
from research_agent.offline.pantry_grammar import PantryRequest, read_bare_question, read_pantry_talk
from research_agent.offline.reading import Understood, read_request
from research_agent.pantry import PANTRY_FILE
from research_agent.reports.request import ReportRequest
from research_agent.runs.observations import Deliverable
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.runs.workspace import Workspace
from research_agent.settings import Settings
from research_agent.text.plain import language_of
from research_agent.tools.bundles import chosen_names
from research_agent.tools.research import ResearchTools
from research_agent.tools.toolbox import Toolbox
from research_agent.types import Ending, Language, Status

if TYPE_CHECKING:
    from research_agent.pantry.store import Pantry
    from research_agent.weather.service import Weather

# A bare "2" that comes later than this is no answer any more.
QUESTION_SECONDS = 3600

_NOTICE = {
    "ja": "モデルなしで実行します（文は出典からの抜粋です）。",
    "en": "Model-free mode: sentences are quoted from sources.",
}


@dataclass(frozen=True)
class _OpenQuestion:
    """What was asked back of `who`, as the session keeps it for one turn. An `answered` forecast may be followed up."""

    who: str
    at: float
    language: Language
    pantry: PantryRequest | None = None
    forecast: ForecastRequest | None = None
    destination: Destination | None = None
    answered: ForecastRequest | None = None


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
        known = self._as_an_answer(task) or self._about_a_stocked_food(task, settings)
        understood, language = known or (read_request(task, settings), language_of(task))
        match understood.wanted:
            case PantryRequest() as talk:
                return self._pantry(talk, task, brief)
            case ForecastRequest() as request:
                return self._forecast(request, understood.destination, language, brief)
            case Lookup() as lookup:
                self.run.watcher.note(_NOTICE[language])
                if not settings.no_model and (hint := settings.unused_keys_hint()):
                    self.run.watcher.note(hint)
                return self._report(lookup, understood.destination, task)

    def _as_an_answer(self, task: str) -> tuple[Understood, Language] | None:
        stored, self.seen.open_question = self.seen.open_question, None
        asked = msgspec.convert(stored, _OpenQuestion) if stored else None
        if not asked or asked.who != self.run.who or self.run.began.timestamp() - asked.at > QUESTION_SECONDS:
            return None
        if talk := read_pantry_talk(task, asked.pantry):
            return (Understood(talk), asked.language) if asked.pantry and talk != read_pantry_talk(task) else None
        if asked.answered:
            request = follow_up(asked.answered, task, self.weather())
        else:
            request = asked.forecast and complete_request(asked.forecast, task, self.weather())
        return (Understood(request, asked.destination), asked.language) if request else None

    def _about_a_stocked_food(self, task: str, settings: Settings) -> tuple[Understood, Language] | None:
        talk = None if read_pantry_talk(task) else read_bare_question(task)
        has_a_pantry = "pantry" in chosen_names(settings) and (settings.home / PANTRY_FILE).exists()
        if talk and has_a_pantry and self.pantry().packs_of(talk.portions[0].name):
            return Understood(talk), talk.language
        return None

    def _ask(self, language: Language, **about: Any) -> None:
        question = _OpenQuestion(self.run.who, self.run.began.timestamp(), language, **about)
        self.seen.open_question = msgspec.to_builtins(question)

    def _pantry(self, request: PantryRequest, task: str, brief: bool) -> Ending:
        from research_agent.offline.pantry import PantryReply, carry_out
        from research_agent.pantry.items import Origin

        def work() -> PantryReply:
            with self.run.changing() as operation:
                return carry_out(request, self.pantry(), Origin(self.run.who, self.run.id, operation), brief=brief)

        reply = self.run.step("tool:1.0", "tool", {"tool": "pantry", "args": {"text": task}}, work, PantryReply)
        if reply.asked:
            self._ask(request.language, pantry=reply.asked)
        status: Status = "failed" if reply.exit_code else "done"
        return Ending(status, reply.text, exit_code=reply.exit_code, choices=list(reply.choices))

    def _forecast(self, request: ForecastRequest, to: Destination | None, language: Language, brief: bool) -> Ending:
        def look_up() -> Deliverable:
            answer = answer_forecast(request, self.weather(), language, brief=brief)
            if to:
                self.workspace.write(to.name, f"{answer.text}\n".encode(), append=to.append, gap=True)
            return Deliverable(answer.text, sources=answer.sources, answer=answer.text)

        try:
            ending = self.toolbox.do_alone("weather", {"place": "、".join(request.places) or request.text}, look_up)
        except WhichPlaceError as question:
            self._ask(language, forecast=request, destination=to)
            answer, error = (str(question), None) if brief else ("", str(question))
            return Ending("failed", answer, error, exit_code_of(question), choices=question.choices)
        self._ask(language, answered=request)
        return ending

    def _report(self, lookup: Lookup, to: Destination | None, task: str) -> Ending:
        # A bare URL leaves the language to its page.
        language = None if set(task.split()) <= set(lookup.urls) else language_of(task)
        request, name = ReportRequest(lookup.topic, lookup.urls, language=language), to.name if to else None
        return self.toolbox.do_alone(
            "research",
            {"question": lookup.topic, "file_path": name},
            lambda: self.research.deliver(request, name, append=bool(to and to.append)),
        )
