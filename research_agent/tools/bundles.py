"""The bundles by name, and the tools that the settings choose."""

import difflib
import importlib
from collections.abc import Sequence

from research_agent.errors import SetupError
from research_agent.tools.base import Tool
from research_agent.tools.kit import Kit

DEFAULT_BUNDLES = ("research", "search", "web", "files", "random", "math", "weather", "pantry")
BUNDLES = (*DEFAULT_BUNDLES, "wikipedia", "arxiv")


def built_in(names: Sequence[str], kit: Kit) -> list[Tool]:
    """The tools of those `names` that are our own bundles, in a fixed order so that prompt prefixes can be cached."""
    modules = [importlib.import_module(f"research_agent.tools.{name}") for name in BUNDLES if name in names]
    return [tool for module in modules for tool in module.tools(kit)]


def unknown_bundle(name: str, installed: Sequence[str]) -> SetupError:
    known = [*BUNDLES, *installed]
    near = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, known, 1))
    return SetupError(
        f"There is no bundle {name!r}.{near}", next_step=f"Choose from {', '.join(known)} or langchain:NAME."
    )
