"""The bundles by name, and those that the settings choose."""

import difflib

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.settings import Settings
from research_agent.tools.arxiv import ArxivTools
from research_agent.tools.base import Tool, declared_by
from research_agent.tools.docstore import DocstoreTools
from research_agent.tools.files import FileTools
from research_agent.tools.math import MathTools
from research_agent.tools.pantry import PantryTools
from research_agent.tools.random import RandomTools
from research_agent.tools.research import ResearchTools
from research_agent.tools.revise import ReviseTools
from research_agent.tools.search import SearchTools
from research_agent.tools.tables import TableTools
from research_agent.tools.weather import WeatherTools
from research_agent.tools.web import WebTools
from research_agent.tools.wikipedia import WikipediaTools

# Tools are always offered in this order, so that prompt prefixes can be cached.
BUNDLES: dict[str, tuple[type, ...]] = {
    "research": (ResearchTools, ReviseTools),
    "search": (SearchTools,),
    "web": (WebTools, TableTools),
    "files": (FileTools,),
    "random": (RandomTools,),
    "math": (MathTools,),
    "weather": (WeatherTools,),
    "pantry": (PantryTools,),
    "wikipedia": (WikipediaTools,),
    "arxiv": (ArxivTools,),
}
DEFAULT_BUNDLES = tuple(BUNDLES)[:8]
# These styles have tools of their own, and no others.
STYLE_BUNDLES: dict[str, type] = {"docstore": DocstoreTools, "self-ask": SearchTools}


def chosen_names(settings: Settings) -> tuple[str, ...]:
    return DEFAULT_BUNDLES if settings.tools is None else settings.tools


def chosen_bundles(settings: Settings) -> list[type]:
    if settings.agent in STYLE_BUNDLES:
        return [STYLE_BUNDLES[settings.agent]]
    names = chosen_names(settings)
    chosen = [bundle for name, bundles in BUNDLES.items() if name in names for bundle in bundles]
    # Whatever reads the user's documents can also add up their tables.
    reads_documents = settings.docs and not {"search", "files"}.isdisjoint(names)
    return [*chosen, TableTools] if reads_documents and TableTools not in chosen else chosen


def described(*names: str) -> list[Tool]:
    """The tools of those `names` that are our own bundles, to describe them."""
    return [tool for name in names for bundle in BUNDLES.get(name, ()) for tool in declared_by(bundle)]


def unknown_bundle(name: str, installed: list[str]) -> SetupError:
    known = [*BUNDLES, *installed]
    problem = [tr("There is no bundle {name!r}.", name=name)]
    problem += [tr("Did you mean {name!r}?", name=each) for each in difflib.get_close_matches(name, known, 1)]
    return SetupError(" ".join(problem), next_step=tr("Choose from {names} or langchain:NAME.", names=", ".join(known)))
