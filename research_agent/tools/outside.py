"""Tools that are not ours."""

from contextlib import ExitStack

from research_agent.settings import Settings
from research_agent.tools.base import Tool
from research_agent.tools.bundles import BUNDLES, unknown_bundle


def load_outside_tools(settings: Settings, closing: ExitStack) -> list[Tool]:
    for name in settings.tools or ():
        if name not in BUNDLES:
            raise unknown_bundle(name, [])
    return []
