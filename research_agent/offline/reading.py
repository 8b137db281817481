"""The one reader of requests with no model. Each is a forecast, a report, pantry talk, or refused."""

import re
import shlex
from dataclasses import dataclass

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.models.failures import set_up_a_model
from research_agent.offline.destination import Destination, read_destination
from research_agent.offline.forecast import ForecastRequest, read_forecast_request
from research_agent.offline.forecast_words import kinds_of, words_of
from research_agent.offline.lookup import Lookup, is_a_remark, read_lookup
from research_agent.offline.pantry_grammar import PantryRequest, read_pantry_talk
from research_agent.settings import Settings
from research_agent.text.files import find_file_names, narrowed
from research_agent.text.plain import language_of, shorten
from research_agent.text.urls import find_urls
from research_agent.tools.bundles import chosen_names
from research_agent.tools.research import check_destination

MAX_TASK_CHARS = 2000
# A forecast passes over unknown words, but these ask for something that it would leave undone.
_BESIDES_A_FORECAST = re.compile(
    r"毎[朝日晩週]、?[^、。]*(?:教えて|知らせて)|\bevery (?:morning|day)\b"
    r"|\b(?:add|buy|remind me|how many(?! degrees))\b"
    r"|\b(?:research|look up|find)\b(?:(?!weather|forecast).)* and (?:\w+ ){1,3}weather\b",
    re.IGNORECASE,
)


class NotUnderstoodError(SetupError):
    """Nothing was changed."""


@dataclass(frozen=True)
class Understood:
    wanted: ForecastRequest | Lookup | PantryRequest
    destination: Destination | None = None


def read_request(task: str, settings: Settings) -> Understood:
    """Needs no network. Raises SetupError for all that is not understood whole, or that the settings do not allow."""
    text = " ".join(narrowed(task).split())
    understood = understand(text, forecasts=settings.uses_web) if len(text) <= MAX_TASK_CHARS else None
    if (talk := None if find_urls(text) else read_pantry_talk(task)) and not _outweighs(understood, talk, settings):
        understood = Understood(talk)
    if understood is None:
        raise _refusal(text[:MAX_TASK_CHARS], settings)
    if settings.uses_web and understood.wanted == Lookup(bare := text.strip(" 、。")) and is_a_remark(bare):
        raise NotUnderstoodError(
            tr("That reads as a remark rather than a topic, so it was not searched for."),
            next_step=tr("To search for it, run: {command}", command=shlex.join(["research-agent", "research", bare])),
        )
    if _bundles_for(understood.wanted, settings).isdisjoint(chosen_names(settings)):
        raise NotUnderstoodError(
            tr("None of the chosen bundles can do this without a model."), next_step=set_up_a_model(settings)
        )
    if destination := understood.destination:
        check_destination(destination.name, settings.output_dir, append=destination.append)
        if isinstance(understood.wanted, ForecastRequest) and not destination.name.lower().endswith((".txt", ".md")):
            raise SetupError(tr("A forecast is saved as plain text."), next_step=tr("Name a .txt or .md file."))
    return understood


def understand(text: str, *, forecasts: bool = True) -> Understood | None:
    destination = read_destination(text) if find_file_names(text) else None
    rest = destination.rest if destination else text
    if forecast := read_forecast_request(rest) if forecasts else None:
        is_clear = not find_file_names(rest) and (not destination or (forecast.fully_understood and rest[-1] != "も"))
        return Understood(forecast, destination) if is_clear and not _asks_for_more(rest) else None
    lookup = read_lookup(rest, destination)
    return Understood(lookup, destination) if lookup else None


def _asks_for_more(text: str) -> bool:
    """Whether a question about the weather holds another request, as 「東京の天気は？卵ある？」 does."""
    clauses = re.split(r"(?<=[?？。!！、])|[.,] | and |(?<=天気)と", text)
    others = (clause.strip() for clause in clauses if not re.search("[WS]", kinds_of(words_of(clause))))
    # 「運動会がある。」 has the form of a question about the stock, and only gives the reason.
    talks = (read_pantry_talk(clause) for clause in others if not re.search("あ(?:る|ります)[。、]$", clause))
    return bool(_BESIDES_A_FORECAST.search(text)) or any(talk and talk.kind != "unclear" for talk in talks)


def _outweighs(other: Understood | None, talk: PantryRequest, settings: Settings) -> bool:
    """「傘使う？」 is about the weather, and 「割引はある？」 may be put to local documents."""
    if other is None or talk.kind not in ("ask", "unclear"):
        return False
    return isinstance(other.wanted, ForecastRequest) or not settings.uses_web


def _bundles_for(wanted: ForecastRequest | Lookup | PantryRequest, settings: Settings) -> set[str]:
    if isinstance(wanted, PantryRequest):
        return {"pantry"}
    if isinstance(wanted, ForecastRequest):
        return {"weather", "web", "research", "search"}
    return {"research", "search", "wikipedia"} | ({"web"} if wanted.urls or settings.docs else set())


def _refusal(text: str, settings: Settings) -> NotUnderstoodError:
    """Say what was understood, and give the command that does just that."""
    ends = [match.end() for match in re.finditer(r"[てで。、,.?？]|(?= (?:and|but|then)\b)", text)][:12]
    part = next(filter(None, (understand(text[:end].rstrip("、, ")) for end in ends if end < len(text))), None)
    if (to := read_destination(text)) and to.may_be_dictated:
        part = understand(to.rest, forecasts=False)
    problem, names = (
        tr("Without a model I did not understand all of this task, so nothing was changed."),
        find_file_names(text),
    )
    wanted = part.wanted if part else None
    if not (isinstance(wanted, ForecastRequest) or (isinstance(wanted, Lookup) and wanted.topic)):
        can = tr("Without one I can look a topic up, read a URL, give the weather and keep the pantry.")
        return NotUnderstoodError(problem, next_step=f"{set_up_a_model(settings)} {can}")
    if isinstance(wanted, ForecastRequest):
        understood, command = tr("Understood: a forecast."), ["run", wanted.text]
    else:
        understood = tr("Understood: look up {topic}.", topic=_quoted(wanted.topic))
        command = ["research", wanted.topic, *(["-o", names[-1]] if names else [])]
    if names and command[0] == "research":
        understood += " " + tr("The file may be {name}; -o replaces it if it exists.", name=_quoted(names[-1]))
    step = tr("For just that, run: {command}", command=shlex.join(["research-agent", *command]))
    return NotUnderstoodError(f"{problem} {understood}", next_step=f"{step}\n{set_up_a_model(settings)}")


def _quoted(text: str) -> str:
    return ("「{}」" if language_of(text) == "ja" else '"{}"').format(shorten(text, 80))
