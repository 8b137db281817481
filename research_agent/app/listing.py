"""The bundles and their tools, as the `tools` command shows them."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.settings import VARIABLES, Settings
from research_agent.tools.base import Tool
from research_agent.tools.bundles import BUNDLES, chosen_names, described
from research_agent.tools.outside import built_in_names, installed_bundles, named_apart, origins_of

_WORK_WITHOUT_A_MODEL = ("research", "search", "web", "weather", "wikipedia", "pantry")


@dataclass(frozen=True)
class ListedTool:
    name: str
    effect: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ListedBundle:
    name: str
    chosen: bool
    tools: list[ListedTool]
    needs: list[str]


def list_bundles(settings: Settings) -> list[ListedBundle]:
    """Outside code is loaded only if the settings choose it, and what stops it is listed as a need."""
    chosen = chosen_names(settings)
    bundles = [ListedBundle(name, name in chosen, _listed(described(name)), _needs(name, settings)) for name in BUNDLES]
    taken = built_in_names(settings)
    with ExitStack() as closing:
        for origin in origins_of(settings, closing):
            try:
                tools, needs = named_apart(origin, origin.load(), taken), _needs(origin.label, settings)
            except SetupError as error:
                tools, needs = [], [" ".join(str(error).split())]
            bundles.append(ListedBundle(origin.label, True, _listed(tools), needs))
    return bundles + [ListedBundle(name, False, [], []) for name in installed_bundles() if name not in chosen]


def _listed(tools: list[Tool]) -> list[ListedTool]:
    return [ListedTool(tool.name, tool.effect.value, tool.description, tool.schema) for tool in tools]


def _needs(bundle: str, settings: Settings) -> list[str]:
    if not settings.has_model and bundle not in _WORK_WITHOUT_A_MODEL:
        return [tr("a model (OPENAI_API_KEY or OPENAI_BASE_URL)")]
    if bundle in ("search", "research") and settings.search not in (None, "keyless"):
        needed = "searxng_url" if settings.search == "searxng" else f"{settings.search}_api_key"
        return [] if getattr(settings, needed) else [VARIABLES[needed]]
    return []
